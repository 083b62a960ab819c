"""What is worth telling of any causal model, sentence by sentence."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, NamedTuple

from covary.analyses.path.columns import Quantity
from covary.analyses.path.result import CausalModel, OutcomeFit, Slope
from covary.analyses.path.rivals import Rivals
from covary.analyses.path.tables import decimals_of, is_variant, variants_of
from covary.analysis_type import Peer, Presentation
from covary.apa.numbers import defined
from covary.data.table import Variable
from covary.findings.verdicts import Direction
from covary.spec.report import AnalysisSpec
from covary.stats.inference.contrasts import Tested
from covary.stats.structural.effects import Indirect

type Place = tuple[str, ...]
FEW_TO_RESAMPLE = 30
TINY = 0.01
NOTABLE_CHANGE = 0.2  # standard errors


@dataclass(frozen=True)
class Finding:
    """One estimate, with its verdict."""

    kind: str  # the macro that words it
    cause: Quantity
    outcome: Quantity
    estimate: Any
    direction: Direction | None  # none when it was not significant
    letter: str
    decimals: int
    claim: Place = ()  # the path of the hypothesis that is about it
    through: Sequence[Quantity] = ()
    topic: object = None  # neighbours with one topic and one verdict share a sentence
    held: Sequence[Variable] = ()
    before: Indirect | None = None  # in the model that this one varies
    centred: bool = False  # it holds only at the moderator's mean or reference
    more: Any = None  # what only its kind needs

    @property
    def negative(self) -> bool:
        return bool(self.estimate.b < 0)

    @property
    def step(self) -> float:
        """The amount of the cause to tell it by: one unit, as in the tables, unless that is too small to grasp."""
        return self.cause.step if abs(self.estimate.b) < TINY else 1

    @property
    def steady(self) -> bool:
        """Whether the earlier model found it too, in the same direction."""
        return bool(self.before and self.before.clear and self.direction is Direction.of(self.before.b))

    @property
    def change(self) -> Direction | None:
        """In the size of such an effect, if that is worth telling."""
        if not (self.before and self.steady) or abs(self.before.b - self.estimate.b) < NOTABLE_CHANGE * self.before.se:
            return None
        before, now = (abs(round(one.b, self.decimals)) for one in (self.before, self.estimate))
        return Direction.of(now - before) if before != now else None


class Shift(NamedTuple):
    """A path, and its estimate without some cases."""

    path: Finding
    after: Tested
    changed: bool  # in significance


def sentences(findings: Iterable[Finding]) -> list[list[Finding]]:
    groups = groupby(findings, lambda f: (f.kind, f.topic or id(f), f.direction))
    return [list(group) for _, group in groups]


def direction(found: Slope | Indirect, shown: Presentation) -> Direction | None:
    """An indirect effect is judged by its interval alone."""
    significant = shown.style.significant(found.p) if isinstance(found, Slope) else found.clear
    return Direction.of(found.b) if significant else None


class CausalFindings[S: AnalysisSpec, R: CausalModel]:
    """What the templates know as `found`."""

    def __init__(self, spec: S, result: R, shown: Presentation) -> None:
        self.spec, self.result, self.shown, self.full = spec, result, shown, shown.length == "full"
        self.variants = variants_of(spec, result, shown)
        # The model in whose table this one is a column.
        self.parent = shown.parent if shown.parent and is_variant(spec, result, shown.parent) else None
        self.rivals = Rivals(spec, result, shown)
        # Of a model that a comparison rejects, the main text gives only the fit.
        self._set_aside = set() if self.full else self.rivals.rejected
        self.aside = shown.name in self._set_aside and not shown.hypotheses
        self.joined = bool(self.parent or self.variants) and not (self._set_aside and spec.type != "mediation")
        # The earlier models of the same outcome and rows. What the base has told need not be told again.
        alike = list(filter(self._is_base, filter(None, [shown.parent, *reversed(shown.earlier)])))
        self.origin = self.parent or next(iter(alike), None)
        self.base = next((peer for peer in alike if peer.name not in self._set_aside), None)
        before = self._verdicts(self.base.result) if self.base and not self.full else set()
        self.unchanged = {path[:2] for path in self._verdicts(result) & before}

        self.withheld = result.hides(*result.quantities)
        self.tested = [path for path in self._tested() if not result.withholds(path.estimate)]
        self.everything = [*self.tested, *(f for f in self._effects() if not result.withholds(f.estimate))]
        self.totals = self.of_kind("indirect")
        claimed = {finding.claim: finding for finding in self.everything if finding.claim}
        self.leading = [[claimed.pop(each.path)] for each in shown.hypotheses if each.path in claimed]
        unclaimed = [path for path in self.tested if not path.claim]
        self.news = [path for path in unclaimed if (path.estimate.source, path.estimate.target) not in self.unchanged]
        self.skipped = len(self.news) < len(unclaimed)

        causes = {quantity.variable.name: quantity.variable for quantity in self.named(x for x, _ in result.links)}
        self.assigned = [variable for variable in causes.values() if variable.assigned]
        self.assumed = len(self.assigned) < len(causes)  # some paths need a causal assumption
        self.equations: Mapping[str, OutcomeFit] = getattr(result, "equations", {})
        self.checked = not self.aside and any(equation.diagnostics for equation in self.equations.values())
        self.few_to_resample = getattr(result.resampling, "method", None) == "bootstrap" and result.n < FEW_TO_RESAMPLE

    def _tested(self) -> list[Finding]:
        return [self.path(slope) for slope in self.result.slopes if defined(slope.p)]

    def _effects(self) -> list[Finding]:
        """Whatever else a hypothesis can be about."""
        return [one for found in self.result.indirect for one in self.indirect(found)]

    def _is_base(self, peer: Peer) -> bool:
        keys = ("where", "reference", "x", "moderator")
        same = all(getattr(peer.spec, key, None) == getattr(self.spec, key, None) for key in keys)
        return same and is_variant(self.spec, self.result, peer)

    def _verdicts(self, result: CausalModel) -> set[tuple[str, str, Direction | None]]:
        return {(slope.source, slope.target, direction(slope, self.shown)) for slope in result.slopes}

    def of_kind(self, *kinds: str) -> list[Finding]:
        return [finding for finding in self.everything if finding.kind in kinds]

    def named(self, keys: Iterable[str]) -> list[Quantity]:
        return [self.result.quantities[key] for key in keys]

    @property
    def draws(self) -> list[int]:
        """How many were made, here and in the later models that asked for the same."""
        models = [(self.spec, self.result), *((p.spec, p.result) for p in self.shown.later)]
        made = [(vars(s)["bootstrap"], r.resampling) for s, r in models if isinstance(r, CausalModel) and r.resampling]
        return sorted({r.draws for asked, r in made if (asked, r.method) == (made[0][0], made[0][1].method)})

    @property
    def exact(self) -> dict[Quantity, list[Quantity]]:
        """Outcomes that their causes fix, so that there is nothing to test."""
        found: dict[Quantity, list[Quantity]] = {}
        for slope in (slope for slope in self.result.slopes if not defined(slope.p) and slope.b):
            found.setdefault(self.result.quantities[slope.target], []).append(self.result.quantities[slope.source])
        return found

    @property
    def repeated(self) -> set[str]:
        """The kinds of caution that earlier models of these rows raised about the same outcomes."""
        peers = [p for p in self.shown.earlier if isinstance(p.result, CausalModel) and p.spec.where == self.spec.where]
        told = {(c.kind, c.facts.get("outcome")) for p in peers if p.name not in self._set_aside for c in p.cautions}
        own = {(caution.kind, caution.facts.get("outcome")) for caution in self.shown.cautions}
        repeated = {kind for kind, outcome in own if outcome} - {kind for kind, _ in own - told}
        return set() if self.full else set(map(str, repeated))

    @property
    def harmless(self) -> bool:
        """Whether some test of the residuals is significant, and raised no caution."""
        raised = {(caution.kind, caution.facts.get("outcome")) for caution in self.shown.cautions}
        tests = ((y, *test) for y, fit in self.equations.items() for test in fit.residual_tests.items())
        return any(
            p is not None and self.shown.style.significant(p) and (kind, y) not in raised for y, kind, p in tests
        )

    @property
    def robust_losses(self) -> list[Slope] | None:
        """The paths that HC3 errors would leave without significance, where every equation was refitted with them."""
        refits = {y: getattr(fit.sensitivity, "hc3", None) for y, fit in self.equations.items()}
        significant = [slope for slope in self.result.slopes if direction(slope, self.shown)]
        if not (significant and all(refits.values())):
            return None
        lost = {(name, y) for y, refit in refits.items() if refit for name in refit.changed}
        return [s for s in significant if (self.result.quantities[s.source].coefficient, s.target) in lost]

    def shifts(self, outcome: str, refit: Mapping[str, Tested]) -> list[Shift]:
        """The paths to an outcome whose significance a refit changes, or else the one that it moves furthest."""
        shifts = []
        for path in (self.path(slope) for slope in self.result.slopes if slope.target == outcome and slope.se):
            if (after := refit.get(path.cause.coefficient)) and not self.result.withholds(path.estimate):
                shifts.append(Shift(path, after, self.shown.style.significant(after.p) != bool(path.direction)))
        shifts.sort(key=lambda shift: -abs(shift.after.b - shift.path.estimate.b) / shift.path.estimate.se)
        return [shift for shift in shifts if shift.changed] or shifts[:1]

    def finding(self, kind: str, found: Slope | Indirect, places: Sequence[Place], /, **facts: Any) -> Finding:
        """`places` are where results.json holds it."""
        cause, outcome = self.named([found.source, found.target])
        claim = next((each.path for each in self.shown.hypotheses if any(map(each.is_about, places))), ())
        letter, decimals = "β" if self.result.standardized else "b", decimals_of(found)
        through = self.named(getattr(found, "through", ()))
        plain = Finding(kind, cause, outcome, found, direction(found, self.shown), letter, decimals, claim, through)
        return replace(plain, **facts)

    def path(self, slope: Slope, **facts: Any) -> Finding:
        x, y = slope.source, slope.target
        return self.finding("path", slope, [("equations", y, "coefficients", x), ("regressions", y, x)], **facts)

    def indirect(self, found: Indirect, **facts: Any) -> list[Finding]:
        """The sum of the routes, and then each one if there are several."""
        place, routes = ("effects", found.source, found.target), self.result.effects[found.source][found.target].routes
        earlier = self.base.result.effects.get(found.source, {}).get(found.target) if self.base else None

        def told(kind: str, one: Indirect, places: list[Place], before: Indirect | None) -> Finding:
            topic = None if kind == "indirect" or (before and before.clear) else place
            return self.finding(kind, one, places, topic=topic, before=before, **facts)

        before, whole = earlier.routes if earlier else {}, [place, (*place, "all_routes")]
        if not found.se:
            return []  # it is exact
        if len(routes) == 1:
            return [told("indirect", found, [*whole, (*place, "routes", *routes)], before.get(*routes))]
        same = earlier.all_routes if earlier and before.keys() == routes.keys() else None
        each = [told("route", one, [(*place, "routes", key)], before.get(key)) for key, one in routes.items() if one.se]
        return [told("indirect", found, whole, same), *each]
