"""Drafts a project's first specs from a data file."""

import re
from pathlib import Path, PurePosixPath

from covary.drafting.columns import survey_columns
from covary.drafting.specs import dataset_text, report_text, slug
from covary.errors import CovaryError


def draft(file: Path, stored_as: str, encoding: str | None = None) -> dict[str, str]:
    """The text of a dataset and of a report that builds as it is, by their paths in the project."""
    survey = survey_columns(file, encoding)
    if not survey.usable:
        reasons = " ".join(f'"{column.heading}" {column.left_out}.' for column in survey.columns[:3])
        raise CovaryError(f'"{file.name}" has no column that a report could describe. {reasons}')
    stem = PurePosixPath(stored_as).stem
    name = slug(stem, "-") or "data"
    title = " ".join(re.findall(r"[^\W_]+", stem)) or "the data"
    return {
        f"config/datasets/{name}.yaml": dataset_text(survey, stored_as, encoding),
        f"config/reports/{name}.yaml": report_text(survey, name, title),
    }
