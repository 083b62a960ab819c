"""What is worth telling of a model of one equation, whatever its family."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, cast

from covary.analysis_type import Peer, Presentation
from covary.findings.models.checks import Checks, checks, minor, unheeded, worth_telling
from covary.findings.models.effects import Effect, Effects, Planned, arranged, omnibus, planned, term_effect
from covary.findings.models.estimates import Reading, Shift
from covary.findings.models.movements import Movement, movements
from covary.findings.models.products import Product, omitted, product
from covary.findings.verdicts import Direction
from covary.models.cells import adding_decimals, shares_add_up, statistic
from covary.models.outline import Predictor
from covary.models.result import ModelResult
from covary.models.spec import ModelSpec
from covary.models.tables import prediction_cells
from covary.models.variants import Change, change, own_change, side_by_side
from covary.models.withheld import Withheld

type Design = Literal["two-groups", "one-way", "factorial"]
type Keep = Callable[[Effect | Product], bool]
_MAX_PREDICTIONS, _SMALL_GROUP = 3, 30


@dataclass(frozen=True)
class Step:
    number: int
    label: str | None
    entered: Sequence[Predictor]
    test: Any
    significant: bool
    null_again: bool  # like the step before it, and with no hypothesis to give it a sentence of its own


@dataclass(frozen=True)
class Predictions:
    shared: Mapping[str, float | str]  # the values that all have, which are told once
    told: Sequence[tuple[Mapping[str, float | str], Sequence[str]]]  # each one's own values, and its printed numbers
    span: tuple[str, str] | None  # in place of those, when they are many
    points: Sequence[Any] = ()  # those that are told


@dataclass(frozen=True)
class News:
    """The findings that the text tells."""

    effects: Sequence[Effect]
    products: Sequence[Product]
    contrasts: Sequence[Planned]


@dataclass(frozen=True)
class Found:
    ratio: str | None  # the symbol of the ratio in which its estimates are told
    design: Design | None  # for a linear model of groups, which is told as a t test or an analysis of variance
    adjusted: bool
    perfect: bool
    fits: bool  # better than a model without predictors
    change: Change | None  # from a model that was told before
    columns: Sequence[Peer]  # the models of its table
    changes: Mapping[str, Change]  # of each of those from its parent
    host: str | None  # the other analysis whose table shows it
    steps: Sequence[Step]
    step_decimals: int
    steps_add_up: bool  # as they are printed
    effects: Effects
    products: Sequence[Product]  # and powers
    told_products: Sequence[Product]
    omitted: Product | None
    products_lead: bool
    early: int  # the sentences that come before a leading product, because they test earlier hypotheses
    contrasts: Sequence[Planned]
    shifts: Sequence[Shift]  # since the earlier model, or since each predictor's own step
    crude: Sequence[Shift]
    alone: Effect | None  # the last block's one predictor without the others, if they made a difference
    kept: Sequence[Predictor]  # of the earlier model, which are still significant and are not told otherwise
    steady: bool  # none of those moved
    marginal: Sequence[tuple[Predictor, str, Direction, float]]  # the clear effects, each with its size
    movements: Sequence[Movement]
    predictions: Predictions | None
    withheld: Withheld
    has_rare_outcome: bool  # too few people are in some category to give each one's count
    misfitted: Sequence[str]  # the variables whose odds were not proportional
    checks: Checks
    checked: bool
    minor: Mapping[str, Predictor | None]  # what surely failed by too little for a caution, with any curve's cause
    harmless: bool  # some check is significant, and raised no caution

    statistic = staticmethod(statistic)

    @staticmethod
    def is_small(n: int) -> bool:
        return n < _SMALL_GROUP


def _everything(finding: Effect | Product) -> bool:
    return True


def judge(
    spec: ModelSpec,
    result: ModelResult,
    shown: Presentation,
    design: Design | None = None,
    keep: Keep = _everything,
) -> Found:
    """A finding is told if `keep` accepts it, or a hypothesis names it."""
    reading, since, peers = (
        Reading(spec, result, shown),
        own_change(spec, result, shown),
        side_by_side(spec, result, shown),
    )
    everything = _findings(reading, design, keep)
    news = _news(reading, everything, since, design) if since else everything
    effects, told = arranged(reading, news.effects), sorted(news.products, key=lambda each: reading.rank(each.path))
    crude = reading.shifts(result.crude, result.coefficients, [n for t in reading.model.plain for n in t.coefficients])
    unsaid = [e.term for sentence in effects.sentences for e in sentence if e.significant and not e.has_means]
    shares = [getattr(step.fit, "r2", 0) for step in result.steps or [] if spec.blocks]
    step_decimals, shifts = adding_decimals(shares), _shifts(reading, since, effects)
    leads = bool(told) and _leads(reading, told[0], effects, design)
    kept, steady = _kept(reading, since, effects, shifts) if since else ([], True)
    return Found(
        ratio=reading.ratio,
        design=design,
        adjusted=len(reading.model.variables) > 1,
        perfect=reading.perfect,
        fits=reading.significant(getattr(result.fit, "p", None)),
        change=since,
        columns=peers,
        changes={b.name: c for a in peers for b in peers if b.spec.like == a.name and (c := change(a, b))},
        host=_host(reading, peers),
        steps=[] if since else _steps(reading),
        step_decimals=step_decimals,
        steps_add_up=shares_add_up(shares, step_decimals),
        effects=effects,
        products=everything.products,
        told_products=told,
        omitted=omitted(reading),
        products_lead=leads,
        early=sum(reading.rank(each[0].path) < reading.rank(told[0].path) for each in effects.sentences)
        if leads
        else 0,
        contrasts=news.contrasts,
        shifts=shifts,
        alone=None if since else _alone(reading),
        kept=kept,
        steady=steady,
        crude=[shift for shift in worth_telling(crude) if shift.notable],
        marginal=_marginal(reading),
        movements=movements(reading, unsaid, {None: result.adjusted}),
        predictions=_predictions(reading),
        withheld=reading.withheld,
        has_rare_outcome=reading.has_rare_outcome,
        misfitted=reading.misfitted,
        checks=checks(reading),
        checked=result.influence is not None,
        minor=minor(reading),
        harmless=any(map(reading.significant, unheeded(reading).values())),
    )


def _findings(reading: Reading, design: Design | None, keep: Keep = _everything) -> News:
    """A term inside a product or power has a finding of its own if nothing significant contains it."""
    if reading.perfect:
        return News([], [], [])
    model = reading.model
    products = [product(reading, term, number) for number, term in enumerate(model.higher_order, 1)]
    products = [each for each in products if each.path or keep(each)]
    moderated = set(model.variables_of(each.term for each in products if each.significant))
    three_way = model.variables_of(term for term in model.higher_order if term.variables[2:])
    effects = []
    for term in model.focal:
        free = moderated.isdisjoint(term.variables)
        whole = term.name in reading.result.anova and (term.kind == "product" or len(term.levels) > 1)
        if term.contained and (design == "factorial" or (whole and free)):
            effects.append(omnibus(reading, term, "anova", probed=free))
        elif free and not term.higher_order and term.name not in three_way:
            effects += filter(None, [term_effect(reading, term)])
        elif not (term.higher_order or term.coefficients[1:]) and term.name not in three_way:
            effects += _moderator_slope(reading, term, products)
    contrasts = list(filter(None, (planned(reading, name) for name in reading.result.contrasts)))
    # Planned comparisons of a factor's levels take the place of all its pairs.
    effects = [
        replace(e, pairs=None) if e.test and e.term.name in (c.variable for c in contrasts) else e for e in effects
    ]
    return News([each for each in effects if each.path or keep(each)], products, contrasts)


def _moderator_slope(reading: Reading, term: Predictor, products: Sequence[Product]) -> list[Effect]:
    """A product tells the slopes of its other variable. This one's is told too, if it is clear within the data."""
    own, effect = [each for each in products if term.name in each.term.variables], term_effect(reading, term)
    if not effect or any(each.focal == term for each in own):
        return []
    where = [reading.model.codings[name] for name, value in effect.given.items() if value == 0]
    others = [simple.estimate for each in own if each.others for simple in each.others.probed[0].simple]
    clear = effect.significant or any(each.direction and each.term == term for each in others)
    clear = clear and not effect.over
    return [effect] if clear and all(coding.low <= 0 <= coding.high for coding in where) else []


def _news(reading: Reading, found: News, since: Change, design: Design | None) -> News:
    """What the earlier model did not say. What became of a single coefficient is told apart, as a shift."""
    base = Reading(cast(ModelSpec, since.base.spec), since.base.result, replace(reading.shown, hypotheses=()))
    old = _findings(base, design if base.result.anova else None)
    effects, products = {e.term.name: e.verdicts for e in old.effects}, {p.term.name: p.verdicts for p in old.products}
    contrasts = {each.name: [each.estimate.direction] for each in old.contrasts}
    fresh = [
        e
        for e in found.effects
        if e.path or e.term.name not in effects or (e.kind == "omnibus" and effects[e.term.name] != e.verdicts)
    ]
    lone = [replace(e, pairs=None) for e in found.effects if e.kind == "omnibus" and len(reading.model.focal) == 1]
    return News(
        fresh or lone,
        [p for p in found.products if p.path or products.get(p.term.name) != p.verdicts],
        [c for c in found.contrasts if c.path or contrasts.get(c.name) != [c.estimate.direction]],
    )


def _shifts(reading: Reading, since: Change | None, effects: Effects) -> list[Shift]:
    result, names = reading.result, [term.coefficients[0] for term in reading.model.plain if len(term.levels) == 1]
    if since:
        retold = {name for sentence in effects.sentences for effect in sentence for name in effect.term.coefficients}
        rest = [name for term in reading.model.plain for name in term.coefficients if name not in retold]
        shifts = reading.shifts(since.base.result.coefficients, result.coefficients, rest)
        moved = [shift for shift in shifts if since.added and shift.move and shift.far]
        return worth_telling([shift for shift in shifts if shift.name in names or shift.verdict or shift in moved])
    steps = (result.steps or []) if reading.spec.blocks else []
    first = {name: c for step in reversed(steps) for name, c in step.coefficients.items()}
    return [shift for shift in worth_telling(reading.shifts(first, result.coefficients, names)) if shift.notable]


def _kept(reading: Reading, since: Change, effects: Effects, shifts: Sequence[Shift]) -> tuple[list[Predictor], bool]:
    old, new = since.base.result, reading.result
    told = [e.term for each in effects.sentences for e in each] + [s.after.term for s in shifts if s.notable]
    shared = [term for term in reading.model.plain if term.name in old.terms and term not in told]
    kept = [term for term in shared if all(reading.significant(each.terms[term.name].p) for each in (old, new))]
    changes = reading.shifts(old.coefficients, new.coefficients, [name for term in kept for name in term.coefficients])
    return kept, not any(each.move for each in changes)


def _alone(reading: Reading) -> Effect | None:
    """Steps that end with one predictor ask what the others account for of its association."""
    for shift in reading.shifts(reading.result.alone, reading.result.coefficients, reading.result.alone):
        term, before = reading.model.term_of(shift.name), shift.before
        if shift.notable and term in reading.model.plain and not term.assigned and (own := term_effect(reading, term)):
            bare = replace(own, path=(), means=(), d=None, slight=False)
            return replace(bare, estimate=before, significant=bool(before.direction))
    return None


def _host(reading: Reading, peers: Sequence[Peer]) -> str | None:
    shown = reading.shown
    comparisons = (peer for peer in shown.later if peer.spec.type == "comparison" and not reading.result.crude)
    host = next((peer for peer in comparisons if shown.name in peer.spec.builds_on()), peers[0])
    return None if host.result is reading.result else host.name


def _leads(reading: Reading, first: Product, effects: Effects, design: Design | None) -> bool:
    """An interaction is the question, unless hypotheses are about other things or the steps put it later."""
    if first.path or not effects.sentences or design == "factorial":
        return True
    return not (effects.sentences[0][0].path or reading.spec.blocks)


def _steps(reading: Reading) -> list[Step]:
    steps = (reading.result.steps or []) if len(reading.spec.blocks) + bool(reading.spec.control) > 1 else []
    found = list[Step]()
    for number, step in enumerate(steps, 1):
        entered, significant = reading.model.named(step.entered), reading.significant(step.change.p)
        adds_to_names = step.label and step.label.casefold() not in " ".join(map(str, entered)).casefold()
        news = not found or significant or found[-1].significant or reading.claimed(("steps", str(number), "change"))
        found.append(Step(number, step.label if adds_to_names else None, entered, step.change, significant, not news))
    return found


def _marginal(reading: Reading) -> list[tuple[Predictor, str, Direction, float]]:
    found = []
    for name, effect in reading.result.marginal_effects.items():
        term, clear = reading.model.term_of(name), effect.ci[0] * effect.ci[1] > 0
        agrees = term.contained or reading.significant(reading.result.coefficients[name].p)
        if clear and agrees and not term.control and name not in reading.withheld.coefficients:
            found.append((term, name, Direction.of(effect.effect), abs(term.scaled(effect.effect))))
    return found


def _predictions(reading: Reading) -> Predictions | None:
    points = [point for point in reading.result.predictions if not reading.withheld.covers(point.at)]
    if not points:
        return None
    shared = {name: value for name, value in points[0].at.items() if all(p.at[name] == value for p in points)}
    if len(points) > _MAX_PREDICTIONS or len(points[0].at) - len(shared) >= _MAX_PREDICTIONS:
        ordered = sorted(points, key=lambda point: getattr(point, "probability", 0) or getattr(point, "fit", 0))
        return Predictions(shared, [], (prediction_cells(ordered[0])[0], prediction_cells(ordered[-1])[0]))
    told = [({name: v for name, v in p.at.items() if name not in shared}, prediction_cells(p)) for p in points]
    return Predictions(shared, told, None, points)
