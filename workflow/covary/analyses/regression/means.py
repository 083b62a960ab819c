"""Adjusted means: the average prediction with every case set to a level, or to a combination of levels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from covary.analyses.regression.equation import Equation
from covary.stats.design.averages import Averages
from covary.stats.design.terms import uncontained


@dataclass(frozen=True)
class AdjustedMean:
    at: Sequence[float | str]
    n: int
    observed: float
    mean: float
    se: float
    ci: tuple[float, float]


def _means(equation: Equation, averages: Averages, names: Sequence[str], confidence: float) -> list[AdjustedMean]:
    codings, data = [equation.design.codings[name] for name in names], equation.problem.data
    values = [coding.discrete_values for coding in codings]
    cells = np.ravel_multi_index(
        [np.searchsorted(own, averages.columns[name]) for name, own in zip(names, values, strict=True)],
        [len(own) for own in values],
    )
    combinations = list(product(*values))
    weights = np.ones(len(cells)) if data.weights is None else data.weights
    counts, totals, sums = (np.bincount(cells, w, len(combinations)) for w in (None, weights, weights * data.y))
    means = []
    for i, combination in enumerate(combinations):
        mean = equation.estimates.contrast(averages.row(dict(zip(names, combination, strict=True))), confidence)
        at = [coding.shown(value) for coding, value in zip(codings, combination, strict=True)]
        means.append(AdjustedMean(at, int(counts[i]), float(sums[i] / totals[i]), mean.b, mean.se, mean.ci))
    return means


def adjusted_means(equation: Equation, averages: Averages, confidence: float) -> dict[str, Mapping[str, AdjustedMean]]:
    return {
        name: {str(mean.at[0]): mean for mean in _means(equation, averages, [name], confidence)}
        for name in equation.design.variables
        if equation.design.codings[name].variable.categorical
    }


def cell_means(equation: Equation, averages: Averages, confidence: float) -> dict[str, Sequence[AdjustedMean]]:
    """For each product that has no continuous variable."""
    return {
        term.name: _means(equation, averages, term.variables, confidence)
        for term in uncontained(equation.design.terms)
        if term.degree > 1 and not any(equation.design.codings[name].continuous for name in term.variables)
    }
