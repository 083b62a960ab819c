"""Fonts and letter shapes, from matplotlib. Only PNG files and scripts that need shaping pay for importing it."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.font_manager import FontProperties, findSystemFonts, get_font
from matplotlib.textpath import TextPath

from covary.arrays import Floats
from covary.render.figures.lettering import REGULAR

_FALLBACK = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")
_TRACED_SIZE = 100  # large, so that curves become fine polygons


@contextmanager
def defaults() -> Iterator[None]:
    """A user's matplotlibrc must not change a picture, and a missing glyph shows itself without a warning."""
    with matplotlib.rc_context(matplotlib.rcParamsDefault), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def traced(text: str, size: float) -> list[Floats]:
    """The outlines of a line of text, about the middle of its baseline."""
    with defaults():
        font = FontProperties(fname=font_for(text))
        outlines = TextPath((0, 0), text.replace("$", r"\$"), _TRACED_SIZE, font).to_polygons()
    across = np.concatenate([[0], *(np.asarray(outline)[:, 0] for outline in outlines)])
    return [(np.asarray(outline) - (across.max() / 2, 0)) * (1, -1) * size / _TRACED_SIZE for outline in outlines]


def font_for(text: str, preferred: Path = REGULAR) -> Path:
    """Only a script that neither shipped font has is looked for among the machine's fonts."""
    needed = set(map(ord, text))
    shipped = next((font for font in (preferred, _FALLBACK) if needed <= _characters(font)), None)
    return shipped or max([_FALLBACK, *_installed()], key=lambda font: len(needed & _characters(font)))


@cache
def _installed() -> list[Path]:
    return sorted(map(Path, findSystemFonts()), key=lambda font: ("Regular" not in font.name, len(font.name), font))


@cache
def _characters(file: Path) -> frozenset[int]:
    try:
        font = get_font(file)
    except (OSError, RuntimeError):
        return frozenset()
    return frozenset(font.get_charmap() if font.scalable else ())
