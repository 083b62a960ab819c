"""The state of every report, as reports/status.json holds it."""

import json
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from covary.errors import CovaryError
from covary.pipeline.job import WHOLE, ReportJob

Status: TypeAlias = dict[str, dict[str, Any]]
STATUS = "reports/status.json"


def read_status(home: Path) -> Status:
    try:
        stored = json.loads((home / STATUS).read_bytes())
        return {name: entry for name, entry in stored.items() if {"state", "message", "report"} <= entry.keys()}
    except (OSError, ValueError, AttributeError):
        return {}


def updated(
    previous: Status, jobs: Iterable[ReportJob], broken: Mapping[str, CovaryError], declared: Collection[str]
) -> Status:
    """Reports that this build left out keep their entries, for as long as they are declared."""
    status: Status = {}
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
        elif entry["report"] in declared and entry["report"] not in covered:
            status.setdefault(name, entry)
    return dict(sorted(status.items()))


def unacknowledged(entry: Mapping[str, Any]) -> list[dict[str, Any]]:
    return [caution for caution in entry.get("cautions", []) if not caution["acknowledged"]]


def succeeded(status: Status, strict: bool) -> bool:
    return all(entry["state"] == "built" and not (strict and unacknowledged(entry)) for entry in status.values())


def _failed(report: str, error: CovaryError, previous: Mapping[str, Any] | None) -> dict[str, Any]:
    return {"state": "failed", "message": str(error), "report": report, "title": (previous or {}).get("title")}
