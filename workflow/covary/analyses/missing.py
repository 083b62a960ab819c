"""What a reviewer asks when incomplete rows were kept: how much was missing, where, and to what effect."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import stats

from covary.analyses.json_values import json_values
from covary.analysis_type import PRIVATE
from covary.arrays import Mask
from covary.data.table import Sample
from covary.models.curvature import SURE
from covary.models.outcome import Event
from covary.models.result import ModelResult
from covary.models.withheld import withheld
from covary.stats.design.matrix import INTERCEPT
from covary.stats.missing.patterns import LittleTest, little

MAX_PATTERNS, MAX_ESTIMATES = 12, 60
NOTABLE_DIFFERENCE = 0.2  # in standard deviations
_ESTIMATES = {"coefficients": " → ", "equations": " → ", "pairs": " and ", "loadings": " → ", "paths": " → "}


@dataclass(frozen=True)
class Pattern:
    missing: Sequence[str]
    n: int


@dataclass(frozen=True)
class Contrasted:
    """A variable, or one of its levels, among the complete and the incomplete rows."""

    variable: str
    level: str | None
    complete: float  # the mean, or the share
    incomplete: float
    d: float
    p: float
    sizes: tuple[int, int] = field(metadata=PRIVATE)


@dataclass(frozen=True)
class Beside:
    """An estimate from all the rows, and from the complete ones."""

    label: str
    whole: Mapping[str, Any]
    complete: Mapping[str, Any]


@dataclass(frozen=True)
class Missing:
    method: str
    n: int
    n_complete: int
    counts: Mapping[str, int]  # the blanks of each variable that has any, most first
    n_patterns: int
    patterns: Sequence[Pattern]  # the commonest
    little: LittleTest | None
    compared: Sequence[Contrasted]
    imputations: int | None = None
    iterations: int | None = None
    compatible: bool = field(default=False, metadata=PRIVATE)  # a variable in a product or power was imputed
    beside: Sequence[Beside] = field(default=(), metadata=PRIVATE)


def describe_missing(method: str, sample: Sample, min_cell: int) -> Missing:
    blank = sample.frame.isna()
    counts, patterns, complete = blank.sum(), blank.value_counts(), ~blank.any(axis=1).to_numpy()
    coded = dict(_indicators(sample))
    told_apart = [
        values for (name, level), values in coded.items() if level is None or level != sample.variables[name].reference
    ]
    compared = (_contrasted(*key, values, complete, max(min_cell, 2)) for key, values in coded.items())
    return Missing(
        method=method,
        n=len(sample),
        n_complete=int(complete.sum()),
        counts={
            str(name): count for name, count in counts[counts > 0].sort_values(ascending=False, kind="stable").items()
        },
        n_patterns=len(patterns),
        patterns=[
            Pattern(blank.columns[np.array(gaps)].tolist(), count) for gaps, count in patterns[:MAX_PATTERNS].items()
        ],
        little=little(np.column_stack(told_apart)),
        compared=list(filter(None, compared)),
    )


def contrast_lost(sample: Sample, outcome: str, event: Event | None, used: Mask, min_cell: int) -> Contrasted | None:
    """The outcome among the rows that were used and the rest, if it clearly differs and describes no small group."""
    sample, least = sample.only([outcome]), max(min_cell, 2)
    sample = sample.as_categorical(outcome) if event else sample
    column, levels = sample.columns[outcome], sample.variables[outcome].levels
    sides = column[used], column[~used & ~np.isnan(column)]
    found = [] if levels else [_contrasted(outcome, None, column, used, least)]
    for code, level in enumerate(levels):
        fewest = min(min((side == code).sum(), (side != code).sum()) for side in sides)
        if fewest >= min_cell and (not event or level == event.level):
            found.append(_contrasted(outcome, level, np.where(np.isnan(column), np.nan, column == code), used, least))
    clear = [each for each in found if each and each.p * len(found) < SURE and abs(each.d) >= NOTABLE_DIFFERENCE]
    return max(clear, key=lambda each: abs(each.d), default=None)


def _indicators(sample: Sample) -> Iterator[tuple[tuple[str, str | None], np.ndarray]]:
    for name, variable in sample.variables.items():
        column = sample.columns[name]
        if not variable.categorical:
            yield (name, None), column
        for code, level in enumerate(variable.levels):
            if len(variable.levels) > 2 or level != variable.reference:
                yield (name, level), np.where(np.isnan(column), np.nan, column == code)


def _contrasted(
    name: str, level: str | None, values: np.ndarray, complete: np.ndarray, fewest: int
) -> Contrasted | None:
    whole, rest = values[complete], values[~complete & ~np.isnan(values)]
    if min(len(whole), len(rest)) < fewest:
        return None
    spread = np.sqrt((whole.var() * len(whole) + rest.var() * len(rest)) / (len(whole) + len(rest) - 2))
    d, p = (
        ((rest.mean() - whole.mean()) / spread, stats.ttest_ind(rest, whole, equal_var=False).pvalue)
        if spread
        else (np.nan,) * 2
    )
    return Contrasted(name, level, whole.mean(), rest.mean(), float(d), float(p), (len(whole), len(rest)))


def beside(whole: object, complete: object, sample: Sample, min_cell: int) -> list[Beside]:
    """The main estimates that two results of one analysis both have."""

    def label(key: str) -> str:
        named = (
            re.fullmatch(r"(.*?)(?:\[(.*)\])?(\^\d+)?", part)
            for part in ([key] if key in sample.variables else key.split("*"))
        )
        parts = (found.groups("") for found in named if found)
        return " × ".join(
            f"{sample.variables.get(name, name)}{level and f' ({level})'}{power}" for name, level, power in parts
        )

    found, left_out = dict[frozenset[str], Beside](), {INTERCEPT, *_incomparable(whole, complete, min_cell)}
    whole, complete = json_values(whole), dict(_records(json_values(complete)))
    for (kind, *path), fields in _records(whole):
        if (other := complete.get((kind, *path))) and left_out.isdisjoint(path):
            names = [label(key) for key in path if key not in _ESTIMATES]
            text = _ESTIMATES[kind].join(names if kind in ("pairs", "loadings") else reversed(names))
            found.setdefault(frozenset([kind, *path]), Beside(text, fields, other))
    return list(found.values())[:MAX_ESTIMATES]


def _incomparable(whole: object, complete: object, min_cell: int) -> Iterator[str]:
    """The coefficients that would describe a few people, or whose reference level has no complete case."""
    if isinstance(whole, ModelResult) and isinstance(complete, ModelResult):
        for result in (whole, complete):
            yield from withheld(next(iter(result.by_equation.values()), result), min_cell).coefficients
        model, other = whole.outline, complete.outline
        for name, factors in model.factors.items():
            if any(f.level and model.baseline(f.variable) != other.baseline(f.variable) for f in factors):
                yield name


def _records(values: Mapping[str, Any], path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    if path and isinstance(values.get("p"), float) and values.get("ci") and ("b" in values or "r" in values):
        yield path, values
        return
    for key, inner in values.items():
        if isinstance(inner, Mapping) and (
            key == "coefficients" if path[:1] == ("equations",) and len(path) == 2 else path or key in _ESTIMATES
        ):
            yield from _records(inner, (*path, key))
