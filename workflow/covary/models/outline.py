"""What prose and tables need to know of a model's terms: their labels, their kinds and their units."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from covary.apa.numbers import decimals_for, fixed, plain
from covary.data.table import Variable
from covary.stats.design.matrix import Coding, Column, Design, Factor
from covary.stats.design.terms import Term, uncontained

type Kind = Literal["numeric", "zero_one", "categorical", "power", "product"]
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Predictor:
    """A term. It prints as its label."""

    name: str
    label: str
    kind: Kind
    powers: tuple[tuple[str, int], ...]
    levels: Mapping[str, str]  # for each of its coefficients, the levels that it stands for, if any
    control: bool
    assigned: bool  # at random, so that it may be told in causal words
    contained: bool  # by a higher-order term of the final model
    rescaled: Mapping[str, float]  # for each variable whose unit is awkward, a round amount to state slopes by

    def __str__(self) -> str:
        return self.label

    @property
    def variables(self) -> list[str]:
        return [name for name, _ in self.powers]

    @property
    def coefficients(self) -> list[str]:
        return list(self.levels)

    @property
    def step(self) -> float:
        return math.prod(self.rescaled.get(name, 1) ** power for name, power in self.powers)

    def scaled(self, slope: float) -> float:
        return slope * self.step

    @property
    def higher_order(self) -> bool:
        return self.kind in ("power", "product")


@dataclass(frozen=True)
class Outline:
    terms: Mapping[str, Predictor]  # all that the spec lists
    model: Sequence[Predictor]  # those of the final model
    labels: Mapping[str, str]  # of each slope
    codings: Mapping[str, Coding]
    factors: Mapping[str, Sequence[Factor]]  # of each slope of the final model

    @property
    def focal(self) -> list[Predictor]:
        return [term for term in self.model if not term.control]

    @property
    def controls(self) -> list[Predictor]:
        return [term for term in self.model if term.control]

    @property
    def plain(self) -> list[Predictor]:
        """The focal terms whose coefficients can be read on their own."""
        return [term for term in self.focal if not term.contained and not term.higher_order]

    @property
    def higher_order(self) -> list[Predictor]:
        return [term for term in self.focal if not term.contained and term.higher_order]

    @property
    def compared(self) -> list[Predictor]:
        """The categorical predictors whose means deserve a table and a figure. Two means fit in a sentence."""
        plain = [term for term in self.plain if term.kind == "categorical"]
        return plain if plain == self.focal else [term for term in plain if len(term.levels) > 1]

    @property
    def focal_slopes(self) -> list[str]:
        return [name for term in self.focal for name in term.coefficients]

    @property
    def variables(self) -> list[str]:
        return self.variables_of(self.model)

    @staticmethod
    def variables_of(terms: Iterable[Predictor]) -> list[str]:
        return list(dict.fromkeys(name for term in terms for name in term.variables))

    def named(self, names: Iterable[str]) -> list[Predictor]:
        return [self.terms[name] for name in names]

    def labelled(self, slopes: Iterable[str]) -> list[str]:
        return [self.labels[name] for name in slopes]

    def term_of(self, slope: str) -> Predictor:
        return next(term for term in self.terms.values() if slope in term.levels)

    def value(self, name: str, value: float | str) -> str:
        return value_label(self.codings[name], value)

    def baseline(self, name: str) -> float | str:
        return self.codings[name].shown(self.codings[name].baseline)

    @property
    def centered(self) -> list[Coding]:
        return [self.codings[name] for name in self.variables if self.codings[name].centre]

    @property
    def centres(self) -> dict[str, float]:
        return {name: coding.centre for name, coding in self.codings.items() if coding.centre}

    def origins(self, terms: Sequence[Predictor] = ()) -> list[str]:
        """What 0 stands for in the variables of these terms, or else in those that are multiplied."""
        names = self.variables_of(terms or [term for term in self.model if term.higher_order])
        codings = [self.codings[name] for name in names]
        return ["reference" if c.variable.categorical else "mean" if c.centre else "zero" for c in codings]

    @property
    def references(self) -> list[Variable]:
        return [self.codings[name].variable for name in self.variables if self.codings[name].variable.categorical]

    @property
    def intercept_outside(self) -> list[str]:
        """The variables whose observed range leaves out the value at which the intercept holds."""
        codings = ((name, self.codings[name]) for name in self.variables)
        return [name for name, c in codings if not c.low <= c.centre <= c.high]


def outline(full: Design, final: Sequence[Term], controls: Collection[Term], rescale_from: float = 100) -> Outline:
    """A slope is stated per 10, 100 or more units once the variable's SD reaches `rescale_from`."""
    contained = set(final) - set(uncontained(final))
    steps = {name: _step(c, rescale_from) for name, c in full.codings.items() if not c.variable.categorical}
    terms = {}
    for term in full.terms:
        coding, columns = full.codings[term.variables[0]], [full.columns[j] for j in full.places([term])]
        terms[term.name] = Predictor(
            name=term.name,
            label=" × ".join(raised(full.codings[name].variable.label, power) for name, power in term.powers),
            kind=_kind(term, coding),
            powers=term.powers,
            levels={column.name: " × ".join(f.level for f in column.factors if f.level) for column in columns},
            control=term in controls,
            assigned=term.degree == 1 and coding.variable.assigned,
            contained=term in contained,
            rescaled={name: steps[name] for name in term.variables if steps.get(name, 1) != 1},
        )
    labels = {column.name: _column_label(column, full) for column in full.columns}
    factors = {column.name: column.factors for column in full.with_terms(final).columns}
    return Outline(terms, [terms[t.name] for t in final], labels, full.codings, factors)


def value_label(coding: Coding, value: float | str) -> str:
    """A level's name; or a number, as typed if it is round."""
    if isinstance(value, str):
        return value
    return (
        plain(value) if round(value, 2) == value else fixed(value, 0 if coding.sd >= 100 else decimals_for(coding.sd))
    )


def _step(coding: Coding, rescale_from: float) -> float:
    span = coding.high - coding.low
    tiny = coding.sd < 0.3 and (span < 1 or (span == 1 and coding.continuous))
    return 10.0 ** math.floor(math.log10(coding.sd)) if tiny or coding.sd >= rescale_from else 1


def raised(label: str, power: int) -> str:
    return label if power == 1 else f"{label} squared" if power == 2 else label + str(power).translate(_SUPERSCRIPTS)


def _column_label(column: Column, design: Design) -> str:
    labelled = ((design.codings[factor.variable].variable.label, factor) for factor in column.factors)
    return " × ".join(f"{label} ({f.level})" if f.level else raised(label, f.power) for label, f in labelled)


def _kind(term: Term, first: Coding) -> Kind:
    if term.degree > 1:
        return "product" if len(term.powers) > 1 else "power"
    return "categorical" if first.variable.categorical else "zero_one" if first.zero_one else "numeric"
