"""The tables and scatterplots of one pair."""

import numpy as np

from covary.analyses.correlation.exhibits import axis, straight_line, tested_cells
from covary.analyses.correlation.inputs import held_constant, rows_by_level
from covary.analyses.descriptives.tables import group_name
from covary.analyses.relationship.result import Relationship
from covary.analyses.relationship.spec import RelationshipSpec
from covary.analysis_type import Context, Presentation
from covary.apa.numbers import bounded, decimals_for, fixed, integer
from covary.apa.table import Row, Table, stub
from covary.apa.words import capital
from covary.arrays import Floats, Integers
from covary.data.table import Sample
from covary.figures.model import Band, Estimates, Guide, Layer, Line, Names, Panel, Plot, cloud
from covary.models.cells import columns, interval_columns
from covary.stats.correlation.inference import Correlation, Inference

MAX_TOLD_APART = 4  # groups with a marker each in one panel
MAX_PANELS = 12
_NAMED = 3
_OVERALL = 4  # the black series
type _Titled = tuple[str | None, list[Layer]]


def tables(spec: RelationshipSpec, result: Relationship, shown: Presentation) -> dict[str, Table]:
    made, labels = {}, {name: capital(variable.label) for name, variable in shown.variables.items()}

    def cells(found: Correlation) -> list[str]:
        return [bounded(found.r), shown.style.p_value(found.p)]

    if result.controls and len(result.controls) > 1:
        headings = columns("r", "p", spanner=labels[spec.x]) + columns("r", "p", spanner=labels[spec.y])
        rows = [Row([labels[name], *cells(one.x), *cells(one.y)]) for name, one in result.controls.items()]
        made["controls"] = Table([stub("Control"), *headings], rows)
    if spec.by and (groups := result.large_groups) and not result.withheld:
        decimals = decimals_for(max([abs(result.line.slope), *(abs(g.slope) for g in groups.values() if g.defined)]))

        def row(label: str, found: Correlation, slope: float) -> Row:
            return Row([label, integer(found.n), *tested_cells(found, shown), fixed(slope, decimals)])

        nouns = shown.variables[spec.by].groups
        rows = [row(capital(nouns.get(level, level)), group, group.slope) for level, group in groups.items()]
        headings = [stub(labels[spec.by]), *columns("n", "r"), *interval_columns(shown.style), *columns("p", "b")]
        made["groups"] = Table(headings, [*rows, row(f"All {shown.cases}", result, result.line.slope)])
    return made


def drawings(spec: RelationshipSpec, context: Context, x: Floats, y: Floats, result: Relationship) -> dict[str, Plot]:
    sample, plots = context.sample, {}
    if result.withheld or not sample.has_cases:
        return {}
    across, up = (axis(sample.variables[name]) for name in (spec.x, spec.y))
    if result.partial and result.partial.defined:
        (u, v), _ = held_constant(sample, spec.control, [x, y])
        axes = [axis(sample.variables[name], residual=True) for name in (spec.x, spec.y)]
        plots["residuals"] = Plot([Panel(axes[0], axes[1], [cloud(u, v), straight_line(u, v, result.partial.r)])])
    if spec.by and result.large_groups:
        panels = [Panel(across, up, layers, title) for title, layers in _grouped(sample, spec.by, x, y, result)]
        plots["groups"] = Plot(panels, same_scales=len(panels) > 1)
    if result.kind != "phi":
        plots["scatter"] = Plot([Panel(across, up, layers := _scatter(context, x, y, result))])
        if result.kind == "pearson" and not result.perfect:
            plots["lines"] = Plot([Panel(across, up, [*layers, _reverse_line(x, y, result)])])
    return plots


def _scatter(context: Context, x: Floats, y: Floats, result: Relationship) -> list[Layer]:
    along, sample, n = np.linspace(x.min(), x.max(), 41), context.sample, len(x)
    fitted = y.mean() + result.line.slope * (along - x.mean())
    errors = np.sqrt(result.sse / (n - 2) * (1 + (along - x.mean()) ** 2 / x.var()) / n)
    margin = Inference(context.confidence).critical(n - 2) * errors
    layers: list[Layer] = [Band(along, fitted - margin, fitted + margin), cloud(x, y), Line(along, fitted)]
    if result.same_scale:
        layers.append(Guide("diagonal"))
    if means := [mean for mean in result.conditional_means if mean.n >= context.min_cell]:
        layers.append(Estimates(np.array([m.x for m in means]), np.array([m.y for m in means]), series=_OVERALL))
    return [*layers, *_names(sample, x, y, result, np.arange(n))]


def _names(sample: Sample, x: Floats, y: Floats, result: Relationship, among: Integers) -> list[Names]:
    unusual = result.named or result.unusual
    named = [case.position for case in unusual.cases[:_NAMED]] if unusual else []
    rows = among[np.isin(sample.positions[among], named)]
    return [Names(x[rows], y[rows], [sample.case(row).shown(sample.name_cases) for row in rows])] if len(rows) else []


def _reverse_line(x: Floats, y: Floats, result: Relationship) -> Line:
    """Of x on y, cut off where it would leave the range of x."""
    line, ends = result.reverse_line, np.array([y.min(), y.max()])
    across = line.intercept + line.slope * ends
    inside = across.clip(x.min(), x.max())
    return Line(inside, ends + (inside - across) / (line.slope or 1), series=1)


def _grouped(sample: Sample, by: str, x: Floats, y: Floats, result: Relationship) -> list[_Titled]:
    """A few groups share a panel, more have one each with a title, and very many show only their lines and means."""
    groups, rows = result.large_groups, rows_by_level(sample, by)
    points = {level: (x[rows[level]], y[rows[level]]) for level in groups}
    labels = {level: capital(group_name(sample.variables[by], level)) for level in groups}
    overall, few = straight_line(x, y, result.r, _OVERALL, "All groups"), len(groups) <= MAX_TOLD_APART

    def line(level: str, series: int = 0) -> list[Line]:
        return [straight_line(*points[level], groups[level].r, series)] if groups[level].defined else []

    def names(*levels: str) -> list[Names]:
        return _names(sample, x, y, result, np.concatenate([rows[level] for level in levels])) if result.named else []

    if not few and len(groups) <= MAX_PANELS:
        return [(labels[g], [cloud(*points[g], grid=(32, 24)), *line(g), overall, *names(g)]) for g in groups]
    lines = [layer for i, level in enumerate(groups) for layer in line(level, i if few else 0)]
    if few:
        clouds = [cloud(*points[level], i, labels[level]) for i, level in enumerate(groups)]
        return [(None, [*clouds, *lines, overall, *names(*groups)])]
    means = np.array([(group.x_mean, group.y_mean) for group in groups.values()])
    return [(None, [*lines, Estimates(means[:, 0], means[:, 1], series=1), overall])]
