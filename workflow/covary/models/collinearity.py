"""The checks of a design that need no outcome: collinearity, and codes that may have been taken for amounts."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from covary.analysis_type import PRIVATE, Caution
from covary.arrays import Floats
from covary.data.table import Sample
from covary.stats.design.matrix import Design
from covary.stats.design.terms import Term
from covary.stats.least_squares import Decomposition, triangle_of

HIGH_VIF, MODERATE_VIF = 10, 5


@dataclass(frozen=True)
class Inflation:
    vif: float
    df: int
    tolerance: float

    @property
    def per_df(self) -> float:
        return float(self.vif ** (1 / self.df))


@dataclass(frozen=True)
class Overlap:
    """Collinearity among the variables themselves, leaving out what their products and powers cause."""

    variables: int
    largest: float  # VIF, as a table prints it
    df: int  # of that term
    worst: Inflation  # for its degrees of freedom, which is how it is judged
    close: Sequence[tuple[str, str, float]] = field(metadata=PRIVATE)  # pairs whose r alone makes a moderate VIF


def inflation(decomposition: Decomposition, design: Design, terms: tuple[Term, ...]) -> dict[str, Inflation]:
    """For the model with these terms, generalized for those with several columns. `decomposition` is of `design`."""
    triangle = triangle_of(decomposition.rows[:, design.places(terms)])
    inverse, model, found = np.asarray(np.linalg.inv(triangle)), design.with_terms(terms), {}
    for term in terms:
        own = model.places([term])
        # det(R₁₁) det(R₂₂) / det(R) equals det(R₁₁) times the determinant of the same block of R's inverse.
        vif = float(np.exp(_log_gram(triangle[:, own]) + _log_gram(inverse[own].T))) if len(terms) > 1 else 1.0
        found[term.name] = Inflation(vif, len(own), 1 / vif)
    return found


def _log_gram(columns: Floats) -> float:
    return 2 * float(np.log(np.abs(np.diag(triangle_of(columns)))).sum())


def overlap(decomposition: Decomposition, design: Design, terms: tuple[Term, ...]) -> tuple[Overlap, list[Caution]]:
    found = inflation(decomposition, design, tuple(term for term in terms if term.degree == 1))
    each = list(found.values()) or [Inflation(1, 1, 1)]
    high = [name for name, term in found.items() if term.per_df > HIGH_VIF]
    largest = max(each, key=lambda term: term.vif)
    suspects = [t for t in terms if t.name in found and found[t.name].df == 1 and found[t.name].vif > MODERATE_VIF]
    r = decomposition.only(design.places([term])[0] for term in suspects).correlations[:-1, :-1]
    pairs = np.argwhere(np.triu(r**2, 1) > 1 - 1 / MODERATE_VIF)
    close = [(suspects[i].name, suspects[j].name, float(r[i, j])) for i, j in pairs]
    summary = Overlap(len(found), largest.vif, largest.df, max(each, key=lambda term: term.per_df), close)
    return summary, [Caution("collinearity", {"names": high, "overlap": summary})] if high else []


def coded_category_cautions(sample: Sample, design: Design) -> list[Caution]:
    suspects = {}
    for name in design.variables:
        variable, values = sample.variables[name], sample.columns[name]
        settled = variable.categorical or variable.type_declared or variable.unit or not sample.has_cases
        # The first rows rule out most variables without sorting them.
        if not settled and len(np.unique(values[:200])) <= 9:
            distinct = np.unique(values)
            if 3 <= len(distinct) <= 9 and (distinct == distinct.round()).all():
                suspects[name] = len(distinct)
    return [Caution("coded-categories", {"counts": suspects})] if suspects else []
