"""What a correlation would be without errors of measurement, or over a population's whole range."""

import math


def disattenuated(r: float, x_reliability: float, y_reliability: float) -> float:
    """It can pass ±1, and is undefined for a reliability that is not positive, as a scale's alpha can be."""
    return r / math.sqrt(x_reliability * y_reliability) if min(x_reliability, y_reliability) > 0 else math.nan


def range_corrected(r: float, sd_ratio: float) -> float:
    """Thorndike's Case II. `sd_ratio` is x's SD in the population over its SD in the sample."""
    return r * sd_ratio / math.hypot(r * sd_ratio, math.sqrt(1 - r**2))
