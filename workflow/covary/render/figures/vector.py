"""Writes a scene as SVG, in as few elements and path segments as will show it."""

import unicodedata
from html import escape

import numpy as np

from covary.render.figures.lettering import SUBSCRIPT_DROP, SUBSCRIPT_SIZE, runs, width
from covary.render.figures.scene import Box, Dots, Outline, Scene, Shape, Text
from covary.render.figures.style import FONT_FAMILY, INK, PAPER

# WeasyPrint skips a rule like this one, and browsers obey it.
_IN_BROWSERS = (
    "<style>@supports (color: red) { .shaped text { display: inline } .shaped path { display: none } }</style>"
)


def to_svg(scene: Scene, only_text: bool = False) -> bytes:
    marks = [mark for mark in scene.marks if isinstance(mark, Text) or not only_text]
    frame = scene.frame
    clips = list(dict.fromkeys(mark.clip for mark in marks if isinstance(mark, Shape) and mark.clip))
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_short(frame.width * scene.zoom)}pt"'
        f' height="{_short(frame.height * scene.zoom)}pt"'
        f' viewBox="{_short(frame.left, frame.top, frame.width, frame.height)}"'
        f' font-family="{FONT_FAMILY}" fill="{INK}" stroke-linejoin="round" text-rendering="geometricPrecision">',
        *(f'<clipPath id="c{i}"><rect {_extent(box)}/></clipPath>' for i, box in enumerate(clips)),
        *[_IN_BROWSERS] * any(isinstance(mark, Text) and _needs_shaping(mark.text) for mark in scene.marks),
        *[f'<rect {_extent(frame)} fill="{PAPER}"/>'] * (not only_text),
    ]
    for mark in marks:
        match mark:
            case Shape():
                parts.append(_shape(mark, clips))
            case Dots():
                parts.append(_dots(mark))
            case Text():
                parts.append(_shaped(mark) if _needs_shaping(mark.text) else _text(mark))
    return "\n".join([*parts, "</svg>\n"]).encode()


def _short(*numbers: float) -> str:
    return " ".join(f"{round(number, 2) + 0.0:g}" for number in numbers)


def _extent(box: Box) -> str:
    return f'x="{_short(box.left)}" y="{_short(box.top)}" width="{_short(box.width)}" height="{_short(box.height)}"'


def _outline(outline: Outline, shape: Shape) -> str:
    numbers = np.ravel(outline).tolist()
    return f"M{_short(*numbers[:2])}{'C' if shape.curved else 'L'}{_short(*numbers[2:])}{'Z' * shape.closed}"


def _shape(shape: Shape, clips: list[Box]) -> str:
    style = f'fill="{shape.fill or "none"}"'
    if shape.stroke:
        style += f' stroke="{shape.stroke}" stroke-width="{_short(shape.width)}"'
    if shape.dashes:
        style += f' stroke-dasharray="{_short(*shape.dashes)}"'
    if shape.opacity < 1:
        style += f' fill-opacity="{shape.opacity}" stroke-opacity="{shape.opacity}"'
    if shape.clip:
        style += f' clip-path="url(#c{clips.index(shape.clip)})"'
    return f'<path {style} d="{"".join(_outline(outline, shape) for outline in shape.outlines)}"/>'


def _dots(dots: Dots) -> str:
    # A dot is the round caps of a stroke of almost no length. Some viewers would skip one of no length at all.
    # Whole tenths of a point are quicker to read and write than fractions.
    strokes = "".join(f"M{x:.0f} {y:.0f}h1" for x, y in (dots.places * 10).tolist())
    return (
        f'<path transform="scale(.1)" fill="none" stroke="{dots.colour}" stroke-width="{_short(dots.diameter * 10)}"'
        f' stroke-opacity="{dots.opacity}" stroke-linecap="round" d="{strokes}"/>'
    )


def _text(text: Text) -> str:
    place = _origin(text) if text.turned else f'x="{_short(text.x)}" y="{_short(text.y)}"'
    content, lowered = "", False
    for run in runs(text.text):
        style = ' font-style="italic"' * run.italic + f' font-size="{text.size * SUBSCRIPT_SIZE:g}"' * run.subscript
        if run.subscript != lowered:
            style += f' dy="{_short((run.subscript - lowered) * SUBSCRIPT_DROP * text.size)}"'
        lowered = run.subscript
        content += f"<tspan{style}>{escape(run.text, False)}</tspan>" if style else escape(run.text, False)
    colour = f' fill="{text.colour}"' * (text.colour != INK)
    return f'<text {place} font-size="{text.size:g}"{colour}>{content}</text>'


def _origin(text: Text) -> str:
    return f'transform="translate({_short(text.x, text.y)}){" rotate(-90)" * text.turned}"'


def _needs_shaping(text: str) -> bool:
    return any(unicodedata.bidirectional(c) in ("R", "AL") or unicodedata.category(c) in ("Mn", "Mc") for c in text)


def _shaped(text: Text) -> str:
    """WeasyPrint sets SVG text letter by letter from the left, which garbles Arabic or Hindi. So it gets outlines."""
    from covary.render.figures.glyphs import traced

    words, middle = "".join(run.text for run in runs(text.text)), width(text.text, text.size) / 2
    outlines = [outline + np.array([middle, 0]) for outline in traced(words, text.size)]
    return (
        f'<g class="shaped" {_origin(text)}>{_shape(Shape(outlines, None, text.colour, closed=True), [])}'
        f'<text x="{_short(middle)}" text-anchor="middle" font-size="{text.size:g}" display="none">'
        f"{escape(words, False)}</text></g>"
    )
