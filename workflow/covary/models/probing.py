"""What a product or a power means: simple slopes, regions of significance and turning points."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise, product

import numpy as np

from covary.analysis_type import PRIVATE, Caution, Context
from covary.arrays import Floats
from covary.errors import CovaryError, suggest
from covary.models.equation import Equation
from covary.models.rare import rare_levels
from covary.models.spec import At
from covary.stats.design.averages import Averages
from covary.stats.design.matrix import Coding, Design
from covary.stats.design.terms import Term, uncontained
from covary.stats.inference.contrasts import Contrast, Estimates

PERCENTILES = (16, 50, 84)
_BULK = (10, 90)  # the percentiles at which a curve is described, since its very ends rest on few cases


@dataclass(frozen=True)
class SimpleSlope(Contrast):
    value: float | str  # of the moderator
    within: float | str | None  # of the second moderator, in a three-way product
    level: str | None  # of a categorical focal variable, whose "slope" is its difference from the reference


@dataclass(frozen=True)
class Region:
    """A stretch of the moderator's observed range, in which the slope is significantly −1 or 1 in sign, or 0."""

    low: float
    high: float
    sign: int
    share: float  # of the cases


@dataclass(frozen=True)
class Slopes:
    focal: str
    moderators: Sequence[str]
    at: Sequence[SimpleSlope]
    johnson_neyman: Sequence[float] | None
    regions: Sequence[Region]


@dataclass(frozen=True)
class DifferencesAt:
    value: float | str
    within: float | str | None
    levels: Mapping[str, Contrast]  # each against the reference


@dataclass(frozen=True)
class Differences:
    """The effect of a categorical variable that was written first in a product, at values of the others."""

    focal: str
    moderators: Sequence[str]
    at: Sequence[DifferencesAt]
    johnson_neyman: Mapping[str, Sequence[float] | None]
    regions: Mapping[str, Sequence[Region]]
    simple: Sequence[SimpleSlope] = field(metadata=PRIVATE)  # `at`, as one list


@dataclass(frozen=True)
class Curve:
    """A quadratic."""

    turning_point: float
    inside: bool
    at_low: Contrast = field(metadata=PRIVATE)  # the slopes near the ends of the data
    at_high: Contrast = field(metadata=PRIVATE)


def probing_values(coding: Coding) -> list[float]:
    """The mean and one SD on each side, held inside the data; or else each level or value."""
    if not coding.continuous:
        return coding.discrete_values
    return [max(coding.mean - coding.sd, coding.low), coding.mean, min(coding.mean + coding.sd, coding.high)]


def _roles(term: Term, design: Design) -> tuple[str, list[str]]:
    """The first numeric variable has the slope, and the others moderate it."""
    focal = next((name for name in term.variables if not design.codings[name].variable.categorical), term.variables[0])
    return focal, [name for name in term.variables if name != focal]


def _products(terms: Sequence[Term]) -> list[Term]:
    return [term for term in terms if term.degree == len(term.variables) > 1]


def _moderators(design: Design) -> tuple[list[str], list[str]]:
    """The continuous variables that moderate a slope, and then all that moderate either a slope or a difference."""
    products, codings = _products(design.terms), design.codings
    of_slopes = [name for term in products for name in _roles(term, design)[1] if codings[name].continuous]
    others = [name for term in products for name in term.variables[1:] if codings[name].continuous]
    return list(dict.fromkeys(of_slopes)), list(dict.fromkeys(others))


def _listed(at: At, design: Design) -> Mapping[str, list[float]]:
    """A list with no name is for the moderators of slopes, if there are any."""
    if isinstance(at, list):
        return dict.fromkeys(next(filter(None, _moderators(design)), []), at)
    return at if isinstance(at, dict) else {}


def check_at(at: At, design: Design) -> list[Caution]:
    """`design` has every term of the spec. Values beyond the data are extrapolations."""
    chosen, moderators = _listed(at, design), _moderators(design)[1]
    if at and not moderators and not (isinstance(at, dict) and _products(design.terms)):
        raise CovaryError(
            '"at" gives values of a continuous moderator, the b of a product a*b, and this model has none. Remove it, '
            "or write the moderator last.",
            key=("at",),
        )
    cautions = []
    for name, values in chosen.items():
        if name not in moderators:
            raise CovaryError(f'"{name}" is not a continuous moderator. {suggest(name, moderators)}', key=("at", name))
        coding = design.codings[name]
        if outside := [value for value in values if not coding.low <= value <= coding.high]:
            cautions.append(Caution("extrapolation", {"moderator": coding, "outside": outside}))
    return cautions


@dataclass(frozen=True)
class Probe:
    averages: Averages
    estimates: Estimates
    context: Context
    at: Mapping[str, list[float]]
    rare: Sequence[Mapping[str, float | str]] = ()  # as in the results

    @classmethod
    def of(cls, equation: Equation, context: Context, at: At = None) -> Probe:
        sample = equation.problem.sample  # weights may have repeated or dropped some of the context's rows
        averages = Averages(equation.design, sample.columns, equation.problem.data.weights)
        chosen, rows = _listed(at, equation.design), equation.over_all_rows().problem.sample.columns
        if at == "percentiles":
            names = (name for name, coding in equation.design.codings.items() if coding.continuous)
            chosen = {name: np.percentile(rows[name], PERCENTILES).tolist() for name in names}
        return cls(
            averages, equation.estimates, replace(context, sample=sample), chosen, rare_levels(equation, context)
        )

    @property
    def design(self) -> Design:
        return self.averages.design

    def values(self, coding: Coding) -> list[float]:
        return self.at.get(coding.variable.name) or probing_values(coding)

    def effect(self, focal: str, level: str | None, fixed: Mapping[str, float]) -> Floats:
        """The weights of a number's slope, or of a level's difference from the reference, at these values."""
        coding, row = self.design.codings[focal], self.averages.row
        if level is None:
            return row(fixed, slope_of=focal)
        return row({**fixed, focal: coding.variable.levels.index(level)}) - row({**fixed, focal: coding.baseline})

    def slopes(self) -> dict[str, Slopes]:
        found = {}
        for term in _products(uncontained(self.design.terms)):
            focal, moderators = _roles(term, self.design)
            at = list(self._simple_slopes(focal, moderators))
            found[term.name] = Slopes(focal, moderators, at, *self._regions(focal, None, moderators))
        return found

    def group_differences(self) -> dict[str, Differences]:
        found = {}
        for term in _products(uncontained(self.design.terms)):
            focal, *moderators = term.variables
            if levels := self.design.codings[focal].variable.contrasted:
                simple = list(self._simple_slopes(focal, moderators))
                at = [
                    DifferencesAt(*place, {str(s.level): Contrast(s.b, s.se, s.t, s.df, s.p, s.ci) for s in slopes})
                    for place, slopes in groupby(simple, lambda slope: (slope.value, slope.within))
                ]
                both = {level: self._regions(focal, level, moderators) for level in levels}
                bounds = {level: own[0] for level, own in both.items()}
                regions = {level: own[1] for level, own in both.items()}
                found[term.name] = Differences(focal, moderators, at, bounds, regions, simple)
        return found

    def _simple_slopes(self, focal: str, names: Sequence[str]) -> Iterator[SimpleSlope]:
        moderators = [self.design.codings[name] for name in names]
        for values in product(*map(self.values, reversed(moderators))):
            fixed = dict(zip(names, reversed(values), strict=True))
            value, within = [*(coding.shown(fixed[coding.variable.name]) for coding in moderators), None][:2]
            assert value is not None
            for level in self.design.codings[focal].variable.contrasted or [None]:
                slope = self.estimates.contrast(self.effect(focal, level, fixed), self.context.confidence)
                yield SimpleSlope(**vars(slope), value=value, within=within, level=level)

    def _regions(self, focal: str, level: str | None, names: Sequence[str]) -> tuple[list[float] | None, list[Region]]:
        """Only where the effect changes in a straight line with one continuous moderator."""
        name, moderator, alpha = names[0], self.design.codings[names[0]], self.context.alpha
        curved = any(focal in term.variables and dict(term.powers).get(name, 0) > 1 for term in self.design.terms)
        if len(names) > 1 or curved or not moderator.continuous:
            return None, []
        mean, sd = moderator.mean, moderator.sd
        base = self.effect(focal, level, {name: mean})
        change = self.effect(focal, level, {name: mean + sd}) - base
        bounds = [mean + sd * root for root in self.estimates.johnson_neyman(base, change, alpha)]
        inside = [bound for bound in bounds if moderator.low < bound < moderator.high]
        totals = np.bincount(np.searchsorted(inside, self.averages.columns[name]), self.averages.weights)
        regions = []
        for (low, high), total in zip(pairwise([moderator.low, *inside, moderator.high]), totals, strict=True):
            middle = self.estimates.contrast(base + change * ((low + high) / 2 - mean) / sd, 1 - alpha)
            regions.append(Region(low, high, int(np.sign(middle.b)) * (middle.p < alpha), float(total / totals.sum())))
        return bounds, regions

    def end_slopes(self, name: str) -> list[tuple[float, Contrast]]:
        coding, row = self.design.codings[name], self.averages.row
        low, high = np.percentile(self.averages.columns[name], _BULK, method="nearest").tolist()
        ends = (low, high) if low < high else (coding.low, coding.high)
        return [(end, self.estimates.contrast(row({name: end}, name), self.context.confidence)) for end in ends]

    def curves(self) -> dict[str, Curve]:
        curves = {}
        for term in uncontained(self.design.terms):
            if term.degree == 2 and len(term.variables) == 1:
                name, coding = term.variables[0], self.design.codings[term.variables[0]]
                (start, low), (end, high) = self.end_slopes(name)
                turn = start + (end - start) * low.b / (low.b - high.b) if low.b != high.b else np.nan
                curves[term.name] = Curve(turn, coding.low < turn < coding.high, low, high)
        return curves
