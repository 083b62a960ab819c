"""The findings of a mediation, under the letters that PROCESS gives them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import isclose

from covary.analyses.mediation.result import Conditional, Mediation
from covary.analyses.mediation.spec import MediationSpec
from covary.analyses.mediation.tables import effect_decimals
from covary.analyses.path.result import Slope
from covary.analyses.path.tables import adds_up, decimals_of
from covary.analysis_type import Presentation
from covary.apa.numbers import defined
from covary.findings.causal import CausalFindings, Finding, sentences
from covary.findings.verdicts import Direction
from covary.models.outline import value_label
from covary.stats.inference.contrasts import Contrast
from covary.stats.structural.effects import Indirect

MOST_PATHS = 7
MOST_ROUTES = 4
MOST_LEVELS = 3
MOST_MODERATED = 2


class MediationFindings(CausalFindings[MediationSpec, Mediation]):
    def __init__(self, spec: MediationSpec, result: Mediation, shown: Presentation) -> None:
        super().__init__(spec, result, shown)
        self.crowded = len(self.news) > MOST_PATHS
        self.paths = [] if self.crowded else sentences(self.news)
        self.routes, self.contrasts = self.of_kind("route", "index", "conditional"), self.of_kind("contrast")
        room = MOST_MODERATED if spec.moderator else 0 if self.totals[1:] else MOST_ROUTES
        # Whether the text has room for every effect, which then need no table beside it.
        self.all_told = len(self.totals) <= MOST_LEVELS and len(self.routes) <= room

        direct = {f.cause.key: f.direction for f in self.of_kind("effect") if "′" in f.letter}
        total = {f.cause.key: f.direction for f in self.of_kind("effect") if "′" not in f.letter}
        self.opposed = any(f.direction and direct.get(f.cause.key) is f.direction.opposite for f in self.totals)
        self.without_total = any(f.direction and not total.get(f.cause.key) for f in self.totals)

    def _tested(self) -> list[Finding]:
        """The paths to and from the mediators."""
        slopes = (s for s in self.result.slopes if self.result.symbols.get((s.source, s.target), "c")[0] != "c")
        return [finding for slope in slopes for finding in self._stage(slope)]

    @property
    def effects(self) -> list[list[Finding]]:
        if len(self.totals) > MOST_LEVELS:
            return []
        return sentences(f for f in self.everything if self._is_told(f) and not f.claim and not self._repeats(f))

    def _is_told(self, finding: Finding) -> bool:
        """Of several contrasts, only those that tell two routes apart."""
        if finding.kind == "contrast":
            return self.all_told and (bool(finding.direction) or len(self.contrasts) == 1)
        return finding.kind in ("indirect", "effect") or (finding.kind == "route" and self.all_told)

    @property
    def new_means(self) -> bool:
        """False if the table of the sample has them."""
        sample = self.shown.sample.analysed
        alike = (sample.by, sample.n) == (self.spec.x, self.result.n)
        return not (
            alike and all(key in sample.numeric and sample.numeric[key].n == sample.n for key in self.result.means)
        )

    @property
    def rounded(self) -> bool:
        """Whether the direct and indirect effects, as they are printed, miss their sum."""
        effects = ((self.result.effects[f.cause.key][self.spec.y], f.decimals) for f in self.totals)
        return not all(adds_up([effect.direct, effect.indirect], decimals) for effect, decimals in effects)

    def _stage(self, slope: Slope) -> list[Finding]:
        cause, outcome = self.result.quantities[slope.source], slope.target
        letter = self.result.symbols[slope.source, outcome]
        if not defined(slope.p):
            return []
        if "′" in letter:
            return [self.path(slope, kind="effect", letter=letter)]
        causes = (name for name in self.spec.paths[outcome] if name in (self.spec.x, *self.spec.mediators))
        held = [self.shown.variables[name] for name in causes if name != cause.variable.name]
        if outcome == self.spec.y or cause.one_of_several:
            topic: object = (outcome, cause.binary and cause.variable.name)
        else:
            topic = None if held else slope.source
        return [self.path(slope, letter=letter, topic=topic, held=held, more=None if held else self._means(slope))]

    def _means(self, slope: Slope) -> tuple[float, float] | None:
        """Of the two groups that a path compares, where their printed difference is the path."""
        cause, groups = self.result.quantities[slope.source], self.result.means.get(slope.target)
        if not groups or cause.one_of_several or self.spec.control or self.spec.moderator:
            return None
        own, other = (groups[level].mean for level in (cause.level or "1", cause.variable.reference or "0"))
        if own is None or other is None or not adds_up([other, slope.b], decimals_of(slope)):
            return None
        return own, other

    def _effects(self) -> list[Finding]:
        return [finding for found in self.result.indirect for finding in self._effects_of(found)]

    def _effects_of(self, found: Indirect) -> Iterator[Finding]:
        x, y, decimals = found.source, found.target, effect_decimals(self.result, found)
        yield from self.indirect(found, decimals=decimals, letter="ab")
        effect = self.result.effects[x][y]
        for name, ((first, second), contrast) in zip(effect.contrasts, effect.contrasted, strict=True):
            # "Stronger" has a meaning only for two effects of one sign.
            alike = Direction.of(abs(first.b) - abs(second.b)) if first.b * second.b > 0 else None
            more = self.named(first.through), self.named(second.through), alike
            if contrast.se:
                places = [("effects", x, y, "contrasts", name)]
                yield self.finding("contrast", contrast, places, decimals=decimals, more=more)
        for letter, equation, slope in reversed(self.result.direct_and_total(x, y)):
            place = ("equations", y, "coefficients", x) if "′" in letter else ("total", "coefficients", x)
            if not equation.perfect:
                yield self.finding("effect", slope, [place], letter=letter, topic=x, decimals=decimals)

    def _repeats(self, finding: Finding) -> bool:
        """A total effect does not depend on the mediators, so an earlier model may have told it."""
        total = self.base and self.base.result.total
        before = total.coefficients.get(finding.cause.key) if total else None
        same = finding.kind == "effect" and before and isclose(before.se, finding.estimate.se)
        return bool(same) and not self.full


@dataclass(frozen=True)
class Probed:
    """An effect at one value of the moderator."""

    value: float | str
    label: str
    side: Direction | None  # of the mean, if the value is one SD from it
    estimate: Contrast | Indirect


@dataclass(frozen=True)
class Dependence:
    """How an effect varies with the moderator."""

    probes: Sequence[Probed]  # at the lowest and highest values, or at the two that are compared
    level: str | float | None  # that is compared with the reference, unless the moderator is a scale

    @property
    def growth(self) -> Direction | None:
        """In size, if it keeps its sign."""
        first, last = self.probes[0].estimate.b, self.probes[-1].estimate.b
        return Direction.of(abs(last) - abs(first)) if first * last > 0 and first != last else None


class ModeratedFindings(MediationFindings):
    def _effects(self) -> list[Finding]:
        direct = (slope for slope in self.result.slopes if slope.source in self._xs and slope.target == self.spec.y)
        return [*(f for x in self._xs for f in self._indirect(x)), *(f for slope in direct for f in self._stage(slope))]

    @property
    def effects(self) -> list[list[Finding]]:
        untold = (f for f in self.everything if not f.claim and f not in self.tested)
        told = {"effect", "interaction"} if len(self._xs) <= MOST_LEVELS else set()
        return sentences(f for f in untold if self.all_told or f.kind in told or (f.kind == "index" and f.direction))

    @property
    def probed(self) -> list[Finding]:
        """Every conditional indirect effect, where there are too many to tell and no index sums them up."""
        every = (one for at in self.result.conditional for one in at.routes.values())
        return [self.finding("route", one, ()) for one in every if self.of_kind("conditional")]

    @property
    def _xs(self) -> list[str]:
        return list(dict.fromkeys(at.x for at in self.result.conditional))

    def _stage(self, slope: Slope) -> list[Finding]:
        """A path, and then its products with the moderator."""
        plain, products = super()._stage(slope), self.result.products.get((slope.source, slope.target))
        if not (plain and products):
            return plain
        path, x = plain[0], slope.source if slope.source in self._xs else self._xs[0]
        told, name = [replace(path, topic=None, centred=True)], f"{slope.source} > {slope.target}"
        for product in products:
            level = getattr(self.result.quantities[product.source].moderator, "level", None)
            found = self._dependence(x, level, lambda at: at.direct if "′" in path.letter else at.paths[name])
            told.append(self.path(product, kind="interaction", cause=path.cause, more=found, letter=path.letter))
        return told

    def _indirect(self, x: str) -> Iterator[Finding]:
        for name, route in next(at for at in self.result.conditional if at.x == x).routes.items():
            pick, own = partial(_route_at, name), (x, route.through)
            indices = {key: i for key, i in self.result.index.items() if (i.source, i.through) == own and i.se}
            for key, index in indices.items():
                yield self.finding("index", index, [("index", key)], more=self._dependence(x, index.level, pick))
            if self.spec.stages == ["direct"] and route.se:
                yield self.finding("route", route, (), letter="ab")
            elif not indices and route.se:
                yield self.finding("conditional", route, (), more=self._dependence(x, None, pick))

    def _dependence(self, x: str, level: str | None, pick: Callable[[Conditional], Contrast | Indirect]) -> Dependence:
        coding = self.result.moderator
        assert coding
        own = {at.value: pick(at) for at in self.result.conditional if at.x == x}
        if coding.continuous:
            sides = {} if self.spec.at else {coding.mean + side.value * coding.sd: side for side in Direction}
            ends = dict.fromkeys([next(iter(own)), next(reversed(own))])
            return Dependence([Probed(v, value_label(coding, v), sides.get(float(v)), own[v]) for v in ends], None)
        reference = coding.shown(coding.baseline)
        other = level or next(value for value in own if value != reference)
        return Dependence([Probed(v, value_label(coding, v), None, own[v]) for v in (reference, other)], other)


def _route_at(name: str, at: Conditional) -> Indirect:
    return at.routes[name]


def judge(spec: MediationSpec, result: Mediation, shown: Presentation) -> MediationFindings:
    return (ModeratedFindings if spec.moderator else MediationFindings)(spec, result, shown)
