"""An outcome with three or more categories, and the probability of each."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from covary.analysis_type import Caution
from covary.apa.numbers import integer
from covary.apa.words import capital
from covary.arrays import Floats
from covary.data.table import Sample
from covary.errors import CovaryError
from covary.figures.model import Axis, Band, Estimates, Layer, Line, Plot
from covary.models.diagnosis import RatioResult
from covary.models.equation import LOGIT, Adjusted, Problem
from covary.models.estimable import quoted
from covary.models.figures import MAX_PANELS, MAX_SERIES, Surface, drawn, side_by_side
from covary.models.maximized import Maximized
from covary.models.means import Along, Means
from covary.models.predictions import Point
from covary.models.preparation import set_up
from covary.models.probing import Probe
from covary.models.ratios import Probability
from covary.models.result import ModelResult
from covary.models.spec import EventlessSpec, ModelSpec
from covary.stats.inference.contrasts import Estimates as Parameters

MAX_CATEGORIES, MAX_SLOPES, MAX_CELLS = 30, 1000, 200_000_000
_MAX_BANDS, _POINTS = 4, 25


@dataclass(frozen=True)
class Share:
    probability: float
    ci: tuple[float, float]


@dataclass(frozen=True)
class Probabilities(Probability):
    probabilities: Mapping[str, Share]


@dataclass(frozen=True, kw_only=True)
class CategoryResult(RatioResult):
    counts: Mapping[str, int]
    probabilities: Mapping[str, Along]  # for each category

    @property
    def in_probability(self) -> bool:
        return True


def _numbered(sample: Sample, name: str, ordered: bool) -> tuple[Floats, Sequence[str]]:
    """The outcome as numbers from 0, and the name of each."""
    variable, distinct = sample.variables[name], np.unique(sample.columns[name])
    if len(distinct) == 2:
        values = quoted(sample.only([name]).as_categorical(name).variables[name].levels)
        raise CovaryError(f'"{name}" has only the values {values} here. Use "type: logistic".', key=("outcome",))
    if len(distinct) > MAX_CATEGORIES:
        remedy = 'Merge them with "recode"' if variable.categorical else 'Use "type: regression", or "cut" it'
        message = f'"{name}" has {integer(len(distinct))} different values, and the limit is {MAX_CATEGORIES}.'
        raise CovaryError(f"{message} {remedy}.", key=("outcome",))
    grouped = sample.only([name]).as_categorical(name)
    variable = grouped.variables[name]
    names = variable.levels if ordered else (str(variable.reference), *variable.contrasted)
    places = np.array([names.index(level) for level in variable.levels], dtype=np.float64)
    return places[grouped.columns[name].astype(np.intp)], names


def empty_cautions(spec: ModelSpec, sample: Sample) -> list[Caution]:
    """Of declared levels. A condition on the outcome empties them on purpose."""
    variable = sample.variables[spec.outcome]
    unasked = variable.emptied and variable.ordered and spec.outcome not in (spec.where or "")
    return [Caution("empty-category", {"levels": variable.emptied})] if unasked else []


class Categorical(Maximized):
    """The pipeline sees the probability of the categories in `members`."""

    link, ratio = LOGIT, "odds_ratio"
    ordered = True  # or else the reference comes first
    members: range

    @abstractmethod
    def response(self, x: Floats, shares: Floats) -> Floats:
        """The sum of these rows' probabilities times their shares, followed by its gradient in the parameters."""

    def estimate(self) -> Parameters:
        self.names = _numbered(self.problem.sample, self.problem.outcome, self.ordered)[1]
        self.counts, key = np.bincount(self.data.y.astype(np.intp), minlength=len(self.names)), self.problem.key
        slopes = (len(self.names) - 1) * len(self.design.columns)
        if slopes > MAX_SLOPES or slopes * len(self.data.y) > MAX_CELLS:
            raise CovaryError(
                f"With {len(self.names)} categories, the model has {integer(slopes)} slopes to compare. The limit is "
                f"{integer(MAX_SLOPES)}, and {integer(MAX_CELLS)} when multiplied by the cases. Use fewer terms, or "
                "merge categories.",
                key=key,
            )
        if not self.counts.all():
            raise CovaryError(f'A category of "{self.problem.outcome}" has no cases. Merge it with another.', key=key)
        return super().estimate()

    def of(self, members: range) -> Self:
        other = copy(self)
        other.members = members
        return other

    def each(self) -> dict[str, Self]:
        return {name: self.of(range(j, j + 1)) for j, name in enumerate(self.names)}

    @cached_property
    def null_deviance(self) -> float:
        totals = np.bincount(self.data.y.astype(np.intp), self.weights)
        return float(-2 * totals @ np.log(totals / totals.sum()))

    def observed(self) -> tuple[Floats, Floats | None]:
        return np.isin(self.data.y, self.members).astype(np.float64), self.data.weights

    def mean_response(self, x: Floats) -> Floats:
        return self.response(x, self.weights / len(x))

    def at(self, row: Floats, confidence: float) -> Adjusted:
        return self.interval(self.response(row[None, 1:], np.ones(1)), confidence)

    def predict(self, point: Point, row: Floats, confidence: float) -> Probabilities:
        each = {name: own.at(row, confidence) for name, own in self.each().items()}
        shares = {name: Share(found.mean, found.ci) for name, found in each.items()}
        return Probabilities(**vars(super().predict(point, row, confidence)), probabilities=shares)

    def described(self, probe: Probe) -> dict[str, Any]:
        """The fields that a `CategoryResult` adds."""
        return {
            "counts": dict(zip(self.names, self.counts.tolist(), strict=True)),
            "probabilities": {name: Means(own, probe).along() for name, own in self.each().items()},
        }


def category_problem[C: Categorical](spec: EventlessSpec, sample: Sample, family: type[C]) -> Problem[C]:
    name, variable = spec.outcome, sample.variables[spec.outcome]
    if family.ordered and name in spec.reference:
        raise CovaryError(f'The ordered outcome "{name}" has no reference level. Remove it.', key=("reference", name))
    if family.ordered and variable.levels[2:] and not variable.ordered:
        raise CovaryError(
            f'"{name}" is text with no declared order. List its "levels" in the dataset from lowest to highest, or use '
            '"type: multinomial" if they have no order.',
            key=("outcome",),
        )

    def outcome(rows: Sample) -> tuple[Floats, None]:
        return _numbered(rows, spec.outcome, family.ordered)[0], None

    return set_up(spec, sample, family, outcome, spec.errors())


def figures(curves: Mapping[str, Categorical], probe: Probe, result: ModelResult) -> dict[str, Plot]:
    """A line for each of `curves` across each plain predictor, and a panel for each across a product."""
    axis = Axis("Predicted probability", limits=(0, 1), bounded=True)
    surfaces = {capital(name): Surface(probe, axis, own, _POINTS) for name, own in list(curves.items())[:MAX_SERIES]}
    problem = next(iter(curves.values())).problem
    outcome = capital(problem.sample.variables[problem.outcome].label)
    keyed = {f"{outcome}: {name}": surface for name, surface in surfaces.items()}
    terms = result.clearest(probe.context.alpha)
    plain = [_overlaid({name: s.plot(term.variables) for name, s in keyed.items()}) for term in terms]
    found = {"probabilities": side_by_side(plain)}
    for number, term in enumerate(result.outline.higher_order[:MAX_PANELS], 1):
        plots = {name: surface.plot(term.variables, probe.values) for name, surface in surfaces.items()}
        panels = [
            replace(panel, title=", ".join(filter(None, [name, panel.title])))
            for name, plot in plots.items()
            for panel in (plot.panels if plot else ())
        ]
        split = Plot(panels, same_scales=True) if 0 < len(panels) <= MAX_PANELS else None
        found[f"{term.kind}-{number}"] = (
            split if term.variables[1:] else _overlaid(dict(zip(keyed, plots.values(), strict=True)))
        )
    return drawn(found)


def _overlaid(plots: Mapping[str, Plot | None]) -> Plot | None:
    layers: list[Layer] = []
    for series, (label, plot) in enumerate(plots.items()):
        if not plot:
            return None
        for layer in plot.panels[0].layers:
            if isinstance(layer, Band) and len(plots) <= _MAX_BANDS:
                layers.insert(0, replace(layer, series=series))
            elif isinstance(layer, Line):
                layers.append(replace(layer, series=series, label=label))
            elif isinstance(layer, Estimates):
                beside = layer.x + (series - (len(plots) - 1) / 2) * min(0.16, 0.6 / len(plots))
                layers.append(replace(layer, x=beside, series=series, label=label))
    return plot and Plot([replace(plot.panels[0], layers=layers)])
