"""reports/status.json and the index, which tell the state of every report."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeAlias
from urllib.parse import quote

from covary.errors import CovaryError
from covary.pipeline.checksums import key
from covary.pipeline.folder import write_whole
from covary.pipeline.job import WHOLE, ReportJob
from covary.pipeline.project import Project
from covary.pipeline.publish import DOCUMENTS
from covary.render.environment import blaming_templates, templates

Status: TypeAlias = dict[str, dict[str, Any]]
STATUS, INDEX = "reports/status.json", "reports/index.html"


def read_status(home: Path) -> Status:
    try:
        stored = json.loads((home / STATUS).read_bytes())
        return {name: entry for name, entry in stored.items() if {"state", "message", "report"} <= entry.keys()}
    except (OSError, ValueError, AttributeError):
        return {}


def write_index(project: Project, home: Path, jobs: Iterable[ReportJob], broken: Mapping[str, CovaryError]) -> None:
    """Reports that this build left out keep their entries, for as long as they have a spec."""
    previous, status = read_status(home), dict[str, dict[str, Any]]()
    stopped = dict(broken)  # before their parts were known
    for job in jobs:
        try:
            status[job.name] = {"state": "built", "message": "", "report": job.plan.name, **job.load("publish")}
        except CovaryError as error:
            status[job.name] = _failed(job.plan.name, error, previous.get(job.name))
            stopped |= {job.plan.name: error} if job.part == WHOLE and job.plan.spec.for_each else {}
    status |= {name: _failed(name, error, previous.get(name)) for name, error in broken.items()}
    covered = {entry["report"] for entry in status.values()}
    for name, entry in previous.items():
        if entry["report"] in stopped:
            status.setdefault(name, _failed(entry["report"], stopped[entry["report"]], entry))
        elif entry["report"] in project.report_files.keys() - covered:
            status.setdefault(name, entry)
    status = dict(sorted(status.items()))
    write_whole(home / STATUS, json.dumps(status, ensure_ascii=False, indent=1).encode() + b"\n")
    write_whole(home / INDEX, _index(project, home, status).encode() + b"\n")


def unacknowledged(entry: Mapping[str, Any]) -> list[dict[str, Any]]:
    return [caution for caution in entry.get("cautions", []) if not caution["acknowledged"]]


def succeeded(status: Status, strict: bool) -> bool:
    return all(entry["state"] == "built" and not (strict and unacknowledged(entry)) for entry in status.values())


def published_files(home: Path, name: str) -> list[str]:
    """The documents and results that a report's folder holds now."""
    files = (*(f"{name}.{kind}" for kind in DOCUMENTS), "results.json")
    return [file for file in files if (home / "reports" / name / file).exists()]


def _failed(report: str, error: CovaryError, previous: Mapping[str, Any] | None) -> dict[str, Any]:
    return {"state": "failed", "message": str(error), "report": report, "title": (previous or {}).get("title")}


def _index(project: Project, home: Path, status: Status) -> str:
    links = {n: {f.rpartition(".")[2]: quote(f"{n}/{f}") for f in published_files(home, n)} for n in status}
    environment = templates(project.root, key(project.templates))
    try:
        with blaming_templates(project.root):
            return environment.get_template("index.html.j2").render(status=status, links=links, problem=None)
    except CovaryError as error:
        return environment.get_template("covary/index.html.j2").render(status=status, links=links, problem=error)
