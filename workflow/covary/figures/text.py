"""Labels, measured and wrapped for matplotlib. Plain `str` is text, and `Markup` may hold <i> and <sub>."""

import html
import math
import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from markupsafe import Markup
from matplotlib import cbook, patheffects, rcParams
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.text import Text
from matplotlib.textpath import text_to_path

from covary.apa.words import curled

_UNPRINTABLE = re.compile("[\x00-\x20\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]+")
_WORD = re.compile(r"[^ ]+?(?:(?<=[^\W_][-_/])(?=\w)| |$)")
_TAGGED = re.compile(r"<(i|sub)>([^<]*)</\1>|<[^>]*>|([^<]+)")
_LONGEST = 300  # characters, which is more than any label has room for


@dataclass(frozen=True)
class Block:
    """Lines as matplotlib is to be given them, with their size in points."""

    lines: list[str]
    size: float

    def __str__(self) -> str:
        return "\n".join(self.lines)

    @property
    def width(self) -> float:
        return max((_width(line, self.size) for line in self.lines), default=0)

    @property
    def height(self) -> float:
        return len(self.lines) * line_height(self.size)

    def at(self, x: float, y: float, ha: str = "center", va: str = "center", **properties: Any) -> Text:
        return Text(x, y, str(self), size=self.size, ha=ha, va=va, **properties)


def wrap(label: str | None, size: float, room: float = math.inf, max_lines: int = 3) -> Block:
    """Breaks a label into lines of even length. One that is still too long loses its middle, and keeps its unit."""
    text = _printable(curled(label or ""))
    if isinstance(label, Markup):
        if "<" in text:
            return Block([_TAGGED.sub(_as_mathtext, text)], size)
        text = html.unescape(text)
    lines = [text] if text else []
    if (whole := _plain_width(text, size)) > room:
        lines = _fill(text, size, room)
        if len(lines) > max_lines:
            lines[max_lines - 1 :] = [_shortened("".join(lines[max_lines - 1 :]), size, room)]
        else:
            narrowest = max(longest_word(text, size), whole / len(lines))
            tries = (_fill(text, size, narrowest + extra) for extra in range(0, int(room - narrowest), 6))
            lines = next((even for even in tries if len(even) == len(lines)), lines)
    return Block([_literal(_in_order(line.strip(" "))) for line in lines], size)


def longest_word(label: str, size: float) -> float:
    return max((_plain_width(word, size) for word in _WORD.findall(_printable(label))), default=0)


def line_height(size: float) -> float:
    return size * _leading(rcParams["font.family"][0])


def provide_for_script(text: Text) -> None:
    """Finds a font for a script that Covary's lack, and outlines letters that join or run from right to left."""
    letters = text.get_text()
    if letters.isascii():
        return
    families = text.get_fontfamily()
    files = (findfont(FontProperties(family=[family])) for family in families)
    if missing := set(letters).difference("\n\u200e", *map(_characters, files)):
        installed = sorted((font.name, font.fname) for font in fontManager.ttflist if "Last Resort" not in font.name)
        name, _ = max(installed, key=lambda font: len(missing & _characters(font[1])))
        text.set_fontfamily([*families, name])
    # WeasyPrint sets an SVG's text letter by letter, from left to right.
    if any(unicodedata.bidirectional(letter) in ("R", "AL", "NSM") for letter in letters):
        text.set_path_effects([patheffects.Normal()])


@lru_cache(maxsize=32)
def _characters(file: str) -> frozenset[str]:
    return frozenset(map(chr, get_font(file).get_charmap()))


def _printable(label: str) -> str:
    text = unicodedata.normalize("NFC", _UNPRINTABLE.sub(" ", label).strip())
    return text if len(text) <= _LONGEST else f"{text[: _LONGEST - 50]}…{text[-49:]}"


def _in_order(line: str) -> str:
    """An English unit after a right-to-left name would be read from the right too."""
    mixed = {"R", "AL"} & set(map(unicodedata.bidirectional, line)) and re.search("[A-Za-z]", line)
    return "\u200e" + line.replace(" (", "\u200e (") if mixed else line


def _literal(text: str) -> str:
    """Two bare dollar signs would start mathematics."""
    return text.replace("$", r"\$")


def _as_mathtext(match: re.Match[str]) -> str:
    if not match[1]:
        return _literal(html.unescape(match[3] or ""))
    inner = re.sub(r"[^\w.,′]|_", r"\\ ", html.unescape(match[2]))
    return rf"$\mathit{{{inner}}}$" if match[1] == "i" else f"$_{{{inner}}}$"


def _fill(text: str, size: float, room: float) -> list[str]:
    lines = [""]
    for word in _WORD.findall(text):
        for piece in [word] if _plain_width(word, size) <= room else word:
            if lines[-1] and _plain_width(lines[-1] + piece, size) > room:
                lines.append("")
            lines[-1] += piece
    return lines


def _shortened(text: str, size: float, room: float) -> str:
    """Labels that begin alike often differ in their last word, or end in their unit."""
    endings = (re.search(r" \([^(]*$", text), re.search(r" ?[^ _.]*$", text))
    tail = next((end[0] for end in endings if end and _plain_width(end[0], size) <= room * 0.45), "")
    length = 0
    while length < len(text) and _plain_width(f"{text[: length + 1]}…{tail}", size) <= room:
        length += 1
    return f"{text[:length].rstrip()}…{tail}"


def _plain_width(text: str, size: float) -> float:
    return _width(_literal(text.rstrip(" ")), size)


def _width(line: str, size: float) -> float:
    return size * _ems(line, rcParams["font.family"][0])


@lru_cache(maxsize=4)
def _leading(font: str) -> float:
    two_lines = Figure(dpi=72).text(0, 0, "lp\nlp", size=100, family=font)
    return max(two_lines.get_window_extent().height / 200, 1.15)


@lru_cache(maxsize=8192)
def _ems(line: str, font: str) -> float:
    """The font in force is named only to key the cache."""
    is_math = cbook.is_math_text(line)
    shown = line if is_math else line.replace(r"\$", "$")
    return float(text_to_path.get_text_width_height_descent(shown, FontProperties(size=1), is_math)[0])
