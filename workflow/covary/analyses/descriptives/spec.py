"""The keys of a `descriptives` analysis."""

from collections.abc import Callable
from typing import Annotated

from pydantic import Field

from covary.spec.model import Text, Texts
from covary.spec.report import AnalysisSpec


class DescriptivesSpec(AnalysisSpec):
    """The participants table, for variables that no model uses."""

    variables: Annotated[Texts, Field(min_length=1)]
    """The variables to describe."""
    by: Text | None = None
    """Describe them within each level of this variable too."""

    def analysed(self, exists: Callable[[str], bool]) -> list[str]:
        return list(dict.fromkeys([*self.variables, *([self.by] if self.by else [])]))

    def needs_complete_rows(self) -> bool:
        return False

    def cases_needed_for(self, exists: Callable[[str], bool]) -> str | None:
        return "by" if self.by else None


SPEC = DescriptivesSpec
