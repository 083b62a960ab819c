"""Arranges the page for print, as a typesetter would, so that no page is half empty or holds only a few last lines.

WeasyPrint cannot float a block to the next page, and laying a report out twice would double its cost. So heights
are estimated here, in points, from the sizes in report.css. Each run of pages is tried in a few settings, and the
fullest is kept. No page break is forced, so a wrong guess costs only white space.
"""

import base64
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, product

from lxml.html import HtmlElement

from covary.figures.paper import TEXT_HEIGHT, TEXT_WIDTH
from covary.report.table_layout import column_percents, ems, type_size

_LINE, _INDENT, _CAPTION_LINE, _NOTE_LINE = 24, 36, 19.2, 14.85
_ABOVE, _BELOW = 9.6, 14.4  # an exhibit
_ROW_SAVING, _CAPTION_SAVING = 0.26, 4.2  # ems and points for each line, under the class "tight"
_LEEWAY = 4  # for the error of an estimate
_SMALL_GAP = 70  # which is not worth moving an exhibit for
_HEADINGS = ("h1", "h2", "h3", "h4", "h5")
_STARTS_A_PAGE = {"references", "appendix"}


@dataclass(frozen=True)
class _Block:
    """A paragraph or an exhibit, with the headings that must stay on its page."""

    elements: Sequence[HtmlElement]
    headings: int  # lines
    lines: int = 0
    kind: str = ""  # table or figure
    height: float = 0
    saving: float = 0  # when it is set tight


@dataclass(frozen=True)
class _Setting:
    extra_lines: int  # on each page, from setting the lines a little closer
    tight: bool
    drift: bool  # an exhibit may stand under the next analysis's heading


def paginate(page: HtmlElement) -> None:
    paper = page.get("data-paper", "letter")
    for sections in _runs(page):
        blocks, is_list = list(_blocks(sections, TEXT_WIDTH[paper])), "references" in sections[0].classes
        settings = product(range(6 if is_list else 3), (False, True), (False, True))
        best = min((_Pages(blocks, TEXT_HEIGHT[paper], _Setting(*each)) for each in settings), key=_Pages.cost)
        for before, block in pairwise(best.order):
            if block.kind and not block.headings:
                before.elements[-1].addnext(block.elements[-1])
        for block in best.broken:
            block.elements[-1].classes.add("long")
        for section in sections:
            section.classes.update(["tight"] * best.setting.tight)
            if best.setting.extra_lines:
                section.set("style", f"line-height:{best.line / _LINE:.4f}lh")


class _Pages:
    """Fills each page with the next block that fits. Text may pass an exhibit, and a figure may pass a table."""

    def __init__(self, blocks: Sequence[_Block], height: float, setting: _Setting) -> None:
        self.setting, self._height, self._used, self._after_exhibit = setting, height, 0.0, False
        self.line = (height - 0.5) / (height // _LINE + setting.extra_lines) if setting.extra_lines else _LINE
        self.order: list[_Block] = []
        self.broken: list[_Block] = []  # tables that run on to the next page
        self._gaps: list[float] = []
        self._passes = 0
        waiting = list(blocks)
        while waiting:
            place = next((k for k, block in enumerate(self._allowed(waiting)) if block and self._fits(block)), 0)
            self._passes += place
            self._place(waiting.pop(place))

    def cost(self) -> float:
        """A last page may be short, but not nearly empty, and a page saved is worth a closer setting."""
        gaps = sum((gap / self._height) ** 3 * 30 for gap in self._gaps)
        spill = 12 * max(0.45 - self._used / self._height, 0) if self._gaps else 0
        changes = 0.3 * self.setting.extra_lines + 0.3 * self.setting.tight + 0.4 * self.setting.drift
        breaks = sum(1 if "long" in block.elements[-1].classes else 3 for block in self.broken)
        return gaps + spill + 1.4 * len(self._gaps) + changes + 0.05 * self._passes + breaks

    def _allowed(self, waiting: Sequence[_Block]) -> Iterator[_Block | None]:
        passed: list[str] = []
        for block in waiting[:5]:
            level = block.elements[0].tag
            if passed and (level == "h1" or (level == "h2" and not self.setting.drift)):
                return
            yield None if block.kind in passed else block
            if not block.kind or block.headings or self._height - self._used < _SMALL_GAP:
                return
            passed.append(block.kind)

    def _needed(self, block: _Block) -> float:
        """Before the page may end. At least two lines stay together at the foot and at the head of a page."""
        if not block.kind:
            return (block.headings + (2 if block.lines > 3 else block.lines)) * self.line
        above = _ABOVE if block.headings or (self._used and not self._after_exhibit) else 0
        return block.headings * self.line + above + block.height - block.saving * self.setting.tight

    def _fits(self, block: _Block) -> bool:
        return self._needed(block) + _LEEWAY * bool(block.kind) <= self._height - self._used + 0.01

    def _place(self, block: _Block) -> None:
        room = self._height - self._used
        # A table breaks if it is very long, or would otherwise leave much of a page empty.
        least_room = 150 if "long" in block.elements[-1].classes else 0.4 * self._height
        if block.kind == "table" and self._needed(block) - 30 > room > least_room:
            self.broken.append(block)
        elif self._used and not self._fits(block):
            self._turn(room)
        if block.kind:
            self._used += self._needed(block)
            while self._used > self._height:
                self._turn(0, self._used - self._height + 40)  # the heading is repeated
            self._used += _BELOW
        else:
            left = block.headings + block.lines
            while left > (fitting := int((self._height - self._used + 0.01) / self.line)):
                left = max(left - fitting, 2)
                self._turn(0)
            self._used += left * self.line
        self._after_exhibit = bool(block.kind)
        self.order.append(block)

    def _turn(self, gap: float, carried: float = 0) -> None:
        self._gaps.append(max(gap, 0))
        self._used = carried


def _runs(page: HtmlElement) -> list[list[HtmlElement]]:
    """The sections between one forced page break and the next."""
    runs: list[list[HtmlElement]] = [[]]
    for section in page.xpath("body/header[@class='title-block'] | body/main/section"):
        if _STARTS_A_PAGE & set(section.classes):
            runs.append([])
        runs[-1].append(section)
        if "abstract" in section.classes:
            runs.append([])
    return [run for run in runs if run]


def _blocks(sections: Sequence[HtmlElement], width: float) -> Iterator[_Block]:
    group: list[HtmlElement] = []
    for element in (each for section in sections for each in _contents(section)):
        group.append(element)
        if element.tag in _HEADINGS:
            continue
        headings = sum(_text_lines(heading, width) for heading in group[:-1])
        if element.tag in ("figure", "table"):
            kind = "table" if next(element.iter("table"), None) is not None else "figure"
            saving = sum(type_size(table) * _ROW_SAVING for table in element.iter("table") for _ in table.iter("tr"))
            saving += _CAPTION_SAVING * len(element.findall("figcaption/p"))
            yield _Block(group, headings, 0, kind, _exhibit_height(element, width), saving)
        else:
            yield _Block(group, headings, _text_lines(element, width))
        group = []


def _contents(section: HtmlElement) -> Iterator[HtmlElement]:
    for child in section.xpath("*[not(@class='running-head')]"):
        yield from _contents(child) if child.tag == "section" else [child]


def _text_lines(block: HtmlElement, width: float) -> int:
    if "references" in block.getparent().classes and block.tag == "p":
        return _line_count(block, width - _INDENT, indent=-_INDENT)
    items = list(block.iter("li", "dt", "dd")) or [block]
    lines = sum(_line_count(item, width, indent=_INDENT * (item.tag in ("p", "li"))) for item in items)
    return lines + len(block.findall("br"))


def _exhibit_height(exhibit: HtmlElement, width: float) -> float:
    height = 6.0  # under the title
    for paragraph in exhibit.iter("p"):
        if "note" in paragraph.classes:
            above = 1 if paragraph.getprevious().tag == "p" else 5.5
            height += above + _line_count(paragraph, width, 11) * _NOTE_LINE
        else:
            height += _line_count(paragraph, width) * _CAPTION_LINE + 15 * ("continued" in paragraph.classes)
    for image in exhibit.iter("img"):
        opening = base64.b64decode(image.get("src", "").partition(",")[2][:400])
        height += sum(map(float, re.findall(rb'height="([\d.]+)pt"', opening)))
    return height + sum(_table_height(table, width) for table in exhibit.iter("table"))


def _table_height(table: HtmlElement, width: float) -> float:
    size, height = type_size(table), 2.0
    widths = [percent * width / 100 for percent in column_percents(table)]
    for row in table.iter("tr"):
        cells = zip(row, widths, strict=True) if len(row) == len(widths) else ()
        indents = ((cell, room - size * ("indent" in cell.get("class", ""))) for cell, room in cells)
        height += (max((_line_count(cell, room, size) for cell, room in indents), default=1) * 1.2 + 0.5) * size
    return height


def _line_count(element: HtmlElement, width: float, size: float = 12, indent: float = 0) -> int:
    lines, used = 1, indent
    for piece in re.findall(r"[^ \n]*?(?:[ \n]+|[-–/](?=[^\W\d])|$)", element.text_content().strip()):
        if used > indent * (lines == 1) and used + ems(piece.rstrip(" \n")) * size > width:
            lines, used = lines + 1, 0
        used += ems(piece) * size
    return max(lines, len(element.findall("br")) + 1) if element.tag == "th" else lines
