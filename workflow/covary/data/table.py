"""Clean data, as the analyses see them. This module needs NumPy alone, so that any worker can load it quickly."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from covary.arrays import Floats, Integers, Mask
from covary.errors import CovaryError, suggest

_FIRST_ROWS = 1000  # in which every level usually turns up


@dataclass(frozen=True)
class Scale:
    """How a scale was scored, and how reliable it was."""

    items: tuple[str, ...]
    reversed: tuple[str, ...]
    item_range: tuple[float, float] | None
    score: str
    min_items: int
    alpha: float | None
    discordant: tuple[str, ...]  # items that correlate negatively with the rest


@dataclass(frozen=True)
class Expression:
    """A formula or a part of one. Its kind is `number`, `text`, `name`, `list`, an operator or a function."""

    kind: str
    operands: tuple["Expression", ...] = ()
    text: str = ""  # of a number, a text or a name

    @property
    def depth(self) -> int:
        return max((operand.depth + 1 for operand in self.operands), default=0)


@dataclass(frozen=True)
class Variable:
    """What is known of a variable, apart from its values."""

    name: str
    label: str
    unit: str | None = None
    description: str | None = None
    levels: tuple[str, ...] = ()  # in their own order, and only those that have rows; none when numeric
    reference: str | None = None
    ordered: bool = False  # the order of the levels comes from `levels`, `cut` or codes, not from the alphabet
    type_declared: bool = False  # the spec settles that it is a number: by `type`, `recode`, a formula or a scale
    reliability: float | None = None
    formula: str | None = None
    scale: Scale | None = None
    expression: Expression | None = None  # the formula, with labels in place of names
    wording: str | None = None  # the file's own label, where it is a question or too long to serve as a name
    recoded: tuple[tuple[str, str], ...] = ()  # each stored value that `recode` changes, and what it becomes

    def __str__(self) -> str:
        return self.label

    @property
    def categorical(self) -> bool:
        return bool(self.levels)

    @property
    def contrasted(self) -> tuple[str, ...]:
        """The levels that are compared with the reference."""
        return tuple(level for level in self.levels if level != self.reference)


@dataclass(frozen=True)
class Case:
    """A row. Results hold these rather than text, so that each output can name the case as it is allowed to."""

    position: int
    id: str | None = None

    def __str__(self) -> str:
        """The name for results.json and error messages."""
        return self.id or str(self.position)

    def shown(self, name_cases: bool) -> str:
        """The name for documents, which go to outsiders."""
        if name_cases and self.id:
            return f"Case {self.id}" if self.id.isdigit() else self.id
        return f"Case {self.position}"


@dataclass(frozen=True)
class Sample:
    """Rows of clean data. A column holds numbers, or indices into its variable's levels; NaN is missing.

    The arrays may be read-only views of a file, so never write to them.
    """

    variables: Mapping[str, Variable]
    columns: Mapping[str, Floats]
    positions: Integers  # among the file's data rows, from 1
    ids: NDArray[np.bytes_] | None = None  # UTF-8, for every row of the file, so indexed by position − 1
    name_cases: bool = False
    has_cases: bool = True  # false for stand-in rows that have exactly the moments of a published matrix

    def __len__(self) -> int:
        return len(self.positions)

    def case(self, row: int) -> Case:
        position = int(self.positions[row])
        return Case(position, None if self.ids is None else self.ids[position - 1].decode() or None)

    def only(self, names: Iterable[str]) -> "Sample":
        kept = dict.fromkeys(names)
        return replace(self, variables={n: self.variables[n] for n in kept}, columns={n: self.columns[n] for n in kept})

    def take(self, rows: Mask | Integers) -> "Sample":
        """These rows, without the levels that they leave empty."""
        if rows.dtype == np.bool_ and rows.all():
            return self
        variables, columns = dict(self.variables), {name: column[rows] for name, column in self.columns.items()}
        for name, variable in self.variables.items():
            if variable.categorical:
                variables[name], columns[name] = drop_empty_levels(variable, columns[name])
        return replace(self, variables=variables, columns=columns, positions=self.positions[rows])

    def complete_rows(self, names: Iterable[str]) -> Mask:
        complete = np.ones(len(self), dtype=np.bool_)
        for name in names:
            complete &= ~np.isnan(self.columns[name])
        return complete

    def numbers(self, name: str) -> Floats:
        """A variable as numbers. With two levels, it is 0 for its reference and 1 for the other."""
        variable, column = self.variables[name], self.columns[name]
        if len(variable.levels) > 2:
            raise CovaryError(
                f'"{name}" has {len(variable.levels)} categories, and a number is needed here. '
                'Give it numbers with "recode", or leave it out.'
            )
        return 1 - column if variable.categorical and variable.reference != variable.levels[0] else column

    def with_reference(self, name: str, level: str) -> "Sample":
        variable = self.variables[name]
        if not variable.categorical:
            raise CovaryError(f'"{name}" is numeric, so it has no reference level. Declare its "levels" or "type".')
        return replace(self, variables={**self.variables, name: replace(variable, reference=level_of(variable, level))})

    def as_categorical(self, name: str) -> "Sample":
        """Treats each value of a numeric variable as a level, for use as a grouping."""
        variable, column = self.variables[name], self.columns[name]
        if variable.categorical:
            return self
        values = np.unique(column[~np.isnan(column)])
        levels = tuple(np.format_float_positional(value + 0.0, trim="-") for value in values)
        codes = np.where(np.isnan(column), np.nan, np.searchsorted(values, column))
        variable = replace(variable, levels=levels, reference=levels[0] if levels else None, ordered=True)
        return replace(self, variables={**self.variables, name: variable}, columns={**self.columns, name: codes})


def level_of(variable: Variable, typed: str) -> str:
    """The level that a spec means by `typed`, whatever its case."""
    for level in variable.levels:
        if level.casefold() == typed.strip().casefold():
            return level
    raise CovaryError(f'"{variable.name}" has no rows at a level "{typed}". {suggest(typed, variable.levels)}')


def drop_empty_levels(variable: Variable, codes: Floats) -> tuple[Variable, Floats]:
    if np.isin(np.arange(len(variable.levels)), codes[:_FIRST_ROWS]).all():
        return variable, codes
    present = ~np.isnan(codes)
    indices = (codes if present.all() else codes[present]).astype(np.intp)
    used = np.bincount(indices, minlength=len(variable.levels)) > 0
    if used.all() or not used.any():
        return variable, codes
    levels = tuple(level for level, kept in zip(variable.levels, used, strict=True) if kept)
    recoded = codes.copy()
    recoded[present] = (np.cumsum(used) - 1)[indices]
    reference = variable.reference if variable.reference in levels else levels[0]
    return replace(variable, levels=levels, reference=reference), recoded
