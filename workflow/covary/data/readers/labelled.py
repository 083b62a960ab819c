"""SPSS, Stata and SAS files, which carry labels and missing codes."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyreadstat

from covary.arrays import Mask
from covary.data import buffers
from covary.data.cells import Codebook
from covary.data.limits import MAX_ROWS, check_size
from covary.data.readers.stored import Contents, StoredColumn, damaged, filled_rows, stored_objects, wrong_encoding
from covary.data.spelling import tidy
from covary.spec.dataset import Reading

_SPSS = ("an SPSS file", pyreadstat.read_sav)
_FORMATS = {
    ".sav": _SPSS,
    ".zsav": _SPSS,
    ".dta": ("a Stata file", pyreadstat.read_dta),
    ".sas7bdat": ("a SAS file", pyreadstat.read_sas7bdat),
}
_CELLS_AT_ONCE = 20_000_000  # the library makes an object of each


class Reader:
    def __init__(self, path: Path, name: str, options: Reading) -> None:
        self.path, self.name, self.options = path, name, options
        about = self._load(metadataonly=True)[1]
        self.stored_names: list[str] = about.column_names
        self.headings = list(map(tidy, self.stored_names))
        labels = Counter(about.column_labels)
        # A label that several columns share, such as a question cut short, would not tell them apart.
        self.labels = {n: tidy(text) for n, text in about.column_names_to_labels.items() if text and labels[text] == 1}
        self.stated_rows: int = about.number_rows or 1
        check_size(name, self.stated_rows, MAX_ROWS, "rows")

    def _load(self, **choices: Any) -> Any:
        kind, read = _FORMATS[self.path.suffix.lower()]
        try:
            return read(
                str(self.path),
                output_format="dict",
                user_missing=True,
                disable_datetime_conversion=True,
                encoding=self.options.encoding,
                **choices,
            )
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
            if isinstance(error, UnicodeError) or "encoding" in str(error):
                raise wrong_encoding(self.name) from None
            raise damaged(self.name, kind, error) from None

    def _columns(self, indices: Sequence[int]) -> Iterator[StoredColumn]:
        step = max(1, _CELLS_AT_ONCE // self.stated_rows)
        for start in range(0, len(indices), step):
            names = [self.stored_names[index] for index in indices[start : start + step]]
            values, about = self._load(usecols=names)
            yield from (_column(values.pop(name), name, self.labels.get(name), about) for name in names)

    def read(self, indices: Sequence[int], verbatim: Collection[int]) -> Contents:
        first = indices or [0]
        columns = dict(zip(first, self._columns(first), strict=True))
        others = self._columns([index for index in range(len(self.headings)) if index not in columns])
        kept = filled_rows(len(columns[first[0]].is_blank()), chain(columns.values(), others))
        filled = {index: columns[index].only(kept) for index in indices}
        return Contents(self.name, int(kept.sum()), filled, self.options.decimal)


def _column(values: list[Any], name: str, label: str | None, about: Any) -> StoredColumn:
    column, kind = stored_objects(values), about.readstat_variable_types[name]
    numbers, flagged = np.asarray(column.numbers), _flagged(values, column, about.missing_ranges.get(name, []))
    labels = about.variable_value_labels.get(name, {})
    if kind == "string":
        labels = {tidy(str(code)): tidy(text) for code, text in labels.items()}
    else:
        labels = {float(code): tidy(text) for code, text in labels.items() if not isinstance(code, str)}
        if column.text is not None:  # Stata's and SAS's .a to .z
            flagged |= buffers.valid(column.text)
    if kind == "float":
        numbers = buffers.widened(buffers.from_numbers(numbers.astype(np.float32)))
    return replace(column, numbers=numbers, codebook=Codebook(label or None, labels), flagged=flagged)


def _flagged(values: list[Any], column: StoredColumn, ranges: list[dict[str, Any]]) -> Mask:
    """SPSS's user-missing values and ranges."""
    flagged = np.zeros(len(values), np.bool_)
    for bounds in ranges:
        if isinstance(bounds["lo"], str):
            flagged |= np.array(values, object) == bounds["lo"]
        else:
            flagged |= (column.numbers >= bounds["lo"]) & (column.numbers <= bounds["hi"])
    return flagged
