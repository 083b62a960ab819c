"""The checks that suit any model of ratios: curvature, influence, and groups with little information."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from covary.analysis_type import Caution, Context, Estimated
from covary.models.curvature import nonlinearity, rivals, with_retests, with_squares
from covary.models.figures import drawn, influence_plot
from covary.models.influence import Sensitivity, influence, influence_cautions
from covary.models.likelihood import Likelihood
from covary.models.ratios import Check, WaldCheck, check
from covary.models.result import ModelResult
from covary.stats.design.terms import without

EVENTS_PER_SLOPE = 10


@dataclass(frozen=True, kw_only=True)
class RatioResult(ModelResult):
    linearity: Check | WaldCheck | None = None  # of adding the squares of the continuous predictors


def examine[R: RatioResult](
    equation: Likelihood,
    context: Context,
    estimated: Estimated[R],
    own: Sequence[Caution] = (),
    scored: Callable[[], Check | None] | None = None,
) -> Estimated[R]:
    """A square matters when its χ² is 1% of the cases; or, by a score test, 1% of the null deviance."""
    linearity, unit = (scored(), equation.null_deviance) if scored else (_linearity(equation), estimated.result.n)
    result, measures = estimated.result, equation.measures()
    found = influence(equation, measures, context)
    each = linearity.predictors if linearity else {}
    curves: dict[str | None, Any] = {name: (test, test.chi_square / unit) for name, test in each.items()}
    cautions = nonlinearity(equation, curves, context, lambda other: other.summary().nagelkerke)
    cautions = with_retests(equation, cautions, result.outline, context)
    cautions += influence_cautions(found, equation.problem.outcome)
    # The cases above 4/n are mostly just the rarer outcomes, so a refit without them would mislead.
    sensitivity = Sensitivity(None, None, {"without_flagged": "not-applicable"})
    result = replace(result, linearity=linearity, influence=found, sensitivity=sensitivity)
    return Estimated(
        replace(result, rivals=rivals(equation, result.terms, context)),
        [*estimated.cautions, *own, *cautions],
        {**estimated.drawings, **drawn({"influence": influence_plot(measures, equation.problem.sample, found.named)})},
    )


def _linearity(equation: Likelihood) -> Check | WaldCheck | None:
    """From one refit with all the squares, so it holds under any kind of errors."""
    if not (curved := with_squares(equation)):
        return None
    added = without(curved.design.terms, equation.design.terms)
    return check(curved.wald(added), {term.variables[0]: curved.wald([term]) for term in added})


def few_events(counts: Sequence[int], slopes: int, per_slope: int = EVENTS_PER_SLOPE) -> list[Caution]:
    facts = {"rarer": min(counts), "per_slope": min(counts) / slopes}
    return [Caution("few-events", facts)] if min(counts) < per_slope * slopes else []
