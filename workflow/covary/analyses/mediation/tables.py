"""The tables of a mediation: its equations, and the effects of x on y."""

from dataclasses import replace

from covary.analyses.mediation.result import Mediation
from covary.analyses.mediation.spec import MediationSpec
from covary.analyses.path import tables as shared
from covary.analyses.path.result import Slope
from covary.analyses.path.tables import ARROW, Line, estimates_table, lettered, pair_label, via
from covary.analysis_type import Presentation
from covary.apa.numbers import fixed, integer, spread_decimals
from covary.apa.style import symbol
from covary.apa.table import Column, Row, Table, stub
from covary.apa.words import capital
from covary.models.cells import columns
from covary.models.outline import value_label
from covary.stats.structural.effects import Indirect


def tables(spec: MediationSpec, result: Mediation, shown: Presentation) -> dict[str, Table]:
    several, headings = len(result.indirect) > 1, shared.indirect_headings(result, "Estimate")
    groups = {result.quantities[x.source].caption if several else "": _effects(result, x) for x in result.indirect}
    conditional = _conditional(spec, result)
    made = {
        "paths": shared.equations_table(result, shown.style, result.symbols),
        "effects": estimates_table(result, "Effect", groups, shown.style, headings),
        "conditional": estimates_table(result, "Effect and value", conditional, shown.style, ["Estimate"], tests=True),
        "means": _means(spec, result, shown),
        "checks": shared.checks_table(result, shown.style),
        "models": shared.models_table(spec, result, shown),
    }
    return {key: table for key, table in made.items() if table.rows}


def effect_decimals(result: Mediation, indirect: Indirect) -> int:
    """For the total effect and all of its parts."""
    effect = result.effects[indirect.source][indirect.target]
    sums = [[effect.direct, effect.indirect], [route.b for route in effect.routes.values()]]
    return shared.summing_decimals(sums, shared.decimals_of(indirect))


def _effects(result: Mediation, indirect: Indirect) -> list[Line]:
    x, y, decimals = indirect.source, indirect.target, effect_decimals(result, indirect)
    effect, lines = result.effects[x][y], []
    for letter, _, slope in reversed(result.direct_and_total(x, y)):
        name = "Direct" if "′" in letter else "Total"
        std = getattr(effect.partial_std or effect.std, name.lower())
        lines.append(Line(lettered(name, letter), replace(slope, std=std), decimals))
    if len(effect.routes) == 1:
        return [*lines, Line(lettered("Indirect", "ab"), indirect, decimals)]
    lines.append(Line("Total indirect", indirect, decimals))
    if len(effect.routes) <= shared.MAX_LISTED_ROUTES:
        lines += [Line(via(result, route), route, decimals, indent=1) for route in effect.routes.values()]
    for (first, second), contrast in effect.contrasted:
        lines.append(Line(f"{via(result, first)} minus via{via(result, second)[3:]}", contrast, decimals))
    return lines


def _conditional(spec: MediationSpec, result: Mediation) -> dict[str, list[Line]]:
    groups: dict[str, list[Line]] = {}
    if not (coding := result.moderator):
        return groups
    for at in result.conditional:
        label, of = capital(value_label(coding, at.value)), f" of {result.quantities[at.x].label}" if at.level else ""
        found: dict[str, Slope | Indirect] = {}
        for route in at.routes.values():
            found[f"Indirect effect{of} via {result.quantities[route.through[0]].label}"] = route
        if "direct" in spec.stages:
            found[f"Direct effect{of}"] = Slope.of(at.x, spec.y, at.direct)
        for source, target in result.products:
            if path := at.paths.get(f"{source} > {target}"):
                found[pair_label(result, source, target, ARROW)] = Slope.of(source, target, path)
        for heading, one in found.items():
            if all(line.label != label for line in groups.setdefault(heading, [])):
                groups[heading].append(Line(label, one))
    index = [Line(shared.index_label(result, one), one) for one in result.index.values()]
    return groups | {"Index of moderated mediation": index}


def _means(spec: MediationSpec, result: Mediation, shown: Presentation) -> Table:
    headings, rows = [stub(capital(shown.variables[spec.x].label)), Column(symbol("n"))], []
    headings += [one for name in result.means for one in columns("M", "SD", spanner=result.quantities[name].caption)]
    decimals = {name: max(spread_decimals(g.sd) for g in groups.values()) for name, groups in result.means.items()}
    for level, group in result.means.get(spec.y, {}).items():
        cells = [capital(level), integer(group.n)]
        for name, groups in result.means.items():
            cells += [fixed(groups[level].mean, decimals[name]), fixed(groups[level].sd, decimals[name])]
        rows.append(Row(cells))
    return Table(headings, rows)
