"""What cleaning leaves: the rows, what could not be made of them, and the record of how it went."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from covary.arrays import Mask
from covary.data.table import Sample
from covary.errors import CovaryError


@dataclass(frozen=True)
class Flow:
    """The counts that the Method section tells."""

    rows_read: int
    rows_excluded: int
    rows: int

    def about(self, names: Iterable[str]) -> "Flow":
        """Only what bears on these variables, since a report depends on no column that it did not use."""
        return self


@dataclass(frozen=True)
class Dataset:
    """An error without a location belongs to the report that asked for that name or condition."""

    sample: Sample  # the rows left after exclusions, with each wanted variable that could be made
    flow: Flow
    existing: frozenset[str]  # each name for which `exists` answered yes
    errors: Mapping[str, CovaryError]  # for each wanted variable that could not be made
    conditions: Mapping[str, Mask | CovaryError]  # for each `where`, the rows of `sample` at which it is true
