"""What a path diagram shows, as plain data. It is laid out automatically."""

from collections.abc import Sequence
from dataclasses import dataclass

from covary.render.figures.model import Drawing


@dataclass(frozen=True)
class Node:
    """A box, or an oval if the variable is latent."""

    key: str
    label: str
    latent: bool = False
    residual: str | None = None  # the text at the tail of a short arrow from nowhere


@dataclass(frozen=True)
class Arrow:
    source: str
    target: str
    label: str
    dashed: bool = False
    loading: bool = False  # from a latent variable to one of its indicators, which is drawn beside it


@dataclass(frozen=True)
class Curve:
    """A curved arrow with two heads, for a correlation."""

    first: str
    second: str
    label: str
    dashed: bool = False


@dataclass(frozen=True)
class Diagram(Drawing):
    nodes: Sequence[Node]
    arrows: Sequence[Arrow]
    curves: Sequence[Curve] = ()
