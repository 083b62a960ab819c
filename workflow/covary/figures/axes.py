"""An axis: the range that it shows, its ticks and its label, and the room that they take."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from covary.apa import numbers
from covary.arrays import Floats
from covary.figures.model import Axis, Band, Bubbles, Estimates, Guide, Layer, Points
from covary.figures.style import setting, size_of
from covary.figures.text import Block, line_height, longest_word, wrap

SPILL = 7  # how far text may pass the end of an axis
_WIDEST_TICK = 110
_TINY = 1e-280  # to matplotlib, anything much smaller is zero


@dataclass(frozen=True)
class Scale:
    axis: Axis
    low: float
    high: float
    whole: bool = False  # the data are whole numbers, so the ticks are too
    ticks: Literal["labelled", "bare", "none"] = "labelled"


def span(axis: Axis, layers: Sequence[tuple[Layer, bool]]) -> Scale:
    """The scale that holds each layer's values, either upwards or across."""
    arrays = [values[np.isfinite(values)] for layer, upright in layers for values in _extents(layer, upright)]
    values = np.array(axis.limits) if axis.limits and np.isfinite(axis.limits).all() else np.hstack([[], *arrays])
    if axis.categories and not axis.limits:
        return Scale(axis, float(values.min(initial=-0.5)), float(values.max(initial=len(axis.categories) - 0.5)))
    low, high = (float(values.min()), float(values.max())) if len(values) else (0, 1)
    if high - low <= max(abs(high) * 1e-13, _TINY):
        reach = 1 if 1 <= abs(high) < 1e4 or abs(high) < _TINY else abs(high) / 2
        return Scale(axis, low - reach, high + reach)
    whole = high - low > 1 and any(len(each) > 2 and np.ptp(each) and (each % 1 == 0).all() for each in arrays)
    # Large marks, and groups that stand side by side, need more room at the ends.
    few = len(np.unique(np.hstack([[], *(e.y if up else e.x for e, up in layers if isinstance(e, Points))])))
    large = any(isinstance(layer, Bubbles) for layer, _ in layers) or 0 < few <= 15
    padding = (high - low) * (0.08 if large else 0.04)
    # Rounded, so that the places of the ticks do not give away the outermost cases.
    unit = 10.0 ** math.floor(math.log10(high - low)) / 25
    return Scale(axis, math.floor((low - padding) / unit) * unit, math.ceil((high + padding) / unit) * unit, whole)


def _extents(layer: Layer, upright: bool) -> Iterable[Floats]:
    match layer:
        case Guide():
            return [np.array([layer.at])] if layer.along == "xy"[upright] else []
        case Band():
            return [layer.low, layer.high] if upright else [layer.x]
        case Estimates() if upright:
            return [values for values in (layer.y, layer.low, layer.high) if values is not None]
    return [layer.y if upright else layer.x]


class Ruler:
    """A scale's label and ticks, worded to fit an axis of so many points. `shrink` is for the text of small panels."""

    def __init__(self, scale: Scale, length: float, upright: bool, shrink: float) -> None:
        self._scale, self._length, self._upright, self._turned = scale, length, upright, False
        self._size = size_of(f"{'xy'[upright]}tick.labelsize") * shrink
        label_size = max(size_of("axes.labelsize") * shrink, self._size)
        self.label = wrap(scale.axis.label, label_size, length + SPILL - 3, max_lines=3 if length > 90 else 4)
        self._ticks = {} if scale.ticks == "none" else self._named() if scale.axis.categories else self._numbered()
        if scale.ticks == "bare":
            self._ticks = dict.fromkeys(self._ticks, wrap("", self._size))
        sideways, tick = upright or self._turned, f"{'xy'[upright]}tick.major"
        text = max((text.width if sideways else text.height for text in self._ticks.values()), default=0)
        self.depth: float = setting(f"{tick}.size") + setting(f"{tick}.pad") + text + 4 if self._ticks else 0

    def draw(self, axes: Axes, depth: float) -> None:
        """The label stands at `depth`, which lines it up with the labels of other panels."""
        axis, limit = (axes.yaxis, axes.set_ylim) if self._upright else (axes.xaxis, axes.set_xlim)
        limit(self._scale.low, self._scale.high)
        if self._scale.ticks == "none":
            axis.set(visible=False, ticks=[])  # or it would make ticks that it never draws
            return
        axis.set_tick_params(labelsize=self._size, labelrotation=90 * self._turned)
        centred = {"va": "center"} if self._upright and self._scale.axis.categories else {}  # on all their lines
        axis.set_ticks(list(self._ticks), list(map(str, self._ticks.values())), minor=False, in_layout=False, **centred)
        axis.set_label_text(str(self.label), size=self.label.size)
        x, y = (-depth / axes.bbox.width, 0.5) if self._upright else (0.5, -depth / axes.bbox.height)
        axis.set_label_coords(x, y)

    def _numbered(self) -> dict[float, Block]:
        """As many round numbers as stand clear of one another."""
        scale = self._scale
        for bins in range(min(int(3 + self._length / (33 if self._upright else 48)), 9), 0, -1):
            locator = MaxNLocator(bins, steps=[1, 2, 5, 10], integer=scale.whole, min_n_ticks=min(bins, 2))
            values = locator.tick_values(scale.low, scale.high)
            decimals = max(0, -math.floor(math.log10((values[1] - values[0]) * 1.1)))
            ticks, edges = {}, []
            for value in values:
                text = wrap(self._printed(round(value, decimals), decimals), self._size)
                at = (value - scale.low) / (scale.high - scale.low) * self._length
                half = (text.size if self._upright else text.width) / 2
                overhang = max(half - SPILL, 0)
                if overhang <= at <= self._length - overhang and (text.width <= _WIDEST_TICK or not self._upright):
                    ticks[value] = text
                    edges.append((at - half, at + half))
            if ticks and all(start - end > 0.6 * self._size for (_, end), (start, _) in pairwise(edges)):
                return ticks
        return {}

    def _printed(self, value: float, decimals: int) -> str:
        axis = self._scale.axis
        if axis.bounded or axis.limits == (0, 1):
            return numbers.bounded(value, max(decimals, 2))
        is_year = "year" in axis.label.lower() and 1400 < self._scale.low < self._scale.high < 2200
        return numbers.fixed(value, decimals).replace(",", "" if is_year else ",")

    def _named(self) -> dict[float, Block]:
        """Names that are too wide to stand side by side read upwards."""
        scale, size = self._scale, self._size
        slot = self._length / (scale.high - scale.low)
        names = [(i, name) for i, name in enumerate(scale.axis.categories) if scale.low <= i <= scale.high]
        if not self._upright and all(longest_word(name, size) <= slot - 3 for _, name in names):
            return {i: wrap(name, size, slot - 3, 4) for i, name in names}
        self._turned, lines = not self._upright, slot / line_height(size)
        room, max_lines = min(max(self._length * 0.4, 50), 90), min(3, max(1, int(lines - 0.3)))
        return {i: wrap(name, size, room, max_lines) for i, name in names[:: math.ceil(1 / lines)]}
