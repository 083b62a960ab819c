"""Turns any drawing into a file. The same drawing always gives the same bytes."""

from covary.render.figures import heatmap, matrix, plot
from covary.render.figures.diagram import layout as diagram
from covary.render.figures.diagram.model import Diagram
from covary.render.figures.model import Drawing, HeatMap, Plot, ScatterMatrix
from covary.render.figures.scene import Scene
from covary.render.figures.vector import to_svg


def svg(drawing: Drawing) -> bytes:
    return to_svg(lay_out(drawing))


def png(drawing: Drawing) -> bytes:
    """At 300 dots per inch."""
    from covary.render.figures.raster import to_png  # only Word pays for importing matplotlib

    return to_png(lay_out(drawing))


def lay_out(drawing: Drawing) -> Scene:
    match drawing:
        case Plot():
            return plot.lay_out(drawing)
        case ScatterMatrix():
            return matrix.lay_out(drawing)
        case HeatMap():
            return heatmap.lay_out(drawing)
        case Diagram():
            return diagram.lay_out(drawing)
    raise TypeError(f"{type(drawing).__name__} has no layout")
