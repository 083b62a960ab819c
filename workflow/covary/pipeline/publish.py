"""The last step of a report: its files go to its folder under reports/, and its state goes to the index."""

import json
from collections.abc import Sequence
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
    files: dict[str, bytes] = made["results"]
    if "html" in made:
        page, _ = made["html"]
        made["html"] = page.html.encode()
        files |= {f"tables/{name}.csv": content for name, content in page.tables.items()}
        files |= {f"figures/{name}.svg": content for name, content in page.figures.items()}
        files |= {f"{job.name}.{kind}": made[kind] for kind in DOCUMENTS if kind in job.formats}
    results = json.loads(files["results.json"])
    try:
        changed = [
            change.text
            for change in changes_between(read_results(folder / "results.json"), results)
            if change.is_conclusion
        ]
    except CovaryError:
        changed = []  # there is nothing sound to compare with
    try:
        set_aside = replace_folder(folder, files, job.edition)
    except OSError as error:
        remedy = "Close any of its files that are open in another program, and check that you may write there."
        cause = (
            f"{error.strerror}. {remedy if isinstance(error, PermissionError) else 'Put that right and build again.'}"
        )
        raise CovaryError(f"The new files could not be written: {cause}", Location(f"reports/{job.name}")) from None
    acknowledged = {(name, kind) for name, spec in job.plan.analyses.items() for kind in spec.acknowledge}
    cautions = [c | {"acknowledged": (c["analysis"], c["kind"]) in acknowledged} for c in results["cautions"]]
    return {"title": results["title"], "cautions": cautions, "changed": changed, "set_aside": set_aside}
