"""What can be told of a row from its cells as text."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import zip_longest
from typing import TypeAlias

from covary.data.numerals import is_number
from covary.data.spelling import is_placeholder

Row: TypeAlias = Sequence[str]


def filled_in(row: Row) -> list[int]:
    return [i for i, cell in enumerate(row) if cell.strip()]


def is_word(cell: str) -> bool:
    return not is_number(cell) and not is_placeholder(cell)


def words_in(row: Row, columns: Collection[int]) -> list[str]:
    return [cell for i, cell in enumerate(row) if i in columns and is_word(cell)]


def column_of(rows: Sequence[Row], index: int) -> list[str]:
    return [row[index].strip() if index < len(row) else "" for row in rows]


def numeric_columns(rows: Sequence[Row]) -> frozenset[int]:
    def is_numeric(column: Row) -> bool:
        others = Counter(cell for cell in column if not is_number(cell))
        numbers = len(column) - others.total()
        return numbers > 0 and numbers >= sum(n for cell, n in others.items() if not is_placeholder(cell))

    return frozenset(i for i, column in enumerate(zip_longest(*rows, fillvalue="")) if is_numeric(column))
