"""Lays any drawing out as a scene, from which each format is written. The same drawing always gives the same scene."""

from covary.render.figures import heatmap, matrix, plot
from covary.render.figures.diagram import layout as diagram
from covary.render.figures.diagram.model import Diagram
from covary.render.figures.model import Drawing, HeatMap, Plot, ScatterMatrix
from covary.render.figures.scene import Scene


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
