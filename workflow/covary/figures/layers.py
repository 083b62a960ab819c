"""Draws a panel's layers.

Single cases are drawn as pixels, on a lattice as coarse as one case's mark, so that no file holds their values.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.collections import PathCollection
from matplotlib.colors import to_rgba
from matplotlib.markers import MarkerStyle
from matplotlib.transforms import Affine2D
from PIL import Image

from covary.arrays import Floats, Integers
from covary.figures.model import Band, Bubbles, Estimates, Guide, Layer, Line, Names, Points
from covary.figures.names import name_points
from covary.figures.style import MUTED, look

DOT_OPACITY = 0.55
_EQUAL_WEIGHT = {"^": 1.15, "v": 1.15, "s": 0.88, "D": 0.85}  # against a circle
_SMALLEST_BUBBLE = 2.5


@dataclass(frozen=True)
class DotSizes:
    """Area grows in step with the count, from `smallest` for one case to `largest` for the `most`."""

    smallest: float
    largest: float
    most: int

    @classmethod
    def fitting(cls, panels: Iterable[Iterable[Layer]], area: float) -> DotSizes:
        """One scale for all of a figure's panels, each of which has this area."""
        counts = [[layer.counts for layer in layers if isinstance(layer, Points)] for layers in panels]
        most = max((int(each.max(initial=1)) for panel in counts for each in panel), default=1)
        spacing = math.sqrt(area / max([1, *(sum(map(len, panel)) for panel in counts)]))
        single = min(max(1.2 + spacing * 0.12, 1.7), 4, 1.3 + math.sqrt(area) / 70)
        largest = min(single * math.sqrt(most), max(single * 1.5, min(spacing * 0.75, math.sqrt(area) / 9, 15)))
        return cls(max(largest / math.sqrt(most), min(single, 1.1 + spacing * 0.03)), largest, most)

    def diameters(self, counts: Integers) -> Floats:
        return np.asarray(np.sqrt(np.interp(counts, [1, self.most], [self.smallest**2, self.largest**2])))


def marker(series: int, diameter: float) -> dict[str, Any]:
    """The properties of a `Line2D` that shows a series' marker."""
    style = look(series)
    hollow, size = style["fillstyle"] == "none", diameter * _EQUAL_WEIGHT.get(style["marker"], 1)
    fill = {"mfc": "white" if hollow else style["color"], "mew": 1.0 * hollow, "fillstyle": "full"}
    return {"color": style["color"], "marker": style["marker"], "markersize": size, **fill}


def draw_layers(axes: Axes, layers: Sequence[Layer], dots: DotSizes) -> None:
    cases = [layer for layer in layers if isinstance(layer, Points | Bubbles) and len(layer.x)]
    lattice = _Lattice(axes.viewLim.p0, np.divide(axes.viewLim.size, axes.bbox.size) * dots.smallest)
    for layer in layers:
        match layer:
            case Band():
                band = lattice.trimmed(layer, "low", "high") if cases else layer
                axes.fill_between(band.x, band.low, band.high, fc=(look(band.series)["color"], 0.15), ec="none")
            case Guide():
                _guide(axes, layer)
            case Line():
                line = lattice.trimmed(layer, "y") if cases else layer
                x, y = lattice.snapped(line).T if line.cases else (line.x, line.y)
                _line(axes, x, y, line.series, as_pixels=line.cases)
            case Estimates():
                _estimates(axes, layer)
    if cases:
        _cloud(axes, cases, lattice, dots)
    for names in (layer for layer in layers if isinstance(layer, Names)):
        name_points(axes, lattice.snapped(names, cases), names.texts)


@dataclass(frozen=True)
class _Lattice:
    """Across and up, in the units of the data."""

    origin: Floats
    steps: Floats

    def snapped(self, layer: Points | Bubbles | Names | Line, among: Sequence[Points | Bubbles] = ()) -> Floats:
        """Values that were recorded more coarsely than a mark is wide, as ratings are, stay at their ticks."""
        places = np.column_stack([layer.x, layer.y])
        everyone = np.vstack([places, *(np.column_stack([each.x, each.y]) for each in among)])
        units = everyone / 10.0 ** np.ceil(np.log10(self.steps))
        coarse = np.isclose(units, units.round(), rtol=0, atol=1e-6).all(axis=0)
        return np.where(coarse, places, self.origin + ((places - self.origin) / self.steps).round() * self.steps)

    def trimmed[Curve: (Line, Band)](self, curve: Curve, *heights: str) -> Curve:
        """A fitted curve runs from the first case to the last, and so its ends are drawn in to the lattice."""
        x, origin, step = curve.x, self.origin[0], self.steps[0]
        if not (len(x) > 1 and np.isfinite(x).all() and np.ptp(np.diff(x)) < step / 99 and np.ptp(x) > 3 * step):
            return curve
        first, last = math.ceil((x.min() - origin) / step), math.floor((x.max() - origin) / step)
        along, order = origin + np.linspace(first, last, len(x)) * step, x.argsort()
        values: dict[str, Any] = {name: np.interp(along, x[order], getattr(curve, name)[order]) for name in heights}
        return replace(curve, x=along, **values)


def _guide(axes: Axes, guide: Guide) -> None:
    x, y, at = axes.get_xlim(), axes.get_ylim(), (guide.at, guide.at)
    ends = {"x": (at, y), "y": (x, at), "diagonal": (x, x)}[guide.along]
    axes.plot(*ends, marker="", color=MUTED, linewidth=0.6, linestyle=(0, (2, 3.3)), zorder=1.6)


def _line(axes: Axes, x: Floats, y: Floats, series: int, as_pixels: bool = False) -> None:
    style, width = look(series), rcParams["lines.linewidth"] * (1 if axes.bbox.width > 110 else 0.8)
    axes.plot(x, y, marker="", color=style["color"], ls=style["linestyle"], lw=width, rasterized=as_pixels, zorder=3)


def _estimates(axes: Axes, means: Estimates) -> None:
    if means.joined:
        _line(axes, means.x, means.y, means.series)
    if means.low is not None and means.high is not None:
        # One broken line, since `errorbar` refuses limits that do not hold their estimate.
        bars = np.column_stack([means.low, means.high, np.full(len(means.x), np.nan)]).ravel()
        colour, cap = look(means.series)["color"], 2 * rcParams["errorbar.capsize"]
        axes.plot(means.x.repeat(3), bars, "_-", color=colour, lw=1, ms=cap, solid_capstyle="butt", zorder=3)
    axes.plot(means.x, means.y, linestyle="none", zorder=4, **marker(means.series, rcParams["lines.markersize"]))


def _cloud(axes: Axes, layers: Sequence[Points | Bubbles], lattice: _Lattice, dots: DotSizes) -> None:
    """The groups are shuffled together, with the largest marks lowest, so that none is painted over another."""
    places = np.vstack([lattice.snapped(layer, layers) for layer in layers])
    diameters = np.hstack([_diameters(axes, layer, dots) for layer in layers])
    owners = np.repeat(np.arange(len(layers)), [len(layer.x) for layer in layers])
    point = axes.viewLim.width / axes.bbox.width
    places[:, 0] += _dodges(layers, places[:, 0] / point, dots, axes.bbox.width)[owners] * point
    # Sorted before the shuffle, so that the order of painting tells nothing of the order of the cases.
    order = np.random.default_rng(0).permutation(np.lexsort([diameters, owners, *places.T]))
    order = order[np.argsort(-diameters[order], kind="stable")]
    marks = [_dot(layer) for layer in layers]
    styled = order if np.ptp(owners) or np.ptp(diameters) else order[:1]  # a single mark is drawn once, and stamped
    paths, fills, edges = zip(*(marks[owner] for owner in owners[styled]), strict=True)
    cloud = _Cloud(paths, diameters[styled] ** 2, offsets=places[order], fc=np.array(fills), ec=np.array(edges))
    cloud.set(lw=0.6, zorder=2, clip_on=False)
    axes.add_collection(cloud, autolim=False)


class _Cloud(PathCollection):
    """Drawn as pixels, on a canvas the size of its panel. `rasterized` would fill and search the whole figure's."""

    axes: Axes

    def draw(self, renderer: RendererBase) -> None:
        zoom = renderer.get_image_magnification()
        corner, far = (self.axes.bbox.get_points() * zoom).round().astype(int)
        width, height = far - corner
        canvas = RendererAgg(width, height, self.axes.figure.dpi * zoom)  # type: ignore[no-untyped-call]
        pixels = np.asarray(canvas.buffer_rgba())  # type: ignore[no-untyped-call]
        # Clear pixels take a mark's colour, which is quicker to compress than white and leaves no pale fringe.
        pixels[:] = np.tile(np.round(np.asarray(self.get_facecolor())[0] * (255, 255, 255, 0)).astype("u1"), (width, 1))
        self.set_transform(Affine2D().scale(zoom))
        self.set_offset_transform(self.axes.transData + Affine2D().scale(zoom).translate(*-corner))
        super().draw(canvas)
        left, top, right, bottom = Image.fromarray(pixels).getbbox() or (0, 0, 1, 1)
        x, y = np.add(corner, (left, height - bottom)) / zoom
        renderer.draw_image(renderer.new_gc(), x, y, pixels[top:bottom, left:right][::-1])


def _diameters(axes: Axes, layer: Points | Bubbles, dots: DotSizes) -> Floats:
    if isinstance(layer, Points):
        return dots.diameters(layer.counts)
    areas = np.nan_to_num(layer.areas, posinf=0).clip(min=0)
    diameters = min(axes.bbox.size) / 9 * np.sqrt(areas / (areas.max() or 1))
    return np.asarray(diameters.round().clip(min=_SMALLEST_BUBBLE))


def _dodges(layers: Sequence[Points | Bubbles], x: Floats, dots: DotSizes, width: float) -> Floats:
    """Where x has few values, the groups would coincide, and so they stand side by side. All are in points."""
    groups, ranks = np.unique([getattr(layer, "series", 0) for layer in layers], return_inverse=True)
    gaps = np.diff(np.unique(x[np.isfinite(x)]))
    step = min(gaps.min(initial=99) * 0.7 / len(groups), dots.largest * 0.8, width / 10 / len(groups))
    crowded = len(gaps) < 15 and step > dots.smallest * 0.5
    return np.asarray((ranks - (len(groups) - 1) / 2) * step * crowded)


def _dot(layer: Points | Bubbles) -> tuple[Any, Any, Any]:
    """The outline, fill and edge of a layer's marks."""
    style = look(layer.series) if isinstance(layer, Points) else look(0) | {"marker": "o", "fillstyle": "none"}
    shape = MarkerStyle(style["marker"]).scaled(_EQUAL_WEIGHT.get(style["marker"], 1))
    hollow = style["fillstyle"] == "none"
    fill, edge = to_rgba(style["color"], DOT_OPACITY * (not hollow)), to_rgba(style["color"], 0.85 * hollow)
    return shape.get_path().transformed(shape.get_transform()), fill, edge
