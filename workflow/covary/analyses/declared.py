"""Turns the `analyses` of a report into typed specs, with `like` resolved."""

from collections.abc import Mapping
from typing import Any

from covary.analyses import registry
from covary.errors import CovaryError, suggest, together
from covary.spec.report import AnalysisSpec
from covary.spec.source import Source
from covary.spec.validation import validate

# The authors' words are about one analysis, so they would mislead under another.
NOT_INHERITED = ("before", "after")


def declared_analyses(source: Source, written: Mapping[str, dict[str, Any]]) -> dict[str, AnalysisSpec]:
    specs, errors = {}, []
    for name in written:
        try:
            specs[name] = _typed(written, name)
        except CovaryError as error:
            errors.append(source.place(error, "analyses", name))
    if errors:
        raise together(errors)
    return specs


def _typed(written: Mapping[str, dict[str, Any]], name: str) -> AnalysisSpec:
    inherited = _inherited(written, (name,))
    kind = (inherited | written[name]).get("type")
    if not isinstance(kind, str):
        raise CovaryError(f'The analysis "{name}" needs a "type": one of {", ".join(registry.STAGES)}.', key=("type",))
    if kind not in registry.STAGES:
        raise CovaryError(f'"{kind}" is not a type of analysis. {suggest(kind, registry.STAGES)}', key=("type",))
    model = registry.spec_model(kind)
    applicable = {key: value for key, value in inherited.items() if key in model.model_fields}
    return validate(model, applicable | written[name])


def _inherited(written: Mapping[str, dict[str, Any]], chain: tuple[str, ...]) -> dict[str, Any]:
    parent = written[chain[-1]].get("like")
    if not isinstance(parent, str):
        return {}
    if parent in chain:
        circle = " is like ".join((*chain, parent))
        raise CovaryError(f'"like" goes in a circle: {circle}. Spell one of them out.', key=("like",))
    if parent not in written:
        others = [name for name in written if name not in chain]
        raise CovaryError(f'There is no analysis "{parent}" to be like. {suggest(parent, others)}', key=("like",))
    values = _inherited(written, (*chain, parent)) | written[parent]
    return {key: value for key, value in values.items() if key not in NOT_INHERITED}
