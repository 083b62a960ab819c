"""A model that has an equation for each category of its outcome, as its tables and findings see it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from covary.analysis_type import Peer, Presentation
from covary.apa.table import Row, Table
from covary.apa.words import capital
from covary.models.category_tables import CategoryTables
from covary.models.result import ModelResult
from covary.models.spec import ModelSpec

_OF_THE_WHOLE = ("terms", "probabilities", "predictions", "flagged-cases")


def seen_from(level: str, result: ModelResult, shown: Presentation) -> Presentation:
    """The report as one equation sees it: the same equation of each like model, and its own hypotheses."""

    def own(peer: Peer) -> Peer | None:
        if not (equations := getattr(peer.result, "by_equation", None)):
            return peer
        alike = list(peer.result.counts) == list(vars(result)["counts"])
        return replace(peer, result=equations[level]) if alike else None

    return replace(
        shown,
        earlier=list(filter(None, map(own, shown.earlier))),
        later=list(filter(None, map(own, shown.later))),
        parent=shown.parent and own(shown.parent),
        hypotheses=[replace(h, path=(h.path[0], *h.path[2:])) for h in shown.hypotheses if h.path[1:2] == (level,)],
    )


def as_a_whole(result: Any) -> Any:
    """The equation whose influential cases were examined, with the tests and checks of the whole model."""
    own = result.by_equation[result.influence_on or next(iter(result.by_equation))]
    return replace(own, **{key: getattr(result, key) for key in ("terms", "influence", "linearity", "rivals")})


def stacked_tables(spec: ModelSpec, result: Any, shown: Presentation) -> dict[str, Table]:
    equations, tables = result.by_equation.items(), {}
    makers = {level: CategoryTables(spec, own, seen_from(level, result, shown)) for level, own in equations}
    for maker in makers.values():
        maker.beside = [pair for _, own in equations for pair in maker.rows.scaled(own.coefficients)]
    each = {level: maker.all() for level, maker in makers.items()}
    for key in dict.fromkeys(key for own in each.values() for key in own):
        against = None if key.startswith(("cells", "marginal-effects")) else result.reference
        tables[key] = stacked({level: own[key] for level, own in each.items() if key in own}, against)
    whole = CategoryTables(spec, as_a_whole(result), replace(shown, earlier=(), later=())).all()
    return tables | {key: whole[key] for key in _OF_THE_WHOLE if key in whole}


def stacked(tables: Mapping[str, Table], against: str | None) -> Table:
    """Rows that tell of the whole model come once, at the foot."""
    rows, first = list[Row](), next(iter(tables.values()))
    for level, table in tables.items():
        rows.append(Row([capital(level) + (f" vs. {against}" if against else "")]))
        rows += [replace(row, indent=row.indent + 1) for row in table.rows if not row.summary]
    return Table(first.columns, rows + [row for row in first.rows if row.summary])
