"""Fits a mediation model."""

from collections.abc import Sequence

from covary.analyses.mediation.result import Mediation
from covary.analyses.mediation.spec import MediationSpec
from covary.analyses.mediation.tables import tables
from covary.analyses.path.checks import diagnose
from covary.analyses.path.diagram import arrow, if_legible, node
from covary.analyses.path.equations import fit_equation, fit_system
from covary.analyses.path.structure import Slope
from covary.analyses.unit import Context, Findings, Unit
from covary.apa.numbers import estimate as rounded
from covary.render.figures.diagram.model import Diagram


def estimate(spec: MediationSpec, context: Context) -> Findings[Mediation]:
    system = fit_system(spec.paths, spec.bootstrap, context, only=(spec.x, spec.y))
    columns = system.columns
    result = Mediation(
        **vars(system.result),
        total=fit_equation(spec.y, [spec.x, *spec.control], columns, context)[0],
        symbols=_symbols(spec, columns.keys_of([spec.x])),
    )
    return Findings(result, system.cautions, _diagram(spec, result, context))


def _symbols(spec: MediationSpec, xs: Sequence[str]) -> dict[tuple[str, str], str]:
    """As PROCESS names the paths."""
    symbols = {(x, spec.y): "c′" for x in xs}
    for i, mediator in enumerate(spec.mediators, 1):
        number = f"_{i}" if len(spec.mediators) > 1 else ""
        symbols |= {(x, mediator): f"a{number}" for x in xs} | {(mediator, spec.y): f"b{number}"}
        if spec.serial:
            symbols |= {(earlier, mediator): f"d_{i}{j}" for j, earlier in enumerate(spec.mediators[: i - 1], 1)}
    return symbols


def _diagram(spec: MediationSpec, result: Mediation, context: Context) -> dict[str, Diagram]:
    def label(slope: Slope) -> str:
        value = rounded(slope.b, slope.se)
        if result.symbols[slope.source, slope.target] != "c′":
            return value
        total = result.total.coefficients[slope.source]
        return f"{value} ({rounded(total.b, total.se)})"

    nodes = [node(quantity) for quantity in result.quantities.values() if quantity.variable.name not in spec.control]
    slopes = [slope for slope in result.slopes if (slope.source, slope.target) in result.symbols]
    return if_legible(Diagram(nodes, [arrow(slope, label(slope), context) for slope in slopes]))


UNIT = Unit(estimate, tables, diagnose)
