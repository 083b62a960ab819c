"""Pearson's r, for one pair and for a matrix with blanks. A blank is NaN."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import TypeAlias

import numpy as np

from covary.arrays import Floats, Integers
from covary.stats.correlation.inference import FEWEST_CASES, Correlation, Inference
from covary.stats.least_squares import blocks

# Each pair of columns (i, j), with i < j.
Pairs: TypeAlias = dict[tuple[int, int], Correlation]

_ROUNDING = 4 * np.finfo(float).eps
_PERFECT = 1 - 1e-14
# Sums about a column's overall mean cancel when a pair's own rows hold so small a share of them as variation.
_CANCELLED = 1e-4


def pairs_of(columns: Sequence[object]) -> Iterator[tuple[int, int]]:
    return combinations(range(len(columns)), 2)


def present(values: Floats) -> Floats:
    blank = np.isnan(values)
    return values[~blank] if blank.any() else values


def complete(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    blank = np.isnan(x) | np.isnan(y)
    return (x[~blank], y[~blank]) if blank.any() else (x, y)


def is_constant(values: Floats) -> bool:
    """Values that differ only by rounding, as 0.1 + 0.2 and 0.3 do, are the same."""
    if not len(values):
        return True
    low, high = values.min(), values.max()
    return bool(high - low <= _ROUNDING * max(abs(low), abs(high)))


def is_dichotomy(values: Floats) -> bool:
    """Whether there are exactly two values."""
    # The first rows settle it for most columns.
    if len(np.unique(present(values[:64]))) > 2 or is_constant(values := present(values)):
        return False
    return bool(((values == values.min()) | (values == values.max())).all())


def normalized(values: Floats) -> Floats:
    """Deviations from the mean, scaled so that their squares add up to 1."""
    deviations: Floats = values - values.mean()
    deviations -= deviations.mean()
    deviations /= math.sqrt(deviations @ deviations)
    return deviations


def settled(r: float) -> float:
    """Exactly ±1 where only rounding keeps r from it."""
    return math.copysign(1, r) if abs(r) >= _PERFECT else r


def correlate(x: Floats, y: Floats) -> float:
    """Of complete rows. It is NaN when either variable is constant."""
    return math.nan if is_constant(x) or is_constant(y) else settled(float(normalized(x) @ normalized(y)))


def matrix(columns: Sequence[Floats]) -> tuple[Floats, Integers]:
    """Each pair's r on its own complete rows, and their number, from matrix products over blocks of rows."""
    means = np.array([values.mean() if len(values) else 0 for values in map(present, columns)])
    counts, sums, squares, products = _sums(columns, means)
    with np.errstate(divide="ignore", invalid="ignore"):
        variation = squares - sums**2 / counts
        r = (products - sums * sums.T / counts) / (np.sqrt(variation) * np.sqrt(variation.T))
    sound = variation > np.maximum(_CANCELLED * squares, counts * (1e3 * _ROUNDING * means[:, None]) ** 2)
    doubtful = ~(sound & sound.T & (np.abs(r) < 1 - 1e-8))
    for i, j in np.argwhere(np.triu(doubtful, 1)):
        r[i, j] = r[j, i] = correlate(*complete(columns[i], columns[j])) if counts[i, j] >= FEWEST_CASES else np.nan
    return r, counts.astype(np.intp)


def _sums(columns: Sequence[Floats], means: Floats) -> Floats:
    """Over the rows that i and j share: their number, and the sums of i, of its square and of its product with j."""
    totals = np.zeros((4, len(columns), len(columns)))
    counts, sums, squares, products = totals
    for rows in blocks(len(columns[0]), len(columns)):
        block = np.array([column[rows] for column in columns])
        block -= means[:, None]
        if (blank := np.isnan(block)).any():
            np.putmask(block, blank, 0)
            answered = 1.0 - blank
            counts += answered @ answered.T
        else:
            answered = np.ones((1, block.shape[1]))
            counts += block.shape[1]
        sums += block @ answered.T
        squares += (block * block) @ answered.T
        products += block @ block.T
    return totals


def pearson_pairs(columns: Sequence[Floats], inference: Inference) -> Pairs:
    r, n = matrix(columns)
    return {pair: inference.pearson(float(r[pair]), int(n[pair])) for pair in pairs_of(columns)}
