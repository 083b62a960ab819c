"""The last step of a report: its files go to its folder under reports/, and its state goes to the index."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from covary.comparing.changes import changes_between, read_results
from covary.errors import CovaryError, Location, for_all
from covary.pipeline import box
from covary.pipeline.folder import replace_folder
from covary.pipeline.index import INDEX
from covary.pipeline.job import ReportJob
from covary.pipeline.order import published_steps
from covary.pipeline.status import STATUS


def publish(job: ReportJob) -> None:
    try:
        outcome: dict[str, Any] | CovaryError = _published(job)
    except CovaryError as error:
        outcome = error
    box.save(job.file("publish"), outcome)


def _published(job: ReportJob) -> dict[str, Any]:
    folder = job.home / "reports" / job.name
    made = for_all(published_steps(job.formats), job.load)
    always, raised = made["results"]
    results = json.loads(always["results.json"])
    changed = _changed_conclusions(folder, results)
    try:
        if folder.is_symlink() or folder.is_file() or f"reports/{job.name}".lower() in (STATUS, INDEX):
            message = "A link or a file has the name of this report's folder. Move it away, or rename the report."
            raise CovaryError(message, Location(f"reports/{job.name}"))
        set_aside = replace_folder(folder, always | dict(_documents(job, made)), job.edition)
    except OSError as error:
        locked = "Close any of its files that are open in another program, and check that you may write there."
        remedy = locked if isinstance(error, PermissionError) else "Put that right and build again."
        message = f"The new files could not be written: {error.strerror}. {remedy}"
        raise CovaryError(message, Location(f"reports/{job.name}")) from None
    notes = [f"A file that you added or edited was in the way, and is kept as {name}." for name in set_aside]
    if "pdf" in made and made["pdf"].undrawn:
        notes.append(
            f'No font on this machine has "{made["pdf"].undrawn:.20}", so the PDF shows boxes there. '
            "Install one that does, such as Noto, and build with --force."
        )
    acknowledged = {(name, kind) for name, spec in job.plan.analyses.items() for kind in spec.acknowledge}
    cautions = [c | {"acknowledged": (c["analysis"], c["kind"]) in acknowledged} for c in raised]
    return {"title": results["title"], "cautions": cautions, "changed": changed, "notes": notes}


def _documents(job: ReportJob, made: Mapping[str, Any]) -> Iterator[tuple[str, bytes]]:
    if "html" in made:
        page, _ = made["html"]
        yield from ((f"tables/{name}.csv", content) for name, content in page.tables.items())
        yield from ((f"figures/{name}.svg", content) for name, content in page.figures.items())
        if "html" in job.formats:
            yield f"{job.name}.html", page.html.encode()
    if "pdf" in made:
        yield f"{job.name}.pdf", made["pdf"].content
    if "docx" in made:
        yield f"{job.name}.docx", made["docx"]


def _changed_conclusions(folder: Path, results: Mapping[str, Any]) -> list[str]:
    try:
        changes = changes_between(read_results(folder / "results.json"), results)
    except CovaryError:
        return []  # there is nothing sound to compare with
    return [change.text for change in changes if change.is_conclusion]
