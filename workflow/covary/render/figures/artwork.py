"""Paints a scene's shapes and dots straight into a PDF, which WeasyPrint's SVG reader does twenty times as slowly."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from covary.render.figures.scene import Dots, Outline, Scene, Shape


@dataclass(frozen=True)
class Artwork:
    """What WeasyPrint asks of an image: a size, and to draw itself. The scene's text is not part of it."""

    scene: Scene

    def get_intrinsic_size(self, resolution: float, font_size: float) -> tuple[float, float, float]:
        frame = self.scene.frame
        return frame.width, frame.height, frame.width / frame.height

    def draw(self, stream: Any, width: float, height: float, style: object) -> None:
        frame = self.scene.frame
        scale = width / frame.width
        stream.transform(a=scale, d=scale, e=-frame.left * scale, f=-frame.top * scale)
        for mark in self.scene.marks:
            if isinstance(mark, Shape | Dots):
                with stream.stacked():
                    stream.set_alpha(mark.opacity, stroke=True, fill=True)
                    stream.stream.append((_shape(mark) if isinstance(mark, Shape) else _dots(mark)).encode())


def _colour(code: str) -> str:
    return " ".join(f"{channel / 255:.3f}" for channel in bytes.fromhex(code[1:]))


def _outline(outline: Outline, shape: Shape) -> str:
    numbers = np.ravel(outline).tolist()
    segment, size = ("%.2f " * 6 + "c ", 6) if shape.curved else ("%.2f %.2f l ", 2)
    return ("%.2f %.2f m " + segment * ((len(numbers) - 2) // size) + "h " * shape.closed) % tuple(numbers)


def _shape(shape: Shape) -> str:
    state = f"1 j {shape.width:.2f} w [{' '.join(f'{dash:.2f}' for dash in shape.dashes)}] 0 d "
    if box := shape.clip:
        state += f"{box.left:.2f} {box.top:.2f} {box.width:.2f} {box.height:.2f} re W n "
    state += "".join(f"{_colour(code)} {use} " for code, use in ((shape.stroke, "RG"), (shape.fill, "rg")) if code)
    path = "".join(_outline(outline, shape) for outline in shape.outlines if len(outline))
    paint = "B" if shape.stroke and shape.fill else "S" if shape.stroke else "f" if shape.fill else "n"
    return state + path + paint if path else ""


def _dots(dots: Dots) -> str:
    """As in the SVG, a dot is the round caps of a stroke of almost no length."""
    ends = np.column_stack([dots.places, dots.places + np.array([0.1, 0])]).ravel().tolist()
    strokes = "%.1f %.1f m %.1f %.1f l " * len(dots.places) % tuple(ends)
    return f"1 J {dots.diameter:.2f} w {_colour(dots.colour)} RG {strokes}S" if strokes else ""
