"""Fits a model with latent variables."""

from collections.abc import Collection, Iterable, Iterator
from itertools import combinations
from math import sqrt

from covary.analyses.path.columns import Quantity, read_columns
from covary.analyses.path.diagram import standardized_diagram
from covary.analyses.path.equations import count_routes, most_draws
from covary.analyses.path.likelihood import misfit_cautions, nested, solve
from covary.analyses.path.result import Association, Resampling, Slope
from covary.analyses.sem.result import LatentModel, Matrix
from covary.analyses.sem.spec import MAX_VARIABLES, SemSpec
from covary.analyses.sem.tables import tables
from covary.analysis_type import AnalysisType, Caution, Context, Estimated
from covary.data.labels import default_label
from covary.data.table import Sample, Variable
from covary.errors import CovaryError
from covary.stats.structural.casewise import mardia
from covary.stats.structural.effects import Tracer
from covary.stats.structural.fit import Nesting, fit_indices, residuals
from covary.stats.structural.graph import Link, all_causes
from covary.stats.structural.model import Model
from covary.stats.structural.solution import Estimate, Solution

NORMALITY_ALPHA, HEAVY_TAILS = 0.01, 1.2
_AMPLE_CASES = 500  # beyond which chance hardly explains an improper solution


def estimate(spec: SemSpec, context: Context) -> Estimated[LatentModel]:
    sample = context.sample
    numeric = {*all_causes(spec.measures, spec.paths), *(name for pair in spec.correlated for name in pair)}
    columns = read_columns(context, spec.observed, numeric, MAX_VARIABLES)
    paths = columns.expand(spec.paths)
    factor_of = {name: latent for latent, indicators in spec.measures.items() for name in indicators}
    equal = [[Link(factor_of[name], name) for name in group] for group in spec.equal_loadings]
    shares = _error_shares(spec, sample)
    model = Model(list(columns.quantities), spec.measures, paths, spec.correlated, shares, equal, columns.ml_sds)
    structural = {*paths, *(cause for causes in paths.values() for cause in causes)}
    pairs = [pair for pair in model.graph.connected() if structural.issuperset(pair)]
    routes = count_routes(model.graph, pairs, spec.bootstrap)
    solution = solve(model, columns, "fiml" if spec.missing == "fiml" else spec.estimator)
    slopes = {link: solution.estimate(link, context.confidence).b for link in model.graph.paths}
    sds = {name: solution.sd(name) for name in model.names}
    tracer = Tracer(model.graph, slopes, sds, columns.two_valued, context.confidence, context.alpha)
    draws, most = spec.bootstrap if routes else 0, most_draws(len(model.free) + routes, 1, context)
    effects = tracer.settle(lambda: tracer.effects(pairs), lambda n: solution.draws(n, context.seed), draws, most)

    def table(links: Iterable[tuple[str, str, Link]]) -> dict[str, dict[str, Estimate]]:
        rows: dict[str, dict[str, Estimate]] = {}
        for row, key, link in links:
            rows.setdefault(row, {})[key] = solution.estimate(link, context.confidence)
        return rows

    declared = [set(pair) for pair in spec.correlated]
    exogenous = [name for name in (*spec.measures, *model.observed) if name in model.graph.exogenous]
    undeclared = [pair for pair in combinations(exogenous, 2) if set(pair) not in declared]
    loadings = table((latent, x, Link(latent, x)) for latent, listed in spec.measures.items() for x in listed)
    regressions = table((y, x, Link(x, y)) for y in model.graph.order for x in paths.get(y, ()))
    labels = {name: spec.labels.get(name, default_label(name)) for name in spec.measures}
    latents = {name: Quantity(Variable(name, label), latent=True) for name, label in labels.items()}
    modelled = [i for i in range(len(model.observed)) if i not in solution.given]
    result = LatentModel(
        n=len(sample),
        effects=effects,
        resampling=Resampling("monte-carlo", tracer.draws.count, 0) if routes else None,
        quantities={**latents, **columns.quantities},
        slopes=[Slope.of(x, y, found) for y, row in regressions.items() for x, found in row.items()],
        explained={y: solution.r2(y) for y in regressions},
        standardized=False,
        parameters=len(model.free),
        loadings=loadings,
        regressions=regressions,
        covariances=table((*pair, model.covariance(*pair)) for pair in spec.correlated),
        exogenous_covariances=table((*pair, model.covariance(*pair)) for pair in undeclared),
        variances={name: solution.estimate(model.covariance(name, name), context.confidence) for name in model.names},
        r2={name: solution.r2(name) for name in model.names if name in model.graph.causes},
        reliability={
            latent: solution.reliability(latent)
            for latent, indicators in spec.measures.items()
            if len(indicators) > 1 and spec.measures.keys().isdisjoint(indicators)
        },
        fit=fit_indices(solution),
        residuals=residuals(model.observed, solution.correlation, solution.implied),
        omitted=solution.modifications(_omitted(model, structural)) if model.df else [],
        factor_correlations={
            one: {other: solution.correlation_of(one, other) for other in spec.measures if other != one}
            for one in spec.measures
        },
        mardia=mardia(columns.values[:, modelled]) if sample.has_cases and spec.missing != "fiml" else None,
        matrix=Matrix(model.observed, columns.sds, columns.correlation),
        nesting=Nesting.of(solution),
    )
    unexplained = {name: sqrt(max(1 - r2, 0)) for name, r2 in result.r2.items() if name in paths or name in loadings}
    associations = [Association(s.source, s.target, s.std, s.p) for s in result.among_exogenous + result.declared]
    drawings = standardized_diagram(result, unexplained, associations, context, result.loading_slopes)
    return Estimated(result, list(_cautions(spec, solution, result, context)), drawings)


def _error_shares(spec: SemSpec, sample: Sample) -> dict[str, float]:
    """One indicator cannot tell error from true score, so its error variance has to be fixed."""
    only = [listed[0] for listed in spec.measures.values() if len(listed) == 1 and listed[0] not in spec.measures]
    known = {name: found for name in only if (found := sample.variables[name].reliability)}
    if spec.correct_for_reliability and not known:
        raise CovaryError(
            'There is nothing to correct. Give a latent variable one indicator, and give that a "reliability".',
            key=("correct_for_reliability",),
        )
    return {name: 1 - known.get(name, 1) if spec.correct_for_reliability else 0.0 for name in only}


def _omitted(model: Model, structural: Collection[str]) -> list[Link]:
    """Cross-loadings, covariances of indicators' errors, and the links that the structural part leaves out."""
    items = [name for name in model.observed if name not in structural]
    links = [Link(latent, x) for latent in model.measures for x in items if not model.graph.leads_to(latent, x)]
    links += [model.covariance(*pair) for pair in combinations(items, 2)]
    links += [link for link in model.graph.omitted(model.correlated) if {link.first, link.second}.isdisjoint(items)]
    free = set(model.free)
    return [link for link in links if link.directed or model.covariance(*link[:2]) not in free]


def _cautions(spec: SemSpec, solution: Solution, result: LatentModel, context: Context) -> Iterator[Caution]:
    negative, correlated, test = solution.negative_variances, solution.impossibly_correlated, result.mardia
    if negative or correlated:
        few = len(context.sample) < _AMPLE_CASES
        yield Caution("negative-variance", {"negative": negative, "correlated": correlated, "few": few})
    yield from misfit_cautions(result.fit, context)
    # Heavy tails inflate χ² about as many times as the kurtosis exceeds the normal one.
    if test and spec.estimator == "ml" and test.kurtosis_p < NORMALITY_ALPHA and test.relative_kurtosis > HEAVY_TAILS:
        yield Caution("non-normality", {"test": test})


TYPE = AnalysisType(estimate, tables, nested=nested)
