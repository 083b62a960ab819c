"""Text files with a delimiter between their fields."""

import csv
import io
import json
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice, zip_longest
from pathlib import Path
from typing import TextIO

import numpy as np
import pyarrow as pa

from covary.arrays import Mask
from covary.data.buffers import Arrow
from covary.data.limits import MAX_COLUMNS, check_size
from covary.data.numerals import decimal_mark, is_number
from covary.data.readers import dialect
from covary.data.readers.blocks import BLOCK_BYTES, USUAL_BLANKS, BlockParser, blocks_of, may_hold_rows
from covary.data.readers.collecting import Collector, GrowingColumn, RepeatingColumn
from covary.data.readers.footer import Body, opens_note
from covary.data.readers.layout import find_layout
from covary.data.readers.rows import column_of
from covary.data.readers.stored import SAMPLED_ROWS, Contents, blank_text, damaged, wrong_encoding
from covary.data.spelling import tidy
from covary.errors import CovaryError, Location
from covary.spec.dataset import Reading

_HEAD_CHARACTERS = 1 << 20
_CELLS_PER_BLOCK = 500_000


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
                self._find_table(stream.read(_HEAD_CHARACTERS).lstrip("\ufeff"), options)
        except UnicodeError:
            raise wrong_encoding(name) from None

    def _text(self, errors: str) -> TextIO:
        return self.path.open(encoding=self.encoding, errors=errors, newline="")

    def _find_table(self, head: str, options: Reading) -> None:
        if head.startswith(("PK\x03\x04", "$FL", "PAR1")) or head.count("\0", 0, 1000) > 20:
            raise damaged(self.name, "text", ValueError("it holds binary data"))
        hint = dialect.hinted_delimiter(head)
        self.delimiter = options.delimiter or hint or dialect.find_delimiter(head)
        reader = dialect.records(dialect.lines_of(head), self.delimiter)
        grid: list[list[str]] = []
        ends = [0]
        for row in islice(reader, SAMPLED_ROWS + (options.header or 0)):
            check_size(self.name, len(row), MAX_COLUMNS, "columns")
            grid.append([] if hint and not grid else row)
            ends.append(reader.line_num)
        if dialect.has_row_names(head, grid, self.delimiter):
            grid[0].insert(0, "")
        self.layout = find_layout(grid, self.name, [end + 1 for end in ends], options.header)
        self.headings = self.layout.headings
        if any("\ufffd" in heading for heading in self.headings):
            raise wrong_encoding(self.name)
        self.expected_rows = int(1.1 * self.path.stat().st_size * (head.count("\n") + 1) / len(head))
        self.skipped_lines = ends[self.layout.start]
        widths = Counter(map(len, self.layout.sample)).most_common(1)
        self.width = max(len(self.headings), widths[0][0] if widths else 0)
        self.padded = self.delimiter == " " or f'{self.delimiter} "' in head  # which Arrow would take literally
        self.decimal = options.decimal or decimal_mark(zip_longest(*self.layout.sample, fillvalue=""), self.delimiter)

    def read(self, indices: Sequence[int], verbatim: Collection[int]) -> Contents:
        mark = self.decimal or ("." if self.delimiter == "," else None)
        numeric = {i for i in indices if i not in verbatim and i in self.layout.numeric and self._is_bare(i, mark)}
        parser = BlockParser(self.width, self.delimiter, mark, numeric)
        size = min(BLOCK_BYTES, 2 * self.path.stat().st_size)
        try:
            if not self.padded:
                with suppress(pa.ArrowInvalid, _UnevenError), self._bytes() as stream:
                    rows = self._collector(indices, numeric)
                    parser.parse_all(blocks_of(stream, size), self.skipped_lines, partial(self._add_vetted, rows))
                    return self._contents(rows)
            rows = self._collector(indices, numeric)
            parser.parse_all(self._even_blocks(), 0, rows.add)
            return self._contents(rows)
        except UnicodeError:
            raise wrong_encoding(self.name) from None
        except (pa.ArrowInvalid, csv.Error) as error:
            raise damaged(self.name, "a table", error) from None

    def _is_bare(self, index: int, mark: str | None) -> bool:
        cells = {row[index] for row in self.layout.sample if index < len(row)}.difference(USUAL_BLANKS)
        return not "".join(cells).strip(f"0123456789-+eE {mark or ''}")

    def _collector(self, indices: Sequence[int], numeric: Collection[int]) -> Collector:
        def repeats(index: int) -> bool:
            sample = self.layout.sample
            return index not in numeric and 2 * len(set(column_of(sample, index))) < len(sample)

        return Collector(
            self.name, {i: RepeatingColumn() if repeats(i) else GrowingColumn(self.expected_rows) for i in indices}
        )

    def _bytes(self) -> io.BufferedReader:
        """As UTF-8."""
        encoding = self.encoding.removesuffix("-sig")
        return io.BufferedReader(pa.transcoding_input_stream(pa.OSFile(str(self.path)), encoding, "utf-8"))

    def _add_vetted(self, rows: Collector, table: Arrow, filled: Mask) -> None:
        """Leaves to `_even_rows` a block with values beyond the last name, or with what may be a stray quote."""
        for index, chunks in enumerate(table.columns):
            for column in chunks.chunks:
                is_extra = index >= len(self.headings) and not blank_text(column).all()
                if is_extra or may_hold_rows(column, self.delimiter, self.width):
                    raise _UnevenError
        rows.add(table, filled)

    def _contents(self, collected: Collector) -> Contents:
        body = Body(self.name, self.layout, self.decimal or ".", *collected.tail(), collected.rows)
        footer = body.footer()
        rows = collected.rows - footer.rows
        cases = ((line, row) for line, row in self._numbered_rows() if any(map(tidy, row)))
        body.refuse_late_subtotals([row for row in collected.suspects if row < rows], cases)
        columns = {i: self.layout.labelled(column.first(rows), i) for i, column in collected.columns.items()}
        line_of = partial(self._line, collected.filled())
        return Contents(self.name, rows, columns, self.decimal, self.delimiter, footer, line_of, self.layout.subheader)

    def _numbered_rows(self) -> Iterator[tuple[int, list[str]]]:
        with self._text("surrogateescape") as stream:
            reader = dialect.records(islice(stream, self.skipped_lines, None), self.delimiter)
            line = self.skipped_lines + 1
            for row in reader:
                yield line, row
                line = self.skipped_lines + reader.line_num + 1

    def _line(self, filled: Mask, row: int) -> int:
        return next(islice(self._numbered_rows(), np.flatnonzero(filled)[row], None))[0]

    def _even_blocks(self) -> Iterator[bytes]:
        rows = self._even_rows()
        while some := list(islice(rows, 1 + _CELLS_PER_BLOCK // self.width)):
            block = io.StringIO(newline="")
            csv.writer(block, delimiter=self.delimiter).writerows(some)
            yield block.getvalue().encode(errors="surrogateescape")

    def _even_rows(self) -> Iterator[list[str]]:
        """Fills out short rows. A long row has shifted its values, unless all that it adds is delimiters."""
        named = max((i + 1 for i, heading in enumerate(self.headings) if heading), default=0)
        blanks = [""] * self.width
        for line, row in self._numbered_rows():
            if "\n" in "".join(row) and _holds_rows(row, self.delimiter, self.width):
                raise CovaryError(
                    "A quotation mark opens a value here, and is not closed before the next rows. Close or remove it.",
                    Location(self.name, line),
                )
            allowed = named if len(row) > self.width else len(self.headings)
            if len(row) > allowed and any(map(str.strip, row[allowed:])):
                text = self.delimiter.join(row)
                if not opens_note(text):
                    raise CovaryError(
                        f"This row has more fields than the {allowed:,} that the header names: {text!r:.100}. Put "
                        'quotes around a value that holds the delimiter, name every column, or set "delimiter" or '
                        '"header".',
                        Location(self.name, line),
                    )
                row = [text]
            yield (row[: len(self.headings)] + blanks)[: self.width]


def _holds_rows(row: Sequence[str], delimiter: str, width: int) -> bool:
    """Whether a stray quotation mark has swallowed the rows after it, up to the next such mark or the file's end."""
    lines = [line.split(delimiter) for line in delimiter.join(row).splitlines()]
    if width < 2 or len(lines) < 2:
        return False
    whole = [fields for fields in lines[1:] if len(fields) == width]
    if row[-1].endswith("\n") or len(whole) > 2:
        return bool(whole) and 2 * len(whole) >= len(lines) - 1
    # Two lines of a comment can have as many commas by chance, but hardly a number between them.
    swallowed = (field for cell in row if "\n" in cell for line in cell.splitlines() for field in line.split(delimiter))
    return len(whole) == len(lines) - 1 and len(lines[0]) == width and any(map(is_number, swallowed))
