"""What the diagram of a causal model shows."""

from collections.abc import Mapping, Sequence

from covary.analyses.path.columns import Quantity
from covary.analyses.path.structure import Association, Slope, Structure
from covary.analyses.unit import Context
from covary.apa.numbers import bounded, defined, fixed
from covary.render.figures.diagram.model import Arrow, Curve, Diagram, Node

# Beyond these, a diagram cannot be read on one page, and the tables stand alone.
MAX_NODES = 40
MAX_PATHS = 24
MAX_CURVES = 10


def node(quantity: Quantity, residual: float | None = None) -> Node:
    return Node(quantity.key, quantity.caption, quantity.latent, bounded(residual) if defined(residual) else None)


def arrow(slope: Slope, label: str, context: Context, loading: bool = False) -> Arrow:
    return Arrow(slope.source, slope.target, label, dashed=slope.p >= context.alpha, loading=loading)


def if_legible(diagram: Diagram) -> dict[str, Diagram]:
    paths = sum(not arrow.loading for arrow in diagram.arrows)
    return {"diagram": diagram} if len(diagram.nodes) <= MAX_NODES and paths <= MAX_PATHS else {}


def standardized_diagram(
    result: Structure,
    residuals: Mapping[str, float],
    associations: Sequence[Association],
    context: Context,
    loadings: Sequence[Slope] = (),
) -> dict[str, Diagram]:
    nodes = [node(quantity, residuals.get(key)) for key, quantity in result.quantities.items()]
    arrows = [arrow(slope, fixed(slope.std), context) for slope in result.slopes]
    arrows += [arrow(slope, fixed(slope.std), context, loading=True) for slope in loadings]
    curves = [Curve(found.first, found.second, bounded(found.r), found.p >= context.alpha) for found in associations]
    return if_legible(Diagram(nodes, arrows, curves if len(curves) <= MAX_CURVES else []))
