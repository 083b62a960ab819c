"""Recognizes how a text file separates its fields."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from covary.data.numerals import is_number

if TYPE_CHECKING:
    from _csv import Reader

_DELIMITERS = "\t;,|"  # a tie goes to the first, because the later ones are more common inside values
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|.+")
_HINT = re.compile(r'"?sep=(.)"?[,;\t]*[\r\n]', re.IGNORECASE)

csv.field_size_limit(1 << 21)


def records(lines: Iterable[str], delimiter: str) -> "Reader":
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def lines_of(text: str) -> Iterator[str]:
    return (line[0] for line in _LINE.finditer(text))


def hinted_delimiter(head: str) -> str | None:
    """From the `sep=;` line that Excel understands."""
    return hint[1] if (hint := _HINT.match(head)) and hint[1].isascii() and hint[1] != '"' else None


def find_delimiter(head: str) -> str:
    """The one that splits most lines, and leaves the fewest fields that another would split further."""
    scores = {delimiter: _cleanness(head, delimiter) for delimiter in _DELIMITERS if delimiter in head}
    best = max(scores, key=scores.__getitem__, default=",")
    if scores.get(best):
        return best
    # Spaces separate fields only if they give every line as many. Otherwise the file has one column.
    rows = _sample(head, " ")
    widths = {len(row) - (not row[-1]) for row in rows[has_row_names(head, rows, " ") :]}
    return " " if len(widths) == 1 and widths != {1} else "\t"


def has_row_names(head: str, rows: Sequence[Sequence[str]], delimiter: str) -> bool:
    """R's `write.table` starts each row with a quoted name, for which the header has no field."""
    if delimiter not in " \t" or len(rows) < 2 or not all(line[0] == '"' for line in islice(lines_of(head), 2)):
        return False
    body = rows[1:100]
    is_longer = all(len(row) == len(rows[0]) + 1 for row in body)
    return is_longer and any(row[-1] for row in body) and len({row[0] for row in body}) == len(body)


def _sample(head: str, delimiter: str) -> list[list[str]]:
    return list(islice(filter(None, records(lines_of(head), delimiter)), 100))


def _cleanness(head: str, delimiter: str) -> float:
    rows = _sample(head, delimiter)
    split = [row for row in rows if len(row) > 1]
    if 3 * len(split) < len(rows) or (delimiter == "," and len(split) == len(rows) - 1 > 0 and _is_one_column(rows)):
        return 0
    fields = [field for row in split for field in row[:100]]
    mixed = sum(
        any(other in field for other in _DELIMITERS if other != delimiter) and not is_number(field) for field in fields
    )
    return len(split) / len(rows) * (1.001 - mixed / len(fields))


def _is_one_column(rows: list[list[str]]) -> bool:
    """One name above numbers with decimal commas."""
    return len(rows[0]) == 1 and all(is_number(",".join(row)) for row in rows[1:])
