"""Fits a table to the page: column widths, decimal alignment, a smaller type size, and at last a split.

Neither browsers nor WeasyPrint align on a decimal point, and measuring cells is the slowest part of making a PDF.
So widths are measured here, in ems of the PDF's Times-like face, and the page takes them as they are.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

from lxml.html import HtmlElement
from markupsafe import Markup, escape
from PIL import ImageFont

from covary.apa.table import Cell, Column, Marked, Row, Table
from covary.figures.paper import SERIF
from covary.report.tidy import as_text

SIZES = (11, 10, 9)  # points, tried in turn
GAP = 0.7  # between the text of neighbouring columns
INDENT = 1.0
WRAPPED_TEXT = 10.0  # text may wrap to this width before the type shrinks
MARK_SCALE = 0.75
_FACE = ImageFont.truetype(SERIF, 1000, layout_engine=ImageFont.Layout.BASIC)
_NUMBER = re.compile(r"([<>]?\s?[−+]?[\d,]*)(\.\d+%?|%|)")


@dataclass(frozen=True)
class PlacedCell:
    content: Markup
    align: str
    left: float = 0  # padding that brings the decimal points of a centred column into line
    right: float = 0


@dataclass(frozen=True)
class PlacedRow:
    cells: Sequence[PlacedCell]
    indent: int
    spans: bool


@dataclass(frozen=True)
class Part:
    """As many columns as fit across the page."""

    columns: Sequence[Column]
    percents: Sequence[float]
    rows: Sequence[PlacedRow]
    size: int
    ems: float  # the least width, below which a narrow screen scrolls

    @property
    def spanners(self) -> list[tuple[str | None, list[Column]]]:
        return [(spanner, list(columns)) for spanner, columns in groupby(self.columns, lambda column: column.spanner)]


@dataclass(frozen=True)
class _Measured:
    column: Column
    cells: Sequence[PlacedCell]
    least: float
    natural: float


def lay_out(table: Table, page_points: float) -> list[Part]:
    measured = [_measure(table, index) for index in range(len(table.columns))]
    needed = sum(column.least for column in measured)
    size = next((size for size in SIZES if needed * size <= page_points), SIZES[-1])
    room = page_points / size
    splits = [list(_split(measured, room * share / 20)) for share in range(20, 10, -1)]
    groups = min(reversed(splits), key=len)  # the most even of those with the fewest parts
    return [_part(table.rows, group, size, room, continued=group is not groups[0]) for group in groups]


@lru_cache(maxsize=8192)
def ems(text: str) -> float:
    """The face has no Chinese, Japanese or Korean, whose letters are square."""
    narrow = [letter for letter in text if unicodedata.east_asian_width(letter) not in "WF"]
    return _FACE.getlength("".join(narrow).replace("\u2060", "")) / 1000 + len(text) - len(narrow)


def type_size(table: HtmlElement) -> int:
    return next((size for size in SIZES if f"size-{size}" in table.classes), SIZES[0])


def column_percents(table: HtmlElement) -> list[float]:
    return [float(share) for share in re.findall(r"([\d.]+)%", " ".join(table.xpath("colgroup/col/@style")))]


def _text(cell: Cell) -> str:
    content = cell.text if isinstance(cell, Marked) else cell
    return as_text(content) if isinstance(content, Markup) else content


def _mark_width(cell: Cell) -> float:
    mark = cell.mark if isinstance(cell, Marked) else ""
    return ems(mark) * (1 if "*" in mark else MARK_SCALE)


def _content(cell: Cell) -> Markup:
    if not isinstance(cell, Marked):
        return escape(cell)
    raised = cell.mark if "*" in cell.mark or not cell.mark else Markup("<sup>{}</sup>").format(cell.mark)
    return escape(cell.text) + raised


def _longest_word(text: str) -> float:
    return min(max(map(ems, text.split()), default=0), WRAPPED_TEXT * 1.5)


def _measure(table: Table, index: int) -> _Measured:
    column = table.columns[index]
    cells = [row.cells[index] if 1 < len(row.cells) > index else "" for row in table.rows]
    indents = [row.indent * INDENT * (index == 0) for row in table.rows]
    natural = max((ems(_text(c)) + _mark_width(c) + i for c, i in zip(cells, indents, strict=True)), default=0)
    if column.align == "decimal":
        placed, least = _aligned(cells)
        natural = max(natural, least)
    else:
        placed = [PlacedCell(_content(cell), column.align) for cell in cells]
        words = (_longest_word(_text(cell)) + indent for cell, indent in zip(cells, indents, strict=True))
        least = max(min(natural, WRAPPED_TEXT), *words, 0)
    heading, *below = map(_text, column.heading.split(Markup("<br>")))  # a line below the first never wraps
    sharing = sum(other.spanner == column.spanner for other in table.columns)
    least = max(least, _longest_word(heading), *map(ems, below), _longest_word(_text(column.spanner or "")) / sharing)
    return _Measured(column, placed, least + GAP, max(least, natural, ems(heading)) * 1.03 + GAP)


def _aligned(cells: Sequence[Cell]) -> tuple[list[PlacedCell], float]:
    matches = [_NUMBER.fullmatch(_text(cell)) if _text(cell) else None for cell in cells]
    sides = [m and (ems(m[1]), ems(m[2]) + _mark_width(cell)) for m, cell in zip(matches, cells, strict=True)]
    left, right = (max((side[end] for side in sides if side), default=0) for end in (0, 1))
    placed = []
    for cell, side in zip(cells, sides, strict=True):
        shift = (left - side[0]) - (right - side[1]) if side else 0
        placed.append(PlacedCell(_content(cell), "number" if side else "center", max(shift, 0), max(-shift, 0)))
    others = (min(ems(_text(c)), WRAPPED_TEXT) + _mark_width(c) for c, s in zip(cells, sides, strict=True) if not s)
    return placed, max([left + right, *others])


def _split(measured: Sequence[_Measured], room: float) -> Iterator[list[_Measured]]:
    """Each part repeats the stub. Columns under one spanner stay together if they fit."""
    stub, *rest = measured
    part = [stub]
    for spanner, members in groupby(rest, lambda measure: measure.column.spanner):
        spanned = list(members)
        whole = spanner and stub.least + sum(measure.least for measure in spanned) <= room
        for added in [spanned] if whole else [[measure] for measure in spanned]:
            if len(part) > 1 and sum(measure.least for measure in part + added) > room:
                yield part
                part = [stub]
            part += added
    yield part


def _part(rows: Sequence[Row], measured: Sequence[_Measured], size: int, room: float, continued: bool) -> Part:
    widths = [measure.least for measure in measured]
    # Spare room first stops the stub from wrapping, then the other columns, and what is left is shared out.
    wants = [measure.natural - measure.least for measure in measured]
    widths[0] += max(min(wants[0], (room - sum(widths)) * 0.8), 0)
    share = min(max(room - sum(widths), 0) / (sum(wants[1:]) or 1), 1)
    widths[1:] = [width + want * share for width, want in zip(widths[1:], wants[1:], strict=True)]
    spare = max(room - sum(widths), 0) / len(widths)
    percents = [100 * (width + spare) / max(room, sum(widths)) for width in widths]
    placed = []
    for index, row in enumerate(rows):
        cells = [measure.cells[index] for measure in measured]
        if len(row.cells) == 1:
            placed.append(PlacedRow([PlacedCell(_content(row.cells[0]), "left")], row.indent, spans=True))
        elif not continued or any(cell.content for cell in cells[1:]) or not any(row.cells[1:]):
            placed.append(PlacedRow(cells, row.indent, spans=False))
    least = max(measure.least * 100 / percent for measure, percent in zip(measured, percents, strict=True))
    return Part([measure.column for measure in measured], percents, placed, size, min(least, room))
