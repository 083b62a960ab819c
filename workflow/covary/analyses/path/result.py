"""The results of causal models: what all three types share, and what a path model adds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import isfinite, nan

from covary.analyses.path.columns import Quantity
from covary.analyses.regression.checks import Diagnostics
from covary.analyses.regression.equation import Coefficient
from covary.analysis_type import PRIVATE
from covary.models.collinearity import Overlap
from covary.models.influence import Influence, Sensitivity
from covary.stats.inference.contrasts import Contrast
from covary.stats.structural.effects import Effect, Indirect
from covary.stats.structural.fit import FitIndices, Nesting, Residuals, Saturated
from covary.stats.structural.solution import Estimate, Modification


@dataclass(frozen=True)
class Slope:
    """A path, a loading or a covariance, however it was estimated."""

    source: str
    target: str
    b: float
    se: float
    ci: tuple[float, float] | None
    std: float
    p: float
    statistic: float
    df: float | None = None  # none for z

    @classmethod
    def of(cls, source: str, target: str, found: Contrast | Estimate) -> Slope:
        if isinstance(found, Estimate):
            return cls(source, target, found.b, found.se, found.ci, found.std, found.p, found.z)
        std, df = getattr(found, "beta", nan), found.df if isfinite(found.df) else None
        return cls(source, target, found.b, found.se, found.ci, std, found.p, found.t, df)


@dataclass(frozen=True)
class Association:
    """A correlation that the model allows and does not explain."""

    first: str
    second: str
    r: float
    p: float


@dataclass(frozen=True)
class Resampling:
    method: str  # "bootstrap" or "monte-carlo"
    draws: int
    failed: int
    groups: int | None = None  # random groups of cases, where those were resampled


@dataclass(frozen=True)
class CausalModel:
    n: int
    effects: Mapping[str, Mapping[str, Effect]]
    resampling: Resampling | None  # none when no effect is indirect
    quantities: Mapping[str, Quantity] = field(metadata=PRIVATE)
    slopes: Sequence[Slope] = field(metadata=PRIVATE)  # in causal order, without loadings
    explained: Mapping[str, float] = field(metadata=PRIVATE)  # the R² of each outcome, in causal order
    standardized: bool = field(metadata=PRIVATE)  # every SD is 1, as in a correlation matrix, so b is β

    def hides(self, *keys: str) -> bool:
        """Whether an association among these would give away the mean of a handful of people."""
        return any(self.quantities[key].scarce for key in keys)

    def withholds(self, found: Slope | Indirect) -> bool:
        return self.hides(found.source, found.target, *getattr(found, "through", ()))

    @property
    def indirect(self) -> list[Indirect]:
        """For each pair that has indirect routes, their sum."""
        return [effect.all_routes for row in self.effects.values() for effect in row.values() if effect.all_routes]

    @property
    def links(self) -> list[tuple[str, str]]:
        return [(slope.source, slope.target) for slope in self.slopes]

    @property
    def final_outcomes(self) -> list[str]:
        return [name for name in self.explained if all(slope.source != name for slope in self.slopes)]


@dataclass(frozen=True)
class OutcomeFit:
    """One outcome, regressed on its causes."""

    r2: float
    adj_r2: float
    residual_path: float
    f: float
    df: tuple[float, float]
    p: float
    perfect: bool
    coefficients: Mapping[str, Coefficient]
    overlap: Overlap | None = field(default=None, metadata=PRIVATE)
    diagnostics: Diagnostics | None = None
    influence: Influence | None = None
    sensitivity: Sensitivity | None = None

    @property
    def residual_tests(self) -> dict[str, float | None]:
        """Each p, under the kind of caution that its test can raise."""
        if not (found := self.diagnostics):
            return {}
        tests = {"nonlinearity": found.reset, "heteroscedasticity": found.breusch_pagan, "non-normality": found.shapiro}
        outlier = found.outlier.p_bonferroni if found.outlier else None
        return {kind: test.p if test else None for kind, test in tests.items()} | {"outlier": outlier}


@dataclass(frozen=True)
class ObservedModel(CausalModel):
    equations: Mapping[str, OutcomeFit]


@dataclass(frozen=True)
class Decomposition(Effect):
    """An effect, beside the correlation that it helps to explain."""

    observed_r: float
    implied_r: float
    noncausal: float
    spurious: float  # the part of that which comes from common causes
    unanalyzed: float  # and the part from correlations that the model takes as given


@dataclass(frozen=True)
class PathModel(ObservedModel):
    effects: Mapping[str, Mapping[str, Decomposition]]
    correlated: Sequence[Association]
    fit: FitIndices | Saturated
    residuals: Residuals
    omitted: Sequence[Modification]
    among_exogenous: Sequence[Association] = field(metadata=PRIVATE)
    nesting: Nesting | None = field(metadata=PRIVATE)
