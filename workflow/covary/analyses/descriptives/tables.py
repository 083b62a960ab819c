"""The one table that describes a sample, and those of its distributions and its scales' items."""

import re
from collections.abc import Callable, Mapping, Sequence

from markupsafe import Markup

from covary.analyses.descriptives.result import Descriptives, Group, Summary
from covary.analyses.descriptives.spec import DescriptivesSpec
from covary.analysis_type import Presentation
from covary.apa.naming import level_form
from covary.apa.numbers import UNDEFINED, bounded, decimals_for, defined, fixed, integer, spread_decimals
from covary.apa.style import equals, symbol
from covary.apa.table import Cell, Column, Row, Table, stub
from covary.apa.words import axis_label, capital
from covary.data.table import Variable
from covary.stats.descriptives import CategorySummary, NumericSummary
from covary.stats.group_tests import GroupTest, SeveralMeans, TwoMeans, deciding_p


def tables(spec: DescriptivesSpec, result: Descriptives, shown: Presentation) -> dict[str, Table]:
    sample, made = as_shown(result, shown), {}
    if sample.listed and (sample.has_units or sample.correlations):
        made["sample"] = _sample(sample, sample.listed, shown)
    if "counts" in shown.wanted and (counted := {n: s for n, s in sample.categorical.items() if n in sample.listed}):
        made["counts"] = _sample(sample, counted, shown)
    if sample.numeric and ("means" in shown.wanted or any(defined(each.min) for each in sample.numeric.values())):
        made["means"] = _distributions(sample, shown)
    if shown.name is None and result.scales:
        made["items"] = _items(result, shown)
    return made


def as_shown(result: Descriptives, shown: Presentation) -> Descriptives:
    """The rows that were analysed, with each cluster counted once."""
    return result.analysed or shown.sample.recounted.get(shown.name, result)


def group_name(variable: Variable, level: str) -> str:
    """A bare code such as 2 or "yes" would say nothing."""
    form = level_form(variable) if variable.categorical else "name"
    bare = form == "name" or (form in ("presence", "code") and not variable.levels[2:])
    return variable.groups.get(level, f"{variable.label}\u00a0=\u00a0{level}" if bare else level)


def ungrouped_table(
    summaries: Mapping[str, Summary],
    has_units: bool,
    shown: Presentation,
    correlation: Callable[[int, int], Cell] | None = None,
) -> Table:
    """Numbers, then counts. `correlation` gives the cell at a row and column of the numeric variables."""
    numeric = {name: each for name, each in summaries.items() if isinstance(each, NumericSummary)}
    counted = {name: each for name, each in summaries.items() if isinstance(each, CategorySummary)}
    alphas = {name: bounded(scale.alpha) for name in numeric if (scale := shown.variables[name].scale)}
    uneven = any(each.missing for each in numeric.values()) or len({each.n for each in numeric.values()}) > 1
    needed = {"n": counted or uneven, "%": counted}
    headings = [key for key, kept in (needed | dict.fromkeys(("M", "SD"), numeric and has_units)).items() if kept]
    headings += ["α"] if alphas else []
    numbers, rows = range(len(numeric) if correlation else 0), []
    for i, (name, summary) in enumerate(numeric.items()):
        variable = shown.variables[name]
        moments = ["", ""] if variable.categorical else _moments(summary, summary, shown)
        own = dict(zip(("n", "M", "SD", "α"), (integer(summary.n), *moments, alphas.get(name, "")), strict=True))
        cells = [UNDEFINED if i == j else correlation(i, j) for j in numbers if correlation]
        label = (f"{i + 1}. " if correlation else "") + (axis_label(variable) if has_units else capital(variable.label))
        rows.append(Row([label, *(own.get(heading, "") for heading in headings), *cells]))
    for name, counts in counted.items():
        rows.append(Row([axis_label(shown.variables[name])]))
        for level in [*counts.counts, *([None] if counts.missing else [])]:
            rows.append(Row([capital(level or "missing"), *_count(counts, level, shown)], indent=1))
    return Table([stub("Variable"), *map(Column, map(symbol, headings)), *(Column(str(j + 1)) for j in numbers)], rows)


def _sample(result: Descriptives, summaries: Mapping[str, Summary], shown: Presentation) -> Table:
    def correlation(i: int, j: int) -> str:
        return bounded(result.correlations[j, i]) if j < i else ""

    if not result.groups:
        return ungrouped_table(summaries, result.has_units, shown, correlation if result.correlations else None)
    groups = _side_by_side(result, shown)
    if result.tests and len(result.groups) > 2:  # with a total as well, the type would have to shrink
        groups = groups[: len(result.groups)]
    by = shown.variables[str(result.by)].label
    prefix = capital(f"{by}\u00a0=\u00a0")  # of bare codes, which a spanner says once
    columns = [
        Column(
            capital(name.removeprefix(prefix)) + Markup(" <br>({})").format(equals("n", integer(group.n))),
            "center",
            capital(by) if name.startswith(prefix) else None,
        )
        for name, group in groups
    ]
    rows = []
    if result.nesting:
        rows.append(Row([f"Number of {result.nesting.noun}", *(integer(group.clusters) for _, group in groups)]))
    for name, whole in summaries.items():
        label, parts = axis_label(shown.variables[name]), [group.variables[name] for _, group in groups]
        test = _test_cells(result.tests[name], shown) if result.tests else []
        if isinstance(whole, CategorySummary):
            rows.append(Row([label, *[""] * len(parts), *test] if test else [label]))
            rows += [
                Row([capital(level), *(_joined(_count(p, level, shown)) for p in parts)], 1) for level in whole.counts
            ]
        else:
            rows.append(Row([label, *(_joined(_moments(part, whole, shown)) for part in parts), *test]))
        if any(part.missing for part in parts):
            rows.append(Row(["Missing", *(integer(part.missing) for part in parts)], 1))
    tested = [Column("Test", "center"), Column(symbol("p")), Column("Effect size", "center")] if result.tests else []
    return Table([stub("Variable"), *columns, *tested], rows)


def _joined(cells: Sequence[str]) -> str:
    return f"{cells[0]}\u00a0({cells[1]})" if cells[1] not in ("", UNDEFINED) else cells[0]


def _side_by_side(result: Descriptives, shown: Presentation) -> list[tuple[str, Group]]:
    """The groups, and then the whole unless that would give away a few people."""
    groups = [(capital(group_name(shown.variables[str(result.by)], level)), g) for level, g in result.groups.items()]
    whole = Group(result.n, result.variables, result.nesting.n if result.nesting else 0)
    return [*groups, ("Total", whole)] if result.total_is_safe or not groups else groups


def _moments(part: Summary, whole: NumericSummary, shown: Presentation) -> list[str]:
    if isinstance(part, CategorySummary) or part.n < shown.min_cell:
        return [UNDEFINED] * 2
    return [fixed(value, _decimals(whole)) for value in (part.mean, part.sd)]


def _decimals(summary: NumericSummary) -> int:
    return spread_decimals(summary.sd) if summary.sd > 1e-12 * abs(summary.mean) else decimals_for(summary.mean)


def _count(part: Summary, level: str | None, shown: Presentation) -> list[str]:
    """With its percentage, or for no level the number of missing values."""
    if level is None:
        return [integer(part.missing), ""]
    if isinstance(part, NumericSummary) or part.n < shown.min_cell:
        return [UNDEFINED] * 2
    return [integer(part.counts[level]), fixed(100 * part.counts[level] / part.n, 1)]


def _test_cells(test: GroupTest | None, shown: Presentation) -> list[str]:
    if test is None:
        return [UNDEFINED] * 3
    if isinstance(test, TwoMeans):
        statistic, size = equals("t", fixed(test.t), [test.df]), equals("d", fixed(test.d))
    elif isinstance(test, SeveralMeans):
        statistic, size = (
            equals("F", fixed(test.f), test.df),
            equals("η²", re.sub(r"^\.00$", "< .01", bounded(test.eta2))),
        )
    else:
        statistic, size = equals("χ²", fixed(test.chi2), [test.df]), equals("V", bounded(test.v))
    exact = getattr(test, "p_exact", None) is not None
    return ["Fisher’s exact" if exact else statistic, shown.style.p_value(deciding_p(test)), size]


def _distributions(result: Descriptives, shown: Presentation) -> Table:
    rows, groups = [], _side_by_side(result, shown)
    summaries = [*result.numeric.values(), *(g.variables[name] for _, g in groups for name in result.numeric)]
    fractional = any(end % 1 > 0 for s in summaries if isinstance(s, NumericSummary) for end in (s.min, s.max))
    for name, whole in result.numeric.items():
        label, decimals = axis_label(shown.variables[name]), _decimals(whole)
        parts = [(heading, part) for heading, g in groups if isinstance(part := g.variables[name], NumericSummary)]
        ends = decimals if fractional else 0
        rows += [Row([label])] if result.groups else []
        for heading, part in parts if result.groups else [(label, whole)]:
            cells = [fixed(value, decimals) for value in (part.mean, part.sd, part.median)]
            cells += [fixed(part.min, ends), fixed(part.max, ends), fixed(part.skew), fixed(part.kurtosis)]
            cells = cells if part.n >= shown.min_cell else [UNDEFINED] * len(cells)
            rows.append(Row([heading, integer(part.n), *cells], indent=int(bool(result.groups))))
    headings = [*map(symbol, ("n", "M", "SD", "Mdn")), "Min", "Max", "Skew", "Kurtosis"]
    return Table([stub("Variable"), *map(Column, headings)], rows)


def _items(result: Descriptives, shown: Presentation) -> Table:
    rows = []
    for name, summary in result.scales.items():
        variable = shown.variables[name]
        rows.append(Row([capital(variable.label), bounded(summary.alpha), bounded(summary.omega)]))
        for item, found in summary.items.items():
            label = f"{item} (reversed)" if variable.scale and item in variable.scale.reversed else item
            rows.append(Row([label, "", "", bounded(found.r), bounded(found.alpha)], indent=1))
    headings = "α", "ω", "Item–total " + symbol("r"), "α without item"
    return Table([stub("Scale and item"), *map(Column, headings)], rows)
