"""What a model of any family finds. A part that was not asked for, or does not apply, is null or empty."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from covary.analysis_type import PRIVATE
from covary.models.collinearity import Inflation, Overlap
from covary.models.contrasts import Pair
from covary.models.curvature import Rival
from covary.models.influence import Influence, Sensitivity
from covary.models.means import AdjustedMean, Along, MarginalEffect
from covary.models.outcome import Event
from covary.models.outline import Outline, Predictor
from covary.models.predictions import Point
from covary.models.probing import Curve, Differences, Slopes
from covary.models.steps import Step
from covary.stats.design.terms import Term
from covary.stats.inference.contrasts import Contrast

_MAX_PICTURED = 6


@dataclass(frozen=True, kw_only=True)
class ModelResult:
    """A family's result extends this, and narrows the fields that are `Any` here."""

    n: int
    standard_errors: str
    n_clusters: int | None
    event: Event | None
    centers: Mapping[str, float]
    fit: Any
    coefficients: Mapping[str, Any]
    terms: Mapping[str, Any]
    collinearity: Mapping[str, Inflation]
    steps: Sequence[Step] | None
    means: Mapping[str, Mapping[str, AdjustedMean]]
    cells: Mapping[str, Sequence[AdjustedMean]]
    marginal_effects: Mapping[str, MarginalEffect]
    slopes: Mapping[str, Slopes]  # on the linear scale, as curves are
    curves: Mapping[str, Curve]
    group_differences: Mapping[str, Differences]
    pairwise: Mapping[str, Mapping[str, Pair]]
    contrasts: Mapping[str, Contrast]
    crude: Mapping[str, Any]
    predictions: Sequence[Point]
    adjusted: Along = field(default_factory=dict)  # the predictions that `means` has, for numbers too
    alone: Mapping[str, Any] = field(default_factory=dict, metadata=PRIVATE)  # `crude`, for a last block of one slope
    anova: Mapping[str, Any] = field(default_factory=dict)
    rivals: Mapping[str, Rival] = field(default_factory=dict)
    influence: Influence | None = None
    sensitivity: Sensitivity | None = None
    # The levels that have enough rows, but from so few groups that their estimates would describe those groups.
    scarce: Sequence[Mapping[str, float | str]] = field(default=(), metadata=PRIVATE)
    rare: Sequence[Mapping[str, float | str]] = field(metadata=PRIVATE)  # or from so few people
    outline: Outline = field(metadata=PRIVATE)
    overlap: Overlap = field(metadata=PRIVATE)

    @property
    def in_probability(self) -> bool:
        """Whether its means and predictions are probabilities."""
        return bool(self.event)

    @property
    def by_equation(self) -> Mapping[str, ModelResult]:
        """The parts of a model that has an equation for each category of its outcome."""
        return {}

    def significant(self, terms: Sequence[Predictor], alpha: float) -> list[Predictor]:
        return [term for term in terms if self.terms[term.name].p < alpha]

    def clearest(self, alpha: float) -> list[Predictor]:
        """The plain terms for a figure: the significant ones if there are any, and no more than it has room for."""
        terms = self.significant(self.outline.plain, alpha) or self.outline.plain
        first = sorted(terms, key=lambda term: self.terms[term.name].p)[:_MAX_PICTURED]
        return [term for term in self.outline.plain if term in first]

    @property
    def contained(self) -> dict[str, list[str]]:
        """For each term, the coefficients of the lower-order terms that it contains."""
        terms = {Term(term.powers): term.coefficients for term in self.outline.model}
        return {term.name: [name for lower in term.family()[:-1] for name in terms[lower]] for term in terms}
