"""What the diagram of a causal model shows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from covary.analyses.path.columns import Quantity
from covary.analyses.path.result import Association, CausalModel, Slope
from covary.analysis_type import Context
from covary.apa.numbers import UNDEFINED, bounded, defined, fixed
from covary.figures.diagram.model import Arrow, Curve, Diagram, Node
lazy from covary.figures.diagram.layout import is_legible

# Beyond these, a diagram cannot be read on one page, and the tables stand alone.
MAX_NODES = 40
MAX_PATHS = 24
MAX_CURVES = 10
ALWAYS_LEGIBLE = 3  # nodes, which spares the commonest model a trial layout


def node(quantity: Quantity, residual: float | None = None) -> Node:
    return Node(quantity.key, quantity.caption, quantity.latent, bounded(residual) if defined(residual) else None)


def arrow(result: CausalModel, slope: Slope, label: str, context: Context, loading: bool = False) -> Arrow:
    label = UNDEFINED if result.withholds(slope) else label
    return Arrow(slope.source, slope.target, label, dashed=slope.p >= context.alpha, loading=loading)


def if_legible(diagram: Diagram) -> dict[str, Diagram]:
    """Text never shrinks. A diagram that lacks room loses its curves, then its indicators, and is then left out."""
    for version in (diagram, *_structural_part(diagram)):
        for drawn in (version, replace(version, curves=[])) if version.curves else (version,):
            if _has_room(drawn):
                return {"diagram": drawn}
    return {}


def _has_room(diagram: Diagram) -> bool:
    paths = sum(not arrow.loading for arrow in diagram.arrows)
    if len(diagram.nodes) > MAX_NODES or paths > MAX_PATHS or len(diagram.curves) > MAX_CURVES:
        return False
    return len(diagram.nodes) <= ALWAYS_LEGIBLE or is_legible(diagram)


def _structural_part(diagram: Diagram) -> Iterator[Diagram]:
    """Without the observed variables that are only indicators, if there are any and paths remain."""
    ends = {end for arrow in diagram.arrows if not arrow.loading for end in (arrow.source, arrow.target)}
    nodes = [node for node in diagram.nodes if node.latent or node.key in ends]
    if ends and len(nodes) < len(diagram.nodes):
        kept = {node.key for node in nodes}
        arrows = [arrow for arrow in diagram.arrows if arrow.target in kept]
        yield Diagram(nodes, arrows, [curve for curve in diagram.curves if {curve.first, curve.second} <= kept])


def standardized_diagram(
    result: CausalModel,
    residuals: Mapping[str, float],
    associations: Sequence[Association],
    context: Context,
    loadings: Sequence[Slope] = (),
) -> dict[str, Diagram]:
    nodes = [node(quantity, residuals.get(key)) for key, quantity in result.quantities.items()]
    arrows = [arrow(result, slope, fixed(slope.std), context) for slope in result.slopes]
    arrows += [arrow(result, slope, fixed(slope.std), context, loading=True) for slope in loadings]
    labels = [UNDEFINED if result.hides(found.first, found.second) else bounded(found.r) for found in associations]
    curves = [Curve(a.first, a.second, r, a.p >= context.alpha) for a, r in zip(associations, labels, strict=True)]
    return if_legible(Diagram(nodes, arrows, curves))
