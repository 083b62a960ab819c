"""The cells, columns and rows of which the tables of estimates are made, on any family's scale."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_high
from typing import Any

from covary.apa.numbers import COARSE, UNDEFINED, decimals_by, defined, degrees, fixed, limit, plain
from covary.apa.ratios import odds_ratios, ratio_decimals
from covary.apa.style import Style, symbol
from covary.apa.table import Cell, Column, Row
from covary.apa.words import capital
from covary.data.table import Variable
from covary.models.outline import Predictor, raised
from covary.stats.design.matrix import INTERCEPT
from covary.stats.inference.contrasts import Tested

_RATIOS = {"odds_ratio": "OR", "risk_ratio": "RR", "rate_ratio": "IRR"}
_LARGEST_LOGARITHM = 700


def ratio_symbol(coefficients: Mapping[str, object]) -> str | None:
    """None for a model whose coefficients are read as they stand."""
    last = list(coefficients.values())[-1]
    return next((name for field, name in _RATIOS.items() if getattr(last, field, None) is not None), None)


def exponential(value: float) -> float:
    return math.exp(min(value, _LARGEST_LOGARITHM))


def _ratios(c: Tested, step: float) -> list[float]:
    return [exponential(value * step) for value in (c.b, *c.ci)]


def printed(c: Tested, step: float, ratio: str | None, decimals: int | None = None) -> list[str]:
    """An estimate and its limits for so many units, as a ratio if the family has one."""
    if ratio:
        return odds_ratios(_ratios(c, step), decimals)
    decimals = decimals_by(c.b * step, c.se * step) if decimals is None else decimals
    return [fixed(c.b * step, decimals), *(limit(end * step, decimals) for end in c.ci)]


def statistic(test: Any) -> tuple[str, float, tuple[float, ...]]:
    """The symbol, value and degrees of freedom of any test. A t on infinite degrees of freedom is a z."""
    if hasattr(test, "f"):
        return "F", test.f, tuple(test.df)
    if hasattr(test, "chi2"):
        return "χ²", test.chi2, (test.df,)
    value = test.t if defined(getattr(test, "t", None)) else getattr(test, "z", math.nan)
    return ("t", value, (test.df,)) if defined(getattr(test, "df", None)) else ("z", value, ())


def test_cells(test: Any, style: Style) -> list[str]:
    """The statistic, its degrees of freedom and p. A perfect fit has no test."""
    _, value, df = statistic(test)
    return [fixed(value if defined(test.p) else None), *map(degrees, df), style.p_value(test.p)]


def columns(*symbols: str, spanner: str | None = None) -> list[Column]:
    return [Column(symbol(name), spanner=spanner) for name in symbols]


def interval_columns(style: Style, kind: str = "CI") -> list[Column]:
    return columns("LL", "UL", spanner=f"{style.level} {kind}")


def estimate_cells(value: float, se: float, ci: Sequence[float] = (), decimals: int | None = None) -> list[str]:
    """An estimate, its SE and its limits, all to the same decimals."""
    decimals = decimals_by(value, se) if decimals is None else decimals
    return [fixed(value, decimals), fixed(se, decimals), *(limit(end, decimals) for end in ci)]


def column_decimals(estimates: Iterable[tuple[float, float]]) -> int | None:
    """One number for a column of estimates with their SEs, unless their scales lie too far apart to share one."""
    listed = list(estimates)
    needs = [decimals_by(*pair) for pair in listed] or [2]
    if not min(needs) and not any(se < COARSE for _, se in listed):
        return 0
    return _shared(needs, [se for _, se in listed])


def _shared(needs: Sequence[int], errors: Sequence[float]) -> int | None:
    """What most rows need, or more if an error would otherwise be lost."""
    if max(needs) - min(needs) > 2:
        return None
    least = max((math.ceil(-math.log10(error)) for error in errors if 0 < error < math.inf), default=2)
    return min(max(needs), max(median_high(needs), least, 2))


def printed_decimals(listed: Sequence[tuple[Tested, float]], ratio: str | None) -> int | None:
    """The same for a column of what `printed` gives."""
    if ratio:
        each = [_ratios(c, step) for c, step in listed]
        return _shared(list(map(ratio_decimals, each)) or [2], [value - low for value, low, _ in each])
    return column_decimals((c.b * step, c.se * step) for c, step in listed)


def shares_add_up(shares: Sequence[float], d: int) -> bool:
    """Whether, to so many decimals, each step's R² and its increase add up to the next step's."""
    return all(round(round(a, d) + round(b - a, d), d) == round(b, d) for a, b in pairwise(shares))


def adding_decimals(shares: Sequence[float]) -> int:
    return 2 if shares_add_up(shares, 2) else 3


class EstimateColumns:
    """The columns of a list of estimates, each with the round amount that it is stated for."""

    def __init__(self, listed: Sequence[tuple[Tested, float]], ratio: str | None, style: Style) -> None:
        self.ratio, self.style, self.symbol = ratio, style, statistic(listed[0][0])[0]
        self.decimals, self._of_ratios = printed_decimals(listed, None), printed_decimals(listed, ratio)
        self.own_df = any(df != round(df) for c, _ in listed for df in statistic(c)[2])

    def headings(self, *sizes: str) -> list[Column]:
        tests = columns(self.symbol, *(["df"] if self.own_df else []), "p")
        if self.ratio:
            return [*columns("b", "SE"), *tests, *columns(self.ratio), *interval_columns(self.style)]
        return [*columns("b", "SE"), *interval_columns(self.style), *columns(*sizes), *tests]

    def cells(self, c: Tested, step: float = 1, *sizes: str) -> list[Cell]:
        b, se, *limits = estimate_cells(c.b * step, c.se * step, [end * step for end in c.ci], self.decimals)
        value, *df, p = test_cells(c, self.style)
        tests = [value, *(df if self.own_df else []), p]
        if self.ratio:
            return [b, se, *tests, *printed(c, step, self.ratio, self._of_ratios)]
        return [b, se, *limits, *sizes, *tests]


def term_label(term: Predictor, variables: Mapping[str, Variable]) -> str:
    """Each variable with its level, if the term has one, and its round amount: "Income (per 1,000 dollars) × sex"."""
    parts = []
    for name, power in term.powers:
        variable, step = variables[name], term.rescaled.get(name)
        level = variable.contrasted[0] if variable.categorical and not term.coefficients[1:] else ""
        named = level.casefold() not in variable.label.casefold().split()
        remark = f"per {plain(step)} {variable.unit or 'units'}" if step else level * named
        parts.append(raised(variable.label, power) + (f" ({remark})" if remark else ""))
    return capital(" × ".join(parts))


@dataclass(frozen=True)
class Rows:
    """A row for each coefficient, with levels under their variable if there are several."""

    terms: Sequence[Predictor]
    variables: Mapping[str, Variable]
    withheld: Collection[str] = ()

    def __call__(
        self,
        cells: Callable[[str, float], Sequence[Cell]],
        term_cells: Callable[[Predictor], Sequence[Cell]] = lambda _: (),
        indent: int = 0,
        intercept: bool = True,
    ) -> list[Row]:
        """`cells` is given a name and its round amount. `term_cells` are last on a term's first row, as a VIF is."""

        def shown(name: str, step: float) -> Sequence[Cell]:
            return dashed(cells(name, step), name in self.withheld)

        rows = [Row(["Intercept", *shown(INTERCEPT, 1)], indent)] if intercept else []
        for term in self.terms:
            first, label = shown(term.coefficients[0], term.step), term_label(term, self.variables)
            if len(term.levels) == 1:
                rows.append(Row([label, *first, *term_cells(term)], indent))
            else:
                rows.append(Row([label, *[""] * len(first), *term_cells(term)], indent))
                rows += [Row([capital(k), *shown(name, term.step)], indent + 1) for name, k in term.levels.items()]
        return rows

    def scaled(self, coefficients: Mapping[str, Tested]) -> list[tuple[Tested, float]]:
        slopes = [(coefficients[name], t.step) for t in self.terms for name in t.levels if name in coefficients]
        return slopes or [(c, 1) for c in coefficients.values()]


def dashed(cells: Sequence[Cell], withheld: bool) -> Sequence[Cell]:
    return [UNDEFINED if cell else "" for cell in cells] if withheld else cells
