"""From a sample's variables to the numbers that are correlated or held constant."""

from collections.abc import Sequence
from typing import Literal, TypeAlias

import numpy as np

from covary.apa.words import series
from covary.arrays import Floats
from covary.data.table import Sample
from covary.errors import CovaryError, Key
from covary.stats.correlation.partial import residuals
from covary.stats.correlation.ranks import coded, midranks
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


def control_columns(sample: Sample, names: Sequence[str], ranked: bool = False) -> tuple[Floats, list[str]]:
    """The controls as cases by columns, with a dummy for each level but the first, and each column's variable."""
    owners = [name for name in names for _ in range(max(len(sample.variables[name].levels) - 1, 1))]
    if len(owners) > MAX_CONTROL_COLUMNS:
        widest = max(names, key=lambda name: len(sample.variables[name].levels))
        raise CovaryError(
            f'The controls need {len(owners):,} columns ("{widest}" takes {owners.count(widest):,}), and the most is '
            f"{MAX_CONTROL_COLUMNS}. Merge levels, or hold fewer variables constant.",
            key=("control",),
        )
    columns = np.empty((len(sample), len(owners)), order="F")
    for j, name in enumerate(owners):
        values = sample.columns[name]
        if sample.variables[name].categorical:
            columns[:, j] = values == j - owners.index(name) + 1
        else:
            columns[:, j] = midranks(coded(values)) if ranked else values
    return columns, owners


def held_constant(
    sample: Sample, names: Sequence[str], columns: Sequence[Floats], ranked: bool = False
) -> tuple[list[Floats], int]:
    """What the named controls leave of each column, and the number of control columns."""
    controls, owners = control_columns(sample, names, ranked)
    try:
        return residuals(columns, controls), len(owners)
    except DependentColumnsError as error:
        *others, last = (f'"{name}"' for name in dict.fromkeys(owners[j] for j in error.columns))
        if others:
            cause = f"is determined by {series(others).unescape()}{', as ranks' if ranked else ''}"
        else:
            cause = f"has one value in all {len(sample):,} rows of this analysis"
        raise CovaryError(f'The control {last} {cause}. Remove it from "control".', key=("control",)) from None
