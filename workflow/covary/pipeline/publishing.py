"""The last step of a report: its files go to its folder under reports/, and its state goes to the index."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from covary.errors import CovaryError, Location
from covary.pipeline.folder import replace_folder
from covary.pipeline.paths import edition
from covary.pipeline.project import ReportJob
from covary.pipeline.status import INDEX, STATUS
lazy from covary.comparing.changes import changes_between, read_results

type Files = Mapping[str, bytes]

PAGE, SUPPLEMENT = "report", "report-supplement"  # until they are published under the report's name
ATTACHED = "attached/"  # what the PDF carries
_FOR_STATUS = "status.json"


def with_status(files: Files, **facts: Sequence[object]) -> Files:
    """Adds what the step has to say in the report's entry of status.json."""
    return {**files, _FOR_STATUS: json.dumps(facts).encode()}


def publish_files(job: ReportJob, made: Sequence[Files]) -> dict[str, Any]:
    folder, at = job.folder, Location(f"reports/{job.folder.name}")
    if folder.is_symlink() or folder.is_file() or at.file.lower() in (STATUS, INDEX):
        message = "A link or a file has the name of this report's folder. Move it away, or rename the report."
        raise CovaryError(message, at)
    files = {
        folder.name + name.removeprefix(PAGE) if name.startswith(PAGE) else name: content
        for each in made
        for name, content in each.items()
        if not name.startswith((ATTACHED, _FOR_STATUS)) and ("html" in job.formats or not name.endswith(".html"))
    }
    results = json.loads(files["results.json"])
    entry = {"title": results["title"], **_changes(folder, results), "notes": []}
    for each in made:
        entry |= json.loads(each.get(_FOR_STATUS, "{}"))
    try:
        set_aside = replace_folder(folder, files, edition(job.plan), job.plan.name)
    except OSError as error:
        locked = "Close any of its files that are open in another program, and check that you may write there."
        remedy = locked if isinstance(error, PermissionError) else "Put that right and build again."
        raise CovaryError(f"The new files could not be written: {error.strerror}. {remedy}", at) from None
    entry["notes"] += [f"A file that you added or edited was in the way, and is kept as {name}." for name in set_aside]
    for caution in entry["cautions"]:
        caution["acknowledged"] = caution["kind"] in job.plan.analyses[caution["analysis"]].acknowledge
    return entry


def _changes(folder: Path, results: Mapping[str, Any]) -> dict[str, list[str]]:
    earlier = folder / "results.json"
    try:
        changes = changes_between(read_results(earlier), results) if earlier.exists() else []
    except CovaryError:
        changes = []  # there is nothing sound to compare with
    return {
        "changed": [change.text for change in changes if change.is_conclusion],
        "verdicts": [change.text for change in changes if change.kind == "hypothesis"],  # the first of those
    }
