"""Finds the table in a grid of cells: under its titles and extra headers."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from covary.data.cells import Codebook
from covary.data.numerals import is_number
from covary.data.readers.rows import Row, filled_in, is_word, numeric_columns, words_in
from covary.data.readers.stored import StoredColumn, no_rows
from covary.data.readers.summaries import opens_with_totals
from covary.data.spelling import folded, tidy
from covary.errors import CovaryError

TOTAL = r"((grand|column|overall) )?(totals?|totale|totaal|gesamt|insgesamt|итого|合計|合计)"
_PROFILED_ROWS = 120
_NO_SUBHEADING = {"", "response", "open-ended response"}
_NO_RESULT = re.compile(r"[<>≤≥].*|[-–—?x]+|absent|missing|refused|skip(ped)?|unknown|none|withdr.w.?|n\.?d\.?|dn[afs]")


@dataclass(frozen=True)
class Layout:
    headings: list[str]
    questions: list[str]
    start: int  # the first row that can hold a case
    numeric: frozenset[int]  # the columns that hold mostly numbers
    sample: Sequence[Row]  # the first rows of data
    lines: Sequence[int]  # where each of them starts in the file
    subheader: bool  # a row under the names was judged to be no case, which the report must tell

    def labelled(self, column: StoredColumn, index: int) -> StoredColumn:
        """With its question as its label, if that tells it from the other columns."""
        question = self.questions[index] if index < len(self.questions) else ""
        return (
            replace(column, codebook=Codebook(question)) if question and self.questions.count(question) == 1 else column
        )


def find_layout(grid: Sequence[Row], file: str, lines: Sequence[int], header: int | None) -> Layout:
    """`grid` is the top of the file, `lines` where its rows start, and `header` the spec's row of names."""
    rows = [i for i, row in enumerate(grid) if any(map(tidy, row))]
    if not rows:
        raise no_rows(file)
    if header and header - 1 not in rows:
        raise CovaryError(f'Row {header} of "{file}" is empty. Set "header" to the row of names.', key=("header",))
    top = header - 1 if header else _header_row(grid, rows[:_PROFILED_ROWS])
    below = [i for i in rows if i > top]
    numeric = numeric_columns([grid[i] for i in below[:_PROFILED_ROWS]])
    headings, questions, extra = _headings(grid[top], [grid[i] for i in below[:_PROFILED_ROWS]], numeric)
    if not extra and len(below) > 2 and len(numeric) > 1:
        extra = int(opens_with_totals([grid[i] for i in below], numeric))
    if top and len(filled_in(grid[top - 1])) > 1 and not header:
        # In a header of two rows, a column without a subheading has its name in the upper one.
        headings = [name or tidy(upper) for name, upper in zip_longest(headings, grid[top - 1], fillvalue="")]
    start = below[extra - 1] + 1 if extra else top + 1
    # The extra rows of a survey tool's export are known for certain.
    subheader = extra == 1 and not (_is_surveymonkey([grid[top], grid[below[0]]]) or _holds_import_ids(grid[below[0]]))
    cases = below[extra:]
    return Layout(headings, questions, start, numeric, [grid[i] for i in cases], [lines[i] for i in cases], subheader)


def _header_row(grid: Sequence[Row], rows: list[int]) -> int:
    if exported := [i for i in rows[:10] if _is_surveymonkey(grid[i:])]:
        return exported[0]
    filled = {i: filled_in(grid[i]) for i in rows}
    counts = Counter(column for columns in filled.values() for column in columns)
    used = {column for column, n in counts.items() if 4 * n >= max(counts.values())}
    # R and pandas leave the first column without a name.
    cover = {i: len(used & {*filled[i], min(used)}) for i in rows}
    wide = [i for i in rows if 2 * cover[i] > len(used) and (len(filled[i]) > 1 or len(used) < 3)] or rows
    numeric = numeric_columns([grid[i] for i in wide])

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
        words = len(words_in(grid[i], numeric))
        if words and words >= sum(is_number(grid[i][column]) for column in filled[i] if column in numeric):
            candidates.append(i)
        elif not is_detail(i) and any(map(is_number, grid[i])):
            break
    return max(candidates, key=merit, default=wide[0])


def _is_surveymonkey(rows: Sequence[Row]) -> bool:
    starts = [folded(row[0]).replace(" ", "") if row else None for row in rows[:2]]
    if starts == ["respondentid", ""]:
        return not any(map(str.strip, rows[1][:2]))
    return len(rows) > 1 and "Open-Ended Response" in rows[1]  # without the columns that identify people


def _headings(top: Row, below: Sequence[Row], numeric: frozenset[int]) -> tuple[list[str], list[str], int]:
    """The names, the questions if the file has them too, and how many of the rows below belong to the header."""
    if _is_surveymonkey([top, *below[:1]]):
        pairs = zip_longest(top, below[0], fillvalue="")
        return [tidy(question if folded(item) in _NO_SUBHEADING else item) for question, item in pairs], [], 1
    names = list(map(tidy, top))
    for i, row in enumerate(below[:2]):
        if _holds_import_ids(row):
            return names, list(map(tidy, below[0])) * i, i + 1
    if below and _holds_questions(below[0]) and not any(map(_holds_questions, below[1:5])):
        return names, list(map(tidy, below[0])), 1
    return names, [], int(len(below) > 2 and _is_second_header(below, numeric))


def _holds_import_ids(row: Row) -> bool:
    return any(cell.lstrip().startswith(('{"ImportId"', "{'ImportId'")) for cell in row)


def _holds_questions(row: Row) -> bool:
    """The second row of a Qualtrics export whose third row was deleted."""
    questions = sum(cell.rstrip().endswith("?") and " " in cell.strip() for cell in row)
    is_worded = not any(map(is_number, row)) and questions > 1 and 2 * questions >= len(filled_in(row))
    return is_worded or any(cell in ("Start Date", "StartDate", "Response ID", "ResponseID") for cell in row)


def _is_second_header(below: Sequence[Row], numeric: frozenset[int]) -> bool:
    """Labels or units under the names, or totals above the cases."""
    row = below[0]
    known = {cell for other in below[1:] for cell in other if any(map(str.isalnum, cell))}
    first, texts = row[filled_in(row)[0]], list(filter(is_word, row))
    if re.fullmatch(TOTAL, folded(first)) and texts == [first] and first not in known:
        return True
    words = words_in(row, numeric)
    if any(map(is_number, row)) or 2 * len(words) <= len(numeric) or known & set(row):
        return False
    # A first case without results still has a name, and says the same of each result or why it has none.
    could_be_case = len(texts) > len(words) or len(row) == len(words)
    is_uniform = len(set(words)) == 1 and not words[0].rstrip().endswith("?")
    if could_be_case and (is_uniform or all(_NO_RESULT.fullmatch(folded(word)) for word in words)):
        return False
    return not any(re.fullmatch(r"\S*[0-9]\S*", cell) for cell in texts if cell not in words)
