"""Estimates a matrix of correlations."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from covary.analyses.correlation.distortion import distortions
from covary.analyses.correlation.exhibits import MAX_SCATTERED, drawings, tables
from covary.analyses.correlation.inputs import differing_groups, has_units, held_constant, scores
from covary.analyses.correlation.result import PEARSON_KINDS, Comparison, Detectable, Kind, Matrix, Outlier, Pair
from covary.analyses.correlation.spec import CorrelationSpec
from covary.analysis_type import AnalysisType, Caution, Context, Estimated
from covary.arrays import Floats
from covary.data.table import Sample
from covary.errors import CovaryError
from covary.stats.correlation import estimators
from covary.stats.correlation.estimators import Pairs, coded, correlate, is_constant, is_dichotomy, midranks, present
from covary.stats.correlation.inference import FEWEST_CASES, Inference, adjusted, williams_t
from covary.stats.correlation.polychoric import polychoric_pairs
from covary.stats.descriptives import summarize_numbers
from covary.stats.missing.pooling import pool_one

MAX_CATEGORIES = 20
_METHODS = {
    "pearson": estimators.pearson_pairs,
    "spearman": estimators.spearman_pairs,
    "kendall": estimators.kendall_pairs,
    "polychoric": polychoric_pairs,
}


class _Correlated(NamedTuple):
    pairs: Pairs
    zero_order: Pairs
    comparisons: dict[str, Comparison]
    k: int  # the number of control columns
    residuals: Sequence[Floats]  # from those, and kept only if they are few enough to plot


def estimate(spec: CorrelationSpec, context: Context) -> Estimated[Matrix]:
    sample, names = context.observed or context.sample, spec.variables
    inference = Inference(context.confidence, spec.alternative)
    each = [_correlate(spec, one, inference) for one in context.imputations or [sample]]
    found, zero_order, comparisons, k, residuals = _pooled(each, inference) if context.imputations else each[0]
    columns = _scores(spec, sample)
    summaries = {name: summarize_numbers(column, quick=True) for name, column in zip(names, columns, strict=True)}
    dichotomies = [sample.has_cases and is_dichotomy(column) for column in columns]
    p_adjusted = adjusted(np.array([pair.p for pair in found.values()]), spec.adjust)
    listed = [
        Pair(
            **vars(pair),
            kind=_kind(spec, dichotomies[i] + dichotomies[j]),
            p_adjusted=None if spec.adjust == "none" else float(p),
            zero_order=zero_order[i, j].r if spec.control else None,
            names=(names[i], names[j]),
            clear_before=zero_order[i, j].excludes_zero,
        )
        for ((i, j), pair), p in zip(found.items(), p_adjusted, strict=True)
    ]
    pairs: dict[str, dict[str, Pair]] = {name: {} for name in names}
    for pair in listed:
        a, b = pair.names
        pairs[a][b] = pairs[b][a] = pair
    examined = spec.method == "pearson" and sample.has_cases and not spec.fills_gaps
    screened = examined and not spec.control
    outliers, skewed = distortions(sample, summaries, listed, context.alpha) if screened else ([], [])
    outliers = [_retested(one, listed, spec, context) for one in outliers]
    tests, fewest = int(np.isfinite(p_adjusted).sum()), min((pair.n for pair in listed if pair.defined), default=0)
    # No adjustment asks more of a test than Bonferroni's does.
    alpha = context.alpha / (1 if spec.adjust == "none" else max(tests, 1))
    detectable = Detectable(inference.detectable(fewest - k, alpha, context.power), fewest) if context.power else None
    result = Matrix(
        method=spec.method,
        tests=tests,
        pairs=pairs,
        comparisons=comparisons,
        detectable=detectable,
        differing=differing_groups(context, spec.control, names) if examined else [],
        outliers=outliers,
        skewed=skewed,
        listed=listed,
        summaries=summaries,
        constant=[n for n, s in summaries.items() if s.n >= FEWEST_CASES and is_constant(np.array([s.min, s.max]))],
        has_units=has_units(sample, columns),
    )
    sure = [outlier for outlier in outliers if outlier.sure]
    cautions = [Caution("outlier", {"outliers": sure})] if sure else []
    figures = drawings(spec, context, residuals or columns, result)
    return Estimated(result, cautions, figures, None if spec.needs_complete_rows() else result.sizes[0])


def _retested(outlier: Outlier, listed: Sequence[Pair], spec: CorrelationSpec, context: Context) -> Outlier:
    """The pair's test without the case, adjusted as its own test was."""
    index, p = [pair.names for pair in listed].index(outlier.variables), np.array([pair.p for pair in listed])
    p[index] = Inference(context.confidence, spec.alternative).pearson(outlier.r_without, listed[index].n - 1).p
    before, after = listed[index].deciding_p, adjusted(p, spec.adjust)[index]
    gained, lost = after < context.alpha <= before, before < context.alpha <= after
    return replace(outlier, significance="gained" if gained else "lost" if lost else None)


def _scores(spec: CorrelationSpec, sample: Sample) -> list[Floats]:
    columns = [scores(sample, n, ("variables", i), spec.method != "pearson") for i, n in enumerate(spec.variables)]
    for i, name in enumerate(spec.variables):
        if spec.method == "polychoric" and (count := len(np.unique(present(columns[i])))) > MAX_CATEGORIES:
            raise CovaryError(
                f'"{name}" has {count:,} different values, and a polychoric correlation is for at most '
                f'{MAX_CATEGORIES} ordered categories. Use "method: spearman", or group the values with "cut".',
                key=("variables", i),
            )
    return columns


def _correlate(spec: CorrelationSpec, sample: Sample, inference: Inference) -> _Correlated:
    columns = _scores(spec, sample)
    found = zero_order = _METHODS[spec.method](columns, inference)
    left, k = columns, 0
    if spec.control:
        ranked = spec.method == "spearman"
        columns = [midranks(coded(column)) for column in columns] if ranked else columns
        left, k = held_constant(sample, spec.control, columns, ranked)
        found = estimators.partial_pairs(columns, left, k, inference, ranked)
    comparisons = {name: _comparison(spec, pairs, left, k, inference) for name, pairs in spec.compare.items()}
    return _Correlated(found, zero_order, comparisons, k, left if k and len(left) <= MAX_SCATTERED else [])


def _pooled(each: Sequence[_Correlated], inference: Inference) -> _Correlated:
    pairs = {pair: inference.pooled([one.pairs[pair] for one in each]) for pair in each[0].pairs}
    zero_order = {pair: inference.pooled([one.zero_order[pair] for one in each]) for pair in pairs}
    comparisons = {}
    for name in each[0].comparisons:
        tests = [one.comparisons[name] for one in each]
        first, second = np.tanh(np.arctanh([(one.first, one.second) for one in tests]).mean(axis=0)).tolist()
        differences = np.array([one.difference for one in tests])
        _, se, df = pool_one(differences, differences / [one.t for one in tests], tests[0].df)
        p = Inference(inference.confidence).p(t := (first - second) / se, df)
        comparisons[name] = replace(tests[0], first=first, second=second, difference=first - second, t=t, df=df, p=p)
    return each[0]._replace(pairs=pairs, zero_order=zero_order, comparisons=comparisons)


def _comparison(
    spec: CorrelationSpec, pairs: Sequence[Sequence[str]], columns: Sequence[Floats], k: int, inference: Inference
) -> Comparison:
    shared = next(name for name in pairs[0] if name in pairs[1])
    names = [shared, *(name for pair in pairs for name in pair if name != shared)]
    values = np.array([columns[spec.variables.index(name)] for name in names])
    pivot, a, b = values[:, ~np.isnan(values).any(axis=0)]
    first, second, df = correlate(pivot, a), correlate(pivot, b), len(pivot) - 3 - k
    t = williams_t(first, second, correlate(a, b), df)
    # The alternative is about each correlation's sign, and says nothing of which is larger.
    return Comparison(names, len(pivot), first, second, first - second, t, df, Inference(inference.confidence).p(t, df))


def _kind(spec: CorrelationSpec, dichotomies: int) -> Kind:
    if spec.method == "pearson" and not spec.control:
        return PEARSON_KINDS[dichotomies]
    return "tetrachoric" if spec.method == "polychoric" and dichotomies == 2 else spec.method


TYPE = AnalysisType(estimate, tables)
