"""What every reader gives: columns as the file stores them."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from covary.arrays import Floats, Mask
from covary.data import buffers, numerals
from covary.data.buffers import Arrow
from covary.data.cells import Cells, Codebook, parse_repeated, parse_text
from covary.data.readers.summaries import summary_in_last_value
from covary.data.spelling import quoted, written
from covary.errors import CovaryError, Location

SAMPLED_ROWS = 1000
# Spaces of any width, and the Ctrl-Z that ends a DOS file, as the bytes of UTF-8.
_BLANK = r"^(\s|\x1a|\xc2\xa0|\xe2\x80[\x80-\x8b\xaf])*$"


@dataclass(frozen=True)
class StoredColumn:
    """It has numbers, text or both. A cell that is in one is NaN or null in the other."""

    numbers: Floats | None = None
    text: Arrow = None
    codebook: Codebook = field(default_factory=Codebook)
    flagged: Mask | None = None

    def is_blank(self) -> Mask:
        if self.text is None:
            return np.isnan(self.numbers) if self.numbers is not None else np.zeros(0, np.bool_)
        blank = blank_text(buffers.as_one_text(self.text))
        return blank if self.numbers is None else blank & np.isnan(self.numbers)

    def only(self, rows: Mask) -> "StoredColumn":
        if rows.all():
            return self
        numbers = None if self.numbers is None else self.numbers[rows]
        flagged = None if self.flagged is None else self.flagged[rows]
        text = None if self.text is None else self.text.filter(buffers.from_mask(rows))
        return StoredColumn(numbers, text, self.codebook, flagged)


@dataclass(frozen=True)
class Footer:
    rows: int = 0  # of notes or totals, which were left out
    is_doubtful: bool = False  # the row above them is marked like a summary, and could not be checked as a whole


@dataclass(frozen=True)
class Contents:
    """The data rows of some of a file's columns."""

    file: str
    rows: int
    columns: dict[int, StoredColumn]
    decimal: str | None = None  # unless nothing in the file's first rows settles it
    delimiter: str | None = None
    footer: Footer = field(default_factory=Footer)
    line_of: Callable[[int], int | None] = lambda row: None
    subheader: bool = False

    def cells(self, index: int, name: str, verbatim: bool) -> Cells:
        """Gives up the stored column, so that no column is held both as text and as numbers."""
        column = self.columns.pop(index)
        if column.text is None:
            cells = Cells(np.asarray(column.numbers))
        else:
            try:
                text, places = buffers.distinct_text(column.text)
            except pa.ArrowInvalid:
                raise wrong_encoding(self.file, f'The column "{name}"') from None
            mark = self.decimal or self._own_mark(text, name, verbatim)
            cells = parse_text(text, mark, verbatim) if places is None else parse_repeated(text, places, mark, verbatim)
            if column.numbers is not None:
                cells = replace(cells, numbers=np.where(np.isnan(column.numbers), cells.numbers, column.numbers))
            if (buffers.to_bytes(text)[1] == ord("%")).any():
                self._refuse_mixed_percentages(buffers.as_one_text(column.text), cells.numbers, name)
        if not verbatim and (summary := summary_in_last_value(cells.numbers, self.footer.is_doubtful)):
            raise CovaryError(
                f'The last value of "{name}", {written(cells.numbers[-1])}, is the {summary} of all those above it, so '
                'its row is hardly a case. Delete the row, or write "Total" as its only text.',
                Location(self.file, self.line_of(self.rows - 1)),
            )
        return replace(cells, codebook=column.codebook, flagged=column.flagged)

    def _refuse_mixed_percentages(self, text: Arrow, numbers: Floats, name: str) -> None:
        """A spreadsheet stores 45% as 0.45, and leaves one that was pasted as text, which would be read as 45."""
        has_sign = buffers.to_mask(pc.match_substring(text, "%"))
        signed, others = has_sign & (np.abs(numbers) > 1), np.abs(numbers[~has_sign & ~np.isnan(numbers)])
        if signed.any() and (others % 1 > 0).any() and others.max() <= 1:
            row = int(signed.argmax())
            raise CovaryError(
                f'"{name}" has the percentage "{text[row].as_py()}" among proportions such as {written(others.max())}. '
                "Write all its values in one way.",
                Location(self.file, self.line_of(row)),
            )

    def _own_mark(self, text: Arrow, name: str, verbatim: bool) -> str:
        content = buffers.to_bytes(text)[1]
        if not ((content == ord(".")).any() or (content == ord(",")).any()):
            return "."
        marked = text.filter(pc.match_substring_regex(text, "[0-9][.,]|[.,][0-9]")).unique()[:SAMPLED_ROWS].to_pylist()
        if mark := numerals.decimal_mark([marked], self.delimiter):
            return mark
        # A file with semicolons may group thousands with points; one with commas has no decimal commas.
        doubtful = {",": "", ";": ".,"}.get(self.delimiter or "", ",")
        twofold = [v for v in marked if set(v) & set(doubtful) and all(numerals.is_number(v, m) for m in ".,")]
        if twofold and not verbatim:
            raise CovaryError(
                f'In the column "{name}", the mark in {quoted(twofold[:1])} could set off either decimals or '
                'thousands. Give the file\'s decimal mark in the dataset, with decimal: "," or decimal: "."',
                Location(self.file),
            )
        return "."


class DataFile(Protocol):
    name: str
    headings: list[str]  # empty for a column without a name

    def read(self, indices: Sequence[int], verbatim: Collection[int]) -> Contents:
        """Where the file holds text, the columns in `verbatim` stay text even if they are all numbers."""


def blank_text(text: Arrow) -> Mask:
    return ~buffers.to_mask(pc.invert(pc.match_substring_regex(text.cast(pa.large_binary()), _BLANK)))


def filled_rows(rows: int, columns: Iterable[StoredColumn]) -> Mask:
    """Takes only as many columns as it needs to see that no further row is empty."""
    empty = np.ones(rows, np.bool_)
    for column in columns:
        empty &= column.is_blank()
        if not empty.any():
            break
    return ~empty


def stored_objects(values: Sequence[Any], spell: Callable[[Any], str] = str) -> StoredColumn:
    """A column of Python objects, which is how some libraries deliver one."""
    if set(map(type, values)) <= {float, int, type(None)}:
        return StoredColumn(np.array(values, np.float64))
    objects = np.fromiter(values, object, len(values))
    kinds = np.fromiter(map(type, values), object, len(values))
    is_number = (kinds == float) | (kinds == int)  # noqa: E721 (elementwise)
    numbers = np.where(is_number, objects, np.nan).astype(np.float64)
    is_text = ~is_number & (kinds != type(None))  # noqa: E721
    words = buffers.from_texts(list(map(spell, objects[is_text])))
    return StoredColumn(numbers, words.take(buffers.from_numbers(np.cumsum(is_text) - 1, is_text)))


def no_rows(file: str) -> CovaryError:
    return CovaryError(f'"{file}" has no rows of data. It needs a row of names, and a row for each case.')


def damaged(file: str, kind: str, cause: Exception) -> CovaryError:
    detail = str(cause).partition("\n")[0].rstrip(".")
    message = f"This cannot be read as {kind} ({detail:.200}). Check that its ending is right, or save it again."
    return CovaryError(message, Location(file))


def wrong_encoding(file: str, part: str = "This file") -> CovaryError:
    return CovaryError(
        f'{part} holds characters that could not be decoded. Name the file\'s "encoding" beside its "file" key '
        "(Excel on Western systems writes windows-1252), or save it as UTF-8.",
        Location(file),
    )
