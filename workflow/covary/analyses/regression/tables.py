"""The tables of a regression: those of any model, and its sums of squares, selection, groups and corrections."""

from dataclasses import replace
from typing import Any

from covary.analyses.regression.result import Regression
from covary.analyses.regression.spec import RegressionSpec
from covary.analysis_type import Presentation
from covary.apa.numbers import (
    UNDEFINED,
    bounded,
    decimals_by,
    degrees,
    explained,
    fixed,
    integer,
    limit,
    spread_decimals,
)
from covary.apa.style import equals, symbol
from covary.apa.table import Cell, Column, Row, Table, stub
from covary.apa.words import capital
from covary.models.cells import columns, dashed, test_cells
from covary.models.outline import Predictor
from covary.models.tables import ModelTables

_ROOMY_DECIMALS = 3
_ROOM = 46  # characters, for a label and the four numbers of an estimate, that leave space for two more columns
_F_TEST = columns("F", "df_1", "df_2", "p")


def tables(spec: RegressionSpec, result: Regression, shown: Presentation) -> dict[str, Table]:
    return _Tables(spec, result, shown).all()


class _Tables(ModelTables):
    spec: RegressionSpec
    result: Regression

    def all(self) -> dict[str, Table]:
        made = {
            "anova": self.model.model and self._anova(),
            "unique": self.result.fit.slopes > 1 and self._unique(),
            "selection": self.spec.select and self.result.steps and self._selection(),
            "left-out": self.result.left_out and self._left_out(),
            "groups": self.spec.by and self._groups(),
            "differences": self.spec.by and self._differences(),
            "corrected": self._corrected(),
        }
        return super().all() | {key: table for key, table in made.items() if isinstance(table, Table)}

    def coefficients(self) -> Table:
        """sr² and VIF are added where they fit, and each term has one of each. The appendix has them in any case."""
        table, terms = super().coefficients(), self.model.model
        widest = max(len(str(cell)) for row in table.rows for cell in row.cells[1:5])
        crowded = 4 * widest + min(max(len(str(row.cells[0])) for row in table.rows), 24) > _ROOM
        if crowded or self.withheld or not 1 < len(terms) == len(table.rows) - 1 or self.model.higher_order:
            return table
        extra = [[bounded(self.result.coefficients[t.coefficients[0]].part ** 2), *self.inflation(t)] for t in terms]
        rows = [Row([*row.cells, *cells]) for row, cells in zip(table.rows, [[], *extra], strict=True)]
        return Table([*table.columns, *columns("sr²", "VIF")], rows)

    def terms(self) -> None:
        """The analysis of variance has their tests."""

    def _anova(self) -> Table:
        """A robust F is not a ratio of mean squares, and a pooled one does not follow from any sums of squares."""
        result, fit, classical = self.result, self.result.fit, self.result.standard_errors == "classical"
        pooled = any(c.fmi is not None for c in result.coefficients.values())
        decimals = spread_decimals(fit.ss_residual / fit.df_residual or fit.ss_total)

        def row(label: str, ss: float, df: float, test: Any = None, indent: int = 0) -> Row:
            cells = [label, fixed(ss, decimals), degrees(df), *[fixed(ss / df, decimals)] * classical]
            if test:
                f, *dfs, p = test_cells(test, self.style)
                cells = [label, f, *dfs] if pooled else [*cells, f, *dfs[1:] * (not classical)]
                share = bounded(None if fit.perfect else ss / (ss + fit.ss_residual))
                cells += [p, "< .01" if share == ".00" else share]
            return Row(cells, indent)

        tests = (result.anova or result.terms) if len(self.model.model) > 1 else {}
        rows = [row("Model" if tests else capital(self.model.model[0].label), fit.ss_regression, fit.slopes, fit)]
        rows += [row(capital(self.model.terms[k].label), test.ss, test.df[0], test, 1) for k, test in tests.items()]
        size = columns("η²_p" if tests else "η²")
        if pooled:
            return Table([stub("Source"), *_F_TEST, *size], rows)
        rows.append(row("Residual", fit.ss_residual, fit.df_residual))
        rows.append(Row(["Total", fixed(fit.ss_total, decimals), degrees(result.n - 1)]))
        ratio = columns("MS", "F") if classical else [Column("Wald " + symbol("F")), Column("Error " + symbol("df"))]
        return Table([stub("Source"), *columns("SS", "df"), *ratio, *columns("p"), *size], rows)

    def _unique(self) -> Table:
        def cells(name: str, _: float) -> list[Cell]:
            c = self.result.coefficients[name]
            return [bounded(c.zero_order), bounded(c.partial), bounded(c.part), bounded(c.part**2)]

        def collinearity(term: Predictor) -> list[Cell]:
            return [bounded(self.result.collinearity[term.name].tolerance, _ROOMY_DECIMALS), *self.inflation(term)]

        headings = [Column(name, spanner="Correlation") for name in ("Zero-order", "Partial", "Part")]
        headings += [*columns("sr²"), Column("Tolerance"), *self.inflation_columns()]
        rows = replace(self.rows, terms=[replace(term, rescaled={}) for term in self.model.model])
        return Table([stub("Predictor"), *headings], rows(cells, collinearity, intercept=False))

    def _selection(self) -> Table:
        rows = []
        for number, step in enumerate(self.result.steps or [], 1):
            label = self.model.terms[[*step.entered, *step.removed][0]].label
            move = "Full model" if step.entered[1:] else f"Entered {label}" if step.entered else f"Removed {label}"
            shares = step.fit.r2, step.fit.adj_r2, step.change.r2
            fit = [explained(share, step.fit.perfect, _ROOMY_DECIMALS) for share in shares]
            rows.append(Row([f"{number}. {move}", *fit, *test_cells(step.change, self.style)]))
        headings = [stub("Step"), *columns("R²"), Column("Adjusted " + symbol("R²"))]
        return Table([*headings, *columns("ΔR²", "F", "df_1", "df_2", "p", spanner="Change")], rows)

    def _left_out(self) -> Table:
        rows = []
        for name, term in self.result.left_out.items():
            test = term.change
            cells = [bounded(test.r2, _ROOMY_DECIMALS), *test_cells(test, self.style)] if test else [UNDEFINED] * 5
            rows.append(Row([capital(self.model.terms[name].label), *cells]))
        return Table([stub("Candidate"), *columns("ΔR²"), *_F_TEST], rows)

    def _groups(self) -> Table:
        rows = []
        for level, group in (self.result.groups or {}).items():
            small = group.n < self.shown.min_cell
            headings, own = self.listed(group.coefficients, self.rows, indent=1)
            fit = "" if small else ", " + equals("R²", explained(group.fit.r2, group.fit.perfect))
            rows.append(Row([f"{capital(level)} (" + equals("n", integer(group.n)) + fit + ")"]))
            rows += [Row([row.cells[0], *dashed(row.cells[1:], small)], row.indent) for row in own]
        return Table(headings, rows)

    def _differences(self) -> Table:
        tests = (self.result.differences or {}).items()
        rows = [Row([capital(self.model.terms[name].label), *test_cells(test, self.style)]) for name, test in tests]
        return Table([stub("Predictor"), *_F_TEST], rows)

    def _corrected(self) -> Table | None:
        if not (corrected := self.result.corrected):
            return None

        def cells(name: str, step: float) -> list[Cell]:
            ordinary, slope = self.result.coefficients[name], corrected.coefficients[name]
            decimals, row = decimals_by(ordinary.b * step, ordinary.se * step), [bounded(slope.reliability)]
            for b, ci in ((ordinary.b, ordinary.ci), (slope.b, slope.ci or ())):
                row += [fixed(b * step, decimals), *(limit(end * step, decimals) for end in ci)]
            return list(row)

        limits = ["LL", "UL"] if any(slope.ci for slope in corrected.coefficients.values()) else []
        headings = [stub("Predictor"), Column("Reliability"), *columns("b", "LL", "UL", spanner="Ordinary")]
        return Table([*headings, *columns("b", *limits, spanner="Corrected")], self.rows(cells, intercept=False))
