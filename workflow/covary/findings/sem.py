"""The findings of a model with latent variables."""

from itertools import combinations

from covary.analyses.sem.result import LatentModel
from covary.analyses.sem.spec import SemSpec
from covary.analysis_type import Presentation
from covary.apa.numbers import defined
from covary.findings.causal import Finding
from covary.findings.path import PathFindings
from covary.findings.verdicts import Direction

WEAK_LOADING = 0.395  # 0.40, as it is printed
LOW_RELIABILITY = 0.695
CASES_PER_PARAMETER = 5
NEAR_ONE = 0.895


class LatentFindings(PathFindings[SemSpec, LatentModel]):
    def __init__(self, spec: SemSpec, result: LatentModel, shown: Presentation) -> None:
        super().__init__(spec, result, shown)
        # An only indicator's loading says nothing.
        telling = [s for s in result.loading_slopes if len(result.loadings[s.source]) > 1 and defined(s.std)]
        self.loadings = [self.finding("loading", slope, ()) for slope in telling if not result.withholds(slope)]
        self.doubtful = [loading for loading in self.loadings if loading.estimate.ci and not loading.direction]
        self.negative = [loading for loading in self.loadings if loading.direction is Direction.DOWN]
        self.weak = [f for f in self.loadings if abs(f.estimate.std) < WEAK_LOADING and f not in self.doubtful]
        # A weak first indicator takes the power from its factor's tests.
        doubted = [loading.cause for loading in self.doubtful]
        self.weak_markers = [loading for loading in self.weak if not loading.estimate.ci and loading.cause in doubted]
        # The first indicator sets a factor's direction, and may run against most of the others.
        signs = {name: [found.b < 0 for found in row.values()] for name, row in result.loadings.items()}
        self.reversed_factors = [name for name, negative in signs.items() if 2 * sum(negative) > len(negative)]

        self.omegas = {name: found.omega for name, found in result.reliability.items() if defined(found.omega)}
        self.unreliable = [name for name, omega in self.omegas.items() if omega < LOW_RELIABILITY]
        self.few_cases = result.n < CASES_PER_PARAMETER * result.parameters

        # An earlier model may have shown the same matrix, or told of the same measures.
        earlier = [
            p for p in shown.earlier if (p.spec.type, p.spec.where) == ("sem", spec.where) and p.result.n == result.n
        ]
        self.same_variables = any({*p.result.matrix.variables} == {*result.matrix.variables} for p in earlier)
        told = [getattr(p.spec, "measures", None) for p in earlier if p.name not in self._set_aside]
        self.same_measures = not self.full and spec.measures in told

    def _effects(self) -> list[Finding]:
        found = super()._effects()
        for kind, key, pairs in (
            ("correlation", "exogenous_covariances", self.result.among_exogenous),
            ("errors", "covariances", self.result.declared),
        ):
            found += [self.finding(kind, s, [(key, s.source, s.target)]) for s in pairs if defined(s.std)]
        return found

    @property
    def minor(self) -> bool:
        """It only constrains an earlier model, and changes nothing: a comparison has its fit, and little is left."""
        base, shown, fit = self.base, self.shown, self.fit
        if not (base and fit and self.same_measures and shown.name in self.rivals.compared):
            return False
        same = base.result.links == self.result.links and vars(base.spec)["correlated"] == self.spec.correlated
        notable = fit.missed or fit.rejected or self.news or shown.hypotheses or shown.wanted or shown.cautions
        return same and self.joined and not notable

    @property
    def effects(self) -> list[list[Finding]]:
        return [told for told in super().effects if not self.minor or any(f.change or not f.steady for f in told)]

    @property
    def new_matrix(self) -> bool:
        """False if an earlier model has shown the correlations, or the table of the sample has."""
        sample, n = self.shown.sample.analysed, self.result.n
        tabled = {name for name, each in sample.numeric.items() if sample.correlations and each.n == sample.n == n}
        return not (self.same_variables or tabled.issuperset(self.result.matrix.variables))

    @property
    def non_normal(self) -> bool:
        test = self.result.mardia
        return test is not None and self.shown.style.significant(min(test.skewness_p, test.kurtosis_p))

    @property
    def indistinct(self) -> list[tuple[str, str, float]]:
        """Factors that correlate so highly that they may be one. Beyond 1, a caution says more."""
        measures, correlations = self.spec.measures, self.result.factor_correlations
        # A path and shared errors mark one measure on two occasions, whose correlation is its stability.
        factor_of = {name: factor for factor, indicators in measures.items() for name in indicators}
        shared = [{factor_of.get(name) for name in pair} for pair in self.spec.correlated]
        repeated = [set(link) for link in self.result.links if set(link) in shared]
        pairs = ((a, b) for a, b in combinations(measures, 2) if a not in measures[b] and b not in measures[a])
        return [(a, b, r) for a, b in pairs if {a, b} not in repeated and NEAR_ONE <= abs(r := correlations[a][b]) <= 1]


judge = LatentFindings
