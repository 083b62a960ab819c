"""The keys of a `sem`."""

from collections.abc import Callable
from typing import Self

from pydantic import model_validator

from covary.analyses.path.spec import Lists, Pairs, Resamples, checked_graph, variables_of
from covary.errors import CovaryError, suggest
from covary.spec.model import Text
from covary.spec.report import AnalysisSpec
from covary.stats.structural.graph import all_causes

MAX_VARIABLES = 200


class SemSpec(AnalysisSpec):
    """Latent variables, and paths among them and observed variables, by maximum likelihood."""

    measures: Lists = {}
    """A map from each latent variable to its indicators, which may be latent too. The first loading is 1."""
    paths: Lists = {}
    """A map from each outcome to its direct causes, latent or observed."""
    correlated: Pairs = []
    """Pairs of variables whose errors covary."""
    labels: dict[Text, Text] = {}
    """A map from latent variable to the words that the report uses for it."""
    correct_for_reliability: bool = False
    """A latent variable's only indicator gets the error variance that its reliability implies, rather than none."""
    bootstrap: Resamples = 5000
    """The number of Monte Carlo draws behind the intervals of indirect effects."""

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if not self.measures and not self.paths:
            raise CovaryError('The key "measures" is missing. Add a map from each latent variable to its indicators.')
        for latent, indicators in self.measures.items():
            if latent in indicators:
                message = f'"{latent}" is its own indicator. Give the latent variable another name.'
                raise CovaryError(message, key=("measures", latent))
            for indicator in indicators:
                if latent in self.paths.get(indicator, ()):
                    message = f'"{indicator}" is an indicator of "{latent}", so it has that path already. Remove it.'
                    raise CovaryError(message, key=("paths", indicator))
        for name in self.labels:
            if name not in self.measures:
                message = f'"{name}" is not a latent variable. {suggest(name, self.measures)}'
                raise CovaryError(message, key=("labels", name))
        causes = all_causes(self.measures, self.paths)
        checked_graph(causes, self.correlated, MAX_VARIABLES, "paths" if self.paths else "measures")
        return self

    @property
    def observed(self) -> list[str]:
        indicators = (name for listed in self.measures.values() for name in listed)
        structural = (name for outcome, causes in self.paths.items() for name in (*causes, outcome))
        return [name for name in dict.fromkeys((*indicators, *structural)) if name not in self.measures]

    def analysed(self, exists: Callable[[str], bool]) -> list[str]:
        return variables_of(self.observed, exists)


SPEC = SemSpec
