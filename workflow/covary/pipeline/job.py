"""One piece of work: which report or dataset it is for, and where its files are."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from covary.pipeline import box
from covary.pipeline.checksums import key
from covary.pipeline.project import DatasetPlan, ReportPlan

WORK = ".covary"
WHOLE = "all"  # the one part of a report without `for_each`
CLEANED = WORK + "/datasets/{batch}.box"
LEVELS = WORK + "/reports/{report}/levels.box"
INDEXED = WORK + "/indexed"


def made_by(step: str) -> str:
    """The pattern of a step's output, for one part of a report."""
    return WORK + "/reports/{report}/{part}/" + step + ".box"


def wildcard(name: str) -> str:
    """A short, plain stand-in for a name, since Snakemake reads braces as a wildcard and refuses long paths."""
    return f"{re.sub(r'[^a-z0-9]+', '-', name.lower())[:12].strip('-')}-{key(name)[:8]}".lstrip("-")


@dataclass(frozen=True)
class DatasetJob:
    root: Path  # the project
    home: Path  # holds .covary and reports; it is the project too, except while verifying
    plan: DatasetPlan
    batch: str
    reports: Sequence[ReportPlan]

    def file(self, step: str) -> Path:
        return self.home / CLEANED.format(batch=self.batch)


@dataclass(frozen=True)
class ReportJob:
    root: Path
    home: Path
    plan: ReportPlan
    part: str
    name: str  # of its folder and documents
    batch: str
    formats: Sequence[str]
    edition: str  # the key of everything that its documents depend on
    rivals: Sequence[str]

    @property
    def level(self) -> str | None:
        """Raises the reason if the levels of a `for_each` report could not be found."""
        return self.load("levels")[self.part][1] if self.plan.spec.for_each else None

    def file(self, step: str) -> Path:
        pattern = {"clean": CLEANED, "levels": LEVELS}.get(step) or made_by(step)
        return self.home / pattern.format(batch=self.batch, report=wildcard(self.plan.name), part=self.part)

    def load(self, step: str) -> Any:
        return box.load(self.file(step))
