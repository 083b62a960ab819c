"""Puts the parsed blocks of a text file together as columns."""

from collections import deque
from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from covary.arrays import Mask
from covary.data import buffers
from covary.data.buffers import Arrow
from covary.data.limits import MAX_ROWS, check_size
from covary.data.readers.footer import FOOTER_ROWS, LABEL_COLUMNS, SUBTOTAL_LABEL
from covary.data.readers.stored import StoredColumn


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
            old, self._numbers = self._numbers, buffers.empty(max(self._expected_rows, 2 * self._rows))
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


class Collector:
    """Keeps the columns that are wanted, and what it takes to tell which rows are no cases."""

    def __init__(self, file: str, columns: Mapping[int, GrowingColumn | RepeatingColumn]) -> None:
        self.file, self.columns = file, columns
        self.rows = 0
        self.suspects: set[int] = set()  # rows with a label like a subtotal's
        self._records = 0  # which counts empty rows too
        self._filled = [np.zeros(0, np.bool_)]
        self._ends: deque[tuple[Arrow, Mask, int]] = deque(maxlen=2)  # a footer can begin in the last block but one

    def add(self, table: Arrow, filled: Mask) -> None:
        """`table` holds the rows of a block that are `filled`."""
        check_size(self.file, self._records + len(filled), MAX_ROWS, "rows")
        for labels in table.columns[:LABEL_COLUMNS] if len(self.suspects) < FOOTER_ROWS else ():
            self.suspects.update(self.rows + row for row in _rows_matching(labels, SUBTOTAL_LABEL.pattern, b"tot"))
        for index, column in self.columns.items():
            for chunk in table[index].chunks:
                column.add(chunk)
        if len(table):
            self._ends.append((table, filled, self._records))
        self._filled.append(filled)
        self._records += len(filled)
        self.rows += len(table)

    def filled(self) -> Mask:
        return np.concatenate(self._filled)

    def tail(self) -> tuple[list[list[str]], list[int]]:
        """The last rows as text, and the place of each among the filled and the empty rows."""
        rows, places = [], []
        for table, filled, start in self._ends:
            rows += _as_rows(table[-FOOTER_ROWS:])
            places += (start + np.flatnonzero(filled)[-FOOTER_ROWS:]).tolist()
        return rows[-FOOTER_ROWS:], places[-FOOTER_ROWS:]


def _rows_matching(column: Arrow, pattern: str, clue: bytes) -> list[int]:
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


def _as_rows(table: Arrow) -> list[list[str]]:
    def spelled(cell: bytes | float | None) -> str:
        return cell.decode(errors="replace") if isinstance(cell, bytes) else "" if cell is None else str(cell)

    return [list(map(spelled, row)) for row in zip(*(column.to_pylist() for column in table.columns), strict=True)]
