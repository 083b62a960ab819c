"""What a `correlation` finds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from covary.analysis_type import PRIVATE
from covary.data.table import Case
from covary.stats.correlation.inference import Correlation
from covary.stats.descriptives import NumericSummary
from covary.stats.inference.contrasts import ChiSquareTest

type Kind = Literal["pearson", "point-biserial", "phi", "spearman", "kendall", "polychoric", "tetrachoric"]
PEARSON_KINDS: tuple[Kind, ...] = ("pearson", "point-biserial", "phi")  # by the number of dichotomies


@dataclass(frozen=True, kw_only=True)
class Pair(Correlation):
    kind: Kind
    p_adjusted: float | None = None
    zero_order: float | None = None  # of a partial, on the same rows
    names: tuple[str, str] = field(metadata=PRIVATE)
    clear_before: bool = field(metadata=PRIVATE)  # the interval of that zero-order correlation excludes 0

    @property
    def deciding_p(self) -> float:
        """The one p that stars and prose go by."""
        return self.p if self.p_adjusted is None else self.p_adjusted


@dataclass(frozen=True)
class Comparison:
    """Williams's test of the first correlation minus the second, on the rows that have all three variables."""

    variables: Sequence[str]  # the one that they share, then the first's and the second's own
    n: int
    first: float
    second: float
    difference: float
    t: float
    df: float
    p: float


@dataclass(frozen=True)
class Detectable:
    r: float
    n: int


@dataclass(frozen=True)
class Differing(ChiSquareTest):
    """A pair whose correlation differs among the groups that its partial correlation pools."""

    variables: tuple[str, str]
    groups: Mapping[str, float]


@dataclass(frozen=True)
class Outlier:
    """A remote case, with the correlation that it changes most."""

    case: Case
    variables: tuple[str, str]
    r: float
    r_without: float
    pairs_changed: int
    sure: bool = field(metadata=PRIVATE)  # enough for a caution
    significance: Literal["gained", "lost"] | None = field(default=None, metadata=PRIVATE)  # without the case


@dataclass(frozen=True)
class Skewed:
    """A skewed variable, with the pair whose Pearson and Spearman correlations differ most."""

    variable: str
    skew: float
    other: str
    r: float
    spearman: float

    @property
    def understated(self) -> bool:
        return self.r * self.spearman > 0 and abs(self.spearman) > abs(self.r)


@dataclass(frozen=True)
class Matrix:
    method: str
    tests: int  # the size of the family
    pairs: Mapping[str, Mapping[str, Pair]]
    comparisons: Mapping[str, Comparison]
    detectable: Detectable | None
    differing: Sequence[Differing]
    outliers: Sequence[Outlier]
    skewed: Sequence[Skewed]
    listed: Sequence[Pair] = field(metadata=PRIVATE)  # each pair once, in the order of the variables
    summaries: Mapping[str, NumericSummary] = field(metadata=PRIVATE)  # over the rows that the matrix uses
    constant: Sequence[str] = field(metadata=PRIVATE)
    has_units: bool = field(metadata=PRIVATE)  # false for a published matrix without means and SDs

    @property
    def estimated(self) -> list[Pair]:
        """Largest first."""
        return sorted((pair for pair in self.listed if pair.defined), key=lambda pair: -abs(pair.r))

    @property
    def sizes(self) -> tuple[int, int]:
        """The fewest and the most cases behind an estimate."""
        sizes = [pair.n for pair in self.estimated or self.listed]
        return min(sizes), max(sizes)
