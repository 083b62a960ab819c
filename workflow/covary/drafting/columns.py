"""Finds out what each column of a file is, by the same rules that a build will apply."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from covary.arrays import Floats
from covary.data.cleaning import identifiers
from covary.data.coding import Coder
from covary.data.files import Files
from covary.data.privacy import looks_personal, words_of
from covary.data.values import Values
from covary.drafting.scales import in_order
from covary.errors import CovaryError
from covary.spec.dataset import DatasetSpec, VariableSpec
from covary.spec.validation import validate

_MAX_DRAFTED, _MAX_CATEGORIES = 300, 12
_ATTEMPTS = 8  # each of which can settle one question about a column
_BOOKKEEPING = re.compile(
    r"(start|end|recorded) date|timestamp|progress|finished|(collector|response) (id|set)|external reference"
    r"|distribution channel|user language|duration in seconds|unnamed \d+|index level \d+"
)
_IDENTIFIER = re.compile(
    r"(.* )?id|id .*|(case|subject|participant|respondent|record)( (number|no|code))?|(case|p|resp|subj?)id"
)
_CODE = re.compile(r"(.* )?(code|fips|no|psu|strat(um|a))|(school|class|site|team|household|county|cluster|ward)(id)?")


@dataclass(frozen=True)
class Finding:
    heading: str
    left_out: str | None = None  # the reason, which completes "HEADING …"
    label: str | None = None
    rules: dict[str, Any] = field(default_factory=dict)  # what the draft must say of it
    values: Values = field(default_factory=lambda: Values(np.zeros(0)))
    ratings: Floats | None = None  # if it could be an item of a scale
    is_id: bool = False
    names_rows: bool = False  # each row has a short text of its own, as in a column of countries


@dataclass(frozen=True)
class Survey:
    keys: dict[str, Any]  # what the draft must say for the file to be read
    rows: int
    columns: list[Finding]


def survey_columns(file: Path, encoding: str | None) -> Survey:
    """An error's key says what would settle it. The draft takes that answer, and asks its owner to check it."""
    keys: dict[str, Any] = {"encoding": encoding} if encoding else {}
    while True:
        try:
            files = Files(file.parent, validate(DatasetSpec, {"file": file.name, **keys}))
            files.load(files.headings[:_MAX_DRAFTED])
            found = [_examined(files, name) for name in files.headings[:_MAX_DRAFTED]]
            found += [Finding(name, "and those after it were passed over") for name in files.headings[len(found) :][:1]]
            return Survey(keys | ({"weighted": "false"} if files.records[0].weight else {}), len(files), found)
        except CovaryError as error:
            if error.key[:1] in (("header",), ("decimal",)) and error.key[0] not in keys:
                keys[str(error.key[0])] = error.key[1]
            elif error.key[:1] == ("skip_rows",) and len(keys.setdefault("skip_rows", [])) < 100:
                keys["skip_rows"] += map(str, error.key[1:])
            else:
                raise


def _examined(files: Files, heading: str) -> Finding:
    rules: dict[str, Any] = {}
    for _ in range(_ATTEMPTS):
        try:
            return _judged(files, heading, rules)
        except CovaryError as error:
            if error.key[:1] in (("skip_rows",), ("decimal",)):
                raise
            if error.key[:1] == ("missing",):
                rules.setdefault("missing", []).append(str(error.key[1]))
            elif error.key in (("type",), ("spellings",)):
                rules |= {"type": "categorical"} if error.key == ("type",) else {"spellings": "apart"}
            elif "has the value" not in error.message:  # which would put a cell into the draft
                return Finding(heading, f"cannot be read. {error.message.rstrip('.')}")
    return Finding(heading, "mixes numbers with text; use it in a report to see where")


def _judged(files: Files, heading: str, rules: dict[str, Any]) -> Finding:
    column, words = files.column(heading), words_of(heading)
    if looks_personal(heading, column):
        return Finding(heading, "looks personal")
    if _IDENTIFIER.fullmatch(words):
        return Finding(heading, "is an identifier", is_id=identifiers(column).nunique() == len(column))
    if _BOOKKEEPING.fullmatch(words):
        return Finding(heading, "is the survey tool's own record")
    values = Coder(heading, VariableSpec(**rules), str, lambda row: files.locate(heading, row)).code(column)
    present = values.data[~np.isnan(values.data)]
    if len(set(present)) == 1 and not column.is_filled.all() and "missing" not in rules and "blank" not in rules:
        tick = column.shown(int(np.nanargmax(values.data)))
        if tick.lower() != "no":
            return _judged(files, heading, rules | {"blank": "no", "levels": {"no": "no", tick: "yes"}})
    if reason := _unfit(values, present, words, rules):
        is_short = bool(values.levels) and np.median([len(level.split()) for level in values.levels]) <= 4
        return Finding(
            heading, reason, names_rows=bool(is_short) and "text" in reason and len(values.levels) == len(column)
        )
    ratings = values.stored_numbers() if not values.levels or "type" in rules else None
    if ratings is None and (order := in_order(values.levels)):
        ratings, rules = values.by_level([order.index(level) for level in values.levels]), rules | {"levels": order}
    is_rating = ratings is not None and np.isin(ratings[~np.isnan(ratings)], range(11)).all()
    return Finding(heading, None, column.codebook.label, rules, values, ratings if is_rating else None)


def _unfit(values: Values, present: Floats, words: str, rules: dict[str, Any]) -> str | None:
    if not len(present) or present.min() == present.max():
        return "does not vary" if len(present) else "is empty"
    if values.are_dates:
        return "holds dates"
    if len(values.levels) > min(_MAX_CATEGORIES, max(2, len(present) // 2)) and not in_order(values.levels):
        return "is text with many different values"
    if "NA" in rules.get("missing", ()) and all(re.fullmatch("[A-Z]{2}", each) for each in values.levels or [""]):
        return "has NA among other two-letter codes; list it under missing or levels"
    if not values.levels and _CODE.fullmatch(words) and not (present % 1).any():
        return "seems to number groups; it could be a cluster"
    is_count = len(present) > 20 and not values.levels and present[0] in (0, 1) and (np.diff(present) == 1).all()
    return "only numbers the rows" if is_count else None
