"""Text files with a delimiter between their fields."""

import csv
import json
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, zip_longest
from pathlib import Path
from typing import IO, TextIO

import numpy as np
import pyarrow as pa
import pyarrow.csv

from covary.arrays import Integers, Mask
from covary.data import buffers
from covary.data.buffers import Arrow
from covary.data.limits import MAX_COLUMNS, MAX_ROWS, check_size
from covary.data.numerals import decimal_mark
from covary.data.readers import dialect
from covary.data.readers.layout import FOOTER_ROWS, find_layout, footer_length, opens_note
from covary.data.readers.stored import SAMPLED_ROWS, Contents, StoredColumn, blank_text, damaged, wrong_encoding
from covary.errors import CovaryError, Location
from covary.spec.dataset import Reading

_HEAD_CHARACTERS = 1 << 20
_BLOCK_BYTES = 1 << 21


class _UnevenError(Exception):
    """The rows are not the even rectangle that Arrow reads."""


class Reader:
    """Python's `csv` finds the table at the top of the file, and Arrow reads the rest."""

    def __init__(self, path: Path, name: str, options: Reading) -> None:
        self.path, self.name = path, name
        with path.open("rb") as stream:
            self.encoding = options.encoding or json.detect_encoding(stream.read(4))  # goes by the byte-order mark
        try:
            with self._text("replace") as stream:
                self._find_table(stream.read(_HEAD_CHARACTERS), options)
        except UnicodeError:
            raise wrong_encoding(name) from None

    def _text(self, errors: str) -> TextIO:
        return self.path.open(encoding=self.encoding, errors=errors, newline="")

    def _find_table(self, head: str, options: Reading) -> None:
        if head.startswith(("PK\x03\x04", "$FL", "PAR1")) or "\0" in head[:1000]:
            raise damaged(self.name, "text", ValueError("it holds binary data"))
        hint = dialect.hinted_delimiter(head)
        self.delimiter = options.delimiter or hint or dialect.find_delimiter(head)
        reader = dialect.records(dialect.lines_of(head), self.delimiter)
        grid, ends = [], []
        for row in islice(reader, SAMPLED_ROWS + (options.header or 0)):
            check_size(self.name, len(row), MAX_COLUMNS, "columns")
            grid.append([] if hint and not grid else row)
            ends.append(reader.line_num)
        self.layout = find_layout(grid, self.name, options.header)
        self.headings = self.layout.headings
        if any("\ufffd" in heading for heading in self.headings):
            raise wrong_encoding(self.name)
        self.skipped_lines = ends[self.layout.start - 1]
        widths = Counter(map(len, self.layout.sample)).most_common(1)
        self.width = max(len(self.headings), widths[0][0] if widths else 0)
        self.padded = self.delimiter == " " or f'{self.delimiter} "' in head  # which Arrow would take literally
        self.decimal = options.decimal or decimal_mark(zip_longest(*self.layout.sample, fillvalue=""), self.delimiter)

    def read(self, indices: Sequence[int]) -> Contents:
        try:
            try:
                if not self.padded:
                    with self.path.open("rb") as stream:
                        return self._contents(self._batches(stream, self.encoding, self.skipped_lines), indices)
            except (pa.ArrowInvalid, _UnevenError):
                pass
            with tempfile.TemporaryFile("w+", encoding="utf-8", errors="surrogateescape", newline="") as even:
                csv.writer(even, delimiter=self.delimiter).writerows(self._even_rows())
                even.seek(0)
                return self._contents(self._batches(even.buffer, "utf-8", 0), indices)
        except UnicodeError:
            raise wrong_encoding(self.name) from None
        except (pa.ArrowInvalid, csv.Error, _UnevenError) as error:
            raise damaged(self.name, "a table", error) from None

    def _batches(self, stream: IO[bytes], encoding: str, skipped: int) -> Iterator[Arrow]:
        """Every cell stays bytes, so that a column that nobody uses can hold anything."""
        names = list(map(str, range(self.width)))
        with pa.csv.open_csv(
            stream,
            pa.csv.ReadOptions(
                column_names=names,
                skip_rows=skipped,
                block_size=_BLOCK_BYTES,
                use_threads=False,
                encoding=encoding.removesuffix("-sig"),
            ),
            pa.csv.ParseOptions(delimiter=self.delimiter, newlines_in_values=True, ignore_empty_lines=False),
            pa.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.binary()), null_values=[""], strings_can_be_null=True
            ),
        ) as batches:
            yield from batches

    def _contents(self, batches: Iterator[Arrow], indices: Sequence[int]) -> Contents:
        chunks: dict[int, list[Arrow]] = {index: [] for index in indices}
        tail, masks, seen = [], [np.zeros(0, np.bool_)], 0
        for batch in batches:
            check_size(self.name, seen := seen + len(batch), MAX_ROWS, "rows")
            if not all(blank_text(extra).all() for extra in batch.columns[len(self.headings) :]):
                raise _UnevenError
            masks.append(_filled_rows(batch))
            if masks[-1].any():
                filled = batch if masks[-1].all() else batch.filter(buffers.from_mask(masks[-1]))
                tail = [*tail[-1:], filled[-FOOTER_ROWS:]]
                for index, kept in chunks.items():
                    kept.append(filled.column(index))
        records = np.flatnonzero(np.concatenate(masks))
        last = [row for batch in tail for row in _rows(batch)][-FOOTER_ROWS:]
        if last and last[-1][-1].count("\n") > 1 and last[-1][-1].count(self.delimiter) >= self.width > 1:
            self._check_quotes()
        footer = footer_length(self.layout, last, records[-FOOTER_ROWS:].tolist())
        rows = len(records) - footer
        columns = {i: StoredColumn(text=pa.chunked_array(kept, pa.binary())[:rows]) for i, kept in chunks.items()}
        return Contents(
            self.name, rows, columns, self.decimal, self.delimiter, footer, lambda r: self._line(records, r)
        )

    def _numbered_rows(self) -> Iterator[tuple[int, list[str]]]:
        with self._text("surrogateescape") as stream:
            reader = dialect.records(islice(stream, self.skipped_lines, None), self.delimiter)
            line = self.skipped_lines + 1
            for row in reader:
                yield line, row
                line = self.skipped_lines + reader.line_num + 1

    def _line(self, records: Integers, row: int) -> int:
        return next(islice(self._numbered_rows(), records[row], None))[0]

    def _even_rows(self) -> Iterator[list[str]]:
        """Fills out short rows. A long row has shifted its values, unless all that it adds is delimiters."""
        self._check_quotes()
        named = max(i for i, heading in enumerate(self.headings) if heading) + 1
        blanks = [""] * self.width
        yield from [blanks] * (not self.layout.sample)  # Arrow takes no empty file
        for line, row in self._numbered_rows():
            allowed = named if len(row) > self.width else len(self.headings)
            if len(row) > allowed and any(map(str.strip, row[allowed:])):
                text = self.delimiter.join(row)
                if not opens_note(text):
                    raise CovaryError(
                        f"This row has more fields than the {allowed:,} that the header names: {text!a:.100}. Put "
                        f'quotes around a value that holds "{self.delimiter}", name every column, or set "delimiter" '
                        'or "header".',
                        Location(self.name, line),
                    )
                row = [text]
            yield row if len(row) == self.width else (row + blanks)[: self.width]

    def _check_quotes(self) -> None:
        """A quotation mark that is never closed would swallow the rows after it."""
        for line, row in self._numbered_rows():
            if row and "\n" in row[-1] and _holds_rows(row[-1], self.delimiter, self.width):
                raise CovaryError(
                    "A quotation mark opens a value here, and is not closed before the next rows. Close or remove it.",
                    Location(self.name, line),
                )


def _holds_rows(cell: str, delimiter: str, width: int) -> bool:
    lines = cell.splitlines()[1:]
    return bool(lines) and cell.endswith(("\n", "\r")) and lines[0].count(delimiter) >= max(width - 1, 1)


def _filled_rows(batch: Arrow) -> Mask:
    """A cell that starts with a visible character settles its row, so one column is nearly always enough."""
    filled = np.zeros(len(batch), np.bool_)
    for column in batch.columns:
        if content := column.buffers()[2]:
            starts = buffers.view(column, np.int32)
            first = np.frombuffer(content, np.uint8).take(starts, mode="clip")
            present = buffers.valid(column)
            filled |= present & (first > ord(" "))
            if (present & ~filled).any():
                filled |= ~blank_text(column)
            if filled.all():
                break
    return filled


def _rows(batch: Arrow) -> list[list[str]]:
    columns = (column.to_pylist() for column in batch.columns)
    return [[(cell or b"").decode(errors="replace") for cell in row] for row in zip(*columns, strict=True)]
