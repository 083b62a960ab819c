"""Tests each model against the one before, where that is valid, and sets them all in one table."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Literal

import numpy as np

from covary.analyses import registry
from covary.analyses.comparison.spec import ComparisonSpec
from covary.analyses.path.rivals import Rivals
from covary.analysis_type import AnalysisType, Context, Estimated, Fitted, Peer, Presentation
from covary.apa.numbers import bounded, degrees, fixed, integer
from covary.apa.table import Column, Row, Table, stub
from covary.errors import CovaryError
from covary.models.cells import columns, ratio_symbol, test_cells
from covary.models.equations import stacked
from covary.models.result import ModelResult
from covary.models.tables import columns_table, sides_of, terms_of

type Note = Literal["different-rows", "different-imputations", "different-random-slopes", "not-nested"]


@dataclass(frozen=True)
class Comparison:
    same_rows: bool
    tests: Mapping[str, Any]  # of a model against the one before
    notes: Mapping[str, Note]  # why a model has no test


def estimate(spec: ComparisonSpec, context: Context) -> Estimated[Comparison]:
    tests, notes = {}, dict[str, Note]()
    for (earlier, before), (name, after) in pairwise(context.compared.items()):
        nested = registry.analysis_type(after.spec.type).nested
        _require_alike(earlier, before, name, after)
        if not nested:
            raise CovaryError(
                f'Analyses of the type "{after.spec.type}" cannot be compared. Remove the comparison.', key=("models",)
            )
        if not np.array_equal(before.context.sample.positions, after.context.sample.positions):
            notes[name] = "different-rows"
        elif len({getattr(each.context.imputations, "folder", None) for each in (before, after)}) > 1:
            notes[name] = "different-imputations"
        elif len({frozenset(getattr(each.spec, "random_slopes", ())) for each in (before, after)}) > 1:
            notes[name] = "different-random-slopes"
        elif test := nested(before, after):
            tests[name] = test
        else:
            notes[name] = "not-nested"
    return Estimated(Comparison("different-rows" not in notes.values(), tests, notes))


def _require_alike(earlier: str, before: Fitted, name: str, after: Fitted) -> None:
    """A row of the table has to mean the same in every column."""
    models = [each.result for each in (before, after) if isinstance(each.result, ModelResult)]
    if before.spec.type != after.spec.type or len({(ratio_symbol(m.coefficients), *m.by_equation) for m in models}) > 1:
        message = f'"{earlier}" and "{name}" are different kinds of model, so they cannot share a table. Remove one.'
        raise CovaryError(message, key=("models",))
    for variable in set.intersection(*(set(model.outline.variables) for model in models)) if models else ():
        if len({model.outline.codings[variable].variable.reference for model in models}) > 1:
            message = (
                f'"{earlier}" and "{name}" differ in the reference level of "{variable}". Give both one "reference".'
            )
            raise CovaryError(message, key=("models",))


def compared_peers(spec: ComparisonSpec, shown: Presentation) -> dict[str, Peer]:
    """By heading."""
    peers = {peer.name: peer for peer in (*shown.earlier, *shown.later)}
    return {heading: peers[name] for name, heading in spec.headings.items()}


def tables(spec: ComparisonSpec, result: Comparison, shown: Presentation) -> dict[str, Table]:
    peers = compared_peers(spec, shown)
    results, tests = [peer.result for peer in peers.values()], [result.tests.get(name) for name in spec.compared()]
    if not isinstance(results[0], ModelResult):
        return {"models": _fit_table(spec, Rivals(spec, result, shown), tests, shown)}

    def table(level: str | None = None) -> Table:
        own = {key: replace(p, result=p.result.by_equation[level]) for key, p in peers.items()} if level else peers
        sides = [replace(side, change=test) for side, test in zip(sides_of(own, shown), tests, strict=True)]
        return columns_table(sides, terms_of(results), shown)

    each = {level: table(level) for level in results[0].by_equation}
    return {"models": stacked(each, vars(results[0])["reference"]) if each else table()}


def _fit_table(spec: ComparisonSpec, rivals: Rivals, tests: list[Any], shown: Presentation) -> Table:
    """Structural models are compared by their fit. A saturated one has no indices."""
    rows = []
    for (name, given), test in zip(spec.headings.items(), tests, strict=True):
        fit, n = rivals.models[name].result.fit, rivals.models[name].result.n
        heading = rivals.heading(name, 0)
        if isinstance(spec.models, dict) and given != heading:
            heading = f"{rivals.numbers[name]}. {given}" if rivals.numbers else given
        own = test_cells(fit, shown.style) if fit.df else [fixed(0), degrees(0), ""]
        indices = [bounded(getattr(fit, key), 3) if fit.df else "" for key in ("cfi", "rmsea", "srmr")]
        rows.append(Row([heading, integer(n), *own, *indices, *(test_cells(test, shown.style) if test else [])]))
    headings = [stub("Model"), *columns("N", "χ²", "df", "p"), *map(Column, ("CFI", "RMSEA", "SRMR"))]
    return Table(headings + columns("Δχ²", "Δdf", "p") * any(tests), rows)


TYPE = AnalysisType(estimate, tables)
