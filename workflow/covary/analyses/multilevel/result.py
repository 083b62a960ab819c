"""What a multilevel model finds, and its tables."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from covary.analyses.multilevel.checks import Diagnostics
from covary.analyses.multilevel.equation import Random, Summary
from covary.analyses.multilevel.spec import MultilevelSpec
from covary.analysis_type import PRIVATE, Presentation
from covary.apa.numbers import bounded, fixed, spread_decimals
from covary.apa.table import Cell, Column, Row, Table, stub
from covary.apa.words import Noun, capital
from covary.models.cells import columns, term_label, test_cells
from covary.models.result import ModelResult
from covary.models.tables import ModelTables
from covary.stats.inference.contrasts import Contrast


@dataclass(frozen=True, kw_only=True)
class Multilevel(ModelResult):
    fit: Summary
    coefficients: Mapping[str, Contrast]
    n_groups: int
    icc: float
    random: Random
    contextual: Mapping[str, Contrast | None]
    diagnostics: Diagnostics | None = None
    noun: Noun = field(metadata=PRIVATE)  # what the groups are called
    sizes: tuple[int, int] = field(metadata=PRIVATE)  # of the smallest group and the largest


def tables(spec: MultilevelSpec, result: Multilevel, shown: Presentation) -> dict[str, Table]:
    return ModelTables(spec, result, shown).all() | {"random": _random_effects(result, shown)}


def _random_effects(result: Multilevel, shown: Presentation) -> Table:
    random, model, names = result.random, result.outline, list(result.random.sd)
    terms = {name: model.term_of(name) for name in names[1:]}
    sds = {name: sd * (terms[name].step if name in terms else 1) for name, sd in random.sd.items()}
    decimals = max(map(spread_decimals, [*sds.values(), random.residual_sd]))
    rows = [Row([f"Between {result.noun}", ""])]
    for i, name in enumerate(names):
        label, term = "Intercept", terms.get(name)
        if term:
            label = capital(model.labels[name]) if term.levels[name] else term_label(term, shown.variables)
        cells: list[Cell] = [fixed(sds[name], decimals)]
        cells += [bounded(random.correlations[other][name]) if j < i else "" for j, other in enumerate(names[:-1])]
        if term and term.name in random.tests and name == term.coefficients[0]:
            cells += test_cells(random.tests[term.name], shown.style)
        rows.append(Row([f"{i + 1}. {label}" if names[2:] else label, *cells], 1))
    rows.append(Row([f"Within {result.noun} (residual)", fixed(random.residual_sd, decimals)]))
    headings = [Column(str(i), spanner="Correlation") for i in range(1, len(names))]
    headings = [Column("Correlation with intercept")] if len(headings) == 1 else headings
    return Table([stub("Effect"), *columns("SD"), *headings, *(columns("χ²", "df", "p") if random.tests else [])], rows)
