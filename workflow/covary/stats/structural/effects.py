"""Direct and indirect effects, and the correlations that Wright's tracing rules give."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from covary.arrays import Floats
from covary.stats.structural.graph import Graph, Link
from covary.stats.structural.resampling import Draws


@dataclass(frozen=True)
class Route:
    """The product of the paths along one indirect route."""

    through: Sequence[str]
    b: float
    std: float
    se: float
    ci: tuple[float, float]

    @property
    def clear(self) -> bool:
        return excludes_zero(self.ci)


@dataclass(frozen=True)
class Parts:
    direct: float
    indirect: float
    total: float


@dataclass(frozen=True)
class Effect(Parts):
    std: Parts
    indirect_se: float
    indirect_ci: tuple[float, float] | None  # none without a route
    routes: Mapping[str, Route]

    @property
    def clear(self) -> bool:
        return self.indirect_ci is not None and excludes_zero(self.indirect_ci)


@dataclass(frozen=True)
class Tracer:
    graph: Graph
    slopes: Mapping[Link, float]
    sds: Mapping[str, float]
    draws: Draws
    confidence: float

    def effect(self, source: str, target: str) -> Effect:
        standard = self.sds[source] / self.sds[target]
        routes: dict[str, Route] = {}
        summed = np.zeros(1)
        for route in self.graph.indirect_routes(source, target):
            links = [Link(*step) for step in pairwise(route)]
            b = math.prod(self.slopes[link] for link in links)
            drawn = np.prod([self.draws.slopes[link] for link in links], axis=0)
            routes[" > ".join(route)] = Route(route[1:-1], b, b * standard, *self._spread(drawn))
            summed = summed + drawn
        direct, indirect = self.slopes.get(Link(source, target), 0.0), math.fsum(route.b for route in routes.values())
        se, ci = self._spread(summed) if routes else (math.nan, None)
        std = Parts(direct * standard, indirect * standard, (direct + indirect) * standard)
        return Effect(direct, indirect, direct + indirect, std, se, ci, routes)

    def _spread(self, drawn: Floats) -> tuple[float, tuple[float, float]]:
        """The standard error and the percentile interval."""
        low, high = np.quantile(drawn, [(1 - self.confidence) / 2, (1 + self.confidence) / 2])
        return float(drawn.std(ddof=1)), (float(low), float(high))


def excludes_zero(limits: tuple[float, float]) -> bool:
    return limits[0] > 0 or limits[1] < 0


def trace_correlations(
    graph: Graph, betas: Mapping[Link, float], observed: Floats, correlated: Sequence[tuple[str, str]]
) -> tuple[Floats, Floats]:
    """The correlations that the model implies, and the covariances of its standardized disturbances.

    All matrices are in the graph's order. Tracing takes each variable's variance as 1, whatever the model leaves out.
    """
    index, given = {name: i for i, name in enumerate(graph.order)}, len(graph.exogenous)
    identity, paths = np.eye(len(index)), np.zeros_like(observed)
    for link, beta in betas.items():
        paths[index[link.second], index[link.first]] = beta
    disturbances = (identity - paths) @ observed @ (identity - paths).T
    declared = np.zeros_like(observed)
    for first, second in ((index[one], index[other]) for one, other in correlated):
        declared[first, second] = declared[second, first] = disturbances[first, second]
    with_disturbance = np.linalg.solve(identity - paths, declared)
    implied = identity.copy()
    implied[:given, :given] = observed[:given, :given]
    for y in range(given, len(index)):
        implied[y, :y] = implied[:y, y] = implied[:y, :y] @ paths[y, :y] + with_disturbance[:y, y]
    return implied, disturbances
