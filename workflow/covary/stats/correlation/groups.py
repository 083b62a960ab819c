"""A correlation within groups, between their means, and the test of whether the groups differ."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from covary.arrays import Floats, Integers
from covary.stats.correlation.inference import FEWEST_CASES, Correlation, Inference
from covary.stats.correlation.pearson import correlate, is_constant
from covary.stats.inference.contrasts import ChiSquareTest
from covary.stats.least_squares import RANK_TOLERANCE


@dataclass(frozen=True, kw_only=True)
class Group(Correlation):
    slope: float
    x_mean: float
    y_mean: float

    @property
    def comparable(self) -> bool:
        """Whether Fisher's z is finite and has a variance."""
        return self.ci is not None and not self.perfect


def split(values: Floats, codes: Integers) -> list[Floats]:
    """The values of each group, for codes that run from 0 without gaps and stay below 32,768."""
    order = np.argsort(codes.astype(np.int16), kind="stable")  # 16 bits are sorted in linear time
    return np.split(values[order], np.cumsum(np.bincount(codes))[:-1])


def group(x: Floats, y: Floats, inference: Inference) -> Group:
    found = inference.pearson(correlate(x, y), len(x))
    slope = found.r * float(y.std() / x.std()) if found.defined else math.nan
    return Group(**vars(found), slope=slope, x_mean=float(x.mean()), y_mean=float(y.mean()))


def homogeneity(groups: Sequence[Group]) -> ChiSquareTest | None:
    compared = [one for one in groups if one.comparable]
    if len(compared) < 2:
        return None
    z, weights = np.arctanh([one.r for one in compared]), np.array([one.n - 3 for one in compared])
    return ChiSquareTest.of(weights @ (z - np.average(z, weights=weights)) ** 2, len(compared) - 1)


def within(xs: Sequence[Floats], ys: Sequence[Floats], inference: Inference) -> Correlation:
    """Of deviations from the groups' means, which is the partial with group membership held constant."""
    x, y = (np.concatenate([_deviations(part) for part in parts]) for parts in (xs, ys))
    return inference.pearson(correlate(x, y), len(x), controls=len(xs) - 1)


def _deviations(values: Floats) -> Floats:
    return np.zeros(len(values)) if is_constant(values) else values - values.mean()


def between(groups: Sequence[Group], x_sd: float, y_sd: float, inference: Inference) -> Correlation | None:
    """Of the unweighted means. Beside the cases' SDs, means that differ only by rounding are the same."""
    if len(groups) < FEWEST_CASES:
        return None
    x, y = np.array([(one.x_mean, one.y_mean) for one in groups]).T
    alike = x.std() <= RANK_TOLERANCE * x_sd or y.std() <= RANK_TOLERANCE * y_sd
    return inference.pearson(math.nan if alike else correlate(x, y), len(groups))
