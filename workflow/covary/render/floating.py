"""Lets tables and figures float, as a typesetter would, so that no page is left half empty.

WeasyPrint cannot float a block to the next page, and laying a report out twice would double its cost. So the page
breaks are foreseen here. A figure that just fails to fit is made a little smaller, and any other that would leave a
gap waits until the text after it has filled the page. A wrong guess costs only white space.
"""

from collections.abc import Iterator

from lxml.html import HtmlElement

from covary.render.heights import ABOVE_FLOAT, BELOW_FLOAT, LINE, float_height, picture_size, text_lines
from covary.render.paper import TEXT_HEIGHT, TEXT_WIDTH

TOLERATED_GAP = 110  # points
TOLERATED_GAP_BEFORE_HEADING = 240  # since an exhibit reads best under the heading of its own analysis
SMALLEST_SCALE = 0.88  # which keeps a figure's 9 pt text at 8 pt
LEEWAY = 14  # for the error of the estimates
_STARTS_A_PAGE = {"abstract", "references", "appendix"}


def float_exhibits(page: HtmlElement) -> None:
    paper, flow = page.get("data-paper", "letter"), None
    for section in page.findall("body/main/section"):
        if flow is None or _STARTS_A_PAGE & set(section.classes):
            flow = _Flow(TEXT_WIDTH[paper], TEXT_HEIGHT[paper])
        flow.run(list(_blocks(section)))
        if "abstract" in section.classes:
            flow = None


def _blocks(section: HtmlElement) -> Iterator[HtmlElement]:
    for child in section:
        yield from _blocks(child) if child.tag == "section" else [child]


def _is_heading(block: HtmlElement) -> bool:
    return block.tag in ("h1", "h2", "h3", "h4", "h5")


class _Flow:
    def __init__(self, width: float, height: float) -> None:
        self._width, self._height = width, height
        self._used = 0.0
        self._headings = 0.0  # the height of the headings at the foot, which go wherever the next block does

    def run(self, blocks: list[HtmlElement]) -> None:
        waiting: list[HtmlElement] = []
        last = None
        for block in blocks:
            while waiting and block.tag in ("h1", "h2") and self._room() < TOLERATED_GAP_BEFORE_HEADING:
                last = self._release(waiting.pop(0), last)
            if block.tag != "figure":
                turned = self._place_text(block)
            elif any(set(other.classes) & set(block.classes) for other in waiting) or self._should_wait(block):
                waiting.append(block)
                continue
            else:
                turned = self._place_float(block)
            last = block
            while waiting and not _is_heading(last) and (turned or not self._should_wait(waiting[0])):
                last, turned = self._release(waiting.pop(0), last), False
        for block in waiting:
            last = self._release(block, last)

    def _release(self, block: HtmlElement, after: HtmlElement | None) -> HtmlElement:
        if after is not None:
            after.addnext(block)
        self._place_float(block)
        return block

    def _room(self) -> float:
        return self._height - self._used - (ABOVE_FLOAT if self._used else 0)

    def _scale_to_fit(self, block: HtmlElement) -> float:
        """Of its picture. It is 0 for a table that does not fit."""
        excess = float_height(block, self._width) + LEEWAY - self._room()
        picture = sum(picture_size(image)[1] for image in block.iter("img"))
        return 1 if excess <= (0 if picture else LEEWAY) else 1 - excess / picture if picture else 0

    def _should_wait(self, block: HtmlElement) -> bool:
        tight = self._scale_to_fit(block) < SMALLEST_SCALE and "long" not in block.classes
        return tight and not self._headings and self._used > 0 and self._room() > TOLERATED_GAP

    def _place_float(self, block: HtmlElement) -> bool:
        """Whether it turned the page."""
        height, scale = float_height(block, self._width), self._scale_to_fit(block)
        if SMALLEST_SCALE <= scale < 1:
            for image in block.iter("img"):
                across, up = picture_size(image)
                image.set("style", f"width:{across * scale:.1f}pt")
                height -= up * (1 - scale)
        turned = scale < SMALLEST_SCALE
        start = self._headings if turned and "long" not in block.classes else self._used + ABOVE_FLOAT
        self._used, self._headings = min((start + height) % self._height + BELOW_FLOAT, self._height), 0
        return turned

    def _place_text(self, block: HtmlElement) -> bool:
        lines = text_lines(block, self._width) + len(block.findall("br"))
        fitting = int((self._height - self._used) // LINE)
        if lines <= fitting:
            self._used += lines * LINE
            self._headings = self._headings + lines * LINE if _is_heading(block) else 0
            return False
        # At least two lines stay together at the foot and at the head of a page.
        staying = min(fitting, lines - 2) if min(fitting, lines - 2) >= 2 else 0
        self._used = ((lines - staying) * LINE + (0 if staying else self._headings)) % self._height
        self._headings = self._used if _is_heading(block) else 0
        return True
