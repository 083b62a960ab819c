"""From a sample's variables to the numbers that are correlated or held constant."""

from collections.abc import Sequence
from typing import Literal, TypeAlias

from covary.arrays import Floats
from covary.data.table import Sample
from covary.errors import CovaryError, Key
from covary.stats.correlation.partial import residuals
from covary.stats.correlation.pearson import is_constant
from covary.stats.correlation.ranks import coded, midranks
from covary.stats.design.matrix import build_design
from covary.stats.design.terms import Term
from covary.stats.least_squares import DependentColumnsError

Kind: TypeAlias = Literal["pearson", "point-biserial", "phi", "spearman", "kendall", "polychoric", "tetrachoric"]

MAX_CONTROL_COLUMNS = 300
PEARSON_KINDS: tuple[Kind, ...] = ("pearson", "point-biserial", "phi")  # by the number of dichotomies


def scores(sample: Sample, name: str, key: Key, ordinal: bool = False) -> Floats:
    """A variable as numbers. With `ordinal`, only their order matters, so ordered categories will do."""
    variable = sample.variables[name]
    if len(variable.levels) <= 2:
        return sample.numbers(name)
    if ordinal and variable.ordered:
        return sample.columns[name]
    if variable.ordered:
        remedy = 'Give them numbers with "recode", or use a correlation with "method: spearman" if they are in order.'
    elif ordinal:
        remedy = 'If they have an order, list them in it under "levels". Otherwise leave the variable out.'
    else:
        remedy = 'If they have an order, give them numbers with "recode". Otherwise use it as a "control".'
    shown = ", ".join(variable.levels[:4]) + (", …" if len(variable.levels) > 4 else "")
    raise CovaryError(
        f'"{name}" has {len(variable.levels):,} categories ({shown}), so it cannot be correlated as it is. {remedy}',
        key=key,
    )


def has_units(sample: Sample, columns: Sequence[Floats]) -> bool:
    """A published matrix that gives no means or SDs is in standard units."""
    return sample.has_cases or any(abs(column.mean()) + abs(column.std(ddof=1) - 1) > 1e-9 for column in columns)


def control_columns(sample: Sample, names: Sequence[str], ranked: bool = False) -> tuple[Floats, list[str]]:
    """The controls as cases by columns, and the variable that each column belongs to."""
    widths = {name: max(len(sample.variables[name].levels) - 1, 1) for name in names}
    if (total := sum(widths.values())) > MAX_CONTROL_COLUMNS:
        widest = max(names, key=widths.__getitem__)
        raise CovaryError(
            f'The controls need {total:,} columns ("{widest}" takes {widths[widest]:,}), and the most is '
            f"{MAX_CONTROL_COLUMNS}. Merge levels, or hold fewer variables constant.",
            key=("control",),
        )
    for name in names:
        refuse_constant(sample, name, "control", 'Remove it from "control".')
    values = {
        name: midranks(coded(column)) if ranked and not sample.variables[name].categorical else column
        for name, column in sample.only(names).columns.items()
    }
    design = build_design(sample, [Term.of(name) for name in names])
    return design.matrix(values, len(sample)), [column.term.name for column in design.columns]


def refuse_constant(sample: Sample, name: str, key: str, remedy: str) -> None:
    if is_constant(sample.columns[name]):
        raise CovaryError(f'"{name}" is constant in the {len(sample):,} rows of this analysis. {remedy}', key=(key,))


def held_constant(
    sample: Sample, names: Sequence[str], columns: Sequence[Floats], ranked: bool = False
) -> tuple[list[Floats], int]:
    """What the named controls leave of each column, and the number of control columns."""
    controls, owners = control_columns(sample, names, ranked)
    try:
        return residuals(columns, controls), len(owners)
    except DependentColumnsError as error:
        *others, last = (f'"{name}"' for name in dict.fromkeys(owners[j] for j in error.columns))
        cause = f"is determined by {' and '.join(others) or 'the other controls'}{', as ranks' if ranked else ''}"
        raise CovaryError(f'The control {last} {cause}. Remove it from "control".', key=("control",)) from None
