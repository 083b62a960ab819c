"""Plots and scatterplot matrices: panels in a grid, above their legend.

The margins come from the measured labels, since matplotlib's layout engines draw a figure several times to find them.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from markupsafe import Markup
from matplotlib import rcParams
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.lines import Line2D

from covary.apa.numbers import integer
from covary.arrays import Floats, Integers
from covary.figures.axes import SPILL, Ruler, Scale, span
from covary.figures.layers import DOT_OPACITY, DotSizes, draw_layers, marker
from covary.figures.model import Axis, Estimates, Layer, Line, Panel, Plot, Points, ScatterMatrix
from covary.figures.paper import MAX_HEIGHT, MAX_WIDTH
from covary.figures.style import look, size_of
from covary.figures.text import wrap

_FRAME_HEIGHTS = {2: 138, 3: 104, 4: 76, 5: 60}  # by the number of columns
_NARROW_LETTERS = 26  # of the names of categories, which stand level across a third of the page
_ROW_GAP, _KEY_GAP, _DOTS_KEY = 9, 5, 22


@dataclass(frozen=True)
class _Cell:
    row: int
    column: int
    x: Scale
    y: Scale
    layers: Sequence[Layer]
    title: str | None = None


def draw_plot(figure: Figure, plot: Plot) -> None:
    panels = plot.panels or [Panel(Axis(""), Axis(""), [])]
    columns = {1: 1, 2: 2, 4: 2}.get(len(panels), 3 if len(panels) <= 12 else 4 if len(panels) <= 20 else 5)
    letters = max(len(p.x.categories) * len(word) for p in panels for word in " ".join(p.x.categories).split(" "))
    columns = 2 if len(panels) == 3 and letters > _NARROW_LETTERS else columns
    cells = []
    for i, panel in enumerate(panels):
        alike = panels if plot.same_scales else [panel]
        # Only panels that show the same variable can share its scale across.
        x = span(panel.x, [(layer, False) for p in alike if p.x.label == panel.x.label for layer in p.layers])
        y = span(panel.y, [(layer, True) for p in alike for layer in p.layers])
        cells.append(_Cell(i // columns, i % columns, x, y, panel.layers, panel.title))
    # What all panels share is said once in each row.
    if len({panel.y.label for panel in panels}) == 1:
        one_scale = all(cell.y == cells[0].y for cell in cells)
        for i, cell in enumerate(cells):
            y = replace(cell.y, axis=replace(cell.y.axis, label=""), ticks="bare" if one_scale else "labelled")
            cells[i] = replace(cell, y=y) if cell.column else cell
    single_width, single_height = np.array(rcParams["figure.figsize"]) * 72
    height = max(_FRAME_HEIGHTS.get(columns, single_height - 38), *(len(p.y.categories) * 14 for p in panels))
    _draw_grid(figure, cells, min(single_width, MAX_WIDTH) if columns == 1 else MAX_WIDTH, height, plot.counted)


def draw_matrix(figure: Figure, matrix: ScatterMatrix) -> None:
    """The cells are square, so that a variable is placed alike whether it runs across or up."""
    scales, count = [], len(matrix.labels) - 1
    for k, label in enumerate(matrix.labels):
        shown = [(layer, k == cell[0]) for cell, layers in matrix.cells.items() if k in cell for layer in layers]
        scales.append(span(Axis(label, categories=matrix.categories.get(k, ())), shown))
    inner = [replace(scale, axis=Axis(""), ticks="none") for scale in scales]
    cells = [
        _Cell(i - 1, j, scales[j] if i == count else inner[j], inner[i] if j else scales[i], layers)
        for (i, j), layers in matrix.cells.items()
    ]
    _draw_grid(figure, cells, MAX_WIDTH, 70 + 110 / count, matrix.counted, square=True)


def _draw_grid(
    figure: Figure, cells: Sequence[_Cell], width: float, height: float, counted: bool, square: bool = False
) -> None:
    """`width` is the most for the whole figure, and `height` the most for one frame."""
    rows, columns = np.array([(cell.row, cell.column) for cell in cells]).T
    shrink, smallest = 8 / 9 if square or len(cells) > 1 else 1, 20 if square else 40
    keys = _series_key(figure, [layer for cell in cells for layer in cell.layers], width)
    # The margins depend on the frame's size and the size on the margins, so the height is settled in a few rounds.
    while True:
        ups = [Ruler(cell.y, height, True, shrink) for cell in cells]
        up_depths, lefts = _margins(ups, columns)
        lefts = lefts.clip(min=SPILL)
        across = max((width - lefts.sum()) / len(lefts) - SPILL - 1, smallest)
        across = min(across, height) if square else across
        alongs = [Ruler(cell.x, across, False, shrink) for cell in cells]
        along_depths, bottoms = _margins(alongs, rows)
        titles = [wrap(cell.title, size_of("axes.titlesize") * shrink, across + SPILL) for cell in cells]
        top = max(title.height for title in titles) + 6
        row_ends = np.cumsum(top + height + bottoms + _ROW_GAP) - _ROW_GAP
        excess = row_ends[-1] + _height(keys) + _DOTS_KEY * counted - MAX_HEIGHT
        fitting = max(min(height - math.ceil(excess / len(bottoms)), across if square else height), smallest)
        if fitting >= height:
            break
        height = fitting

    dots = DotSizes.fitting((cell.layers for cell in cells), across * height)
    keys += _dots_key(figure, dots)
    column_ends = np.cumsum(lefts + across + SPILL + 1)
    size = np.array([column_ends[-1], row_ends[-1] + _height(keys)])
    figure.set_size_inches(*size / 72)
    for k, key in enumerate(keys):  # each is centred under the panels if it can be
        middle = min((lefts[0] + size[0] - SPILL) / 2, size[0] - key.get_window_extent().width / 2 - 1)
        key.set_bbox_to_anchor((middle / 72, (_height(keys[k + 1 :]) + 1) / 72), figure.dpi_scale_trans)
    for cell, along, up, title in zip(cells, alongs, ups, titles, strict=True):
        corner = column_ends[cell.column] - SPILL - 1 - across, size[1] - row_ends[cell.row] + bottoms[cell.row]
        axes = figure.add_axes((*corner / size, *(across, height) / size))
        along.draw(axes, along_depths[cell.row])
        up.draw(axes, up_depths[cell.column])
        axes.set_title(str(title), y=1, pad=3, va="bottom", size=title.size)
        draw_layers(axes, cell.layers, dots)


def _margins(rulers: Sequence[Ruler], lines: Integers) -> tuple[Floats, Floats]:
    """For each row or column, the depth at which its labels line up, and all the room that its axes need."""
    most = np.zeros((lines.max() + 1, 2))
    np.maximum.at(most, lines, [(ruler.depth, ruler.label.height) for ruler in rulers])
    return most[:, 0], most.sum(axis=1) + 1


def _height(keys: Sequence[Legend]) -> float:
    return sum(key.get_window_extent().height + _KEY_GAP for key in keys)


def _series_key(figure: Figure, layers: Sequence[Layer], room: float) -> list[Legend]:
    drawn = [layer for layer in layers if isinstance(layer, Points | Line | Estimates)]
    labelled = list(dict.fromkeys((layer.series, layer.label) for layer in drawn if layer.label))
    # "Sex: male" and "Sex: female" become a heading and two entries.
    starts = {_start(label) for _, label in labelled}
    heading = starts.pop() if len(starts) == 1 and len(labelled) > 1 else ""
    grouped = len({layer.series for layer in drawn if isinstance(layer, Points)}) > 1
    entries = []
    for series, label in labelled:
        alike = [each for each in drawn if each.series == series and (each.label == label or grouped)]
        lined = any(isinstance(each, Line) or (isinstance(each, Estimates) and each.joined) for each in alike)
        sample = Line2D([], [], linestyle=look(series)["linestyle"] if lined else "none", **marker(series, 5))
        if all(isinstance(each, Line) for each in alike):
            sample.set_marker("none")
        entries.append((sample, label.partition(": ")[2] if heading else label))
    length = 1 if all(isinstance(layer, Points) for layer in drawn) else 3
    return [_key(figure, heading, entries, room, length)] if entries else []


def _start(label: str) -> str:
    start = label.partition(": ")[0] if ": " in label else ""
    return start.unescape() if isinstance(start, Markup) else start


def _dots_key(figure: Figure, dots: DotSizes) -> list[Legend]:
    if dots.most == 1:
        return []
    rounded = [d * 10**p for p in range(len(str(dots.most))) for d in (1, 2, 3, 4, 5, 6, 8) if d * 10**p <= dots.most]
    counts = sorted({1, min(rounded, key=lambda count: abs(count - rounded[-1] * 0.42)), rounded[-1]})
    entries = [(Line2D([], [], visible=False), "Cases per dot:")]
    for count, diameter in zip(counts, dots.diameters(np.array(counts)), strict=True):
        entries.append((Line2D([], [], linestyle="none", alpha=DOT_OPACITY, **marker(0, diameter)), integer(count)))
    return [_key(figure, "", entries, MAX_WIDTH, 1.5)]


def _key(figure: Figure, title: str, entries: Sequence[tuple[Line2D, str]], room: float, sample: float) -> Legend:
    """`sample` is the width of each entry's sample, in ems."""
    size = size_of("legend.fontsize")
    texts = [wrap(label, size, room - 60, 2) for _, label in entries]
    widths = [text.width + (sample + 1.9) * size for text in texts]
    fitting = len(texts) if sum(widths) < room else max(int(room / max(widths)), 1)
    return figure.legend(
        [handle for handle, _ in entries],
        list(map(str, texts)),
        title=str(wrap(title, size, room - 20, 2)),
        title_fontsize=size,
        loc="lower center",
        ncols=math.ceil(len(texts) / math.ceil(len(texts) / fitting)),
        handlelength=sample,
        handletextpad=0.4,
        columnspacing=1.4,
        borderaxespad=0,
    )
