"""Which cases are influential, and whether the conclusions survive without them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np

from covary.analysis_type import PRIVATE, Caution, Context
from covary.arrays import Mask
from covary.data.table import Case
from covary.models.equation import IDENTITY, Equation, Problem
from covary.models.pooling import pooled
from covary.stats.design.matrix import INTERCEPT, Design
from covary.stats.diagnostics.influence import MAX_FLAGGED, CaseMeasures, strongest_removals
from covary.stats.inference.contrasts import Tested
from covary.stats.inference.errors import FULL_LEVERAGE

DOMINANT = 1  # Cook's distance
JOINT_SHIFT = 2  # standard errors
JOINT_CASES, CASES_PER_REMOVAL = 2, 20
SPARSE = 5  # cases of one outcome at one level
_MAX_REFITS = 8


@dataclass(frozen=True)
class CaseInfluence:
    residual: float
    studentized: float
    leverage: float
    cooks: float
    dffits: float
    case: Case = field(metadata=PRIVATE)


@dataclass(frozen=True)
class Joint:
    """The fewest cases whose removal moves a slope far, and that slope without them."""

    cases: Sequence[Case]
    coefficient: str
    b: float
    rows: Sequence[int] = field(metadata=PRIVATE)
    residuals: Sequence[float] = field(metadata=PRIVATE)
    coefficients: Mapping[str, Tested] = field(metadata=PRIVATE)  # without them


@dataclass(frozen=True)
class SparseCell:
    variable: str
    level: float | str
    n: int
    counts: Sequence[int]  # of each outcome

    @property
    def events(self) -> int:
        return self.counts[-1]


@dataclass(frozen=True)
class Influence:
    n_above: int
    flagged: Sequence[Case]
    cases: Mapping[Case, CaseInfluence]
    n_leverage_one: int
    leverage_one: Sequence[Case]  # the first few
    joint: Joint | None
    largest: float = field(metadata=PRIVATE)  # Cook's distance
    without_dominant: Mapping[str, Tested] | None = field(metadata=PRIVATE)  # without the cases whose D exceeds 1
    named: Sequence[int] = field(metadata=PRIVATE)  # the rows that a caution names


@dataclass(frozen=True)
class Refit:
    """The model estimated another way."""

    n: int
    coefficients: Mapping[str, Tested]
    changed: Sequence[str]


@dataclass(frozen=True)
class Sensitivity:
    without_flagged: Refit | None
    hc3: Refit | None
    notes: Mapping[str, str]  # why a model is null


def influence(equation: Equation, measures: CaseMeasures, context: Context) -> Influence:
    sample = equation.problem.sample
    cases = {
        (case := sample.case(row)): CaseInfluence(
            residual=float(measures.residuals[row]),
            studentized=float(measures.studentized[row]),
            leverage=float(measures.leverage[row]),
            cooks=float(measures.cooks[row]),
            dffits=measures.dffits(row),
            case=case,
        )
        for row in measures.flagged().tolist()
    }
    alone = np.flatnonzero(measures.leverage > FULL_LEVERAGE).tolist()
    dominant = [row for row in measures.flagged().tolist() if measures.cooks[row] > DOMINANT]
    joint, refitted = _joint(equation, measures, context), pooled(equation, context, dominant) if dominant else None
    return Influence(
        n_above=len(measures.above()),
        flagged=[found.case for found in cases.values()],
        cases=cases,
        n_leverage_one=len(alone),
        leverage_one=[sample.case(row) for row in alone[:MAX_FLAGGED]],
        largest=float(np.fmax.reduce(measures.cooks)),
        joint=joint,
        without_dominant=refitted.coefficients(context.confidence) if refitted else None,
        named=list(dict.fromkeys([*(joint.rows if joint else ()), *dominant])),
    )


def _joint(equation: Equation, measures: CaseMeasures, context: Context) -> Joint | None:
    """Closed forms find the likely sets, exactly for least squares and roughly otherwise, and refits judge them."""
    if not (most := min(JOINT_CASES, len(measures.cooks) // CASES_PER_REMOVAL)):
        return None
    confidence = context.confidence
    before = equation.estimates.coefficients(confidence)[1:]
    least = np.array([c.se or np.inf for c in before]) * JOINT_SHIFT / (1 if equation.link is IDENTITY else 2)
    likely = list(strongest_removals(equation.working, equation.reweighted, measures.leverage, least, most))
    likely.sort(key=lambda found: -found[2] / least[found[0]])
    refit = lru_cache(maxsize=1)(equation.without)
    for size in range(1, most + 1):
        ratios = {}
        for j, rows in [(j, tuple(sorted(rows))) for j, rows, _ in likely if len(rows) == size][:_MAX_REFITS]:
            if refitted := refit(rows):
                after = refitted.estimates.contrast(np.eye(len(before) + 1)[j + 1], confidence)
                ratios[j, rows] = abs(after.b - before[j].b) / max(after.se, before[j].se)
        if ratios and max(ratios.values()) > JOINT_SHIFT:
            j, rows = max(ratios, key=ratios.__getitem__)
            name, case = equation.design.columns[j].name, equation.problem.sample.case
            refitted = (context.imputations and pooled(equation, context, rows)) or refit(rows)
            assert refitted
            coefficients, residuals = refitted.coefficients(confidence), measures.residuals[list(rows)].tolist()
            return Joint(list(map(case, rows)), name, coefficients[name].b, rows, residuals, coefficients)
    return None


def compare_refit(equation: Equation, refitted: Equation, context: Context) -> Refit:
    main, other = (
        equation.contrasts(context.confidence),
        refitted.contrasts(context.confidence),
    )
    tested = [name for name in main if name != INTERCEPT and main[name].se and not np.isnan(other[name].p)]
    changed = [name for name in tested if (main[name].p < context.alpha) != (other[name].p < context.alpha)]
    return Refit(len(refitted.data.y), other, changed)


def influence_cautions(found: Influence, outcome: str) -> list[Caution]:
    dominant = [case for case in found.cases.values() if case.cooks > DOMINANT]
    facts = {"outcome": outcome, "found": found, "dominant": dominant}
    return [Caution("influence", facts)] if dominant or found.leverage_one or found.joint else []


def sparse_cells(problem: Problem[Any], design: Design, sides: Sequence[Mask] = ()) -> list[SparseCell]:
    """The groups with few cases on one of the `sides`, which by default are the values of the outcome."""
    sides, cells = sides or [problem.data.y == value for value in np.unique(problem.data.y)], []
    for name in design.variables:
        coding, values = design.codings[name], problem.sample.columns[name]
        if coding.variable.categorical or coding.zero_one:
            codes, size = values.astype(np.intp), len(coding.discrete_values)
            counts = np.array([np.bincount(own, minlength=size) for own in (codes, *(codes[side] for side in sides))])
            levels = zip(coding.discrete_values, counts.T.tolist(), strict=True)
            cells += [
                SparseCell(name, coding.shown(value), n, own) for value, (n, *own) in levels if min(own) <= SPARSE
            ]
    return cells


def sparse_cautions(equation: Equation, sides: Sequence[Mask] = ()) -> list[Caution]:
    cells = sparse_cells(equation.problem, equation.design, sides)
    return [Caution("sparse", {"cells": cells})] if cells else []
