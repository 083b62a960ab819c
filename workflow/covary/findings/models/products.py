"""What an interaction or a curve amounts to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from covary.findings.models.estimates import Estimate, Path, Reading
from covary.findings.verdicts import Direction
from covary.models.cells import statistic
from covary.models.outline import Predictor
from covary.models.probing import Curve
from covary.models.tables import simple_slopes

_MAX_VALUES, _MAX_SIMPLE = 4, 6
Place = Literal["low", "middle", "high", "lowest", "highest"]


@dataclass(frozen=True)
class Simple:
    """The slope, or a level's difference from the reference, at one value of the moderator."""

    value: float | str
    place: Place | None  # where the value stands, unless the spec chose it
    estimate: Estimate
    means: Sequence[Any] = ()  # of the two cells, where the moderator is a factor too


@dataclass(frozen=True)
class Stretch:
    """Of the moderator, where the estimate is significant. An end that is that of the data is none."""

    direction: Direction
    low: float | None
    high: float | None
    share: float


@dataclass(frozen=True)
class Probed:
    level: str | None
    simple: Sequence[Simple]
    stretches: Sequence[Stretch]


@dataclass(frozen=True)
class Shape:
    start: Direction | None  # the slope at each end of the data, where it is significant
    end: Direction | None
    turn: float | None
    steepens: bool


@dataclass(frozen=True)
class Product:
    term: Predictor
    number: int
    path: Path
    test: Any
    significant: bool
    estimate: Estimate | None  # if it has one coefficient
    focal: Predictor
    moderators: Sequence[str]
    table: str | None  # of the simple slopes or differences
    probed: list[Probed] = field(default_factory=list)
    others: Product | None = None  # the slopes in the groups other than the reference
    counted: tuple[int, int] | None = None  # those significant, and all, when they are too many to tell
    trend: Direction | None = None  # whether a slope of one sign is stronger at the moderator's later values
    apart: Sequence[tuple[str, Direction, float]] = ()  # groups whose slope differs from the reference's, with p
    sized: bool = False  # its slopes read well in the variables' own units
    shape: Shape | None = None
    rival: Any = None  # a curve that may pass for the interaction
    survives: bool = True
    dwindles: bool = False  # beside its rival, to less than half of its test statistic
    beside_caution: bool = False  # it stands beside a curve that a caution tells of, and is told there

    @property
    def verdicts(self) -> object:
        return self.significant, [[each.estimate.direction for each in level.simple] for level in self.probed]


def product(reading: Reading, term: Predictor, number: int) -> Product:
    result, model = reading.result, reading.model
    names = [name for name in term.coefficients if name not in reading.withheld.coefficients]
    estimate = reading.estimate(result.coefficients[names[0]], term) if len(term.levels) == len(names) == 1 else None
    # The test that is printed decides, and a hypothesis may name either.
    paths = [("terms", term.name), ("anova", term.name), *[("coefficients", name) for name in names if estimate]]
    path = reading.claimed(*paths)
    readable = not term.rescaled and any(model.codings[name].continuous for name in term.variables)
    estimate = estimate if (path[0] == "coefficients" if path else readable) else None
    test = result.terms[term.name]
    significant = bool(estimate.direction) if estimate else reading.significant(test.p)
    key = "differences" if term.name in result.group_differences else "slopes"
    slopes = result.group_differences.get(term.name) or result.slopes.get(term.name)
    focal, *moderators = [slopes.focal, *slopes.moderators] if slopes else term.variables
    table = f"{key}-{number}" if slopes else None
    found = dict[str, Any](table=table, focal=model.terms[focal], moderators=moderators)
    found["sized"] = not (reading.ratio or result.event) and reading.has_units(focal)
    if (rival := result.rivals.get(term.name)) and significant:
        found |= {"rival": rival, "survives": reading.significant(rival.test.p)}
        found["dwindles"] = statistic(rival.test)[1] < statistic(test)[1] / 2
        curved = [each.facts["variable"] for each in reading.shown.cautions if each.kind == "nonlinearity"]
        stands = found["survives"] and not (found["dwindles"] or reading.shown.parent)
        found["beside_caution"] = stands and rival.form != "log" and rival.variable in curved
    if significant and term.name in result.curves and (not rival or rival.form != "groups" or found["survives"]):
        found["shape"] = _shape(reading, result.curves[term.name])
    if significant and slopes:
        found |= _probe(reading, term, slopes)
    if not found.get("survives", True):  # there is no point in mapping an interaction that may be a curve
        found["probed"] = [replace(each, stretches=[]) for each in found.get("probed", ())]
    made = Product(term, number, path, test, significant, estimate, **found)
    return replace(made, others=_other_groups(reading, made))


def _other_groups(reading: Reading, whole: Product) -> Product | None:
    """A number's own coefficient is its slope in the reference group alone."""
    model, slopes = reading.model, reading.result.slopes.get(whole.term.name)
    if not slopes or model.terms[slopes.focal].kind != "numeric":
        return None
    moderator = model.codings[slopes.moderators[0]].variable
    every = [each for level in _probe(reading, whole.term, slopes).get("probed", ()) for each in level.simple]
    others = [each for each in every if moderator.levels and each.value != moderator.reference]
    own = replace(whole, focal=model.terms[slopes.focal], moderators=slopes.moderators, table=f"slopes-{whole.number}")
    return replace(own, probed=[Probed(None, others, [])]) if others else None


def omitted(reading: Reading) -> Product | None:
    """An interaction that a check found, with each simple slope, or with the extremes if they are many."""
    found = next((each.facts["product"] for each in reading.shown.cautions if each.facts.get("product")), None)
    if not (found and found.slopes and len((focal := reading.model.terms[found.slopes.focal]).levels) == 1):
        return None
    every, extremes = found.slopes.at, sorted(found.slopes.at, key=lambda slope: slope.b)
    told = [extremes[0], extremes[-1]] if reading.ratio or len(every) > _MAX_VALUES else every
    probed = Probed(None, [Simple(slope.value, None, reading.estimate(slope, focal)) for slope in told], [])
    return Product(focal, 0, (), found.test, True, None, focal, found.slopes.moderators, None, [probed])


def _probe(reading: Reading, term: Predictor, slopes: Any) -> dict[str, Any]:
    focal, moderator, every = reading.model.terms[slopes.focal], slopes.moderators[0], simple_slopes(slopes)
    levels = list(dict.fromkeys(slope.level for slope in every))
    values = list(dict.fromkeys(slope.value for slope in every))
    if slopes.moderators[1:] or len(values) > _MAX_VALUES or len(every) > _MAX_SIMPLE:
        return {"counted": (sum(reading.significant(slope.p) for slope in every), len(every))}
    probed = []
    for level in levels:
        simple = [
            Simple(
                slope.value,
                _place(reading, moderator, slope.value, values),
                reading.estimate(slope, focal),
                _cells(reading, term, focal, slope),
            )
            for slope in every
            if slope.level == level and not reading.withheld.hides(slope, focal.name, [moderator], reading.model)
        ]
        if all(each.means for each in simple):  # groups have no order, so the clear differences lead
            simple.sort(key=lambda each: not each.estimate.direction)
        regions = slopes.regions.get(level, []) if isinstance(slopes.regions, Mapping) else slopes.regions
        probed += [Probed(level, simple, _stretches(regions))] if simple else []
    directions = {each.estimate.direction for level in probed for each in level.simple}
    sign = directions.pop() if len(directions) == 1 == len(levels) == len(probed) else None
    if not sign or len(probed[0].simple) < max(len(values), 2):
        return {"probed": probed}
    if len(term.levels) == 1:
        ordered = sorted(probed[0].simple, key=lambda each: 0 if isinstance(each.value, str) else each.value)
        gap = ordered[-1].estimate.of.b - ordered[0].estimate.of.b
        return {"probed": probed, "trend": Direction.of(gap * sign.value)}
    own = [
        (level, reading.result.coefficients[name]) for name, level in term.levels.items() if focal.kind != "categorical"
    ]
    return {
        "probed": probed,
        "apart": [(k, Direction.of(c.b * sign.value), c.p) for k, c in own if reading.significant(c.p)],
    }


def _cells(reading: Reading, term: Predictor, focal: Predictor, slope: Any) -> list[Any]:
    cells, levels = reading.result.cells.get(term.name, ()), (slope.level, reading.model.baseline(focal.name))
    wanted = [[level if name == focal.name else slope.value for name in term.variables] for level in levels]
    return [cell for at in wanted for cell in cells if slope.level and list(cell.at) == at]


def _place(reading: Reading, name: str, value: Any, values: Sequence[Any]) -> Place | None:
    coding, at = reading.model.codings[name], reading.spec.at
    chosen = at.get(name) if isinstance(at, dict) else at
    if not coding.continuous or isinstance(chosen, list) or len(values) != 3:
        return None
    if not chosen and value in (coding.low, coding.high):
        return "lowest" if value == coding.low else "highest"
    places: list[Place] = ["low", "middle", "high"]
    return places[values.index(value)]


def _stretches(regions: Sequence[Any]) -> list[Stretch]:
    return [
        Stretch(Direction(r.sign), None if r is regions[0] else r.low, None if r is regions[-1] else r.high, r.share)
        for r in regions
        if r.sign
    ]


def _shape(reading: Reading, curve: Curve) -> Shape:
    start, end = (reading.estimate(slope).direction for slope in (curve.at_low, curve.at_high))
    turn = curve.turning_point if start and end and start is not end else None
    return Shape(start, end, turn, abs(curve.at_high.b) > abs(curve.at_low.b))
