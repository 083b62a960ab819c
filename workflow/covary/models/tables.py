"""The tables that a model of any family has."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, cast

from covary.analysis_type import Peer, Presentation
from covary.apa.numbers import (
    UNDEFINED,
    bounded,
    decimals_by,
    decimals_for,
    defined,
    explained,
    fixed,
    integer,
    limit,
    percent,
    plain,
    spread_decimals,
)
from covary.apa.style import NO_BREAK, symbol
from covary.apa.table import Cell, Column, Marked, Row, Table, stub
from covary.apa.words import axis_label, capital
from covary.models.cells import (
    EstimateColumns,
    Rows,
    adding_decimals,
    column_decimals,
    columns,
    dashed,
    estimate_cells,
    interval_columns,
    printed,
    printed_decimals,
    ratio_symbol,
    statistic,
    test_cells,
)
from covary.models.outline import Predictor
from covary.models.probing import SimpleSlope, Slopes
from covary.models.result import ModelResult
from covary.models.spec import ModelSpec
from covary.models.variants import side_by_side
from covary.models.withheld import withheld
from covary.stats.design.matrix import INTERCEPT
from covary.stats.inference.contrasts import Tested

MAX_PAIRS = 45
_SHARES = {
    "r2": symbol("R²"),
    "nagelkerke": "Nagelkerke " + symbol("R²"),
    "marginal_r2": "Marginal " + symbol("R²"),
    "conditional_r2": "Conditional " + symbol("R²"),
}


@dataclass(frozen=True)
class Side:
    """One model in a table of several."""

    heading: str
    coefficients: Mapping[str, Any]
    n: int
    fit: object = None
    change: object = None  # the test against the model before
    withheld: frozenset[str] = field(default_factory=frozenset)


def sides_of(peers: Mapping[str, Peer], shown: Presentation) -> list[Side]:
    return [
        Side(heading, r.coefficients, r.n, r.fit, withheld=withheld(r, shown.min_cell).coefficients)
        for heading, r in ((heading, peer.result) for heading, peer in peers.items())
    ]


def terms_of(results: Sequence[ModelResult]) -> list[Predictor]:
    """Each term of any of the models, with every level that any has."""
    terms: dict[str, Predictor] = {}
    for term in (term for result in results for term in result.outline.model):
        first = terms.get(term.name, term)
        terms[term.name] = replace(first, levels={**first.levels, **term.levels})
    return list(terms.values())


def columns_table(sides: Sequence[Side], terms: Sequence[Predictor], shown: Presentation) -> Table:
    """Models as columns. The fewer they are, the more each shows."""
    style, rows, ratio = shown.style, Rows(terms, shown.variables), ratio_symbol(sides[-1].coefficients)
    interval = f"{style.level} CI"
    parts = [ratio, interval] if ratio else ["b", interval if len(sides) < 3 else "SE"]
    decimals = [printed_decimals(rows.scaled(side.coefficients), ratio) for side in sides]
    own = [parts + ["β"] * (len(sides) < 4 and hasattr(side.coefficients.get(INTERCEPT), "beta")) for side in sides]

    def side_cells(i: int, name: str, step: float) -> Sequence[Cell]:
        if not (c := sides[i].coefficients.get(name)):
            return [""] * len(own[i])
        value, low, high = printed(c, step, ratio, decimals[i])
        cells: dict[str | None, Cell] = {
            parts[0]: Marked(value, style.stars(c.p)),
            interval: f"[{low},{NO_BREAK}{high}]" if defined(c.p) else UNDEFINED,
            "SE": estimate_cells(c.b * step, c.se * step, (), decimals[i])[1],
            "β": "" if name == INTERCEPT else fixed(getattr(c, "beta", None)),
        }
        return dashed([cells[part] for part in own[i]], name in sides[i].withheld)

    body = rows(lambda *of: [cell for i in range(len(sides)) for cell in side_cells(i, *of)], intercept=not ratio)
    for label, values in _summaries(sides, shown).items():
        body.append(
            Row(
                [label, *(c for v, ps in zip(values, own, strict=True) for c in (v, *[""] * (len(ps) - 1)))],
                summary=True,
            )
        )
    headings = [
        Column(part, "center", side.heading) if part == interval else Column(symbol(str(part)), spanner=side.heading)
        for side, listed in zip(sides, own, strict=True)
        for part in listed
    ]
    return Table([stub("Predictor"), *headings], body)


def _summaries(sides: Sequence[Side], shown: Presentation) -> dict[str, list[Cell]]:
    rows: dict[str, list[Cell]] = {}
    if len({side.n for side in sides}) > 1:
        rows[symbol("N")] = [integer(side.n) for side in sides]
    for key, label in _SHARES.items():
        shares = [getattr(side.fit, key, None) for side in sides]
        decimals = adding_decimals(list(filter(defined, shares))) if key == "r2" and sides[-1].change else 2
        perfect = any(getattr(side.fit, "perfect", False) for side in sides)
        rows[label] = ["" if share is None else explained(share, perfect, decimals) for share in shares]
        if key == "r2":
            gains = (getattr(side.change, key, None) for side in sides)
            rows[symbol("ΔR²")] = ["" if gain is None else explained(gain, perfect, decimals) for gain in gains]
    rows["AIC"] = [fixed(aic, 1) if (aic := getattr(side.fit, "aic", None)) else "" for side in sides]
    if tested := next((side.change for side in sides if side.change), None):
        cells = [test_cells(side.change, shown.style) if side.change else [""] for side in sides]
        stars = [shown.style.stars(getattr(side.change, "p", None)) for side in sides]
        rows[symbol(statistic(tested)[0]) + " for change"] = list(
            map(Marked, (c[0] for c in cells), stars, strict=True)
        )
        rows[symbol("df")] = [", ".join(c[1:-1]) for c in cells]
    return {label: cells for label, cells in rows.items() if any(cells)}


class ModelTables:
    """A family extends it with tables of its own, or with more columns for its coefficients."""

    beside: Sequence[tuple[Tested, float]] = ()  # the estimates of all the equations, which share its columns

    def __init__(self, spec: ModelSpec, result: ModelResult, shown: Presentation) -> None:
        self.spec, self.result, self.shown, self.style, self.model = spec, result, shown, shown.style, result.outline
        self.ratio, self.withheld = ratio_symbol(result.coefficients), withheld(result, shown.min_cell)
        self.rows = Rows(self.model.model, shown.variables, self.withheld.coefficients)

    @classmethod
    def of(cls, spec: ModelSpec, result: ModelResult, shown: Presentation) -> dict[str, Table]:
        return cls(spec, result, shown).all()

    def all(self) -> dict[str, Table]:
        if not self.model.model:
            return {}
        made = {
            "coefficients": self._in_columns() or self.coefficients(),
            "estimates": self._stacked_steps() if self._steps else self._in_columns() and self.coefficients(),
            "terms": self.terms(),
            "means": self._means([[term.name] for term in self.model.compared if term.name in self.result.means]),
            "pairwise": self._pairwise(),
            "contrasts": self._contrasts(),
            "marginal-effects": self._marginal_effects(),
            "predictions": self._predictions(),
            "flagged-cases": self._flagged_cases(),
            "sensitivity": self._sensitivity(),
        }
        for number, term in enumerate(self.model.higher_order, 1):
            made[f"cells-{number}"] = self._means([term.variables] if term.name in self.result.cells else [])
            made[f"slopes-{number}"] = self._simple(self.result.slopes.get(term.name))
            made[f"differences-{number}"] = self._simple(self.result.group_differences.get(term.name))
        return {key: table for key, table in made.items() if table}

    def coefficients(self) -> Table:
        return Table(*self.listed(self.result.coefficients, self.rows))

    def listed(self, coefficients: Mapping[str, Any], rows: Rows, indent: int = 0) -> tuple[list[Column], list[Row]]:
        layout = EstimateColumns(self.beside or rows.scaled(coefficients), self.ratio, self.style)
        sizes = ["β"] if hasattr(coefficients.get(INTERCEPT), "beta") else []

        def cells(name: str, step: float) -> Sequence[Cell]:
            c = coefficients[name]
            own = layout.cells(c, step, *("" if name == INTERCEPT else fixed(c.beta) for _ in sizes))
            return own[:-3] if self.ratio and name == INTERCEPT else own  # its odds are no ratio

        return [stub("Predictor"), *layout.headings(*sizes)], rows(
            cells, (lambda _: ()), indent, INTERCEPT in coefficients
        )

    def terms(self) -> Table | None:
        """Products inflate the VIFs of their parts harmlessly, so such a model shows none."""
        several, tests = len(self.model.model) > 1 and not self.model.higher_order, self.result.terms
        name, _, df = statistic(next(iter(tests.values())))
        headings = columns(name, *(["df"] if len(df) == 1 else ["df_1", "df_2"]), "p")
        rows = [Row(["Model", *test_cells(self.result.fit, self.style)])] if hasattr(self.result.fit, "p") else []
        for term in (term for term in self.model.model if term.name in tests):
            cells = test_cells(tests[term.name], self.style)
            rows.append(Row([capital(term.label), *cells, *self.inflation(term)[: several * 2]], 1))
        return Table([stub("Source"), *headings, *self.inflation_columns()[: several * 2]], rows)

    def inflation_columns(self) -> list[Column]:
        generalized = any(term.df > 1 for term in self.result.collinearity.values())
        return [Column("GVIF"), Column("Adjusted GVIF")] if generalized else [Column("VIF")]

    def inflation(self, term: Predictor) -> list[Cell]:
        found = self.result.collinearity[term.name]
        return [fixed(value) for value in (found.vif, found.per_df)[: len(self.inflation_columns())]]

    @property
    def _steps(self) -> Sequence[Any]:
        return (self.result.steps or []) if len(self.spec.blocks) > 1 else []

    def _in_columns(self) -> Table | None:
        result, hidden = self.result, self.withheld.coefficients
        peers = side_by_side(self.spec, result, self.shown)
        peers = peers if peers[0].result is result else [peer for peer in peers if peer.result is result]
        outcomes = [capital(self.shown.variables[cast(ModelSpec, peer.spec).outcome].label) for peer in peers]
        numbered = [f"Model {number}" for number in range(1, len(peers) + 1)] if peers[1:] else ["Adjusted"]
        headings = outcomes if len(set(outcomes)) == len(peers) > 1 else numbered
        sides = [
            Side(f"Step {i}", step.coefficients, result.n, step.fit, step.change, hidden)
            for i, step in enumerate(self._steps, 1)
        ] or sides_of(dict(zip(headings, peers, strict=True)), self.shown)
        if result.crude:
            sides.insert(0, Side("Unadjusted", result.crude, result.n, withheld=hidden))
        return columns_table(sides, terms_of([peer.result for peer in peers]), self.shown) if sides[1:] else None

    def _stacked_steps(self) -> Table:
        rows = []
        for number, step in enumerate(self._steps, 1):
            headings, own = self.listed(step.coefficients, replace(self.rows, terms=self.model.named(step.terms)), 1)
            rows += [Row([f"Step {number}" + (f": {step.label}" if step.label else "")]), *own]
        return Table(headings, rows)

    def _means(self, groupings: Sequence[Sequence[str]]) -> Table | None:
        """Of each of some variables, or of the cells of one product."""
        if not groupings:
            return None
        adjusted, several, rows = len(self.model.variables) > len(groupings[0]), len(groupings) > 1, []
        event = self.result.in_probability
        for names in groupings:
            means = self.result.cells["*".join(names)] if names[1:] else list(self.result.means[names[0]].values())
            decimals = column_decimals((mean.mean, mean.se) for mean in means)
            decimals = 2 if decimals is None else decimals
            rows += [Row([capital(self.shown.variables[names[0]].label), ""])] * several
            for mean in means:
                values = [mean.observed, *[mean.sd] * (not event), *[mean.mean, mean.se] * adjusted, *mean.ci]
                cells = [bounded(value) if event else fixed(value, decimals) for value in values]
                at = [capital(self.model.value(*pair)) for pair in zip(names, mean.at, strict=True)]
                hidden = self.withheld.covers(dict(zip(names, mean.at, strict=True)))
                rows.append(Row([*at, integer(mean.n), *dashed(cells, hidden)], int(several)))
        stubs = ["Group"] if several else [capital(self.shown.variables[name].label) for name in groupings[0]]
        headings = [*columns("n"), *([Column("Proportion")] if event else columns("M", "SD"))]
        headings += [Column("Adjusted " + ("proportion" if event else symbol("M"))), *columns("SE")] * adjusted
        return Table([*map(stub, stubs), *headings, *interval_columns(self.style)], rows)

    def _worth_pairs(self, name: str) -> bool:
        """Unless the authors ask, pairs follow only a significant test of a predictor of interest."""
        result, term = self.result, self.model.terms[name]
        asked = "pairwise" in (*self.shown.wanted, *self.spec.hide) or self.shown.length == "full"
        claimed = any(each.path[:2] == ("pairwise", name) for each in self.shown.hypotheses)
        test = result.terms.get(name) or result.anova.get(name)
        clear = not term.control and (not test or self.style.significant(test.p))
        return len(result.pairwise[name]) > 1 and (asked or claimed or clear)

    def _pairwise(self) -> Table | None:
        """Of very many pairs, those that differ most clearly."""
        listed = {name: list(own.values()) for name, own in self.result.pairwise.items() if self._worth_pairs(name)}
        if not listed:
            return None
        sized, rows = not (self.ratio or self.result.event) and next(iter(listed.values()))[0].d is not None, []
        for name, pairs in listed.items():
            pairs = [p for p in pairs if not any(self.withheld.covers({name: k}) for k in (p.first, p.second))]
            pairs = sorted(pairs, key=lambda pair: pair.p)[:MAX_PAIRS] if len(pairs) > MAX_PAIRS else pairs
            decimals = printed_decimals([(pair, 1) for pair in pairs], self.ratio)
            rows += [Row([capital(self.shown.variables[name].label), ""])] * (len(listed) > 1)
            for pair in pairs:
                cells = [*printed(pair, 1, self.ratio, decimals), *[fixed(pair.d)] * sized]
                label = f"{capital(pair.second)} vs. {pair.first}"
                rows.append(Row([label, *cells, *map(self.style.p_value, (pair.p, pair.p_adjusted))], len(listed) > 1))
        headings = [Column(symbol(self.ratio) if self.ratio else "Difference"), *interval_columns(self.style)]
        return Table([stub("Comparison"), *headings, *columns(*["d"] * sized, "p", "p_adj")], rows) if rows else None

    def _estimates(self, stubs: Sequence[str], rows: Sequence[tuple[list[str], Tested, float, bool]]) -> Table | None:
        """Each row has its labels, its estimate, that one's round amount, and whether it is withheld."""
        if not rows:
            return None
        layout = EstimateColumns([*((c, step) for _, c, step, _ in rows), *self.beside], self.ratio, self.style)
        body = [Row([*map(capital, labels), *dashed(layout.cells(c, step), hide)]) for labels, c, step, hide in rows]
        return Table([*(stub(capital(heading)) for heading in stubs), *layout.headings()], body)

    def _contrasts(self) -> Table | None:
        rows = [
            (
                [name.replace("-", " ").replace("_", " ")],
                c,
                1.0,
                self.withheld.weighs(self.spec.contrasts[name]),
            )
            for name, c in self.result.contrasts.items()
        ]
        return self._estimates(["Contrast"], rows)

    def _simple(self, slopes: Any) -> Table | None:
        if not slopes:
            return None
        focal, rows = self.model.terms[slopes.focal], []
        names = [*reversed(slopes.moderators), *[focal.name] * (len(focal.levels) > 1)]
        for slope in simple_slopes(slopes):
            at = dict(zip(slopes.moderators, (slope.value, slope.within), strict=False))
            hide = self.withheld.hides(slope, focal.name, slopes.moderators, self.model)
            labels = [self.model.value(name, at.get(name, slope.level) or 0) for name in names]
            rows.append((labels, slope, focal.step, hide))
        return self._estimates([axis_label(self.shown.variables[name]) for name in names], rows)

    def _marginal_effects(self) -> Table | None:
        scale, effects = 100 if self.result.in_probability else 1, self.result.marginal_effects

        def cells(name: str, step: float) -> list[str]:
            effect, se, *limits = (
                scale * step * x for x in (effects[name].effect, effects[name].se, *effects[name].ci)
            )
            return estimate_cells(effect, se, limits)

        rows = replace(self.rows, terms=self.model.named(self.model.variables))
        headings = [Column("Percentage points" if self.result.in_probability else "Difference"), *columns("SE")]
        headings += interval_columns(self.style)
        return Table([stub("Predictor"), *headings], rows(cells, intercept=False)) if effects and self.ratio else None

    def _predictions(self) -> Table | None:
        if not (points := self.result.predictions):
            return None
        given = [
            Column(capital(self.shown.variables[name].label), "center" if isinstance(value, str) else "decimal")
            for name, value in points[0].at.items()
        ]
        rows = []
        for number, point in enumerate(points, 1):
            at = [value if isinstance(value, str) else plain(value) for value in point.at.values()]
            rows.append(Row([str(number), *at, *dashed(self.predicted_cells(point), self.withheld.covers(point.at))]))
        return Table([stub("Prediction"), *given, *self.predicted_columns()], rows)

    def predicted_columns(self) -> list[Column]:
        headings = [Column("Probability" if self.result.event else "Predicted"), *interval_columns(self.style)]
        return headings + (
            interval_columns(self.style, "PI") if getattr(self.result.predictions[0], "pi", None) else []
        )

    def predicted_cells(self, point: Any) -> list[str]:
        return prediction_cells(point)

    def _flagged_cases(self) -> Table | None:
        if not (cases := list(self.result.influence.cases.values()) if self.result.influence else []):
            return None
        residual = spread_decimals(max(abs(c.residual) for c in cases))
        leverage, cooks = (decimals_for(max(getattr(c, key) for c in cases)) for key in ("leverage", "cooks"))
        rows = [
            Row(
                [
                    capital(c.case.shown(self.shown.name_cases)),
                    *(fixed(c.residual, residual), fixed(c.studentized), bounded(c.leverage, leverage)),
                    *(fixed(c.cooks, cooks), fixed(c.dffits)),
                ]
            )
            for c in cases
        ]
        headings = ["Residual", "Deleted residual", "Leverage", "Cook’s " + symbol("D"), "DFFITS"]
        return Table([stub("Case"), *map(Column, headings)], rows)

    def _sensitivity(self) -> Table | None:
        """Trimming shrinks standard errors even in clean data, so that model shows no p values."""
        main, refits = self.result.coefficients, self.result.sensitivity
        trimmed, robust = (refits.without_flagged, refits.hc3) if refits and not self.ratio else (None, None)
        common = printed_decimals(self.rows.scaled(main), None)

        def cells(name: str, step: float) -> list[Cell]:
            decimals = decimals_by(main[name].b * step, main[name].se * step) if common is None else common
            row: list[Cell] = [*estimate_cells(main[name].b * step, main[name].se * step, (), decimals)]
            row.append(self.style.p_value(main[name].p))
            if trimmed:
                row += [
                    limit(x * step, decimals) for x in (trimmed.coefficients[name].b, trimmed.coefficients[name].se)
                ]
            if robust:
                row += [fixed(robust.coefficients[name].se * step, decimals)]
                row += [self.style.p_value(robust.coefficients[name].p)]
            return row

        headings = [stub("Predictor"), *columns("b", "SE", "p", spanner="Main model")]
        headings += columns("b", "SE", spanner="Without flagged cases") if trimmed else []
        headings += columns("SE", "p", spanner="HC3 errors") if robust else []
        return Table(headings, self.rows(cells)) if trimmed or robust else None


def simple_slopes(slopes: Any) -> Sequence[SimpleSlope]:
    return slopes.at if isinstance(slopes, Slopes) else slopes.simple


def prediction_cells(point: Any) -> list[str]:
    """The prediction, its limits, and those of its prediction interval if it has one."""
    if hasattr(point, "probability"):
        return [percent(value) for value in (point.probability, *point.ci)]
    values = (point.fit, *point.ci, *(getattr(point, "pi", None) or ()))
    return [fixed(value, decimals_by(point.fit, point.se)) for value in values]
