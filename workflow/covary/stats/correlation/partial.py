"""Correlations with controls held constant. `controls` is cases by columns, and no row has a blank."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, TypeAlias

import numpy as np

from covary.arrays import Floats
from covary.stats.correlation.inference import FEWEST_CASES, Correlation, Inference
from covary.stats.correlation.pearson import Pairs, is_constant, matrix, pairs_of
from covary.stats.least_squares import decompose

Pattern: TypeAlias = Literal["reversed", "near-zero", "reduced", "suppressed", "unchanged"]

NEAR_ZERO = 0.1
CHANGE = 0.05


def residuals(columns: Sequence[Floats], controls: Floats) -> list[Floats]:
    """What the controls leave of each column: zeros if they determine it, or if there are too few cases to tell.

    Raises `DependentColumnsError` for the controls.
    """
    n, k = controls.shape
    if n - k < FEWEST_CASES:
        return [np.zeros(n) for _ in columns]
    return [decompose(controls, column).fit().residuals(controls, column) for column in columns]


def partial_pairs(
    columns: Sequence[Floats], left: Sequence[Floats], k: int, inference: Inference, of_ranks: bool = False
) -> Pairs:
    """`left` holds the columns' residuals from k control columns."""
    r, n = matrix(left)[0], len(columns[0])

    def tested(i: int, j: int) -> Correlation:
        pair = inference.pearson(float(r[i, j]), n, k, of_ranks)
        determined = pair.note == "constant" and not (is_constant(columns[i]) or is_constant(columns[j]))
        return replace(pair, note="determined") if determined else pair

    return {(i, j): tested(i, j) for i, j in pairs_of(columns)}


def pattern(r: float, partial: float) -> Pattern:
    """What the controls did to r. Rounding keeps a published .10 or a drop of .05 on the side where it belongs."""
    before, after, drop = (round(size, 12) for size in (abs(r), abs(partial), abs(r) - abs(partial)))
    if r * partial < 0 and min(before, after) >= NEAR_ZERO:
        return "reversed"
    if drop >= CHANGE:
        return "near-zero" if after < NEAR_ZERO else "reduced"
    return "suppressed" if drop <= -CHANGE else "unchanged"
