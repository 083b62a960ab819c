"""The tables of a path model. Mediation and latent-variable models share most of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, count
from math import isclose, nan
from typing import Any

from markupsafe import Markup

from covary.analyses.mediation.result import Index
from covary.analyses.path.result import CausalModel, ObservedModel, PathModel, Slope
from covary.analyses.path.rivals import Rivals
from covary.analyses.path.spec import PathSpec
from covary.analysis_type import Peer, Presentation
from covary.apa.numbers import (
    UNDEFINED,
    bounded,
    decimals_by,
    defined,
    degrees,
    estimate,
    fixed,
    integer,
    limit,
)
from covary.apa.style import NO_BREAK, Style, equals, symbol
from covary.apa.table import Cell, Column, Marked, Row, Table, stub
from covary.models.cells import column_decimals, columns, dashed, estimate_cells, interval_columns
from covary.spec.report import AnalysisSpec
from covary.stats.design.matrix import INTERCEPT
from covary.stats.structural.effects import Indirect
from covary.stats.structural.solution import Modification

ARROW = " → "
MAX_LISTED_ROUTES = 40


@dataclass(frozen=True)
class Line:
    """One estimate in a table."""

    label: str
    found: Slope | Indirect
    decimals: int | None = None
    indent: int = 0


type Groups = Mapping[str, Sequence[Line]]


def tables(spec: PathSpec, result: PathModel, shown: Presentation) -> dict[str, Table]:
    made = {
        "paths": equations_table(result, shown.style),
        "indirect": indirect_table(result, shown.style),
        "correlations": _decomposition(result),
        "omitted": omitted_table(result, result.omitted, shown.style),
        "checks": checks_table(result, shown.style),
        "models": models_table(spec, result, shown),
    }
    return {key: table for key, table in made.items() if table.rows}


def decimals_of(found: Slope | Indirect) -> int:
    """An estimate that its error dwarfs earns no further digits by being near zero."""
    return decimals_by(max(abs(found.b), found.se or 0), found.se)


def adds_up(parts: Sequence[float], decimals: int) -> bool:
    return isclose(sum(round(part, decimals) for part in parts), round(sum(parts), decimals))


def summing_decimals(sums: Sequence[Sequence[float]], decimals: int = 2) -> int:
    """One decimal more, if that is what makes the printed parts add up to their printed wholes."""
    return next((d for d in (decimals, decimals + 1) if all(adds_up(parts, d) for parts in sums)), decimals)


def pair_label(result: CausalModel, first: str, second: str, between: str) -> str:
    return result.quantities[first].caption + between + result.quantities[second].label


def via(result: CausalModel, route: Indirect) -> str:
    return "Via " + ARROW.join(result.quantities[key].label for key in route.through)


def index_label(result: CausalModel, index: Index) -> str:
    cause = result.quantities[index.source]
    label = f"{via(result, index)}, {cause.label}" if cause.one_of_several else via(result, index)
    return f"{label}, for {index.level}" if index.level else label


def lettered(label: str, letter: str | None) -> str:
    return Markup("{} ({})").format(label, symbol(letter)) if letter else label


def estimates_table(
    result: CausalModel, stub_heading: str, groups: Groups, style: Style, headings: Sequence[str], tests: bool = False
) -> Table:
    """Lines under subheadings, or under none. `headings` are of the estimate, and of its standardized value if any."""
    slopes = [line.found for lines in groups.values() for line in lines if not result.withholds(line.found)]
    shared = column_decimals((max(abs(one.b), one.se), one.se) for one in slopes if one.se)

    def row(line: Line, indent: int) -> Row:
        found = line.found
        decimals = next(one for one in (line.decimals, shared, decimals_of(found)) if one is not None)
        cells = estimate_cells(found.b, found.se, found.ci or (nan, nan), decimals)
        std = getattr(found, "partial_std", None) or found.std
        cells += [bounded(std) if heading == symbol("r") else fixed(std) for heading in headings[1:]]
        if tests and isinstance(found, Slope):
            cells += [fixed(found.statistic), style.p_value(found.p)]
        return Row([line.label, *dashed(cells, result.withholds(found))], indent + line.indent)

    rows = []
    for heading, lines in groups.items():
        rows += [Row([heading])] if heading and lines else []
        rows += [row(line, 1 if heading else 0) for line in lines]
    normal = not any(getattr(line.found, "df", None) for lines in groups.values() for line in lines)
    own = [Column(headings[0]), *columns("SE"), *interval_columns(style), *map(Column, headings[1:])]
    return Table([stub(stub_heading), *own, *(columns("z" if normal else "t", "p") if tests else [])], rows)


def effect_headings(result: CausalModel, heading: str = symbol("b")) -> list[str]:
    """Where b is β, it is shown once."""
    return ["β"] if result.standardized else [heading, "β"]


def indirect_headings(result: CausalModel, heading: str = symbol("b")) -> list[str]:
    partial = not result.standardized and all(found.partial_std is not None for found in result.indirect)
    return [heading, "Partially standardized"] if partial else effect_headings(result, heading)


def equations_table(result: ObservedModel, style: Style, letters: Mapping[tuple[str, str], str] = {}) -> Table:
    groups: dict[str, list[Line]] = {}
    for y, equation in result.equations.items():
        facts = [result.quantities[y].caption, equals("R²", bounded(equation.r2))]
        facts += [style.test("F", equation.f, equation.df, equation.p)] if defined(equation.p) else []
        lines, slopes = [], [slope for slope in result.slopes if slope.target == y]
        # A published matrix seldom has means, and then an intercept would be made up.
        if equation.diagnostics and not any(map(result.withholds, slopes)):
            lines.append(Line("Intercept", Slope.of(slopes[0].source, y, equation.coefficients[INTERCEPT])))
        for slope in slopes:
            lines.append(Line(lettered(result.quantities[slope.source].caption, letters.get((slope.source, y))), slope))
        groups[Markup(", ").join(facts)] = lines
    return estimates_table(result, "Outcome and predictor", groups, style, effect_headings(result), tests=True)


def _indirect_lines(result: CausalModel) -> dict[str, list[Line]]:
    """Each route, or only their sums where a table has no room for them."""
    effects = [(found, result.effects[found.source][found.target].routes.values()) for found in result.indirect]
    if sum(len(routes) for _, routes in effects) > MAX_LISTED_ROUTES:
        return {"": [Line(pair_label(result, found.source, found.target, ARROW), found) for found, _ in effects]}
    groups = {}
    for found, routes in effects:
        decimals = summing_decimals([[route.b for route in routes]], decimals_of(found))
        lines = [Line(via(result, route), route, decimals) for route in routes]
        lines += [Line("All routes", found, decimals)] if len(routes) > 1 else []
        groups[pair_label(result, found.source, found.target, ARROW)] = lines
    return groups


def indirect_table(result: CausalModel, style: Style) -> Table:
    return estimates_table(result, "Indirect effect", _indirect_lines(result), style, indirect_headings(result))


def is_variant(spec: AnalysisSpec, result: CausalModel, parent: Peer) -> bool:
    """Whether it is enough like its parent to be a column beside it."""
    return spec.type == parent.spec.type and (result.final_outcomes == parent.result.final_outcomes)


def variants_of(spec: AnalysisSpec, result: CausalModel, shown: Presentation) -> list[Peer]:
    return [peer for peer in shown.variants if is_variant(spec, result, peer)]


def models_table(spec: AnalysisSpec, result: CausalModel, shown: Presentation) -> Table:
    """A model and its variants, side by side."""
    models = {str(shown.name): result} | {peer.name: peer.result for peer in variants_of(spec, result, shown)}
    if len(models) == 1:
        return Table([], [])
    rivals = Rivals(spec, result, shown)
    with_fit = not models.keys() <= rivals.compared.keys()  # a comparison has its own table of that
    each = [model_cells(model, shown.style, with_fit) for model in models.values()]
    headings = [Column(effect_headings(result)[0]), Column(f"{shown.style.level} CI", "center")]
    # The text of a mediation gives b, and that of the other models gives β.
    headings += [] if result.standardized or spec.type == "mediation" else [Column("β")]
    rows = []
    fullest = sorted(each, key=lambda cells: -sum(map(len, cells.values())))  # which sets the order of the rows
    subheadings = dict.fromkeys(heading for cells in fullest for heading in cells)
    for heading in sorted(subheadings, key=lambda one: (one == "Model", ARROW in one or one.startswith("Index"))):
        groups = [cells.get(heading, {}) for cells in each]
        rows.append(Row([heading]))
        for label in dict.fromkeys(label for cells in fullest for label in cells.get(heading, {})):
            own = (group.get(label, ("", "", ""))[: len(headings)] for group in groups)
            rows.append(Row([label, *chain(*own)], indent=1))
    spanners = map(rivals.heading, models, count(1))
    pairs = [Column(one.heading, one.align, spanner) for spanner in spanners for one in headings]
    return Table([stub("Estimate"), *pairs], rows)


def model_cells(result: Any, style: Style, with_fit: bool) -> dict[str, dict[str, tuple[Cell, str, str]]]:
    """An estimate, its interval and its β, by subheading and label."""

    def cells(found: Slope | Indirect) -> tuple[Cell, str, str]:
        if result.withholds(found):
            return UNDEFINED, "", ""
        decimals = decimals_of(found)
        limits = f",{NO_BREAK}".join(limit(end, decimals) for end in found.ci or ())
        beta = "" if getattr(found, "partial_std", None) else fixed(found.std)
        return Marked(fixed(found.b, decimals), style.stars(getattr(found, "p", None))), limits and f"[{limits}]", beta

    groups: dict[str, dict[str, tuple[Cell, str, str]]] = {}
    for slope in result.slopes or result.loading_slopes:
        heading, label = (slope.target, slope.source) if result.slopes else (slope.source, slope.target)
        groups.setdefault(result.quantities[heading].caption, {})[result.quantities[label].caption] = cells(slope)
    for heading, lines in _indirect_lines(result).items():
        groups[heading or f"Cause{ARROW}outcome"] = {line.label: cells(line.found) for line in lines}
    if index := getattr(result, "index", None):
        groups["Index of moderated mediation"] = {index_label(result, one): cells(one) for one in index.values()}
    whole = {symbol("R²") + f" of {result.quantities[y].label}": bounded(r2) for y, r2 in result.explained.items()}
    if with_fit and (fit := getattr(result, "fit", None)) and fit.df:
        whole |= {symbol("χ²"): fixed(fit.chi2), symbol("df"): degrees(fit.df)}
        whole |= {symbol(name): bounded(getattr(fit, name.lower()), 3) for name in ("CFI", "RMSEA", "SRMR")}
    whole[symbol("N")] = integer(result.n)
    return groups | {"Model": {label: (cell, "", "") for label, cell in whole.items()}}


def _decomposition(result: PathModel) -> Table:
    effects = [(x, y, row[y]) for y in result.equations for x, row in result.effects.items() if y in row]
    sums = [[e.std.direct, e.std.indirect] for *_, e in effects]
    decimals = summing_decimals(sums + [[e.std.total, e.spurious, e.unanalyzed] for *_, e in effects])
    rows = []
    for y in result.equations:
        rows.append(Row([result.quantities[y].caption]))
        for x, _, e in (each for each in effects if each[1] == y):
            parts = (e.std.direct, e.std.indirect, e.std.total, e.spurious, e.unanalyzed)
            cells = [fixed(part, decimals) if abs(part) > 1e-12 else UNDEFINED for part in parts]
            cells += [bounded(e.implied_r, decimals), bounded(e.observed_r, decimals)]
            rows.append(Row([result.quantities[x].caption, *dashed(cells, result.hides(x, y))], indent=1))
    headings = [Column(name, spanner="Standardized effect") for name in ("Direct", "Indirect", "Total")]
    headings += [Column(name, spanner="Noncausal") for name in ("Spurious", "Unanalyzed")]
    headings += [Column(name, spanner="Correlation") for name in ("Implied", "Observed")]
    return Table([stub("Outcome and cause"), *headings], rows if len(result.slopes) > 1 else [])


def omitted_table(result: CausalModel, omitted: Sequence[Modification], style: Style) -> Table:
    rows = []
    for link in omitted:
        label = pair_label(result, link.first, link.second, ARROW if link.directed else " with ")
        cells = [fixed(link.chi2), style.p_value(link.p), fixed(link.std)]
        rows.append(Row([label, *dashed(cells, result.hides(link.first, link.second))]))
    return Table([stub("Omitted link"), *columns("χ²", "p"), Column("Expected value")], rows)


def checks_table(result: ObservedModel, style: Style) -> Table:
    rows = []
    for outcome, equation in result.equations.items():
        if (tests := equation.residual_tests.values()) and equation.influence:
            largest = [estimate(equation.influence.largest), fixed(getattr(equation.overlap, "largest", None))]
            rows.append(Row([result.quantities[outcome].caption, *map(style.p_value, tests), *largest]))
    names = ("RESET", "Breusch–Pagan", "Shapiro–Wilk", "Outlier")
    headings = [Column(name, spanner=symbol("p") + " value") for name in names]
    return Table([stub("Outcome"), *headings, *columns("D", "VIF", spanner="Largest")], rows)
