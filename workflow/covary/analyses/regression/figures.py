"""The figures of a regression."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from statsmodels.nonparametric.smoothers_lowess import lowess

from covary.analyses.regression.checks import Checks, weighted_residuals
from covary.analyses.regression.equation import Linear
from covary.analyses.regression.result import Regression
from covary.analysis_type import Context
from covary.apa.words import axis_label, capital
from covary.arrays import Floats
from covary.figures.model import Axis, Band, Guide, Layer, Line, Panel, Plot, Points, cloud
from covary.models.figures import MAX_PANELS, Plots, Surface, case_names, influence_plot, side_by_side
from covary.models.probing import Probe
from covary.stats.design.averages import Averages
from covary.stats.diagnostics.residuals import t_quantiles

_SMOOTHED_CASES = 20_000


def finding_figures(equation: Linear, result: Regression, probe: Probe, named: Sequence[int] = ()) -> Plots:
    """The `named` rows are labelled in the scatterplots."""
    model, codings, surface = result.outline, result.outline.codings, _surface(equation, probe)
    figures = {"means": side_by_side([surface.plot(term.variables) for term in model.compared])}
    figures |= surface.products(result, lambda names: None if result.event else _adjusted_outcome(equation, names))
    continuous = [term.name for term in model.plain if codings[term.name].continuous]
    if len(model.model) == 1 and not model.compared:
        # A lone number gets a scatterplot even if it has two values, unless they are 0 and 1.
        name, design = model.model[0].name, equation.design
        design = replace(design, codings={name: replace(codings[name], two_valued=codings[name].zero_one)})
        averages = Averages(design, probe.averages.columns, probe.averages.weights)
        if line := _surface(equation, replace(probe, averages=averages)).plot([name], y=equation.data.y):
            labels = case_names(equation.data.x[:, 0], equation.data.y, named, equation.problem.sample)
            figures["line"] = Plot([replace(panel, layers=[*panel.layers, *labels]) for panel in line.panels])
    elif continuous and not (result.event or result.groups or _outshone(result, figures, probe.context.alpha)):
        strongest = sorted(continuous, key=lambda name: -result.terms[name].r2)[:MAX_PANELS]
        figures["added-variable"] = _added_variable_plot(
            equation, [name for name in continuous if name in strongest], named
        )
    return figures


def _outshone(result: Regression, figures: Plots, alpha: float) -> bool:
    """Whether another figure has a finding to show, beside which scatterplots would add little."""
    model = result.outline
    slopes = [term for term in model.plain if model.codings[term.name].continuous]
    others = [*model.higher_order, *([] if result.significant(slopes, alpha) else model.compared)]
    return any(figures.values()) and bool(result.significant(others, alpha))


def groups_figure(interacted: Linear, result: Regression, by: str, context: Context) -> Plot | None:
    surface, model = _surface(interacted, Probe.of(interacted, context)), result.outline
    names = [name for name in model.variables_of(model.focal) if model.codings[name].continuous][:MAX_PANELS]
    points = interacted.data.y if len(model.variables) == 1 else None
    return side_by_side([surface.plot([name, by], y=points) for name in names])


def _surface(equation: Linear, probe: Probe) -> Surface:
    outcome = equation.problem.sample.variables[equation.problem.outcome]
    return Surface(probe, Axis("Probability" if equation.problem.event else axis_label(outcome)))


def _adjusted_outcome(equation: Linear, names: Sequence[str]) -> Floats | None:
    """The outcome as if every case had the mean of the other predictors. None if those interact with `names`."""
    others = [term for term in equation.design.terms if not set(term.variables) <= set(names)]
    if any(name in term.variables for term in others for name in names):
        return None
    fit, slopes = equation.fit, np.zeros_like(equation.fit.slopes)
    slopes[equation.design.places(others)] = fit.slopes[equation.design.places(others)]
    return np.asarray(equation.data.y - (equation.data.x @ slopes - fit.x_means @ slopes))


def _added_variable_plot(equation: Linear, names: Sequence[str], named: Sequence[int]) -> Plot:
    fit, data, variables = equation.fit, equation.data, equation.problem.sample.variables
    residuals, panels = fit.residuals(data.x, data.y), []
    outcome = Axis(f"{axis_label(variables[equation.problem.outcome])}, adjusted")
    for name in names:
        j = equation.design.names.index(name) - 1
        weights = fit.inverse @ fit.inverse[j] / (fit.inverse[j] @ fit.inverse[j])
        x = data.x @ weights - fit.x_means @ weights
        y, ends = residuals + fit.slopes[j] * x, np.array([x.min(), x.max()])
        layers = [cloud(x, y), Line(ends, ends * fit.slopes[j]), *case_names(x, y, named, equation.problem.sample)]
        panels.append(Panel(Axis(f"{axis_label(variables[name])}, adjusted"), outcome, layers))
    return Plot(panels)


def check_figures(equation: Linear, checks: Checks, confidence: float, normal: bool) -> Plots:
    """`normal` says whether the residuals are meant to be, and so get a Q-Q plot."""
    outcome, measures = equation.problem.sample.variables[equation.problem.outcome], checks.measures
    fitted, residuals = equation.data.y - measures.residuals, weighted_residuals(equation, measures)
    layers: list[Layer] = [Guide("y"), cloud(fitted, residuals), *_smooth(fitted, residuals)]
    layers += case_names(fitted, residuals, checks.named, equation.problem.sample)
    residual = "Residual" if equation.data.weights is None else "Weighted residual"
    panels = [Panel(Axis(capital(f"predicted {outcome.label}")), Axis(residual), layers)]
    if normal and np.isfinite(measures.studentized).any():
        expected, observed, low, high = t_quantiles(measures.studentized, equation.fit.df_residual - 1, confidence)
        dots = Points(expected, observed, np.ones(len(expected), dtype=np.intp))
        layers = [Band(expected, low, high), Guide("diagonal"), dots]
        panels.append(Panel(Axis("Expected quantile"), Axis("Studentized deleted residual"), layers))
    return {"residuals": Plot(panels), "influence": influence_plot(measures, equation.problem.sample, checks.named)}


def _smooth(x: Floats, y: Floats) -> list[Layer]:
    """No line where x has too few values to show a curve. A few cases get a wide span, or it would follow noise."""
    every = 1 + len(x) // _SMOOTHED_CASES
    x, y = x[::every], y[::every]
    if not np.ptp(x) or len(np.unique(((x - x.min()) / np.ptp(x)).round(6))) < 8:
        return []
    grid = np.linspace(x.min(), x.max(), 40)
    curve = lowess(y, x, frac=0.75 if len(x) > 50 else 1, it=0, xvals=grid)
    return [Line(grid, curve)] if np.isfinite(curve).all() else []
