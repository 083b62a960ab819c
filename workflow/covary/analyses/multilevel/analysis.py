"""Estimates a multilevel model, then checks it."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy import stats

from covary.analyses.multilevel.checks import check
from covary.analyses.multilevel.equation import Mixed
from covary.analyses.multilevel.groups import MIN_GROUPS, Groups
from covary.analyses.multilevel.result import Multilevel, tables
from covary.analyses.multilevel.spec import MultilevelSpec, parts
from covary.analyses.regression.checks import named_outliers
from covary.analysis_type import AnalysisType, Caution, Context, Estimated
from covary.apa.style import Style
from covary.apa.words import axis_label, capital
from covary.arrays import Floats
from covary.data.table import Sample
from covary.errors import CovaryError
from covary.figures.model import Axis, Band, Guide, Line, Panel, Plot, cloud
from covary.models.curvature import rivals, with_retests
from covary.models.equation import Problem
from covary.models.figures import MAX_PANELS, Plots, Surface, case_names, drawn, side_by_side
from covary.models.outcome import is_two_valued
from covary.models.pipeline import estimate_model, nested_test
from covary.models.preparation import set_up
from covary.models.probing import Probe
from covary.models.rare import scarce_levels
from covary.stats.inference.contrasts import Contrast


def estimate(spec: MultilevelSpec, context: Context) -> Estimated[Multilevel]:
    problem, groups = _problem(spec, context.sample)
    found = estimate_model(spec, problem, context)
    equation, sample = found.equation, problem.sample
    empty, scarce = problem.solve([]).mixed, scarce_levels(sample.frame, groups.codes, problem.design, context.min_cell)
    result = Multilevel(
        **vars(replace(found.result, scarce=scarce)),
        n_groups=len(groups.sizes),
        icc=empty.random_variance / empty.total_variance,
        random=equation.random(),
        contextual={name: _contextual(equation, name, context.confidence) for name in spec.split},
        noun=groups.noun,
        sizes=(int(groups.sizes.min()), int(groups.sizes.max())),
    )
    cautions = [*found.cautions, *([Caution("boundary")] if result.random.boundary else [])]
    derived = {part: sample.variables[part] for name in spec.split for part in parts(name)}
    derived |= {variable.name: variable for variable in groups.occasions(sample, problem.design)}
    return Estimated(result, cautions, drawn(_figures(equation, result, found.probe)), derived=derived)


def diagnose(spec: MultilevelSpec, context: Context, estimated: Estimated[Multilevel]) -> Estimated[Multilevel]:
    problem, groups = _problem(spec, context.sample)
    equation, columns, result = problem.solve(), problem.sample.columns, estimated.result
    within = [t for t in problem.design.terms if t.degree == 1 and groups.varying_in(columns[t.name]) >= MIN_GROUPS]
    diagnostics, cautions = check(equation, within, context)
    x, y = equation.data.y - equation.mixed.residuals, equation.mixed.standardized
    layers = [cloud(x, y), Guide("y"), *case_names(x, y, named_outliers(cautions), problem.sample)]
    outcome = capital(f"predicted {problem.sample.variables[spec.outcome].label}")
    residuals = Plot([Panel(Axis(outcome), Axis("Standardized residual"), layers)])
    return replace(
        estimated,
        result=replace(result, diagnostics=diagnostics, rivals=rivals(equation, result.terms, context)),
        cautions=[*estimated.cautions, *with_retests(equation, cautions, result.outline, context)],
        drawings={**estimated.drawings, "residuals": residuals},
    )


def _problem(spec: MultilevelSpec, sample: Sample) -> tuple[Problem[Mixed], Groups]:
    groups, varying = Groups.of(sample, spec.group), spec.varying(sample.variables.__contains__)
    for name in spec.split:
        sample = groups.split(sample, name)
    problem = set_up(spec, sample, partial(Mixed, varying=varying), partial(_outcome, spec, groups))
    groups.require_estimable(problem.design, problem.data.x, varying)
    # The mean of a within part is 0 but for rounding, which is no centring to report.
    within, codings = [parts(name)[0] for name in spec.split], problem.design.codings
    design = replace(problem.design, codings={**codings, **{name: replace(codings[name], centre=0) for name in within}})
    return replace(problem, design=design, data=replace(problem.data, clusters=groups.codes)), groups


def _outcome(spec: MultilevelSpec, groups: Groups, sample: Sample) -> tuple[Floats, None]:
    name, variable = spec.outcome, sample.variables[spec.outcome]
    if (two := is_two_valued(sample, name)) or variable.categorical:
        other = "logistic" if two else "ordinal" if variable.ordered else "multinomial"
        raise CovaryError(
            f'"{name}" {"has only two values" if two else "is categorical"}, and a multilevel model needs a continuous '
            f'outcome. Use "type: {other}" with "cluster: {spec.group}".',
            key=("outcome",),
        )
    if not groups.varying_in(sample.columns[name]):
        raise CovaryError(
            f'"{name}" is constant within every group of "{spec.group}", so it has one level only. Keep one row for '
            'each group, and use "type: regression".',
            key=("outcome",),
        )
    return sample.columns[name], None


def _contextual(equation: Mixed, name: str, confidence: float) -> Contrast | None:
    """In a product or power, a part has no single slope."""
    design, (within, between) = equation.design, parts(name)
    if any(term.degree > 1 and {within, between} & set(term.variables) for term in design.terms):
        return None
    names = np.array(design.names)
    return equation.estimates.contrast(1.0 * (names == between) - (names == within), confidence)


def _figures(equation: Mixed, result: Multilevel, probe: Probe) -> Plots:
    model, problem = result.outline, equation.problem
    surface = Surface(probe, Axis(axis_label(problem.sample.variables[problem.outcome])))
    hidden = {name for cell in result.scarce for name in cell}
    lines = [t.name for t in model.focal if t in model.plain or t.name in result.random.sd]
    lines = [name for name in lines if name in model.codings and model.codings[name].continuous][:MAX_PANELS]
    panels = [_spread_panel(equation, surface, name, result) for name in lines]
    # One vertical scale lets the panels be compared.
    layers = [layer for panel in panels for layer in panel.layers if isinstance(layer, Line | Band)]
    heights = [ys for layer in layers for ys in ([layer.y] if isinstance(layer, Line) else [layer.low, layer.high])]
    panels = [replace(panel, y=replace(panel.y, limits=(np.min(heights), np.max(heights)))) for panel in panels]
    return {
        "spread": Plot(panels) if panels else None,
        "means": side_by_side([surface.plot([term.name]) for term in model.compared if term.name not in hidden]),
        **({} if hidden & set(model.variables_of(model.higher_order)) else surface.products(result)),
    }


def _spread_panel(equation: Mixed, surface: Surface, name: str, result: Multilevel) -> Panel:
    """The groups' own lines would describe them, so the figure gives the limits that the model sets on those lines."""
    context, plot = surface.probe.context, surface.plot([name])
    assert plot
    *layers, line = plot.panels[0].layers
    assert isinstance(line, Line)
    sds = np.array([equation.spread(surface.averages.row({name: value})) for value in line.x])
    margin = stats.norm.isf((1 - context.confidence) / 2) * sds
    label = f"Limits for {Style(context.alpha, context.confidence).level} of {result.noun}"
    limits = [Line(line.x, line.y + margin, 1, label), Line(line.x, line.y - margin, 1)] if sds.any() else []
    return replace(plot.panels[0], layers=[*layers, replace(line, label=f"Average {result.noun.singular}"), *limits])


TYPE = AnalysisType(estimate, tables, diagnose, nested_test(lambda spec, sample: _problem(spec, sample)[0]))
