"""What a `descriptives` analysis finds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from covary.analysis_type import PRIVATE
from covary.apa.words import Noun
from covary.stats.descriptives import CategorySummary, Item, NumericSummary
from covary.stats.group_tests import GroupTest

MAX_LISTED_LEVELS = 60


@dataclass(frozen=True, kw_only=True)
class ScaleSummary(NumericSummary):
    alpha: float | None
    omega: float | None
    items: Mapping[str, Item]


type Summary = NumericSummary | CategorySummary


@dataclass(frozen=True)
class Group:
    n: int
    variables: Mapping[str, Summary]
    clusters: int = field(default=0, metadata=PRIVATE)  # that its rows come from


@dataclass(frozen=True)
class Nesting:
    """The clusters of rows that a model allows for."""

    variable: str
    noun: Noun
    n: int
    constant: Mapping[str, Summary]  # the variables that never vary within one, with each cluster counted once


@dataclass(frozen=True)
class Descriptives:
    n: int
    variables: Mapping[str, Summary]
    groups: Mapping[str, Group]
    tests: Mapping[str, GroupTest | None]
    by: str | None = field(metadata=PRIVATE)
    indicators: Sequence[str] = field(metadata=PRIVATE)  # numeric variables that are only ever 0 or 1
    min_cell: int = field(metadata=PRIVATE)
    has_units: bool = field(metadata=PRIVATE)
    of_cases: bool = field(metadata=PRIVATE)  # no case has two of its rows, as it can under `long`
    # The rest are for a report's opening, which describes the rows that were analysed.
    analysed: Descriptives | None = field(default=None, metadata=PRIVATE)
    nesting: Nesting | None = field(default=None, metadata=PRIVATE)
    recounted: Mapping[str | None, Descriptives] = field(default_factory=dict, metadata=PRIVATE)  # by analysis
    in_a_matrix: Sequence[str] = field(default=(), metadata=PRIVATE)  # whose table gives their means
    correlations: Mapping[tuple[int, int], float] = field(default_factory=dict, metadata=PRIVATE)  # of `numeric`

    @property
    def numeric(self) -> dict[str, NumericSummary]:
        return {name: each for name, each in self.variables.items() if isinstance(each, NumericSummary)}

    @property
    def categorical(self) -> dict[str, CategorySummary]:
        return {name: each for name, each in self.variables.items() if isinstance(each, CategorySummary)}

    @property
    def scales(self) -> dict[str, ScaleSummary]:
        return {name: each for name, each in self.variables.items() if isinstance(each, ScaleSummary) and each.items}

    @property
    def unlisted(self) -> list[str]:
        """Variables with more levels than anyone would read, or whose levels all but name the cases."""
        return [
            name
            for name, each in self.categorical.items()
            if len(each.counts) > MAX_LISTED_LEVELS or 0 < max(each.counts.values()) < self.min_cell
        ]

    @property
    def listed(self) -> dict[str, Summary]:
        """What the one table of the sample holds."""
        left_out = {*self.unlisted, *self.in_a_matrix}
        return {name: each for name, each in self.variables.items() if name not in left_out}

    @property
    def ungrouped(self) -> int:
        return self.n - sum(group.n for group in self.groups.values()) if self.groups else 0

    def large_groups(self, name: str) -> dict[str, Summary]:
        """A variable in the groups of which a document may give a summary."""
        return {level: g.variables[name] for level, g in self.groups.items() if g.variables[name].n >= self.min_cell}

    @property
    def total_is_safe(self) -> bool:
        """False if the whole less its large groups would describe a few people."""
        rests = (each.n - sum(g.n for g in self.large_groups(name).values()) for name, each in self.variables.items())
        return not any(0 < rest < self.min_cell for rest in rests)
