"""What each predictor was associated with, and which of those findings share a sentence."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise
from statistics import fmean
from typing import Any, Literal

from covary.apa.naming import names_a_state
from covary.findings.models.estimates import Estimate, Path, Reading
from covary.findings.verdicts import Direction
from covary.models.outline import Predictor
from covary.stats.design.matrix import Factor

_MAX_TOLD, _MAX_NULLS, _MAX_PAIRS_TOLD, _MAX_TIERS, _MAX_PAIRS_LISTED = 5, 3, 2, 3, 10
_LARGE_SAMPLE, _SLIGHT_SHARE, _SLIGHT_BETA = 400, 0.01, 0.1
_KINDS = ("slope", "difference", "omnibus")


@dataclass(frozen=True)
class Mean:
    mean: float
    se: float  # for its decimals


@dataclass(frozen=True)
class Pairs:
    """Which levels differ after Tukey's adjustment."""

    total: int
    differing: int
    told: Sequence[Effect]  # each of a few, or else the largest
    above: Sequence[tuple[Sequence[str], Sequence[str]]]  # some levels with those that they exceed, if that is short
    at_mean: Sequence[str] = ()  # the numbers that multiply the factor
    ranked: Sequence[str] = ()  # from the highest, if every pair of a few levels differs
    means: Sequence[Any] = ()  # of those
    withheld: bool = False  # some pairs, which `total` leaves out

    @property
    def many(self) -> bool:
        return self.differing > _MAX_PAIRS_TOLD


@dataclass(frozen=True)
class Effect:
    kind: Literal["slope", "difference", "omnibus"]
    term: Predictor
    path: Path  # of the hypothesis that it tests, if any
    significant: bool
    estimate: Estimate | None = None
    test: Any = None  # of all the term's coefficients
    levels: Sequence[Any] = ()  # the one that is compared, and then the other
    means: Sequence[Any] = ()
    d: float | None = None
    adjusted_p: float | None = None
    pairs: Pairs | None = None
    order: Direction = Direction.UP  # of the first of two `levels` in a main effect
    ranked: bool = False  # tests tell all its `levels` apart
    given: Mapping[str, float | str | None] = field(default_factory=dict)  # where it holds; none is at the mean
    over: Sequence[str] = ()  # or else the variables over which it is averaged
    sized: bool = False  # it reads well in the variables' own units
    slight: bool = False
    null_again: bool = False  # a main effect that is not significant, just after another

    @property
    def has_means(self) -> bool:
        """Whether its sentences give predictions on the outcome's own scale."""
        return bool(self.means or (self.pairs and (self.pairs.means or any(pair.means for pair in self.pairs.told))))

    @property
    def verdicts(self) -> object:
        return self.significant, self.pairs and (self.pairs.differing, self.pairs.above, self.pairs.ranked)


@dataclass(frozen=True)
class Effects:
    sentences: Sequence[Sequence[Effect]]
    rest: Mapping[Direction | None, Sequence[Predictor]]  # significant, but too many for a sentence each
    unclear: Sequence[Predictor]  # not significant, and too many

    def __bool__(self) -> bool:
        return bool(self.sentences or self.unclear)


def term_effect(reading: Reading, term: Predictor) -> Effect | None:
    """A factor inside a product has no test of its own, only pairs. None for what the model may not show."""
    over = [name for name in reading.given(term) if reading.model.codings[name].variable.levels]
    if len(term.levels) == 1 and over and (pair := next(iter(reading.result.pairwise.get(term.name, ())), None)):
        # Its coefficient holds only at the others' reference levels, such as before any treatment.
        return (effect := pair_effect(reading, term, pair)) and replace(effect, over=over)
    if len(term.levels) == 1:
        return coefficient_effect(reading, term.coefficients[0])
    if term.name in reading.result.terms:
        return omnibus(reading, term, "terms")
    pairs = _pairs(reading, term) if reading.result.pairwise.get(term.name) else None
    return Effect("omnibus", term, (), bool(pairs.differing), pairs=pairs) if pairs else None


def omnibus(reading: Reading, term: Predictor, key: str, probed: bool = True) -> Effect:
    test = getattr(reading.result, key)[term.name]
    significant = reading.significant(test.p)
    several = len(reading.result.pairwise.get(term.name, ())) > 1
    pairs = _pairs(reading, term) if significant and probed and several else None
    same = [(key, term.name), *[("anova", term.name)] * (not term.contained)]
    effect = Effect("omnibus", term, reading.claimed(*same), significant, test=test, pairs=pairs)
    if key != "anova" or not significant or pairs or term.higher_order:
        return effect
    effect = replace(effect, **_marginal_means(reading, term))
    return replace(effect, ranked=several and effect.levels == _pairs(reading, term).ranked)


def _marginal_means(reading: Reading, term: Predictor) -> dict[str, Any]:
    """A main effect of Type III compares the plain averages of the cells. Of several, the highest comes first."""
    model, means = reading.model, list[tuple[str, Mean]]()
    for name, cells in reading.result.cells.items():
        if term.name in model.terms[name].variables and not (means or reading.withheld):
            for level in model.codings[term.name].variable.levels:
                own = [cell for cell in cells if cell.at[model.terms[name].variables.index(term.name)] == level]
                means.append((level, Mean(fmean(cell.mean for cell in own), own[0].se)))
    # Two go as their simple differences do, against the reference.
    means.sort(key=lambda pair: -pair[1].mean if term.coefficients[1:] else pair[0] == model.baseline(term.name))
    order = Direction.of(means[0][1].mean - means[-1][1].mean) if means else Direction.UP
    return {"levels": [level for level, _ in means], "means": [mean for _, mean in means], "order": order}


def coefficient_effect(reading: Reading, name: str) -> Effect | None:
    result, model, term = reading.result, reading.model, reading.model.term_of(name)
    if name in reading.withheld.coefficients:
        return None
    c, test = result.coefficients[name], result.terms.get(term.name) if len(term.levels) == 1 else None
    estimate, pairs = reading.estimate(c, term), result.pairwise.get(term.name, {}) if test else {}
    paths = [("coefficients", name), *[("terms", term.name)] * hasattr(test, "f")]
    path, given = reading.claimed(*paths), reading.given(term)
    effect = Effect(
        "slope", term, path, bool(estimate.direction), estimate, given=given, slight=_slight(reading, c, test)
    )
    variable = reading.shown.variables[term.name]
    if term.kind == "zero_one" and names_a_state(variable, "01"):
        found = result.marginal_effects.get(name) if not (term.contained or name in reading.misfitted) else None
        both = [Mean(mean, found.se) for mean in reversed(found.means)] if found and found.means else []
        return replace(effect, kind="difference", levels=(1, 0), means=both)
    if term.kind != "categorical":
        sized = reading.ratio or result.event or reading.has_units(term.name)
        return replace(effect, sized=term.kind == "numeric" and bool(sized))
    levels = term.levels[name], str(model.baseline(term.name))
    d = next((abs(pair.d) * (1 if c.b > 0 else -1) for pair in pairs.values() if pair.d is not None), None)
    means = () if term.contained else _means(reading, term, levels)
    return replace(effect, kind="difference", levels=levels, means=means, d=None if result.event else d)


def pair_effect(reading: Reading, term: Predictor, key: str) -> Effect | None:
    pair = reading.result.pairwise[term.name][key]
    if any(reading.withheld.covers({term.name: level}) for level in (pair.first, pair.second)):
        return None
    estimate, levels = reading.estimate(pair, None, pair.p_adjusted), (pair.second, pair.first)
    return Effect(
        "difference",
        term,
        reading.claimed(("pairwise", term.name, key)),
        bool(estimate.direction),
        estimate,
        levels=levels,
        means=_means(reading, term, levels),
        d=None if reading.result.event else pair.d,
        adjusted_p=pair.p_adjusted if len(term.levels) > 1 else None,
    )


def _slight(reading: Reading, coefficient: object, test: object) -> bool:
    """Significant only because the sample is large. A share of variance understates a difference in probability."""
    small = getattr(test, "r2", 1) < _SLIGHT_SHARE and abs(getattr(coefficient, "beta", 1)) < _SLIGHT_BETA
    return small and reading.result.n >= _LARGE_SAMPLE and not reading.result.event


def _means(reading: Reading, term: Predictor, levels: Sequence[str]) -> list[Any]:
    means = None if term.name in reading.misfitted else reading.result.means.get(term.name)
    return [means[level] for level in levels] if means else []


def _pairs(reading: Reading, term: Predictor) -> Pairs:
    every = list(filter(None, (pair_effect(reading, term, key) for key in reading.result.pairwise[term.name])))
    differing = [(pair, pair.estimate) for pair in every if pair.estimate and pair.significant]
    above: dict[str, list[str]] = {}
    for pair, estimate in differing:
        higher, lower = pair.levels if estimate.direction is Direction.UP else reversed(pair.levels)
        above.setdefault(higher, []).append(lower)
    found = Pairs(len(every), len(differing), [], [], _multipliers(reading, term))
    found = replace(found, withheld=len(every) < len(reading.result.pairwise[term.name]))
    if len(differing) <= _MAX_PAIRS_TOLD:
        hypothesized = (name for name in term.levels if reading.claimed(("coefficients", name)) and not term.contained)
        claimed = [{term.levels[name], reading.model.baseline(term.name)} for name in hypothesized]
        return replace(found, told=[pair for pair, _ in differing if not (pair.path or set(pair.levels) in claimed)])
    if len(differing) == len(reading.result.pairwise[term.name]) <= _MAX_PAIRS_LISTED:
        levels = sorted(reading.model.codings[term.name].variable.levels, key=lambda k: -len(above.get(k, ())))
        return replace(found, ranked=levels, means=_means(reading, term, levels))
    tiers: dict[tuple[str, ...], list[str]] = {}
    for higher, below in sorted(above.items(), key=lambda each: -len(each[1])):
        tiers.setdefault(tuple(below), []).append(higher)
    short = len(differing) <= _MAX_PAIRS_LISTED and len(tiers) <= _MAX_TIERS
    largest = max(differing, key=lambda each: abs(each[1].of.b))[0]
    return replace(found, above=[(higher, lower) for lower, higher in tiers.items() if short], told=[largest])


def _multipliers(reading: Reading, term: Predictor) -> list[str]:
    """Pairs are averaged over the cases, which is their value at a number's mean only under simple products."""
    model = reading.model
    products = [each for each in model.higher_order if term.name in each.variables]
    simple = all(sum(power for _, power in each.powers) == 2 for each in products)
    return [name for name in model.variables_of(products) if simple and model.codings[name].continuous]


def hypothesized(reading: Reading) -> list[Effect]:
    """The findings that hypotheses name, which may be of a control, or of one level among several."""
    effects, model = [], reading.model
    for kind, name, *key in (path for path in reading.claims if path[1:]):
        if kind == "coefficients" and name in model.factors and not model.term_of(name).higher_order:
            effects.append(coefficient_effect(reading, name))
        elif kind == "terms" and not model.terms[name].higher_order:
            effects.append(term_effect(reading, model.terms[name]))
        elif kind == "pairwise":
            effects.append(pair_effect(reading, model.terms[name], key[0]))
    return [effect for effect in effects if effect and effect.path]


def arranged(reading: Reading, effects: Sequence[Effect]) -> Effects:
    """Hypotheses come first, each in a sentence of its own; then the rest as the spec lists them; then the nulls."""
    claimed = list({effect.path: effect for effect in (*hypothesized(reading), *effects) if effect.path}.values())
    told = {effect.term.name for effect in claimed if len(effect.term.levels) == 1}
    plain = [effect for effect in effects if not effect.path and effect.term.name not in told]
    clear, nulls = [e for e in plain if e.significant], [e for e in plain if not e.significant]
    rest: dict[Direction | None, list[Predictor]] = {}
    for effect in clear[_MAX_TOLD - 1 :] if len(clear) > _MAX_TOLD else ():
        direction = effect.estimate.direction if effect.estimate and effect.kind == "slope" else None
        if effect.kind != "difference" or len(clear) > 2 * _MAX_TOLD:
            rest.setdefault(direction, []).append(effect.term)
    listed = [e for e in clear if not any(e.term in terms for terms in rest.values())]
    many = len(nulls) > _MAX_NULLS
    sentences = [[effect] for effect in sorted(claimed, key=lambda effect: reading.rank(effect.path))]
    for key, run in groupby([*listed, *([] if many else sorted(nulls, key=lambda e: _KINDS.index(e.kind)))], _company):
        shared = list(run)
        size = 1 if key is None else 2 if len(shared) == 4 else 3
        sentences += [shared[i : i + size] for i in range(0, len(shared), size)]
    for (before, *_), after in pairwise(sentences):
        if all(map(_is_null_main_effect, (before, after[0]))) and not after[0].path:
            after[0] = replace(after[0], null_again=True)
    return Effects(sentences, rest, [effect.term for effect in nulls] if many else [])


def _is_null_main_effect(effect: Effect) -> bool:
    return effect.kind == "omnibus" and effect.term.contained and not (effect.significant or effect.term.higher_order)


def _company(effect: Effect) -> tuple[bool, ...] | None:
    """Findings that are worded alike share a sentence."""
    if effect.kind == "omnibus" or effect.given or effect.over or effect.term.assigned:
        return None
    if not effect.significant:
        return (effect.kind == "slope",)
    return (effect.sized, effect.slight) if effect.kind == "slope" else None


@dataclass(frozen=True)
class Planned:
    """A contrast: of some levels against others, of two slopes, or known only by its name."""

    name: str
    path: Path
    estimate: Estimate
    variable: str | None = None
    sides: Sequence[Sequence[str]] = ()  # of levels, or else of predictors
    leads: bool = False  # no other finding tests an earlier hypothesis


def planned(reading: Reading, name: str) -> Planned | None:
    model, typed = reading.model, reading.spec.contrasts[name]
    if reading.withheld.weighs(typed):
        return None
    references = [Factor(variable.name, level=variable.reference).name for variable in model.references]
    weights = {key: weight for key, weight in typed.items() if weight and key not in references}
    path = reading.claimed(("contrasts", name))
    leads = bool(path) and all(each[0] == "contrasts" for each in reading.claims[: reading.rank(path)])
    found = Planned(name, path, reading.estimate(reading.result.contrasts[name]), leads=leads)
    terms = {t.name: t for t in model.model if not (t.contained or t.higher_order) and weights.keys() & t.levels}
    if not terms or weights.keys() - {key for term in terms.values() for key in term.levels}:
        return found
    variable, first = None, next(iter(terms.values()))
    if len(terms) == 1 and first.kind == "categorical":
        variable, weights = first.name, {first.levels[key]: weight for key, weight in weights.items()}
        weights[str(model.baseline(first.name))] = round(-sum(weights.values()), 2)
    elif any(term.kind == "categorical" for term in terms.values()) or sorted(weights.values()) != [-1, 1]:
        return found
    sides = [[key for key, weight in weights.items() if weight * sign > 0] for sign in (1, -1)]
    even = all(len({round(weights[key], 2) for key in side}) == 1 for side in sides)
    return replace(found, variable=variable, sides=sides) if even else found
