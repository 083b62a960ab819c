"""The tables of a model with latent variables."""

from collections.abc import Sequence

from markupsafe import Markup

from covary.analyses.path.result import Slope
from covary.analyses.path.tables import Line, estimates_table, indirect_table, models_table, omitted_table, pair_label
from covary.analyses.sem.result import LatentModel
from covary.analyses.sem.spec import SemSpec
from covary.analysis_type import Presentation
from covary.apa.numbers import UNDEFINED, bounded, defined, estimate
from covary.apa.style import Style, equals, symbol
from covary.apa.table import Column, Row, Table, stub
from covary.models.cells import columns, dashed, estimate_cells, interval_columns

MAX_TABLED = 30  # variables of the matrix


def tables(spec: SemSpec, result: LatentModel, shown: Presentation) -> dict[str, Table]:
    def grouped(heading: str, slopes: Sequence[Slope], facts: dict[str, dict[str, float]], by_cause: bool) -> Table:
        groups: dict[str, list[Line]] = {}
        for slope in slopes:
            name, key = (slope.source, slope.target) if by_cause else (slope.target, slope.source)
            stated = [equals(fact, bounded(value)) for fact, value in facts.get(name, {}).items() if defined(value)]
            subheading = Markup(", ").join([result.quantities[name].caption, *stated])
            groups.setdefault(subheading, []).append(Line(result.quantities[key].caption, slope))
        return estimates_table(result, heading, groups, shown.style, [symbol("b"), "β"], tests=True)

    reliability = {name: {"ω": found.omega, "AVE": found.ave} for name, found in result.reliability.items()}
    explained = {name: {"R²": r2} for name, r2 in result.r2.items()}
    associated = result.among_exogenous + result.declared
    pairs = [Line(pair_label(result, pair.source, pair.target, " with "), pair) for pair in associated]
    made = {
        "loadings": grouped("Factor and indicator", result.loading_slopes, reliability, by_cause=True),
        "paths": grouped("Outcome and predictor", result.slopes, explained, by_cause=False),
        "covariances": estimates_table(result, "Pair", {"": pairs}, shown.style, ["Covariance", symbol("r")], True),
        "indirect": indirect_table(result, shown.style),
        "variances": _variances(result, shown.style),
        "residuals": _residuals(result),
        "omitted": omitted_table(result, result.omitted, shown.style),
        "matrix": _matrix(result),
        "models": models_table(spec, result, shown),
    }
    return {key: table for key, table in made.items() if table.rows}


def _variances(result: LatentModel, style: Style) -> Table:
    rows = []
    for key, found in result.variances.items():
        if key in result.r2 or key in result.loadings:
            cells = estimate_cells(found.b, found.se, found.ci or (found.se, found.se))
            rows.append(Row([result.quantities[key].caption, *cells, bounded(result.r2.get(key))]))
    return Table([stub("Variable"), Column("Variance"), *columns("SE"), *interval_columns(style), *columns("R²")], rows)


def _matrix(result: LatentModel) -> Table:
    matrix, rows = result.matrix, []
    for i, key in enumerate(matrix.variables if len(matrix.variables) <= MAX_TABLED else ()):
        lower = [
            UNDEFINED if result.hides(key, other) else bounded(r, 3)
            for other, r in zip(matrix.variables, matrix.correlations[i, :i], strict=False)
        ]
        rows.append(Row([f"{i + 1}. {result.quantities[key].caption}", estimate(matrix.sds[i]), *lower, UNDEFINED]))
    return Table([stub("Variable"), *columns("SD"), *(Column(str(i + 1)) for i in range(len(rows)))], rows)


def _residuals(result: LatentModel) -> Table:
    rows = []
    for r in result.residuals.largest if result.fit.df else []:
        cells = [bounded(value) for value in (r.observed_r, r.implied_r, r.residual)]
        rows.append(
            Row([pair_label(result, r.first, r.second, " with "), *dashed(cells, result.hides(r.first, r.second))])
        )
    return Table([stub("Pair"), *map(Column, ("Observed " + symbol("r"), "Implied " + symbol("r"), "Residual"))], rows)
