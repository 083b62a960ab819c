"""The last step of a report: its files go to its folder under reports/, and its state goes to the index."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from covary.comparing.changes import changes_between, read_results
from covary.errors import CovaryError, Location
from covary.pipeline import box
from covary.pipeline.folder import replace_folder
from covary.pipeline.job import ReportJob

DOCUMENTS = ("html", "pdf", "docx")


def needs(formats: Sequence[str]) -> list[str]:
    """The steps whose outputs are published."""
    documents = [kind for kind in DOCUMENTS if kind in formats]
    return ["results", *dict.fromkeys(["html", *documents] if documents else [])]


def steps_for(formats: Sequence[str]) -> list[str]:
    """Every step of a report after cleaning, in an order in which they can run."""
    results, *documents = needs(formats)
    return ["correlate", "fit", "diagnose", results, *(["draw", *documents] if documents else []), "publish"]


def publish(job: ReportJob) -> None:
    try:
        outcome: dict[str, Any] | CovaryError = _published(job)
    except CovaryError as error:
        outcome = error
    box.save(job.file("publish"), outcome)


def _published(job: ReportJob) -> dict[str, Any]:
    folder, steps = job.home / "reports" / job.name, needs(job.formats)
    made = dict(zip(steps, job.load_all(*steps), strict=True))
    always, raised = made["results"]
    results = json.loads(always["results.json"])
    changed = _changed_conclusions(folder, results)
    try:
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
