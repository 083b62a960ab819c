"""Rows of a design averaged over the cases: the contrasts behind adjusted means, simple slopes and fitted curves."""

from collections.abc import Mapping

import numpy as np

from covary.arrays import Floats
from covary.stats.design.matrix import Design, Factor


class Averages:
    def __init__(self, design: Design, columns: Mapping[str, Floats], weights: Floats | None = None) -> None:
        self.design, self.columns, self.weights = design, columns, weights
        self._means: dict[tuple[tuple[Factor, ...], str | None], float] = {((), None): 1.0}

    def row(self, fixed: Mapping[str, float], slope_of: str | None = None) -> Floats:
        """The mean row, intercept first, with every case given the `fixed` values; or its derivative."""
        row = np.zeros(len(self.design.columns) + 1)
        row[0] = slope_of is None
        for j, column in enumerate(self.design.columns, 1):
            if slope_of is None or slope_of in column.term.variables:
                held = [factor for factor in column.factors if factor.variable in fixed]
                free = tuple(factor for factor in column.factors if factor.variable not in fixed)
                mean = self._mean(free, None if slope_of in fixed else slope_of)
                row[j] = self.design.multiply(held, fixed, slope_of) * mean
        return row

    def _mean(self, factors: tuple[Factor, ...], slope_of: str | None) -> float:
        if (factors, slope_of) not in self._means:
            values = self.design.multiply(factors, self.columns, slope_of)
            self._means[factors, slope_of] = float(np.average(values, weights=self.weights))
        return self._means[factors, slope_of]
