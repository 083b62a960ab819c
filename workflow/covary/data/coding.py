"""Applies a variable's rules to its cells, and refuses whatever could be a silent misreading."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from covary.arrays import Floats, Mask
from covary.data import hidden_codes, numerals
from covary.data.categories import declared_levels, found_levels
from covary.data.cells import Cells, Codebook, worded_cells
from covary.data.spelling import folded, is_placeholder, is_void, quoted, written
from covary.data.values import Values
from covary.errors import CovaryError, Location, suggest
from covary.spec.dataset import VariableSpec

_LARGEST = 1e100  # beyond it lie infinity, and the missing codes that leak out of SPSS and Stata
_RECODING_RULE = re.compile(r"\bthru\b|^else$")
_MOST_OUTSIDE = 0.1  # the share of values that a range may discard, codes aside
_MOST_CODES = 5
_MOST_SHOWN = 12


@dataclass(frozen=True)
class Coded:
    values: Values
    coded_missing: int
    out_of_range: int


@dataclass(frozen=True)
class Coder:
    """Codes one column, or the result of one formula or scale."""

    name: str  # what messages call it
    rules: VariableSpec
    case: Callable[[int], str]
    locate: Callable[[int], Location] | None = None  # only a file's own cells have a place, and can hide codes
    shared_codes: Sequence[str] = ()
    is_item: bool = False

    def code(self, cells: Cells) -> Coded:
        self._check_recode_keys(cells)
        codes = [*self.shared_codes, *self.rules.missing, *(k for k, new in self.rules.recode.items() if new is None)]
        coded = _any(cells, codes) if cells.flagged is None else _any(cells, codes) | cells.flagged
        # NA is plain missing whether or not the spec lists it, and so is not counted as a code.
        count = np.count_nonzero(coded & ~cells.words_where(is_placeholder) if coded.any() else 0)
        cells = self._without_placeholders(cells.without(coded))
        if self.is_item:  # whose range is that of the recoded answers
            cells, outside = self._within_range(self._recoded(cells))
        else:
            cells, outside = self._within_range(cells)
            cells = self._recoded(cells)
        return Coded(self._with_reference(self._values(cells)), int(count), outside)

    def _refuse(self, cells: Cells, rows: Mask, problem: str, likely_missing: bool = False) -> CovaryError:
        row, count = int(rows.argmax()), np.count_nonzero(rows)
        others = f" and {count - 1:,} more like it" if count > 1 else ""
        message = f'"{self.name}" has the value "{cells.shown(row):.80}" (case {self.case(row)}{others}), {problem}'
        # The key says what would settle it, which lets `covary init` write that into its draft.
        key = ("missing", cells.shown(row)) if likely_missing else ()
        return CovaryError(message, self.locate(row) if self.locate else None, key)

    def _unlisted(self, cells: Cells, rows: Mask, key: str, listed: Iterable[str]) -> CovaryError:
        """The list is at fault more often than the file, so this error belongs to the spec."""
        row = int(rows.argmax())
        held = [*map(written, np.unique(cells.numbers[cells.is_number()])), *cells.distinct_texts()]
        near = suggest(cells.shown(row), listed)
        holder = f"The column in {self.locate(row).file}" if self.locate else "It"
        problem = (
            f'which "{key}" does not list. Add it there or under "missing". {holder} holds {quoted(held, _MOST_SHOWN)}.'
        )
        problem += f" {near}" if near.endswith("?") else ""
        return CovaryError(self._refuse(cells, rows, problem).message, key=(key,))

    def _check_recode_keys(self, cells: Cells) -> None:
        """Numbers that `recode` does not list stay as they are, so a key such as `18 thru 25` would do nothing."""
        words = [key for key in self.rules.recode if not numerals.is_number(key) and not is_placeholder(key)]
        if not words or not cells.has_numbers or not _is_mostly_numeric(cells):
            return
        labels = set(map(folded, cells.codebook.value_labels.values()))
        # A scale's keys serve all its items, and a column with some words may lack others.
        could_hold_words = self.is_item or (cells.is_text() & ~cells.words_where(is_placeholder)).any()
        for key in words:
            is_idle = folded(key) not in labels and not cells.matching(key).any()
            if is_idle and (not could_hold_words or _RECODING_RULE.search(folded(key))):
                raise CovaryError(
                    f'"{self.name}" holds numbers, so "{key}" under "recode" matches nothing: each key is one stored '
                    'value. Remove it, or group the numbers with a "formula" such as cut(x, [26, 40]) or '
                    "if_else(x <= 25, 1, 2).",
                    key=("recode", key),
                )

    def _without_placeholders(self, cells: Cells) -> Cells:
        if cells.codes is None or not self.locate:
            return cells
        cells = cells.without(cells.words_where(is_void))
        placeholders = cells.words_where(is_placeholder)
        if placeholders.any():
            placeholders &= ~_any(cells, [*self.rules.level_names, *self.rules.recode])
        rest = cells.without(placeholders)
        if placeholders.any() and not _is_mostly_numeric(rest):
            raise self._refuse(
                cells,
                placeholders,
                'which in a text column could be either a category or no answer. List it under "missing" or "levels".',
                likely_missing=True,
            )
        return rest

    def _within_range(self, cells: Cells) -> tuple[Cells, int]:
        if not self.rules.range:
            return cells, 0
        outside = (cells.numbers < self.rules.range[0]) | (cells.numbers > self.rules.range[1])
        if outside.any():
            self._check_range(cells, outside, *self.rules.range)
        return cells.without(outside), int(np.count_nonzero(outside))

    def _check_range(self, cells: Cells, outside: Mask, low: float, high: float) -> None:
        """A range is for slips and codes. One that discards much else is itself the slip."""
        total = np.count_nonzero(cells.is_number())
        allowed = max(2, _MOST_OUTSIDE * total)
        if np.count_nonzero(outside) <= allowed:
            return
        values, counts = np.unique(cells.numbers[outside], return_counts=True)
        beyond = np.maximum(low - values, values - high)
        is_code = (beyond > high - low) | ((beyond > 1) & np.isin(values, [9, *hidden_codes.NINES]))
        if np.count_nonzero(is_code) <= _MOST_CODES and counts[~is_code].sum() <= allowed:
            return
        key = "item_range" if self.is_item else "range"
        found = quoted(map(written, values)) if len(values) <= _MOST_CODES else "many different values"
        raise CovaryError(
            f'The "{key}" [{written(low)}, {written(high)}] would discard {counts.sum():,} of the {total:,} values of '
            f'"{self.name}" ({counts.sum() / total:.0%}). They run from {written(cells.ends[0])} to '
            f'{written(cells.ends[1])}, with {found} outside it. Correct "{key}", list codes for no answer under '
            '"missing", or leave cases out with "exclude".',
            key=(key,),
        )

    def _recoded(self, cells: Cells) -> Cells:
        recode = {stored: new for stored, new in self.rules.recode.items() if new is not None}
        if not recode:
            return cells
        targets = list(dict.fromkeys(recode.values()))
        chosen = np.full(len(cells), -1)
        kept = [(new, new) for new in targets if not numerals.is_number(new)]
        for stored, new in (*kept, *recode.items()):
            chosen[cells.matching(stored)] = targets.index(new)
        changed, results = chosen >= 0, worded_cells(chosen, targets)
        rest = cells.without(changed)
        unlisted = rest.is_filled() if results.is_text().any() else rest.is_text()
        if unlisted.any():
            raise self._unlisted(cells, unlisted, "recode", recode)
        if not self.rules.range and not self.rules.levels:
            self._check_hidden_codes(rest, np.where(changed, results.numbers, rest.numbers))
        numbers = np.where(changed, results.numbers, cells.numbers)
        return Cells(numbers, results.codes, results.words, Codebook(cells.codebook.label))

    def _values(self, cells: Cells) -> Values:
        rules = self.rules
        if max(-cells.ends[0], cells.ends[1]) > _LARGEST:
            infinite = np.abs(cells.numbers) > _LARGEST
            raise self._refuse(
                cells,
                infinite,
                'which is too large to be a measurement. Correct it in the file, or list it under "missing".',
            )
        if rules.levels:
            values, unlisted = declared_levels(cells, rules.level_names)
            if unlisted.any():
                raise self._unlisted(cells, unlisted, "levels", rules.level_names)
            return values
        if not rules.range and not any(rules.recode.values()):
            self._check_hidden_codes(cells, cells.numbers)
        if rules.type == "categorical":
            return found_levels(cells, self.name)
        if cells.has_text:
            self._check_text(cells)
            return found_levels(cells, self.name)
        if rules.type is None and not self.is_item and self._is_labelled_throughout(cells):
            return found_levels(cells, self.name)
        return Values(cells.numbers, stored=cells if cells.codebook.value_labels else None)

    def _check_text(self, cells: Cells) -> None:
        """Passes only a column that is plainly one of categories."""
        rules = self.rules
        needs_numbers = rules.type == "numeric" or rules.range is not None or self.is_item
        if not needs_numbers and (not self.locate or rules.recode):
            return
        words = cells.distinct_texts()
        if not needs_numbers and numerals.are_choices(words) and not (cells.numbers % 1 > 0).any():
            return
        numerals_otherwise = 2 * sum(map(numerals.is_number, words[:1000])) > len(words[:1000])
        if numerals_otherwise:
            raise self._refuse(
                cells,
                cells.words_where(numerals.is_number) & cells.is_text(),
                "which is no number under the decimal mark of the rest of the file. Correct it in the file, set "
                '"decimal", or declare "type: categorical" if these are not amounts.',
            )
        if needs_numbers or _is_mostly_numeric(cells):
            text = cells.is_text()
            kind = "" if needs_numbers else ', or declare "type: categorical"'
            raise self._refuse(
                cells,
                text,
                f'which is text where numbers are expected. Correct it in the file, list it under "missing" or '
                f'"recode"{kind}.',
                likely_missing=not any(map(str.isalnum, cells.shown(int(text.argmax())))),
            )

    def _is_labelled_throughout(self, cells: Cells) -> bool:
        labels = cells.codebook.value_labels
        if not labels:
            return False
        codes = np.unique(cells.numbers[cells.is_number()])
        if not len(codes) or len(codes) > len(labels) or not all(code in labels for code in codes):
            return False
        if len(codes) > 2:
            raise CovaryError(
                f'All {len(codes)} codes of "{self.name}" have labels ({quoted((labels[c] for c in codes), 3)}), so it '
                'could be an amount or a set of categories. Declare "type: numeric" or "type: categorical" for it.',
                key=("type",),
            )
        return True

    def _check_hidden_codes(self, cells: Cells, among: Floats) -> None:
        """Refuses values that look like missing codes. `among` holds the numbers that they would be analyzed with."""
        if not self.locate:
            return
        remedy = 'List it under "missing". If it is a real value, declare a "range" or "levels" that includes it.'
        if self.is_item:
            remedy = 'List it under "missing", or declare the scale\'s "item_range".'
        if suspect := hidden_codes.labelled(cells) or hidden_codes.far_nines(cells, among):
            raise self._refuse(cells, suspect.rows, f"{suspect.why}. {remedy}", likely_missing=True)

    def _with_reference(self, values: Values) -> Values:
        typed = self.rules.reference
        if typed is None:
            return values
        if not values.levels:
            message = f'"{self.name}" is numeric, so it has no reference level. Declare its "levels" or "type".'
            raise CovaryError(message, key=("reference",))
        named = [level for level in values.levels if folded(level) == folded(typed)]
        if not named and values.stored:
            named = [values.levels[int(index)] for index in values.data[values.stored.matching(typed)][:1]]
        if not named:
            message = f'"{self.name}" has no level "{typed}". {suggest(typed, values.levels)}'
            raise CovaryError(message, key=("reference",))
        return replace(values, reference=named[0])


def _any(cells: Cells, codes: Sequence[str]) -> Mask:
    return reduce(np.logical_or, map(cells.matching, codes), np.zeros(len(cells), np.bool_))


def _is_mostly_numeric(cells: Cells) -> bool:
    """By rows, or by different values, since one word such as "none" can fill most rows of a column of amounts."""
    if not cells.has_numbers:
        return not cells.has_text
    numbers = cells.numbers[cells.is_number()]
    is_majority = len(numbers) >= int(np.count_nonzero(cells.is_text()))
    return is_majority or len(np.unique(numbers)) > max(8, 2 * len(cells.distinct_texts()))
