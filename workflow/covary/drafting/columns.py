"""Finds out what each column of a file is, by the same rules that a build will apply."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from covary.data import keys
from covary.data.cells import Cells
from covary.data.coding import Coder
from covary.data.frame import Frame
from covary.data.spelling import is_placeholder
from covary.data.values import Values
from covary.drafting import privacy
from covary.errors import CovaryError
from covary.spec.dataset import DatasetSpec, VariableSpec
from covary.spec.validation import validate

MAX_DRAFTED = 300
_MAX_CATEGORIES = 12
_MAX_CODES = 6
_HIGHEST_RATING = 10
_MOST_WORDS_IN_A_NAME = 4
_SMALL_NUMBER = 500  # below any postal code, telephone number or stored date


@dataclass(frozen=True)
class Rating:
    """The answers of a column that could be an item of a scale."""

    low: int
    high: int
    labels: tuple[str, ...]


@dataclass(frozen=True)
class Column:
    heading: str
    left_out: str | None = None  # the reason, which completes "HEADING …"
    label: str | None = None
    levels: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    needs_type: bool = False
    is_id: bool = False
    names_rows: bool = False  # each row has a short text of its own, as in a column of countries
    rating: Rating | None = None


@dataclass(frozen=True)
class Survey:
    rows: int
    columns: list[Column]
    unexamined: int

    @property
    def usable(self) -> list[Column]:
        return [column for column in self.columns if not column.left_out]

    @property
    def id(self) -> str | None:
        return next((column.heading for column in self.columns if column.is_id), None)

    @property
    def possible_id(self) -> str | None:
        return next((column.heading for column in self.columns if column.names_rows), None)


def survey_columns(file: Path, encoding: str | None) -> Survey:
    frame = Frame(file.parent, validate(DatasetSpec, {"file": file.name, "encoding": encoding}))
    headings = frame.headings[:MAX_DRAFTED]
    frame.load(headings, verbatim=list(filter(privacy.names_an_id, headings)))
    return Survey(len(frame), [_column(frame, name) for name in headings], len(frame.headings) - len(headings))


def _column(frame: Frame, heading: str) -> Column:
    try:
        cells = frame.cells(heading)
        has_words = (cells.is_text() & ~cells.words_where(is_placeholder)).any() or cells.codebook.value_labels
        is_small_number = not has_words and max(map(abs, cells.ends)) < _SMALL_NUMBER
        if privacy.looks_personal(heading, cells.codebook.label, cells.words[:200].to_pylist(), is_small_number):
            return Column(heading, "looks personal")
        if privacy.names_an_id(heading):
            groups = keys.identifiers(cells, heading)[1]
            is_unique = (groups >= 0).all() and not keys.repeats(groups, "first").any()
            return Column(heading, "is an identifier", is_id=bool(is_unique))
    except CovaryError as error:
        return Column(heading, f"cannot be read. {error.message.rstrip('.')}")
    if privacy.is_bookkeeping(heading):
        return Column(heading, "is the survey tool's own record")
    column = Column(heading, label=cells.codebook.label)
    for _ in range(_MAX_CODES):
        try:
            return _judged(column, _values(frame, column, cells))
        except CovaryError as error:
            if error.key == ("type",):
                column = replace(column, needs_type=True)
            elif error.key[:1] == ("missing",):
                column = replace(column, missing=(*column.missing, str(error.key[1])))
            else:
                break
    return Column(heading, "mixes numbers with text; use it in a report to see where")


def _values(frame: Frame, column: Column, cells: Cells) -> Values:
    rules = VariableSpec(missing=list(column.missing), type="categorical" if column.needs_type else None)
    return Coder(column.heading, rules, str, lambda row: frame.locate(column.heading, row)).code(cells).values


def _judged(column: Column, values: Values) -> Column:
    present = values.data[~values.is_missing()]
    if not len(present) or present.min() == present.max():
        return Column(column.heading, "does not vary" if len(present) else "is empty")
    if len(values.levels) > min(_MAX_CATEGORIES, max(2, len(present) // 2)):
        is_short = np.median([len(level.split()) for level in values.levels]) <= _MOST_WORDS_IN_A_NAME
        names_rows = bool(is_short and len(values.levels) == len(values.data))
        return Column(column.heading, "is text with many different values", names_rows=names_rows)
    if "NA" in column.missing and values.levels and all(len(level) == 2 and level.isupper() for level in values.levels):
        return Column(column.heading, "has NA among other two-letter codes; list it under missing or levels")
    if len(present) > 20 and not values.levels and present[0] in (0, 1) and (np.diff(present) == 1).all():
        return Column(column.heading, "only numbers the rows")
    return replace(column, levels=values.levels, rating=_rating(column, values))


def _rating(column: Column, values: Values) -> Rating | None:
    numbers = values.stored_numbers()
    if numbers is None or (values.levels and not column.needs_type):
        return None
    codes = np.unique(numbers[~np.isnan(numbers)])
    if not np.isin(codes, range(_HIGHEST_RATING + 1)).all():
        return None
    labels = values.stored.codebook.value_labels if values.stored else {}
    return Rating(int(codes[0]), int(codes[-1]), tuple(labels.values()))
