"""Parses a text file with Arrow, a block of rows at a time, so that columns nobody uses are never all in memory."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from io import BufferedReader
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from covary.arrays import Mask
from covary.data import buffers
from covary.data.buffers import Arrow
from covary.data.readers.stored import blank_text
from covary.data.readers.turns import in_turns

Block: TypeAlias = bytes | bytearray

BLOCK_BYTES = 3 << 20
USUAL_BLANKS = ["", "NA", "N/A", "NaN", "nan", "NULL", "null", ".", "#N/A", "#NULL!", " "]
_LINE_ROOM = 1 << 14  # so that the end of the last line is added without moving the block
_NO_MARK = "\x01"  # until the decimal mark is settled, only whole numbers convert


def blocks_of(stream: BufferedReader, size: int) -> Iterator[bytearray]:
    """Each ends with a line that closes its quotation marks, where there is one to be found."""
    while count := stream.readinto(memoryview(block := bytearray(size + _LINE_ROOM))[:size]):
        block[count:] = stream.readline()
        quotes = block.count(b'"') if b'"' in block else 0  # looking is far quicker than counting
        for _ in range(1000):
            if quotes % 2 == 0:
                break
            block += (line := stream.readline())
            quotes += line.count(b'"')
        yield block


@dataclass(frozen=True)
class BlockParser:
    width: int
    delimiter: str
    decimal: str | None
    numeric: Collection[int]  # columns that are likely to hold nothing but bare numbers

    def parse_all(self, blocks: Iterable[Block], skipped_lines: int, collect: Callable[[Arrow, Mask], None]) -> None:
        def parse(number: int, block: Block) -> tuple[Arrow, Mask]:
            return self._parse(block, 0 if number else skipped_lines)

        in_turns(blocks, parse, lambda parsed: collect(*parsed))

    def _parse(self, block: Block, skipped_lines: int) -> tuple[Arrow, Mask]:
        """The block's filled rows, and which rows those are. Raises `ArrowInvalid` if the rows differ in length.

        Converting numbers on the spot is the fast way. Where that could hide anything, the cells stay bytes.
        """
        if self.numeric:
            try:
                table = self._table(block, skipped_lines, self.numeric)
                filled = _filled_rows(table)
                if filled.all():  # otherwise a row of NA, which is a case, would look like an empty one
                    return table, filled
            except pa.ArrowInvalid:
                pass
        table = self._table(block, skipped_lines, ())
        filled = _filled_rows(table)
        return table if filled.all() else table.filter(buffers.from_mask(filled)), filled

    def _table(self, block: Block, skipped_lines: int, numeric: Collection[int]) -> Arrow:
        types = {str(i): pa.float64() if i in numeric else pa.binary() for i in range(self.width)}
        is_quoted = b'"' in block
        return pa.csv.read_csv(
            pa.BufferReader(block),
            pa.csv.ReadOptions(
                column_names=list(types), skip_rows=skipped_lines, block_size=len(block) + 1, use_threads=False
            ),
            pa.csv.ParseOptions(
                delimiter=self.delimiter,
                quote_char=is_quoted and '"',
                newlines_in_values=is_quoted,
                ignore_empty_lines=False,
            ),
            pa.csv.ConvertOptions(column_types=types, null_values=USUAL_BLANKS, decimal_point=self.decimal or _NO_MARK),
        )


def _filled_rows(table: Arrow) -> Mask:
    """A number, or a cell that starts with a visible character, settles its row. One column is usually enough."""
    filled = np.zeros(len(table), np.bool_)
    for chunks in table.columns:
        if filled.all():
            break
        if chunks.type == pa.float64():
            filled |= buffers.valid(chunks.combine_chunks()) if chunks.null_count else True
            continue
        column = chunks.combine_chunks()
        if content := column.buffers()[2]:
            offsets = buffers.view(column, np.int32, extra=1)
            present = offsets[1:] > offsets[:-1]
            first = np.frombuffer(content, np.uint8).take(offsets[:-1], mode="clip")
            filled |= present & (first > ord(" ")) & (first != 0xC2) & (first != 0xE2)  # which start the other spaces
            if (present & ~filled).any():
                filled |= ~blank_text(column)
    return filled


def may_hold_rows(column: Arrow, delimiter: str, width: int) -> bool:
    """Whether a value has a line break and the delimiters of a whole row, as after a stray quotation mark."""
    if column.type == pa.float64() or not (np.frombuffer(column.buffers()[2] or b"", np.uint8) == ord("\n")).any():
        return False
    broken = column.filter(pc.match_substring(column, "\n"))
    return bool((buffers.view(pc.count_substring(broken, delimiter), np.int32) >= width - 1).any())
