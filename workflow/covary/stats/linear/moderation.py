"""Where a slope that changes linearly with a moderator is significant."""

import math

import numpy as np

from covary.arrays import Floats
from covary.stats.distributions import t_critical
from covary.stats.inference.contrasts import Estimates
from covary.stats.root_finding import find_root


def johnson_neyman(estimates: Estimates, base: Floats, change: Floats, alpha: float) -> list[float]:
    """The real w, in order, at which the contrast `base + w * change` has a p value of alpha."""
    rows = np.vstack([base, change])
    if estimates.small_sample_df:
        return _by_scanning(estimates, base, change, alpha)
    b = rows @ estimates.b
    form = np.outer(b, b) - t_critical(1 - alpha, estimates.df) ** 2 * estimates.covariance(rows)
    if not form[0, 1] ** 2 > form[0, 0] * form[1, 1]:
        return []
    far = -(form[0, 1] + math.copysign(math.sqrt(form[0, 1] ** 2 - form[0, 0] * form[1, 1]), form[0, 1]))
    return sorted([float(form[0, 0] / far), *([float(far / form[1, 1])] if form[1, 1] else [])])


def _by_scanning(estimates: Estimates, base: Floats, change: Floats, alpha: float) -> list[float]:
    """When the df change with w too, the bounds are not the roots of a quadratic. The angle covers the whole line."""

    def excess(angle: float) -> float:
        return estimates.contrast(base + math.tan(angle) * change, 1 - alpha).p - alpha

    angles = np.linspace(-math.pi / 2, math.pi / 2, 121).tolist()
    signs = np.sign([excess(angle) for angle in angles])
    crossings = np.flatnonzero(signs[:-1] * signs[1:] < 0)
    return [math.tan(find_root(excess, angles[i], angles[i + 1], 1e-10)) for i in crossings]
