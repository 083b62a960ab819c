"""The diagnostics, influence and sensitivity of a least-squares equation, with the cautions that they raise."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy import stats
from statsmodels.stats.stattools import durbin_watson

from covary.analyses.regression.equation import Linear, TermTest
from covary.analysis_type import PRIVATE, Caution, Context
from covary.arrays import Floats
from covary.data.table import Case
from covary.models.curvature import SURE, nonlinearity, squares
from covary.models.influence import (
    Influence,
    Refit,
    Sensitivity,
    compare_refit,
    influence,
    influence_cautions,
)
from covary.models.pooling import pooled
from covary.stats.diagnostics.influence import CaseMeasures, error_ratios
from covary.stats.diagnostics.residuals import (
    MAX_SHAPIRO_CASES,
    Shapiro,
    breusch_pagan,
    curvature,
    shapiro_wilk,
    spread_ratio,
)
from covary.stats.inference.contrasts import ChiSquareTest, FTest, Tested

# A caution needs a departure that is both sure and this large.
ERROR_RATIO = 1.2  # between a slope's HC3 and classical standard errors
OUTLIER_SHARE = 0.05  # of the residual sum of squares
NAMED_OUTLIERS = 4
SKEW, KURTOSIS = 1, 2
NORMALITY_CASES = 100  # from which the tests hold whatever the residuals' shape


@dataclass(frozen=True)
class Outlier:
    case: Case
    t: float
    p_bonferroni: float
    residual: float = field(metadata=PRIVATE)
    df: int = field(metadata=PRIVATE)
    row: int = field(metadata=PRIVATE)
    without: Mapping[str, Tested] | None = field(default=None, metadata=PRIVATE)  # all `rows`, under the caution
    others: Mapping[int, Case] = field(default_factory=dict, metadata=PRIVATE)  # the lesser outliers, by row
    uncounted: bool = field(default=False, metadata=PRIVATE)  # there may be more

    @property
    def rows(self) -> list[int]:
        return [self.row, *self.others]


@dataclass(frozen=True)
class Curvature(FTest):
    r2: float


@dataclass(frozen=True)
class Diagnostics:
    breusch_pagan: ChiSquareTest | None
    shapiro: Shapiro | None
    reset: FTest | None
    curvature: Mapping[str, Curvature]
    durbin_watson: float
    outlier: Outlier | None
    notes: Mapping[str, str]  # why a test is null


@dataclass(frozen=True)
class RobustRefit(Refit):
    terms: Mapping[str, TermTest]  # those with several coefficients, whose joint test no single slope stands for
    changed_terms: Sequence[str]


@dataclass(frozen=True)
class Checks:
    diagnostics: Diagnostics
    influence: Influence
    sensitivity: Sensitivity
    cautions: Sequence[Caution]
    measures: CaseMeasures  # one value per case, for figures

    @property
    def named(self) -> list[int]:
        """The rows that the cautions name."""
        return list(dict.fromkeys([*self.influence.named, *named_outliers(self.cautions)]))


def named_outliers(cautions: Sequence[Caution]) -> list[int]:
    return [row for c in cautions if c.kind == "outlier" for row in c.facts["test"].rows[:NAMED_OUTLIERS]]


def check(equation: Linear, context: Context, *, equal_variance: bool = True) -> Checks:
    """For an equation that has cases and slopes, and is not perfect.

    `equal_variance` is false when the residuals are not meant to share one normal distribution, as with a
    two-valued outcome or sampling weights. The tests that assume so are then left out.
    """
    measures = equation.measures()
    diagnostics, cautions = _diagnose(equation, measures, context, equal_variance)
    found = influence(equation, measures, context)
    cautions += influence_cautions(found, equation.problem.outcome)
    return Checks(diagnostics, found, _sensitivity(equation, measures, context), cautions, measures)


def weighted_residuals(equation: Linear, measures: CaseMeasures) -> Floats:
    weights = equation.data.weights
    return measures.residuals if weights is None else measures.residuals * np.sqrt(weights)


def _diagnose(
    equation: Linear, measures: CaseMeasures, context: Context, equal_variance: bool
) -> tuple[Diagnostics, list[Caution]]:
    fit, data, problem = equation.fit, equation.data, equation.problem
    residuals, fitted = weighted_residuals(equation, measures), data.y - measures.residuals
    curves = curvature(fit, data, fitted, problem.errors, squares(equation))
    # With one residual df, the residuals' pattern is fixed by the design and says nothing of the errors.
    testable = equal_variance and fit.df_residual > 1
    spread = breusch_pagan(data.x, residuals) if testable else None
    shapiro = shapiro_wilk(residuals) if testable else None
    outlier = _outlier(equation, measures) if testable else None
    tests = {"breusch_pagan": spread, "shapiro": shapiro, "outlier": outlier}
    notes = {name: "not-estimable" if equal_variance else "not-applicable" for name, test in tests.items() if not test}
    notes |= {"shapiro": "too-many-cases"} if equal_variance and fit.n > MAX_SHAPIRO_CASES else {}
    notes |= {} if None in curves else {"reset": "not-estimable"}
    cautions = nonlinearity(equation, curves, context, lambda other: other.fit.r2)
    if spread and (unequal := _heteroscedasticity(equation, measures, spread)):
        cautions.append(unequal)
    elif outlier and outlier.p_bonferroni < SURE and residuals[outlier.row] ** 2 > OUTLIER_SHARE * fit.ss_residual:
        refitted = pooled(equation, context, outlier.rows)
        outlier = replace(outlier, without=refitted.coefficients(context.confidence) if refitted else None)
        cautions.append(Caution("outlier", {"outcome": problem.outcome, "test": outlier}))
    if shapiro and shapiro.p < SURE and fit.n < NORMALITY_CASES and _misshapen(residuals):
        cautions.append(Caution("non-normality", {"outcome": problem.outcome, "test": shapiro, "n": fit.n}))
    each = {name: Curvature(**vars(test), r2=gain) for name, (test, gain) in curves.items() if name}
    reset = curves[None][0] if None in curves else None
    return Diagnostics(spread, shapiro, reset, each, float(durbin_watson(residuals)), outlier, notes), cautions


def _misshapen(residuals: Floats) -> bool:
    return bool(abs(stats.skew(residuals)) > SKEW or stats.kurtosis(residuals) > KURTOSIS)


def _heteroscedasticity(equation: Linear, measures: CaseMeasures, test: ChiSquareTest) -> Caution | None:
    if not test.p < SURE:
        return None
    ratios = error_ratios(equation.fit, equation.data.x, measures)
    # A slope that rests on a case of leverage 1 only seems to have a small HC3 error.
    ratios = ratios.clip(1 if np.isnan(measures.pull).any() else 1e-6)
    if max(worst := float(ratios[np.argmax(np.abs(np.log(ratios)))]), 1 / worst) <= ERROR_RATIO:
        return None
    ratio = spread_ratio(equation.data.y - measures.residuals, weighted_residuals(equation, measures))
    facts = {"outcome": equation.problem.outcome, "test": test, "ratio": max(ratio, 1 / ratio) if ratio else np.nan}
    facts |= {"rising": ratio > 1, "robust": equation.problem.errors != "classical", "se_ratio": worst}
    return Caution("heteroscedasticity", facts)


def _outlier(equation: Linear, measures: CaseMeasures) -> Outlier | None:
    sizes = np.abs(measures.studentized)
    if not (tested := int((~np.isnan(sizes)).sum())):
        return None
    row, df = int(np.argmax(sizes >= np.nanmax(sizes) * (1 - 1e-10))), equation.fit.df_residual - 1
    t, beyond = float(measures.studentized[row]), np.flatnonzero(sizes > stats.t.isf(SURE / tested / 2, df))
    others = [other for other in beyond[np.argsort(-sizes[beyond], kind="stable")].tolist() if other != row]
    return Outlier(
        equation.problem.sample.case(row),
        t,
        min(tested * 2 * stats.t.sf(abs(t), df), 1),
        float(measures.residuals[row]),
        df,
        row,
        others={other: equation.problem.sample.case(other) for other in others},
    )


def _sensitivity(equation: Linear, measures: CaseMeasures, context: Context) -> Sensitivity:
    """Each imputed dataset would flag other cases."""
    main, flagged = pooled(equation, context) or equation, [] if context.imputations else measures.flagged().tolist()
    trimmed, ordinary = equation.without(flagged) if flagged else None, equation.problem.errors == "classical"
    problem = replace(equation.problem, design=equation.design, data=equation.data, errors="hc3")
    robust = pooled(problem.attempt(), context) if ordinary else None
    untrimmed = "not-applicable" if context.imputations else "not-estimable" if flagged else "none-flagged"
    notes = {} if trimmed else {"without_flagged": untrimmed}
    notes |= {} if robust else {"hc3": "leverage-one" if ordinary else "already-robust"}
    hc3 = robust and _with_joint_tests(compare_refit(main, robust, context), main, robust, context.alpha)
    return Sensitivity(compare_refit(main, trimmed, context) if trimmed else None, hc3, notes)


def _with_joint_tests(refit: Refit, main: Linear, robust: Linear, alpha: float) -> RobustRefit:
    before = main.term_tests()
    tests = {name: test for name, test in robust.term_tests().items() if test.df[0] > 1}
    tested = [name for name, test in tests.items() if not np.isnan(test.p)]
    changed = [name for name in tested if (before[name].p < alpha) != (tests[name].p < alpha)]
    return RobustRefit(**vars(refit), terms=tests, changed_terms=changed)
