"""What the missing values of an analysis come to, and their tables for the appendix."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from covary.analyses.missing import NOTABLE_DIFFERENCE, Missing
from covary.analyses.runner import Analysis
from covary.analysis_type import Presentation
from covary.apa import numbers
from covary.apa.style import Style, symbol
from covary.apa.table import Column, Row, Table, stub
from covary.apa.words import capital
from covary.models.spec import ModelSpec

MAX_LISTED = 5


@dataclass(frozen=True)
class Gaps:
    related: bool  # to the observed values, by Little's test
    differing: Sequence[str]  # the variables in which incomplete rows differ from complete ones
    changed: Sequence[str]  # the estimates whose significance depends on the incomplete rows


def gaps(missing: Missing, style: Style) -> Gaps:
    differing = (c.variable for c in missing.compared if style.significant(c.p) and abs(c.d) >= NOTABLE_DIFFERENCE)
    return Gaps(
        related=bool(missing.little and style.significant(missing.little.p)),
        differing=list(dict.fromkeys(differing)),
        changed=[
            b.label for b in missing.beside if style.significant(b.whole["p"]) != style.significant(b.complete["p"])
        ],
    )


@dataclass(frozen=True)
class Kept:
    """All the analyses that kept incomplete rows, as the Method tells of them. A range may have one value."""

    shares: Sequence[tuple[str, float]]  # of each variable's values that are missing, most first
    complete: Sequence[int]
    imputations: Sequence[int]
    iterations: Sequence[int]
    auxiliary: Sequence[str]
    compatible: bool
    several: bool
    of_models: bool

    @property
    def lists_all(self) -> bool:
        return len(self.shares) <= MAX_LISTED


def kept(analyses: Iterable[Analysis]) -> Kept | None:
    found = [(analysis.spec, analysis.missing) for analysis in analyses if analysis.missing and analysis.missing.counts]
    imputed = [(spec, missing) for spec, missing in found if missing.imputations]

    def ends(values: Iterable[int | None]) -> list[int]:
        distinct = sorted({value for value in values if value is not None})
        return distinct[:1] + distinct[1:][-1:]

    shares = {name: count / missing.n for _, missing in reversed(found) for name, count in missing.counts.items()}
    return (
        Kept(
            shares=sorted(shares.items(), key=lambda pair: -pair[1]),
            complete=ends(missing.n_complete for _, missing in found),
            imputations=ends(missing.imputations for _, missing in imputed),
            iterations=ends(missing.iterations for _, missing in imputed),
            auxiliary=list(dict.fromkeys(name for spec, _ in imputed for name in getattr(spec, "auxiliary", ()))),
            compatible=any(missing.compatible for _, missing in imputed),
            several=len(imputed) > 1,
            of_models=any(isinstance(spec, ModelSpec) for spec, _ in imputed),
        )
        if found
        else None
    )


def tables(missing: Missing, shown: Presentation) -> dict[str, Table]:
    label = {name: variable.label for name, variable in shown.variables.items()}
    patterns = [
        Row(
            [
                capital(", ".join(map(label.__getitem__, p.missing)) or "none"),
                numbers.integer(p.n),
                numbers.fixed(100 * p.n / missing.n, 1),
            ]
        )
        for p in missing.patterns
    ]
    compared = []
    for c in missing.compared:
        decimals, name = numbers.decimals_for(c.complete, c.incomplete), capital(label[c.variable])
        cells = [f"{name} ({c.level})" if c.level else name]
        for n, mean in zip(c.sizes, (c.complete, c.incomplete), strict=True):
            cells += [numbers.integer(n), numbers.bounded(mean) if c.level else numbers.fixed(mean, decimals)]
        compared.append(Row([*cells, numbers.fixed(c.d), shown.style.p_value(c.p)]))
    headings = [Column(symbol(key), spanner=side) for side in ("Complete", "Incomplete") for key in "nM"]
    return {
        "missing-patterns": Table([stub("Missing"), Column(symbol("n")), Column("%")], patterns),
        "missing-compared": Table([stub("Variable"), *headings, Column(symbol("d")), Column(symbol("p"))], compared),
        "complete-cases": _beside(missing, shown),
    }


def _beside(missing: Missing, shown: Presentation) -> Table:
    first = missing.beside[0].whole if missing.beside else {}
    keys, has_fmi = ["b", "se"] if "b" in first else ["r"], first.get("fmi") is not None
    decimals = max(
        (numbers.decimals_by(each.whole.get("b"), each.whole.get("se")) for each in missing.beside), default=2
    )

    def cells(fields: Mapping[str, Any]) -> list[str]:
        values = (numbers.bounded(fields[key]) if key == "r" else numbers.fixed(fields[key], decimals) for key in keys)
        return [*values, shown.style.p_value(fields["p"])]

    def columns(spanner: str) -> list[Column]:
        return [Column(symbol("SE" if key == "se" else key), spanner=spanner) for key in (*keys, "p")]

    rows = [
        Row([capital(b.label), *cells(b.whole), *[numbers.bounded(b.whole.get("fmi"))] * has_fmi, *cells(b.complete)])
        for b in missing.beside
    ]
    whole = "All cases"
    share = [Column("FMI", spanner=whole)] * has_fmi
    return Table([stub("Estimate"), *columns(whole), *share, *columns("Complete cases")], rows)
