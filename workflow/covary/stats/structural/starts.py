"""Values from which to search for the maximum of the likelihood."""

from collections.abc import Iterator

import numpy as np

from covary.arrays import Floats
from covary.stats.structural.graph import Link
from covary.stats.structural.model import Model

RESTARTS = 7
# Noise in each stand-in keeps it apart from its own indicators, so that no error variance starts at zero.
NOISE = 0.25


def starting_values(model: Model, correlation: Floats) -> Iterator[Floats]:
    """The best guess, which is least squares when nothing is latent, and then guesses that differ from it."""
    yield _least_squares(model, _with_stand_ins(model, correlation, np.ones(len(model.names))))
    random = np.random.default_rng(0)
    for _ in range(RESTARTS if model.measures else 0):
        yield _least_squares(model, _with_stand_ins(model, correlation, random.normal(0.7, 1, len(model.names))))


def generic_values(model: Model) -> Floats:
    """Values with no special relation among them: a model that is identified anywhere is identified here."""
    cells = model.free_cells
    sizes = np.where(cells.rows == cells.columns, 1, 0.8)
    for kind, crowd in ((cells.directed, np.sqrt), (~cells.directed & (cells.rows != cells.columns), np.positive)):
        # The more links a variable has the smaller each is, which keeps the matrices well conditioned.
        ends = np.bincount(cells.rows[kind], minlength=len(model.names))
        others = np.bincount(cells.columns[kind & ~cells.directed], minlength=len(model.names))
        busiest = np.maximum((ends + others)[cells.rows], np.where(cells.directed, 0, (ends + others)[cells.columns]))
        sizes[kind] /= crowd(busiest[kind])
    return sizes * np.random.default_rng(0).uniform(np.where(cells.rows == cells.columns, 0.9, 0.3), 1)


def _with_stand_ins(model: Model, correlation: Floats, tilts: Floats) -> Floats:
    """The covariances of all variables, with its indicators' first principal component for each latent one."""
    covariance = np.zeros((len(model.names), len(model.names)))
    covariance[: len(correlation), : len(correlation)] = correlation
    for latent in (name for name in reversed(model.graph.order) if name in model.measures):
        own, indicators = model.index[latent], [model.index[name] for name in model.measures[latent]]
        block = covariance[np.ix_(indicators, indicators)]
        weights = np.linalg.eigh(block)[1][:, -1] * tilts[indicators]
        weights /= np.sqrt((1 + NOISE) * weights @ block @ weights)
        covariance[own] = covariance[:, own] = weights @ covariance[indicators]
        covariance[own, own] = 1
    return covariance


def _least_squares(model: Model, covariance: Floats) -> Floats:
    values: dict[Link, float] = {}
    for outcome, causes in model.graph.causes.items():
        y, xs = model.index[outcome], [model.index[name] for name in causes]
        slopes = np.linalg.solve(covariance[np.ix_(xs, xs)], covariance[xs, y])
        values |= {Link(cause, outcome): slope for cause, slope in zip(causes, slopes, strict=True)}
        values[model.covariance(outcome, outcome)] = covariance[y, y] - slopes @ covariance[xs, y]
    for first in model.graph.exogenous:
        for second in model.graph.exogenous:
            values[model.covariance(first, second)] = covariance[model.index[first], model.index[second]]
    return np.array([values.get(link, 0.0) for link in model.free])
