"""One estimate with its verdict, and what became of it in another model."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, cast

from covary.analysis_type import Presentation
from covary.findings.verdicts import Direction
from covary.models.cells import exponential, printed, ratio_symbol
from covary.models.outline import Predictor
from covary.models.result import ModelResult
from covary.models.spec import ModelSpec
from covary.models.withheld import withheld
from covary.stats.inference.contrasts import Tested

type Path = tuple[str, ...]
_NOTABLE_CHANGE, _ROUNDING = 0.1, 1e-9
_SHARES = ("%", "percent", "percentage points")
_ABOUT = 0.05  # how near a ratio must be to a whole number to be called about that


@dataclass(frozen=True)
class Estimate:
    of: Tested
    term: Predictor | None  # whose round amount it is stated for
    ratio: str | None
    direction: Direction | None  # a result that is not significant has none
    decimals: int | None = None

    @property
    def step(self) -> float:
        return self.term.step if self.term else 1

    @property
    def numbers(self) -> list[str]:
        return printed(self.of, self.step, self.ratio, self.decimals)

    @property
    def size_limits(self) -> list[str]:
        """Of a difference that words give a direction, so that its interval has no sign either."""
        mirrored = replace(cast(Any, self.of), b=-self.of.b, ci=(-self.of.ci[1], -self.of.ci[0]))
        return (self if self.of.b > 0 else replace(self, of=mirrored)).numbers[1:]

    @property
    def size(self) -> float:
        """Without its sign: a difference on the outcome's scale, or the share by which a ratio differs from 1."""
        return abs(exponential(self.of.b * self.step) - 1 if self.ratio else self.of.b * self.step)

    @property
    def multiple(self) -> float | None:
        """A ratio that reads better as so many times than as a percentage. It is an int if it is about that."""
        ratio = exponential(self.of.b * self.step) if self.ratio else 0
        if ratio < 2 * (1 - _ABOUT):
            return None
        return round(ratio) if abs(ratio / round(ratio) - 1) < _ABOUT else ratio


@dataclass(frozen=True)
class Shift:
    name: str
    before: Estimate
    after: Estimate
    move: Direction | None  # none when it stayed much the same, or was never significant
    verdict: Literal["lost", "gained"] | None  # of significance
    given: Mapping[str, float | str | None]  # where the coefficient holds

    @property
    def notable(self) -> bool:
        return bool(self.move or self.verdict)

    @property
    def strength(self) -> Direction | None:
        """Of a negative coefficient or a ratio below 1, which weakens as it rises. None if it came out reversed."""
        before, after = self.before.of.b, self.after.of.b
        return Direction.of(before - after) if before < 0 and after < 0 else None

    @property
    def distance(self) -> float:
        """In standard errors."""
        return abs(self.after.of.b - self.before.of.b) / self.before.of.se

    @property
    def far(self) -> bool:
        return self.distance > 1


class Reading:
    """A model, with the rules by which any part of it is judged."""

    def __init__(self, spec: ModelSpec, result: ModelResult, shown: Presentation) -> None:
        self.spec, self.result, self.shown, self.model = spec, result, shown, result.outline
        self.ratio, self.withheld = ratio_symbol(result.coefficients), withheld(result, shown.min_cell)
        self.significant, self.perfect = shown.style.significant, getattr(result.fit, "perfect", False)
        self.claims = [each.path for each in shown.hypotheses if each.is_about(each.path)]
        unequal = (term for each in shown.cautions if each.kind == "non-proportional" for term in each.facts["terms"])
        self.misfitted = self.model.variables_of(unequal)  # the model's probabilities across these are not to be quoted
        self.has_rare_outcome = any(n < shown.min_cell for n in getattr(result, "counts", {}).values())

    def estimate(self, of: Tested, term: Predictor | None = None, p: float | None = None) -> Estimate:
        """`p` stands in for its own, as an adjusted one does."""
        significant = self.significant(of.p if p is None else p)
        return Estimate(of, term, self.ratio, Direction.of(of.b) if significant else None)

    def given(self, term: Predictor) -> dict[str, float | str | None]:
        """Under a product, a coefficient holds where the other variables' columns are 0; under a power, its own."""
        model = self.model
        names = model.variables_of(each for each in model.model if term.name in each.variables and each is not term)
        codings = {name: model.codings[name] for name in [name for name in names if name != term.name] or names}
        centred = {name for name, own in codings.items() if own.centre or abs(own.mean) < _ROUNDING * own.sd}
        return {name: None if name in centred else own.variable.reference or 0 for name, own in codings.items()}

    def has_units(self, name: str) -> bool:
        """A scale without units is better told by its direction, as is one percentage against another."""
        own, outcome = (self.shown.variables[each].unit for each in (name, self.spec.outcome))
        return bool(own and outcome) and not (own in _SHARES and outcome in _SHARES)

    def claimed(self, *paths: Path) -> Path:
        """Of several paths to one test, the one that a hypothesis names, if any does."""
        return next((path for path in paths if path in self.claims), ())

    def rank(self, path: Path) -> int:
        return self.claims.index(path) if path else len(self.claims)

    def shifts(self, old: Mapping[str, Tested], new: Mapping[str, Tested], names: Iterable[str]) -> list[Shift]:
        found = []
        for name in (name for name in names if name in old and name in new and name not in self.withheld.coefficients):
            before, after = (self.estimate(each[name], self.model.term_of(name)) for each in (old, new))
            after = replace(after, decimals=len(before.numbers[0].partition(".")[2]))
            gap, tested = after.of.b - before.of.b, (bool(before.direction), bool(after.direction))
            moved = any(tested) and abs(gap) > _NOTABLE_CHANGE * abs(before.of.b)
            if self.ratio:  # a tenth of a small logarithm is nothing
                moved &= abs(gap) > min(_NOTABLE_CHANGE / before.step, before.of.se)
            move = Direction.of(gap) if moved and before.numbers[0] != after.numbers[0] else None
            verdict: Literal["lost", "gained"] = "lost" if before.direction else "gained"
            given = self.given(self.model.term_of(name))
            found.append(Shift(name, before, after, move, verdict if sum(tested) == 1 else None, given))
        return [shift for shift in found if shift.before.of.se and shift.after.of.se]  # a perfect fit has no verdicts
