"""Figures that any model can have: its predictions across one to three variables, and its influential cases."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from markupsafe import Markup

from covary.apa.style import symbol
from covary.apa.words import axis_label, capital
from covary.arrays import Floats, Mask
from covary.data.table import Sample
from covary.figures import model as figure
from covary.figures.model import Axis, Layer, Panel, Plot, cloud
from covary.models.equation import Equation
from covary.models.means import Means
from covary.models.outline import value_label
from covary.models.probing import Probe, Region, probing_values
from covary.models.result import ModelResult
from covary.stats.design.averages import Averages
from covary.stats.design.matrix import Coding
from covary.stats.diagnostics.influence import CaseMeasures

type Plots = dict[str, Plot | None]
MAX_PANELS = 6
MAX_SERIES = 8
MAX_CATEGORIES = 15
_MAX_BANDS = 3
_MAX_BUBBLES = 300
_MAX_FLAGGED = 3
_PLACES = {-1: "−1 " + symbol("SD"), 0: symbol("M"), 1: "+1 " + symbol("SD")}
_MAX_AVERAGED = 10_000  # rows, which put a probability within half a point or so


@dataclass(frozen=True)
class Surface:
    """A model's predictions, averaged over the variables that a figure does not show."""

    probe: Probe
    axis: Axis
    equation: Equation | None = None  # for predictions that are not on the linear scale
    points: int = 41  # along a curve

    @property
    def averages(self) -> Averages:
        return self.probe.averages

    @cached_property
    def _means(self) -> Means | None:
        return Means(self.equation, self.probe, _MAX_AVERAGED) if self.equation else None

    def overview(self, result: ModelResult) -> Plot | None:
        """A panel for each plain predictor, from 0. They share a scale unless that would flatten one."""
        plot = side_by_side([self.plot(term.variables) for term in result.clearest(self.probe.context.alpha)])
        if not plot or self.axis.limits:
            return plot
        tops = [1.03 * max(map(_top, panel.layers), default=0) for panel in plot.panels]
        tops = [max(tops)] * len(tops) if max(tops) < 2 * min(tops) else tops
        axes = (replace(self.axis, limits=(0, top)) for top in tops)
        return Plot([replace(panel, y=y) for panel, y in zip(plot.panels, axes, strict=True)])

    def products(self, result: ModelResult, points: Callable[[Sequence[str]], Floats | None] = lambda _: None) -> Plots:
        """A figure for each product and power, and one for its regions of significance."""
        figures = {}
        for number, term in enumerate(result.outline.higher_order[:MAX_PANELS], 1):
            figures[f"{term.kind}-{number}"] = self.plot(term.variables, self.probe.values, points(term.variables))
            regions: dict[str | None, Sequence[Region]] = {}
            if differences := result.group_differences.get(term.name):
                regions = dict(differences.regions.items())
            elif slopes := result.slopes.get(term.name):
                regions = {None: slopes.regions}
            shown = (
                level for level, own in regions.items() if len(own) > 1 and self._comparable(term.variables[0], level)
            )
            panels = [self._regions(term.variables, level, regions[level]) for level in shown]
            figures[f"regions-{number}"] = Plot(panels[:MAX_PANELS]) if panels else None
        return figures

    def plot(
        self, names: Sequence[str], values: Callable[[Coding], list[float]] = probing_values, y: Floats | None = None
    ) -> Plot | None:
        """The first continuous variable, or else the largest factor, goes across. The next makes lines, a third panels.

        `y` is drawn as points where each case belongs to a line. None when there would be too much to read.
        """
        codings = self.averages.design.codings
        across = max(names, key=lambda name: np.inf if codings[name].continuous else len(codings[name].discrete_values))
        others = [codings[name] for name in names if name != across]
        choices = [[{c.variable.name: value} for value in dict.fromkeys(values(c))] for c in others]
        unsplit: list[dict[str, float]] = [{}]
        series, held = [*choices, unsplit, unsplit][:2]
        if len(series) > MAX_SERIES or len(held) > MAX_PANELS or len(codings[across].discrete_values) > MAX_CATEGORIES:
            return None
        shown = None if any(coding.continuous for coding in others) else y
        panels = [self._panel(codings[across], series, fixed, shown) for fixed in held]
        if not self.equation and len(names) < len(self.averages.design.variables):
            panels = [replace(panel, y=replace(self.axis, label=f"{self.axis.label}, adjusted")) for panel in panels]
        return Plot(panels, same_scales=True)

    def _comparable(self, name: str, level: str | None) -> bool:
        """A difference from a very small group would tell of its members."""
        coding = self.averages.design.codings[name]
        sides = (coding.baseline, coding.variable.levels.index(level) if level else coding.high)
        return all(self._rows({name: side}).any() for side in sides)

    def _regions(self, names: Sequence[str], level: str | None, regions: Sequence[Region]) -> Panel:
        """The band is at 1 − alpha, so that it crosses 0 exactly at the bounds."""
        probe, (focal, moderator) = self.probe, (self.probe.design.codings[name] for name in names)
        grid = np.linspace(moderator.low, moderator.high, 61)
        rows = (probe.effect(names[0], level, {names[1]: value}) for value in grid)
        contrasts = (probe.estimates.contrast(row, 1 - probe.context.alpha) for row in rows)
        middle, low, high = np.array([(contrast.b, *contrast.ci) for contrast in contrasts]).T
        layers: list[Layer] = [figure.Band(grid, low, high), figure.Guide("y")]
        layers += [*(figure.Guide("x", region.low) for region in regions[1:]), figure.Line(grid, middle)]
        label = capital(f"{level} − {focal.variable.reference}") if level else f"Slope of {focal.variable.label}"
        return Panel(Axis(axis_label(moderator.variable)), Axis(label), layers)

    def _panel(
        self, across: Coding, series: Sequence[Mapping[str, float]], held: Mapping[str, float], y: Floats | None
    ) -> Panel:
        layers: list[Layer] = []
        for i, line in enumerate(series):
            fixed, label = {**line, **held}, self._label(line, placed=True)
            if across.continuous:
                layers += self._curve(across, fixed, y, i, label, band=len(series) <= _MAX_BANDS)
            else:
                values = np.array(across.discrete_values)
                shown = np.flatnonzero([self._rows({**fixed, across.variable.name: v}).any() for v in values])
                middle, low, high = self._predict(across, values, fixed)[:, shown]
                places = shown.astype(float) + (i - (len(series) - 1) / 2) * 0.06
                layers += [figure.Estimates(places, middle, low, high, len(series) > 1, i, label)] if shown.size else []
        categories = (
            () if across.continuous else [capital(value_label(across, across.shown(v))) for v in across.discrete_values]
        )
        return Panel(Axis(axis_label(across.variable), categories=categories), self.axis, layers, self._label(held))

    def _curve(
        self, across: Coding, fixed: Mapping[str, float], y: Floats | None, series: int, label: str | None, band: bool
    ) -> list[Layer]:
        """A group's line runs only as far as the group's own cases do."""
        if not (rows := self._rows(fixed)).any():
            return []
        x = self.averages.columns[across.variable.name][rows]
        grid = np.linspace(x.min(), x.max(), self.points)
        middle, low, high = self._predict(across, grid, fixed)
        layers: list[Layer] = [figure.Band(grid, low, high, series)] if band and np.isfinite(low).all() else []
        if y is not None:
            layers.append(cloud(x, y[rows], series, label))
        return [*layers, figure.Line(grid, middle, series, label)]

    def _rows(self, fixed: Mapping[str, float]) -> Mask:
        """The cases in a group. A group so small that its mean would tell of its members has none."""
        rows: Mask = np.ones(len(self.probe.context.sample), dtype=np.bool_)
        codings = self.averages.design.codings
        for name, value in fixed.items():
            if not codings[name].continuous:
                rows &= self.averages.columns[name] == value
        rare = any(
            group.items() <= {(name, codings[name].shown(value)) for name, value in fixed.items()}
            for group in self.probe.rare
        )
        return np.zeros_like(rows) if rare or rows.sum() < self.probe.context.min_cell else rows

    def _predict(self, across: Coding, values: Floats, fixed: Mapping[str, float]) -> Floats:
        places = ({**fixed, across.variable.name: value} for value in values)
        if self._means:
            return np.array([(each.mean, *each.ci) for each in map(self._means.adjusted, places)]).T
        rows, confidence = map(self.averages.row, places), self.probe.context.confidence
        return np.array([(c.b, *c.ci) for c in (self.probe.estimates.contrast(row, confidence) for row in rows)]).T

    def _label(self, fixed: Mapping[str, float], placed: bool = False) -> str | None:
        """With `placed`, it says which values are the mean and one SD from it."""
        for name, value in fixed.items():
            coding = self.averages.design.codings[name]
            label = f"{axis_label(coding.variable)}: {capital(value_label(coding, coding.shown(value)))}"
            places = (place for z, place in _PLACES.items() if value == coding.mean + z * coding.sd)
            place = next(places, None) if placed and coding.continuous else None
            return Markup("{} ({})").format(label, place) if place else label
        return None


def _top(layer: Layer) -> float:
    return float(max(np.nanmax(getattr(layer, key), initial=0) for key in vars(layer).keys() & {"y", "high"}))


def side_by_side(plots: Sequence[Plot | None]) -> Plot | None:
    panels = [panel for plot in plots if plot for panel in plot.panels]
    return Plot(panels[:MAX_PANELS]) if panels else None


def case_names(x: Floats, y: Floats, rows: Sequence[int], sample: Sample) -> list[Layer]:
    """Cases at one point share a label, and copies of a row, as under frequency weights, are named once."""
    places: dict[tuple[float, ...], dict[str, None]] = {}
    for row in (row for row in rows if np.isfinite(y[row])):
        place = tuple(float(f"{value:.9g}") for value in (x[row], y[row]))
        places.setdefault(place, {})[sample.case(row).shown(sample.name_cases)] = None
    texts = [", ".join(names) for names in places.values()]
    across, up = np.reshape(list(places), (-1, 2)).T
    return [figure.Names(across, up, texts)] if places else []


def influence_plot(measures: CaseMeasures, sample: Sample, named: Sequence[int] = ()) -> Plot | None:
    """In a large sample, only the most influential cases are circles, and the rest are a cloud.

    The `named` rows are labelled, and so are the one with most leverage and those with the largest Cook's distances.
    """
    leverage, studentized = measures.leverage, measures.studentized
    rows = np.flatnonzero(np.isfinite(studentized))
    # In a balanced design every case has the same leverage, and the plot would be a line.
    if not rows.size or np.ptp(leverage[rows]) < 1e-9 * leverage.max():
        return None
    layers: list[Layer] = [figure.Guide("y", -2), figure.Guide("y", 2), figure.Guide("x", 2 * float(leverage.mean()))]
    labelled = [*named, int(rows[leverage[rows].argmax()]), *measures.flagged()[:_MAX_FLAGGED].tolist()]
    if len(rows) > _MAX_BUBBLES:
        dots = cloud(leverage, studentized)
        layers.append(replace(dots, counts=np.ones_like(dots.counts)))  # size is kept for Cook's distance
        largest = np.argpartition(measures.cooks[rows], -_MAX_BUBBLES // 10)[-_MAX_BUBBLES // 10 :]
        rows = rows[np.sort(largest)]
    layers.append(figure.Bubbles(leverage[rows], studentized[rows], measures.cooks[rows]))
    layers += case_names(leverage, studentized, labelled, sample)
    return Plot([Panel(Axis("Leverage", bounded=True), Axis("Studentized deleted residual"), layers)])


def drawn(figures: Mapping[str, Plot | None]) -> dict[str, Plot]:
    return {key: plot for key, plot in figures.items() if plot}
