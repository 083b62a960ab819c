"""Parses a text file with Arrow, a block of rows at a time, so that columns nobody uses are never all in memory."""

import os
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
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
from covary.data.readers.stored import StoredColumn, blank_text

Block: TypeAlias = bytes | bytearray

BLOCK_BYTES = 1 << 21
USUAL_BLANKS = ["", "NA", "N/A", "NaN", "nan", "NULL", "null", ".", "#N/A", "#NULL!", " "]
_NO_MARK = "\x01"  # until the decimal mark is settled, only whole numbers convert


def blocks_of(stream: BufferedReader, size: int) -> Iterator[bytearray]:
    """Each ends with a line that closes its quotation marks, where there is one to be found."""
    while count := stream.readinto(block := bytearray(size)):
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

    def parse_all(self, blocks: Iterable[Block], skipped_lines: int) -> Iterator[tuple[Arrow, Mask]]:
        """In order, while other threads work a few blocks ahead."""
        threads = min(os.cpu_count() or 1, 4)
        with ThreadPoolExecutor(threads) as pool:
            ahead: deque[Future[tuple[Arrow, Mask]]] = deque()
            for number, block in enumerate(blocks):
                ahead.append(pool.submit(self._parse, block, 0 if number else skipped_lines))
                if len(ahead) > threads:
                    yield ahead.popleft().result()
            yield from (future.result() for future in ahead)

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


def rows_matching(column: Arrow, pattern: str, clue: bytes) -> list[int]:
    """Every match holds the letters of `clue`, in either case, which are far quicker to look for."""
    if column.type == pa.float64() or not any(_holds(chunk, clue) for chunk in column.chunks):
        return []
    return list(np.flatnonzero(buffers.to_mask(pc.match_substring_regex(column.combine_chunks(), pattern))))


def _holds(column: Arrow, letters: bytes) -> bool:
    content = np.frombuffer(column.buffers()[2] or b"", np.uint8)
    if len(content) < len(letters) or content.max() < ord("A"):
        return False
    lowered, starts = content | 0x20, len(content) - len(letters) + 1
    found = np.ones(starts, np.bool_)
    for offset, letter in enumerate(letters):
        found &= lowered[offset : offset + starts] == letter
    return bool(found.any())


class GrowingColumn:
    """Collects a column's blocks, of which some may be numbers and others bytes."""

    def __init__(self, expected_rows: int) -> None:
        self._expected_rows, self._rows = expected_rows, 0
        self._numbers = np.empty(0)  # room that is never written to takes no memory
        self._text: list[tuple[int, Arrow]] = []  # with the row at which each block starts

    def add(self, chunk: Arrow) -> None:
        start, self._rows = self._rows, self._rows + len(chunk)
        if chunk.type != pa.float64():
            self._text.append((start, chunk))
            return
        self._make_room()
        part = self._numbers[start : self._rows]
        part[:] = buffers.view(chunk, np.float64)
        if chunk.null_count:
            part[~buffers.valid(chunk)] = np.nan

    def _make_room(self) -> None:
        if self._rows > len(self._numbers):
            old, self._numbers = self._numbers, np.empty(max(self._expected_rows, 2 * self._rows))
            self._numbers[: len(old)] = old

    def first(self, rows: int) -> StoredColumn:
        if not len(self._numbers):
            return StoredColumn(text=pa.chunked_array([chunk for _, chunk in self._text], pa.binary())[:rows])
        self._make_room()
        chunks, end = [], 0
        for start, chunk in self._text:
            chunks += [pa.nulls(start - end, pa.binary()), chunk]
            end = start + len(chunk)
            self._numbers[start:end] = np.nan
        text = pa.chunked_array([*chunks, pa.nulls(self._rows - end, pa.binary())])[:rows] if chunks else None
        return StoredColumn(self._numbers[:rows], text)


class RepeatingColumn:
    """Collects the blocks of a column with few different values, each of which is then kept and parsed only once."""

    def __init__(self) -> None:
        self._chunks: list[Arrow] = []

    def add(self, chunk: Arrow) -> None:
        self._chunks.append(chunk.dictionary_encode())

    def first(self, rows: int) -> StoredColumn:
        if not rows:
            return StoredColumn(text=buffers.from_texts([]))
        chunks = pa.chunked_array(self._chunks)[:rows].chunks
        chunks[-1] = chunks[-1].dictionary_decode().dictionary_encode()  # forgets the words of the footer
        return StoredColumn(text=pa.chunked_array(chunks))


def as_rows(table: Arrow) -> list[list[str]]:
    def spelled(cell: bytes | float | None) -> str:
        return cell.decode(errors="replace") if isinstance(cell, bytes) else "" if cell is None else str(cell)

    return [list(map(spelled, row)) for row in zip(*(column.to_pylist() for column in table.columns), strict=True)]
