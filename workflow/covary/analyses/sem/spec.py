"""The keys of a `sem`."""

from collections.abc import Callable
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, model_validator

from covary.analyses.path.spec import CausalSpec, Lists, Pairs, as_lists, checked_graph, repeated, variables_of
from covary.errors import CovaryError, suggest
from covary.spec.model import Names, Text
from covary.stats.structural.graph import all_causes

MAX_VARIABLES = 200


class SemSpec(CausalSpec):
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
    equal_loadings: Annotated[list[Names], BeforeValidator(as_lists)] = []
    """Lists of indicators whose unstandardized loadings are held equal."""
    estimator: Literal["ml", "mlr"] = "ml"
    """With mlr, the standard errors and the test of fit are robust to non-normality."""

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

    @model_validator(mode="after")
    def _estimable(self) -> Self:
        if self.estimator == "mlr" and self.missing == "fiml":
            message = '"estimator: mlr" cannot be combined with "missing: fiml". Remove one of them.'
            raise CovaryError(message, key=("estimator",))
        indicators = [name for listed in self.measures.values() for name in listed]
        for i, group in enumerate(self.equal_loadings):
            key = ("equal_loadings", i)
            if len(group) < 2:
                raise CovaryError("A list of equal loadings needs two indicators or more. Add one.", key=key)
            for name in group:
                if name not in indicators:
                    raise CovaryError(f'"{name}" is not an indicator. {suggest(name, indicators)}', key=key)
                if indicators.count(name) > 1:
                    raise CovaryError(f'"{name}" has several loadings, so none can be tied. Leave it out.', key=key)
        if twice := repeated(name for group in self.equal_loadings for name in group):
            raise CovaryError(f'"{twice}" is listed twice. Join its lists into one.', key=("equal_loadings",))
        return self

    def cases_needed_for(self, exists: Callable[[str], bool]) -> str | None:
        return "estimator" if self.estimator == "mlr" else None

    @property
    def observed(self) -> list[str]:
        indicators = (name for listed in self.measures.values() for name in listed)
        structural = (name for outcome, causes in self.paths.items() for name in (*causes, outcome))
        return [name for name in dict.fromkeys((*indicators, *structural)) if name not in self.measures]

    @property
    def higher_order(self) -> list[str]:
        return [name for name, indicators in self.measures.items() if self.measures.keys() & indicators]

    def analysed(self, exists: Callable[[str], bool]) -> list[str]:
        return variables_of(self.observed, exists)


SPEC = SemSpec
