"""Summarizes each variable over the rows that have it, and compares groups."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from covary.analyses.correlation.inputs import has_units
from covary.analyses.descriptives.result import Descriptives, Group, Nesting, ScaleSummary, Summary
from covary.analyses.descriptives.spec import DescriptivesSpec
from covary.analyses.descriptives.tables import tables
from covary.analyses.multilevel.groups import noun_for
from covary.analysis_type import AnalysisType, Context, Estimated
from covary.arrays import Floats
from covary.data.table import Sample, Variable
from covary.errors import CovaryError
from covary.stats import descriptives
from covary.stats.correlation.estimators import is_dichotomy
from covary.stats.descriptives import CategorySummary, NumericSummary, summarize_categories, summarize_numbers
from covary.stats.group_tests import GroupTest, compare_counts, compare_means

MAX_GROUPS = 20


def estimate(spec: DescriptivesSpec, context: Context) -> Estimated[Descriptives]:
    if not (names := [name for name in dict.fromkeys(spec.variables) if name != spec.by]):
        raise CovaryError(f'"{spec.by}" forms the groups. List other variables to describe.', key=("variables",))
    result = describe(context, names, spec.by, {})
    if not result.of_cases:
        _refuse_counting_twice(spec, [context.sample.variables[name] for name in names])
    if spec.tests and len(result.groups) < 2:
        raise CovaryError(f'"{spec.by}" has only one level here. Remove "tests".', key=("tests",))
    tests = {n: None if n in result.unlisted else _test(result.large_groups(n), context) for n in names if spec.tests}
    return Estimated(replace(result, tests=tests))


def _refuse_counting_twice(spec: DescriptivesSpec, variables: Sequence[Variable]) -> None:
    one_occasion = 'keep one occasion with "where"'
    if copied := next((variable.name for variable in variables if variable.per_case), None):
        raise CovaryError(
            f'"{copied}" has one value for each case, and this table would count it on every occasion. Describe the '
            f"variables that change with the occasion in an analysis of their own, or {one_occasion}.",
            key=("variables",),
        )
    if spec.tests:
        message = 'These tests need independent rows, and each case has several. Use a "multilevel" analysis, or'
        raise CovaryError(f"{message} {one_occasion}.", key=("tests",))


def _nesting(sample: Sample, cluster: str) -> Nesting | None:
    clusters = sample.frame.groupby(cluster, observed=True)
    if not 0 < clusters.ngroups < sample.frame[cluster].count():
        return None
    each = _one_row_per(cluster, sample)
    constant = {str(name): _overall(each, str(name)) for name, most in clusters.nunique().max().items() if most == 1}
    return Nesting(cluster, noun_for(sample.variables[cluster]), len(each), constant)


def _one_row_per(cluster: str, sample: Sample) -> Sample:
    return replace(sample, frame=sample.frame.groupby(cluster, observed=True, as_index=False).first(), ids=None)


def describe(
    context: Context, names: Sequence[str], by: str | None, known: Mapping[str, Summary], cluster: str | None = None
) -> Descriptives:
    """`known` holds summaries that were already made of these rows."""
    cases = context.sample.one_row_each()
    copied = {name for name, variable in cases.variables.items() if variable.per_case}
    sample = cases if copied.issuperset([*names, *filter(None, [by])]) else context.sample
    nested = _nesting(sample, cluster) if cluster else None
    known = {**known, **(nested.constant if nested else {})}
    summaries = {name: known.get(name) or _overall(cases if name in copied else sample, name) for name in names}
    zero_to_one = [name for name, s in summaries.items() if isinstance(s, NumericSummary) and (s.min, s.max) == (0, 1)]
    indicators = [name for name in zero_to_one if is_dichotomy(sample.columns[name])]
    groups = _groups(sample, by, names, nested) if by else {}
    units = has_units(sample, [sample.columns[name] for name in names])
    n, of_cases = len(sample), len(sample) == len(cases)
    return Descriptives(n, summaries, groups, {}, by, indicators, context.min_cell, units, of_cases, nesting=nested)


def _summary(variable: Variable, column: Floats) -> Summary:
    return summarize_categories(column, variable.levels) if variable.categorical else summarize_numbers(column)


def _overall(sample: Sample, name: str) -> Summary:
    variable = sample.variables[name]
    summary = _summary(variable, sample.columns[name])
    if isinstance(summary, NumericSummary) and not sample.has_cases:
        # The stand-in rows say nothing about shape, and rounding error should not show in a mean of 0.
        return NumericSummary(summary.n, 0, summary.mean if abs(summary.mean) > 1e-12 * summary.sd else 0.0, summary.sd)
    if isinstance(summary, NumericSummary) and (scale := variable.scale):
        covariance = np.array(scale.covariance)
        items = dict(zip(scale.items, descriptives.item_analysis(covariance), strict=True)) if covariance.size else {}
        omega = descriptives.omega(covariance) if items else None
        return ScaleSummary(**vars(summary), alpha=scale.alpha, omega=omega, items=items)
    return summary


def _groups(sample: Sample, by: str, names: Sequence[str], nested: Nesting | None) -> dict[str, Group]:
    grouped = sample.as_categorical(by)
    levels = grouped.variables[by].levels
    if not 0 < len(levels) <= MAX_GROUPS:
        raise CovaryError(
            f'"{by}" has {len(levels):,} different values, and a table has room for 1 to {MAX_GROUPS} groups. '
            'Choose another variable, or merge its values with "recode" or cut().',
            key=("by",),
        )
    groups = {}
    for index, level in enumerate(levels):
        rows = replace(sample, frame=sample.frame[grouped.columns[by] == index], ids=None)
        each = _one_row_per(nested.variable, rows) if nested else rows
        columns = {name: (each if nested and name in nested.constant else rows).columns[name] for name in names}
        summaries = {name: _summary(sample.variables[name], column) for name, column in columns.items()}
        groups[level] = Group(len(rows), summaries, len(each))
    return groups


def _test(groups: Mapping[str, Summary], context: Context) -> GroupTest | None:
    if counted := [group for group in groups.values() if isinstance(group, CategorySummary)]:
        return compare_counts(counted, context.seed)
    measured = {level: group for level, group in groups.items() if isinstance(group, NumericSummary) and group.n > 1}
    return compare_means(measured, context.confidence)


TYPE = AnalysisType(estimate, tables)
