"""Finds the table in a grid of cells: under its titles and extra headers, and above its notes and totals."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, zip_longest
from typing import TypeAlias

from covary.data.cells import Codebook
from covary.data.numerals import is_number
from covary.data.readers.stored import StoredColumn, no_rows
from covary.data.spelling import folded, is_placeholder, tidy
from covary.errors import CovaryError, Location

Row: TypeAlias = Sequence[str]

FOOTER_ROWS = 30
_PROFILED_ROWS = 120
_NO_SUBHEADING = {"", "response", "open-ended response"}
_NOTE = re.compile(r"(notes?|sources?|data source|quellen?|fuente|anmerkung|key|legend)\s*[:.]|[*†©]|#\s")
_TOTAL = re.compile(
    r"((grand|column|overall) )?(totals?|totale|totaal|sums?|summe|summa|suma|somme|gesamt|insgesamt|итого|合計|合计"
    r"|means?|averages?|avg\.?|median|mittelwert|moyenne|promedio|standard deviation|std?\.? ?dev\.?)\s*(\(.*\))?:?"
)
# These are also names and codes, so they count only next to other signs of a footer.
_STATISTIC = re.compile(r"(n|m|sd|se|all|overall|count|variance|min\.?|max\.?|minimum|maximum):?")


@dataclass(frozen=True)
class Layout:
    headings: list[str]
    questions: list[str]
    start: int  # the first row that can hold a case
    numeric: frozenset[int]  # the columns that hold mostly numbers
    sample: Sequence[Row]  # the first rows of data

    def labelled(self, column: StoredColumn, index: int) -> StoredColumn:
        """With its question as its label, if that tells it from the other columns."""
        question = self.questions[index] if index < len(self.questions) else ""
        return (
            replace(column, codebook=Codebook(question)) if question and self.questions.count(question) == 1 else column
        )


def _filled(row: Row) -> list[int]:
    return [i for i, cell in enumerate(row) if cell.strip()]


def _is_word(cell: str) -> bool:
    return not is_number(cell) and not is_placeholder(cell)


def _numeric_columns(rows: Sequence[Row]) -> frozenset[int]:
    def is_numeric(column: Row) -> bool:
        others = Counter(cell for cell in column if not cell.isdigit() and not is_number(cell))
        numbers = len(column) - others.total()
        return numbers > 0 and numbers >= sum(n for cell, n in others.items() if not is_placeholder(cell))

    return frozenset(i for i, column in enumerate(zip_longest(*rows, fillvalue="")) if is_numeric(column))


def _words_in(row: Row, columns: frozenset[int]) -> list[str]:
    return [cell for i, cell in enumerate(row) if i in columns and _is_word(cell)]


def find_layout(grid: Sequence[Row], file: str, header: int | None) -> Layout:
    """`grid` is the top of the file, and `header` the row of names that the spec gives, from 1."""
    rows = [i for i, row in enumerate(grid) if any(map(str.strip, row))]
    if not rows:
        raise no_rows(file)
    if header and header - 1 not in rows:
        raise CovaryError(f'Row {header} of "{file}" is empty. Set "header" to the row of names.', key=("header",))
    top = header - 1 if header else _header_row(grid, rows[:_PROFILED_ROWS])
    below = [i for i in rows if i > top]
    numeric = _numeric_columns([grid[i] for i in below[:_PROFILED_ROWS]])
    headings, questions, extra = _headings(grid[top], [grid[i] for i in below[:_PROFILED_ROWS]], numeric)
    _refuse_subtotals(grid, below, file)
    start = below[extra - 1] + 1 if extra else top + 1
    return Layout(headings, questions, start, numeric, [grid[i] for i in below[extra:]])


def _header_row(grid: Sequence[Row], rows: list[int]) -> int:
    if exported := [i for i in rows[:10] if _is_surveymonkey(grid[i:])]:
        return exported[0]
    filled = {i: _filled(grid[i]) for i in rows}
    counts = Counter(column for columns in filled.values() for column in columns)
    used = {column for column, n in counts.items() if 4 * n >= max(counts.values())}
    # R and pandas leave the first column without a name.
    cover = {i: len(used & {*filled[i], min(used)}) for i in rows}
    wide = [i for i in rows if 2 * cover[i] > len(used) and (len(filled[i]) > 1 or len(used) < 3)] or rows
    numeric = _numeric_columns([grid[i] for i in wide])

    def is_detail(i: int) -> bool:
        """A line such as `Exported:, 3 May`."""
        first = grid[i][filled[i][0]].strip()
        return first.startswith("# ") or (len(filled[i]) <= 2 and (len(used) > 2 or first.endswith(":")))

    def merit(i: int) -> tuple[int, bool, bool]:
        is_spanner = 2 * len({grid[i][column] for column in filled[i]}) <= len(filled[i])
        return 0 if is_spanner else cover[i], not is_detail(i), i + 1 in filled

    # The names are the best of the rows that have words where the rows below have numbers.
    candidates = []
    for i in wide:
        words = len(_words_in(grid[i], numeric))
        if words and words >= sum(is_number(grid[i][column]) for column in filled[i] if column in numeric):
            candidates.append(i)
        elif not is_detail(i) and any(map(is_number, grid[i])):
            break
    return max(candidates, key=merit, default=wide[0])


def _is_surveymonkey(rows: Sequence[Row]) -> bool:
    starts = [folded(row[0]).replace(" ", "") if row else None for row in rows[:2]]
    return starts == ["respondentid", ""] and not any(map(str.strip, rows[1][:2]))


def _headings(top: Row, below: Sequence[Row], numeric: frozenset[int]) -> tuple[list[str], list[str], int]:
    """The names, the questions if the file has them too, and how many of the rows below belong to the header."""
    if _is_surveymonkey([top, *below[:1]]):
        pairs = zip_longest(top, below[0], fillvalue="")
        return [tidy(question if folded(item) in _NO_SUBHEADING else item) for question, item in pairs], [], 1
    names = list(map(tidy, top))
    for i, row in enumerate(below[:2]):
        if any(cell.lstrip().startswith(('{"ImportId"', "{'ImportId'")) for cell in row):
            return names, list(map(tidy, below[0])) * i, i + 1
    if below and {"responseid", "startdate"} <= {folded(cell).replace(" ", "") for cell in below[0]}:
        return names, list(map(tidy, below[0])), 1  # Qualtrics, without its third row
    return names, [], int(len(below) > 2 and _is_second_header(below, numeric))


def _is_second_header(below: Sequence[Row], numeric: frozenset[int]) -> bool:
    """Labels or units under the names, or totals above the cases."""
    row = below[0]
    if _is_labelled(row, _TOTAL, below):
        return True
    words = _words_in(row, numeric)
    if any(map(is_number, row)) or len(words) < 2 or 2 * len(words) <= len(numeric):
        return False
    # A first case that refused every question would still have an id, or an answer that other cases gave too.
    known = {cell for other in below[1:] for cell in other if any(map(str.isalnum, cell))}
    return not known & set(row) and not any(re.fullmatch(r"\S*[0-9]\S*", cell) for cell in row if cell not in words)


def _refuse_subtotals(grid: Sequence[Row], rows: Sequence[int], file: str) -> None:
    """Excel writes `North Total` under the rows of North."""
    for above, i in pairwise(rows):
        for group, cell in zip(grid[above][:3], grid[i], strict=False):
            if "otal" in cell and re.fullmatch(rf"sub-?total\b.*|{re.escape(folded(group))} (sub)?total", folded(cell)):
                message = (
                    f'"{cell:.80}" marks a subtotal, which would be taken for a case. Delete the rows of subtotals.'
                )
                raise CovaryError(message, Location(file, i + 1))


def _is_labelled(row: Row, label: re.Pattern[str], others: Sequence[Row]) -> bool:
    """Whether the row's only words are such a label, which no other row has in that column."""
    words = [(i, cell) for i, cell in enumerate(row) if _is_word(cell) and cell.strip() not in "-–—"]
    if not words or not all(label.fullmatch(folded(cell)) for _, cell in words):
        return False
    column, word = words[0]
    return sum(len(other) > column and folded(other[column]) == folded(word) for other in others) <= 1


def footer_length(layout: Layout, tail: Sequence[Row], records: Sequence[int]) -> int:
    """How many of the last filled rows are notes or totals. `records` numbers them, which shows the empty rows."""
    gaps = [i for i in range(1, len(tail)) if records[i] - records[i - 1] > 1]
    length = 0
    for i in reversed(range(1, len(tail))):
        row, apart = tail[i], len(gaps) < 4 and any(gap <= i for gap in gaps)
        totals = _is_labelled(row, _TOTAL, tail) and _is_labelled(row, _TOTAL, layout.sample)
        if totals or _is_note(row, layout, apart):
            length = len(tail) - i
        elif not _is_labelled(row, _STATISTIC, tail):
            break
        elif i in gaps or _words_in(row, layout.numeric):
            length = len(tail) - i
    return length


def opens_note(cell: str) -> bool:
    return bool(_NOTE.match(folded(cell)))


def _is_note(row: Row, layout: Layout, apart: bool) -> bool:
    filled = _filled(row)
    if not filled or not _is_word(row[filled[0]]):
        return False
    first, numbers = row[filled[0]], sum(is_number(row[i]) for i in filled)
    if opens_note(first):
        return not numbers or ":" in first
    if not any(map(str.isalnum, "".join(row))):  # a rule
        return True
    if len(filled) == 1 and sum(map(bool, layout.headings)) > 1:
        seen = sum(len(other) > filled[0] and other[filled[0]] == first for other in layout.sample) > 1
        return not seen and (apart or filled[0] in layout.numeric or len(first.split()) > 2)
    return apart and not numbers and bool(_words_in(row, layout.numeric))
