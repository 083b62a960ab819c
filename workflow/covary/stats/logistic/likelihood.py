"""Maximizes the likelihood, or Firth's penalized likelihood, of a logistic model, with or without constraints.

The work is done on orthogonal columns of unit variance, so that neither scale nor collinearity costs digits.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from covary.arrays import Floats
from covary.stats.distributions import normal_critical
from covary.stats.inference.contrasts import ChiSquareTest
from covary.stats.least_squares import Fit, blocks
from covary.stats.root_finding import find_root

# Limits on Newton's decrement, the deviance still to be gained. A test needs only the deviance, and can subtract it.
_EXACT, _FOR_TESTS, _FOR_FIRTH_TESTS = 1e-18, 1e-5, 1e-10


@dataclass(frozen=True)
class Point:
    position: Floats
    deviance: float  # penalized, for Firth's estimator
    score: Floats
    information: Floats
    converged: bool = False


class Likelihood:
    def __init__(self, linear: Fit, x: Floats, y: Floats, firth: bool) -> None:
        """`linear` is the least-squares fit to x, which supplies the orthogonal columns."""
        size = math.sqrt(len(y))
        self.y, self.firth, self.root = y, firth, linear.root * size
        self.z = np.empty((len(y), x.shape[1] + 1), order="F")
        for rows in blocks(*x.shape):
            self.z[rows] = linear.basis(x[rows]) * size
        share = float(y.mean())
        self.null = np.append(math.log(share / (1 - share)), np.zeros(x.shape[1]))

    def maximum(self, coefficients: Floats | None = None) -> Point:
        """From a guess at the coefficients, or else from the model without slopes."""
        start = self.null if coefficients is None else np.asarray(np.linalg.solve(self.root, coefficients))
        return self._climb(self._at(start), np.eye(len(start)), _EXACT)

    def fisher_information(self, point: Point) -> Floats:
        """Without what Firth's penalty adds."""
        return self._unpenalized(point.position).information if self.firth else point.information

    def logits(self, point: Point) -> Floats:
        return self.z @ point.position

    def ratio_test(self, best: Point, coefficients: Sequence[int]) -> ChiSquareTest:
        """That these coefficients are 0. Firth's penalty stays that of the whole model."""
        return ChiSquareTest.of(self._held(best, coefficients, 0).deviance - best.deviance, len(coefficients))

    def profile_interval(self, best: Point, coefficient: int, confidence: float) -> tuple[float, float]:
        row, critical = self.root[coefficient], normal_critical(confidence)
        b, se = float(row @ best.position), math.sqrt(row @ np.linalg.solve(best.information, row))

        @cache
        def excess(distance: float) -> float:
            rise = self._held(best, [coefficient], b + distance * se).deviance - best.deviance
            return math.sqrt(max(rise, 0)) - critical

        def limit(side: int) -> float:
            near, far = 0.0, side * critical
            while excess(far) < 0:
                if abs(far) > 1e4:
                    return side * math.inf
                near, far = far, far * 1.5
            return b + se * find_root(excess, near, far, 1e-6)

        return limit(-1), limit(1)

    def _held(self, best: Point, coefficients: Sequence[int], value: float) -> Point:
        rows, q = self.root[list(coefficients)], len(coefficients)
        axes, triangle = np.linalg.qr(rows.T, mode="complete")
        held, free = axes[:, :q], axes[:, q:]
        target = np.linalg.solve(triangle[:q].T, np.full(q, float(value)))
        # The quadratic approximation usually starts next to the answer, but can be far off near separation.
        spread = np.linalg.solve(best.information, held)
        move = spread @ np.linalg.solve(held.T @ spread, target - held.T @ best.position)
        start, foreseen = self._at(best.position + move), float(move @ best.information @ move)
        if not abs(start.deviance - best.deviance - foreseen) < 0.25 * foreseen + 0.01:
            others = (self._at(free @ (free.T @ near) + held @ target) for near in (self.null, best.position))
            start = min(start, *others, key=lambda point: point.deviance)
        return self._climb(start, free, _FOR_FIRTH_TESTS if self.firth else _FOR_TESTS)

    def _climb(self, point: Point, free: Floats, tolerance: float) -> Point:
        """Newton's method along the columns of `free`, halving any step that overshoots."""
        for _ in range(1000 if self.firth else 60):
            score = free.T @ point.score
            step = np.linalg.lstsq(free.T @ point.information @ free, score, rcond=1e-15)[0]
            if (decrement := float(score @ step)) < tolerance:
                return replace(point, deviance=point.deviance - decrement, converged=True)
            for halvings in range(40):
                moved = self._at(point.position + free @ step / 2**halvings)
                if moved.deviance <= point.deviance + 1e-13 * (abs(point.deviance) + len(self.y)):
                    break
            else:
                break
            point = moved
        return point

    def _at(self, position: Floats) -> Point:
        point = self._unpenalized(position)
        return self._penalized(point) if self.firth else point

    def _unpenalized(self, position: Floats) -> Point:
        deviance, score, information = 0.0, np.zeros(len(position)), np.zeros((len(position),) * 2)
        for rows in blocks(*self.z.shape):
            z, y = self.z[rows], self.y[rows]
            logits = z @ position
            tail = np.exp(-np.abs(logits))
            rarer = tail / (1 + tail)
            wrong = (logits > 0) != (y > 0)
            deviance += 2 * float(np.log1p(tail).sum() + np.abs(logits) @ wrong)
            score += ((2 * y - 1) * np.abs(wrong - rarer)) @ z
            information += (z * (rarer * (1 - rarer))[:, None]).T @ z
        return Point(position, deviance, score, information)

    def _penalized(self, point: Point) -> Point:
        sizes, axes = np.linalg.eigh(point.information)
        if not sizes[0] > 1e-14 * sizes[-1]:
            return replace(point, deviance=math.inf)
        score, information = point.score.copy(), point.information.copy()
        for rows in blocks(*self.z.shape):
            z = self.z[rows]
            probabilities, variances = logistic_moments(z @ point.position)
            leverage = ((z @ (axes / np.sqrt(sizes))) ** 2).sum(axis=1) * variances
            score += (leverage * (0.5 - probabilities)) @ z
            # The penalty acts as extra cases of this weight. Counting them keeps the steps from oscillating.
            information += (z * (leverage * variances)[:, None]).T @ z
        return Point(point.position, point.deviance - float(np.log(sizes).sum()), score, information)


def logistic_moments(logits: Floats) -> tuple[Floats, Floats]:
    """Each probability p, and p(1 − p), which is never quite 0."""
    tail = np.exp(-np.minimum(np.abs(logits), 300))
    rarer = tail / (1 + tail)
    return np.where(logits > 0, 1 - rarer, rarer), rarer * (1 - rarer)
