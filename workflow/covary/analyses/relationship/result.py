"""What a `relationship` finds. A part that the spec did not ask for is None."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from covary.analyses.correlation.result import Detectable, Differing, Kind, Skewed
from covary.analysis_type import PRIVATE
from covary.data.table import Case
from covary.stats.correlation.inference import Correlation, Interval, Pattern
from covary.stats.correlation.shape import Curvature, Mean, Transformation
from covary.stats.inference.contrasts import ChiSquareTest, FTest


@dataclass(frozen=True)
class Equation:
    intercept: float
    slope: float
    slope_ci: Interval
    x_sd: float = field(metadata=PRIVATE)
    zero_outside: bool = field(metadata=PRIVATE)  # so the intercept is an extrapolation


@dataclass(frozen=True)
class Flagged:
    case: Case
    studentized: float
    cooks: float


@dataclass(frozen=True)
class Unusual:
    """The cases that stand apart, and the correlation without them. Each list holds only the most extreme."""

    n: int
    cases: Sequence[Case]
    without: Correlation
    pattern: Pattern | None  # what leaving them out does to r
    significance_lost: bool
    n_outlying: int  # far from the line
    outlying: Sequence[Flagged]
    influential: Sequence[Flagged]
    straight_without: bool = field(metadata=PRIVATE)  # the other cases show no significant curve


@dataclass(frozen=True)
class Part:
    r: float
    r2: float


@dataclass(frozen=True)
class Control:
    """A control's correlations with x and y. With three or more levels, each is the correlation ratio, eta."""

    x: Correlation
    y: Correlation


@dataclass(frozen=True, kw_only=True)
class Group(Correlation):
    slope: float
    x_mean: float
    y_mean: float


@dataclass(frozen=True, kw_only=True)
class Relationship(Correlation):
    kind: Kind
    t: float
    r2: float
    unexplained: float
    sse: float
    sst: float
    covariance: float
    line: Equation
    reverse_line: Equation
    conditional_means: Sequence[Mean]
    curvature: Curvature | None
    transformation: Transformation | None
    unusual: Unusual | None
    detectable: Detectable | None
    # With `control`
    partial: Correlation | None = None
    part: Part | None = None
    controls: Mapping[str, Control] | None = None
    pattern: Pattern | None = None
    differing: Sequence[Differing] = ()
    determined: Sequence[str] = field(default=(), metadata=PRIVATE)  # by the controls, of x and y
    # With `by`
    groups: Mapping[str, Group] | None = None
    homogeneity: ChiSquareTest | None = None
    within_r: float | None = None
    between_r: float | None = None
    within: Correlation | None = None
    between: Correlation | None = None
    simpson: bool | None = None
    curvature_within: FTest | None = None
    # With a reliability, or `population_sd`
    disattenuated_r: float | None = None
    disattenuated_ci: Interval | None = None
    range_corrected_r: float | None = None
    range_corrected_ci: Interval | None = None
    # For the prose
    named: Unusual | None = field(default=None, metadata=PRIVATE)  # only the cases that a caution tells of
    groups_without: Mapping[str, Correlation] = field(default_factory=dict, metadata=PRIVATE)  # those cases
    skewed: Sequence[Skewed] = field(default=(), metadata=PRIVATE)
    screened: bool = field(metadata=PRIVATE)  # for unusual cases
    means_by_value: bool = field(metadata=PRIVATE)  # rather than by slices of x
    has_units: bool = field(metadata=PRIVATE)
    same_scale: bool = field(metadata=PRIVATE)  # as a measure and its repetition are, so that y = x means something
    min_cell: int = field(metadata=PRIVATE)
    withheld: bool = field(metadata=PRIVATE)  # the line would give the mean of fewer people than that

    @property
    def large_groups(self) -> dict[str, Group]:
        """Those of which a document may give a summary."""
        return {level: group for level, group in (self.groups or {}).items() if group.n >= self.min_cell}
