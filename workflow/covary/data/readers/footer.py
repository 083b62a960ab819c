"""Finds the rows under the header that are no cases: notes and totals at the foot, and subtotals on the way."""

import re
from collections import deque
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, takewhile

from covary.arrays import Floats
from covary.data.numerals import is_number
from covary.data.readers import summaries
from covary.data.readers.layout import TOTAL, Layout
from covary.data.readers.rows import Row, column_of, filled_in, is_word, words_in
from covary.data.readers.stored import Footer
from covary.data.spelling import folded, tidy
from covary.errors import CovaryError, Location

FOOTER_ROWS = 30
LABEL_COLUMNS = 3  # the first ones, where a subtotal says what it is
SUBTOTAL_LABEL = re.compile(r"(?i)^\s*(sub\W?)?totals?\b|total\W*$")
_MOST_SUSPECTS = 3
_LONGEST_GROUP = 100_000
_NOTE = re.compile(r"(notes?|sources?|data source|quellen?|fuente|anmerkung|key|legend)\s*[:.]|[*†©]|#\s")
_RULE = re.compile(r"[-–—=_*`\s]{3,}")
_SUMMARY = re.compile(
    rf"({TOTAL}|sums?|summe|means?|averages?|avg\.?|median|mittelwert|moyenne|promedio|standard deviation"
    r"|std?\.? ?dev\.?)\s*(\(.*\))?:?"
)
# These are also names and codes, so they count only next to other signs of a footer.
_STATISTIC = re.compile(
    r"(n|m|sd|se|sem|std|cv|iqr|all|overall|count|variance|min\.?|max\.?|minimum|maximum|mode|range|skew(ness)?"
    r"|kurtosis|(standard|std\.?) error):?"
)
# These only raise a suspicion, which the row's numbers must bear out.
_HINT = re.compile(r"total|gesamt|\b(all|overall|world|average|mean|m|sum|summ?a|somme)\b")


def opens_note(cell: str) -> bool:
    return bool(_NOTE.match(folded(cell)))


@dataclass(frozen=True)
class Body:
    """The filled rows under a header, of which `layout` holds the first and `tail` the last."""

    file: str
    layout: Layout
    mark: str
    tail: Sequence[Row]
    records: Sequence[int]  # the place of each row of the tail, which shows the empty rows
    length: int

    def footer(self) -> Footer:
        """Raises an error for a subtotal or a second header among the cases."""
        gaps = [i for i in range(1, len(self.tail)) if self.records[i] - self.records[i - 1] > 1]
        length = 0
        for i in reversed(range(1, len(self.tail))):
            row, apart = self.tail[i], len(gaps) < 4 and any(gap <= i for gap in gaps)
            # Words scattered over the rows below show that the table has ended.
            apart |= any(
                self._lacks_name(below) and not any(map(is_number, below))
                for below in self.tail[len(self.tail) - length :]
            )
            is_statistic = bool(_STATISTIC.fullmatch(_label(row))) and self._is_only_one(row)
            if (
                self._is_computed_summary(i)
                or self._is_named_summary(row)
                or self._is_note(row, apart)
                or (is_statistic and (i in gaps or words_in(row, self.layout.numeric)))
            ):
                length = len(self.tail) - i
            elif not is_statistic and not self._lacks_name(row):
                break
        self._refuse_interruptions(min(self.length - length, len(self.layout.sample)))
        is_long = self.length > len(self.layout.sample) > 0
        return Footer(length, is_long and self._is_marked(self.tail[-length - 1]))

    def refuse_late_subtotals(self, suspects: Collection[int], rows: Iterable[tuple[int, Row]]) -> None:
        """`suspects` are the cases with a label like a subtotal's, and `rows` all the cases, each with its line."""
        layout, rows, read = self.layout, iter(rows), 0
        if not suspects or any(SUBTOTAL_LABEL.search(cell) for row in layout.sample for cell in row[:LABEL_COLUMNS]):
            return  # where the first rows have such a label, they showed what it means
        above = deque[tuple[int, Row]](maxlen=_LONGEST_GROUP)
        for suspect in sorted(suspects)[:_MOST_SUSPECTS]:
            above.extend(islice(rows, suspect + 1 - read))
            read = suspect + 1
            lines, sample = zip(*above, strict=True)
            replace(self, layout=replace(layout, sample=sample, lines=lines))._refuse_subtotal(len(sample) - 1)

    @cached_property
    def _amounts(self) -> Floats:
        return summaries.amounts(self.layout.sample, self.layout.numeric, self.mark)

    @cached_property
    def _names(self) -> list[str]:
        """The first column that is in use, which usually says what each row is."""
        return column_of(self.layout.sample, filled_in(self.layout.sample[0])[0])

    def _lacks_name(self, row: Row) -> bool:
        is_named_as_a_rule = all(self._names[: max(3, len(self._names) - 10)])
        return is_named_as_a_rule and filled_in(row)[:1] > filled_in(self.layout.sample[0])[:1]

    def _is_marked(self, row: Row) -> bool:
        return self._lacks_name(row) or (bool(_HINT.search(_label(row))) and self._is_only_one(row))

    def _is_computed_summary(self, in_tail: int) -> bool:
        if self.length != len(self.layout.sample):
            return False
        index = self.length - len(self.tail) + in_tail
        evidence = self._amounts[index], self._amounts[:index], self._is_marked(self.layout.sample[index])
        return summaries.is_total(*evidence) or summaries.is_mean(*evidence)

    def _is_only_one(self, row: Row) -> bool:
        """Whether no other row has this row's label."""
        column = _worded(row)[0]
        own = row[column].strip()
        return all(column_of(rows, column).count(own) <= 1 for rows in (self.tail, self.layout.sample))

    def _is_named_summary(self, row: Row) -> bool:
        worded = _worded(row)
        if not worded or not all(_SUMMARY.fullmatch(folded(row[i])) for i in worded) or not self._is_only_one(row):
            return False
        # "Average" and "Total" are also answers, which stand among other categories in a row as full as any.
        others = list(filter(None, column_of(self.layout.sample, worded[0])))
        is_answer = len(set(others)) < len(others) and len(filled_in(row)) >= len(filled_in(self.layout.sample[0]))
        is_rating = _label(row) == "average" and self.length == len(self.layout.sample)
        return not (is_answer and (is_rating or filled_in(row)[0] < worded[0]))

    def _is_note(self, row: Row, apart: bool) -> bool:
        layout, filled = self.layout, filled_in(row)
        if not filled or not is_word(row[filled[0]]):
            return False
        first, numbers = row[filled[0]].strip(), sum(is_number(row[i]) for i in filled)
        if opens_note(first):
            return not numbers or ":" in first
        if all(_RULE.fullmatch(row[i]) for i in filled):
            return True
        if len(filled) == 1 and sum(map(bool, layout.headings)) > 1:
            column = column_of(layout.sample, filled[0])
            # A case without values has a name no longer than the others.
            names = column_of([other for other in layout.sample if len(filled_in(other)) > 1], filled[0])
            is_long = len(first.split()) > max([2, *(len(name.split()) for name in names)])
            return column.count(first) < 2 and (apart or filled[0] in layout.numeric or is_long)
        return apart and not numbers and bool(words_in(row, layout.numeric))

    def _refuse_interruptions(self, cases: int) -> None:
        """A second header, or a subtotal such as the `North Total` that Excel writes under the rows of North."""
        layout = self.layout
        for i, row in enumerate(layout.sample[:cases]):
            label, at = next(filter(str.strip, row)), Location(self.file, layout.lines[i])
            if label in layout.headings and len(row) > 1 and list(map(tidy, row)) == layout.headings:
                raise CovaryError("This row repeats the header. Delete it, or save each table in its own file.", at)
            if "total" in label.lower() or "subtotal" in "".join(row[:LABEL_COLUMNS]).lower():
                self._refuse_subtotal(i)

    def _refuse_subtotal(self, index: int) -> None:
        if self._is_subtotal(index):
            label = " ".join(self.layout.sample[index][:LABEL_COLUMNS])
            message = f'"{label:.80}" is a subtotal, which would pass for a case. Delete such rows.'
            raise CovaryError(message, Location(self.file, self.layout.lines[index]))

    def _is_subtotal(self, index: int) -> bool:
        names = self._names
        start = index - len(list(takewhile(names[index - 1].__eq__, reversed(names[:index]))))
        if index - start == 1 and names.count(names[start]) == names.count(names[index]) > 1:
            return False  # a level like the others, as in Men, Women, Total, which `exclude` can drop
        return any(summaries.is_total(self._amounts[index], self._amounts[first:index], True) for first in {0, start})


def _worded(row: Row) -> list[int]:
    return [i for i, cell in enumerate(row) if is_word(cell) and cell.strip() not in "-–—"]


def _label(row: Row) -> str:
    return " ".join(folded(row[i]) for i in _worded(row))
