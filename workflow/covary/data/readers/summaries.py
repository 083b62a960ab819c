"""Tells by arithmetic whether a row holds the totals or the means of the rows above it."""

import math
from collections.abc import Callable, Collection, Sequence
from itertools import zip_longest

import numpy as np

from covary.arrays import Floats, Mask
from covary.data import buffers, numerals
from covary.data.readers.rows import Row, column_of

_MOST_COLUMNS = 40
_MOST_DECIMALS = 6
_SAMPLED_VALUES = 1000
_FIRST_ROWS = 10
_STANDS_OUT = 1.5  # a total without a label is more than this many times the largest of its parts


def amounts(rows: Sequence[Row], columns: Collection[int], mark: str) -> Floats:
    """The first of these columns as a matrix, with NaN where a cell is no number."""
    cells = [cell for index in sorted(columns)[:_MOST_COLUMNS] for cell in column_of(rows, index)]
    return numerals.formatted_numbers(buffers.from_texts(cells), mark).reshape(-1, len(rows)).T


def is_total(row: Floats, above: Floats, marked: bool) -> bool:
    """A row that is `marked`, by its label or by the lack of one, needs less evidence than any other."""
    return _agrees(_are_totals, row, above, marked)


def is_mean(row: Floats, above: Floats, marked: bool) -> bool:
    return _agrees(_are_means, row, above, marked)


def opens_with_totals(rows: Sequence[Row], columns: Collection[int]) -> bool:
    """Whether the first row adds up the others, as a country does above its states. Rates beside it need not agree."""
    mark = numerals.decimal_mark(zip_longest(*rows[:_FIRST_ROWS], fillvalue="")) or "."
    first, *following = np.abs(amounts(rows[:_FIRST_ROWS], columns, mark))
    if np.count_nonzero(first > _STANDS_OUT * np.fmax.reduce(following)) < 2:  # most files need no more reading
        return False
    return sum(first_value_is_total(column) for column in amounts(rows, columns, mark).T) > 1


def first_value_is_total(numbers: Floats) -> bool:
    return _is_plain_total(float(numbers[0]), numbers[1:])


def _agrees(test: Callable[[Floats, Floats, bool], Mask], row: Floats, above: Floats, marked: bool) -> bool:
    compared = ~np.isnan(row) & (np.count_nonzero(~np.isnan(above), axis=0) >= (2 if marked else 5))
    if not (count := np.count_nonzero(compared)):
        return False
    agreeing = np.count_nonzero(test(row[compared], above[:, compared], marked))
    return bool(2 * agreeing >= count and (agreeing > 1 or (marked and count == 1)))


def _are_totals(row: Floats, above: Floats, marked: bool) -> Mask:
    # A spreadsheet adds up the digits that it does not show.
    close = np.isclose(row, np.nansum(above, axis=0), rtol=1e-3 if marked else 1e-9, atol=0)
    sizes = np.nan_to_num(np.abs(above))
    stands_out: Mask = np.count_nonzero(sizes, axis=0) > 1 if marked else np.abs(row) > _STANDS_OUT * sizes.max(axis=0)
    return np.asarray(close & stands_out)


def _are_means(row: Floats, above: Floats, marked: bool) -> Mask:
    decimals = _decimals(row)
    close: Mask = np.abs(row - np.nanmean(above, axis=0)) <= np.where(decimals, 0.501 * 10.0**-decimals, 1e-9)
    if marked and len(row) > 1 and close.all() and not (above == row).any(axis=0).all():
        return close
    # A case can lie at the mean, but has no more digits than the other cases.
    is_finer: Mask = decimals > _decimals(above[:_SAMPLED_VALUES]).max(axis=0)
    return close & is_finer


def _decimals(values: Floats) -> Floats:
    beyond = [np.abs(values - values.round(digits)) > 1e-9 for digits in range(_MOST_DECIMALS)]
    return np.asarray(np.sum(beyond, axis=0), np.float64)


def summary_in_last_value(numbers: Floats, marked: bool) -> str | None:
    """The last resort, for a file too long to be judged by whole rows. Few or round values can agree by chance."""
    for kind, test in (("total", is_total), ("mean", is_mean)):
        if marked and test(numbers[-1:], numbers[:-1, None], marked):
            return kind
    last, others = float(numbers[-1]), numbers[:-1]
    if _is_plain_total(last, others):
        return "total"
    if round(last, 4) == last or not abs(last) < _largest(others):
        return None
    present = others[~np.isnan(others)]
    # A mean that also stands in other rows was imputed.
    return "mean" if len(present) >= 20 and math.isclose(last, present.mean()) and last not in present else None


def _is_plain_total(value: float, others: Floats) -> bool:
    if not abs(value) > _STANDS_OUT * max(_largest(others), 20 * value.is_integer()):
        return False
    present = others[~np.isnan(others)]
    return int(np.count_nonzero(present)) >= 5 and math.isclose(value, present.sum())


def _largest(values: Floats) -> float:
    return float(np.fmax.reduce(np.abs(values[:_SAMPLED_VALUES]), initial=0))
