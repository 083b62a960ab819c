"""What the Method has to say of the variables and of the rows that the analyses lost."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from covary.analyses.runner import Analysis, Rows
from covary.data.table import Variable

MAX_LISTED_LEVELS, MAX_LISTED_RECODINGS, MAX_NAMED_GAPS = 8, 7, 3
_LOG_OF = re.compile(r"(natural )?(log|ln) (of )?(?=\w)", re.IGNORECASE)
_OWN_ESTIMATORS = {"descriptives", "correlation", "relationship", "sem", "multilevel"}


@dataclass(frozen=True)
class Alike:
    """Variables that share a sentence."""

    variables: Sequence[Variable]

    @property
    def first(self) -> Variable:
        return self.variables[0]

    @property
    def lists_levels(self) -> bool:
        return len(self.first.levels) <= MAX_LISTED_LEVELS

    @property
    def lists_recodings(self) -> bool:
        return len(self.first.recoded) <= MAX_LISTED_RECODINGS

    @property
    def unlogged(self) -> list[str]:
        return [_LOG_OF.sub("", variable.label, count=1) for variable in self.variables]

    @property
    def allows_gaps(self) -> bool:
        return bool(self.first.scale and self.first.scale.min_items < len(self.first.scale.items))


@dataclass(frozen=True)
class Measures:
    assigned: Sequence[Alike]
    scales: Sequence[Variable]
    scored: Sequence[Alike]
    recoded: Sequence[Alike]
    others: Sequence[Variable]
    logged: Sequence[Alike]  # those whose label says no more than that
    units: Sequence[Alike]  # of variables about which there is nothing else to say
    categories: Sequence[Alike]
    reliabilities: Sequence[Variable]  # those that the authors gave


def measures(variables: Iterable[Variable], full: bool) -> Measures:
    """A unit or a list of levels alone is no definition, and the tables have both, so only `full` recites them."""
    variables = list(variables)
    others = [variable for variable in variables if not (variable.scale or _logarithm(variable))]

    def alike(key: Callable[[Variable], Hashable]) -> list[Alike]:
        groups = defaultdict(list)
        for variable in filter(key, variables):
            groups[key(variable)].append(variable)
        return list(map(Alike, groups.values()))

    def has_categories(v: Variable) -> bool:
        derived = v.expression and v.expression.kind in ("if_else", "cut")
        return len(v.levels) > 1 and not (derived or v.assigned) and (full or bool(v.recoded))

    def is_bare(v: Variable) -> bool:
        return not (v.scale or v.levels or v.description or v.wording or v.expression)

    return Measures(
        assigned=alike(lambda v: v.assigned and (v.categorical, v.per_case)),
        scales=[variable for variable in variables if variable.scale],
        scored=alike(lambda v: v.scale and (v.scale.score, len(v.scale.items), v.scale.item_range, v.scale.min_items)),
        recoded=alike(lambda v: v.recoded and not v.categorical and (v.recoded, v.scale is None)),
        others=others,
        logged=alike(_logarithm),
        units=alike(lambda v: full and is_bare(v) and v.unit),
        categories=alike(lambda v: has_categories(v) and (v.levels, v.recoded)),
        reliabilities=[v for v in variables if v.reliability and not (v.scale and v.scale.alpha == v.reliability)],
    )


def _logarithm(variable: Variable) -> str | None:
    if (e := variable.expression) and e.kind in ("log", "log2", "log10") and not variable.description:
        return e.kind if e.operands[0].kind == "name" and _LOG_OF.match(variable.label) else None
    return None


@dataclass(frozen=True)
class Losses:
    """Rows that were left out for missing values."""

    listwise: Rows | None  # the analysis that lost the most
    pairwise: Rows | None
    several: bool  # analyses need complete rows
    same_rows: bool  # every analysis that needs complete rows lost the same ones
    causes: Sequence[Variable]  # most blanks first
    all_causes: bool
    some_kept: bool  # some analyses kept their incomplete rows, and have a paragraph of their own


def losses(analyses: Mapping[str, Analysis]) -> Losses | None:
    relating = [each.rows for each in analyses.values() if each.spec.relates_variables and not each.missing]
    if not (losing := [rows for rows in relating if rows.lost]):
        return None
    blanks = Counter[Variable]()
    # The causes are told of the listwise losses, if there are any.
    for rows in [rows for rows in losing if not rows.pairwise] or losing:
        blanks |= Counter(dict(rows.blanks))

    def worst(pairwise: bool) -> Rows | None:
        return max((rows for rows in losing if rows.pairwise == pairwise), key=lambda rows: rows.lost, default=None)

    some_kept = any(analysis.missing for analysis in analyses.values())
    same = len({(rows.selected, rows.used) for rows in relating}) == 1 and not some_kept
    several = len([rows for rows in relating if not rows.pairwise]) > 1 or some_kept
    most, *others = sorted(blanks.values(), reverse=True) or [0]
    all_causes = len(blanks) <= MAX_NAMED_GAPS and not (others and most > 2 * sum(others))
    causes = [variable for variable, _ in blanks.most_common(None if all_causes else 1)]
    return Losses(worst(False), worst(True), several, same, causes, all_causes, some_kept)


def are_nested(analyses: Mapping[str, Analysis]) -> bool:
    """If rows are, it may be their groups that were assigned."""
    return any(each.spec.type == "multilevel" or getattr(each.spec, "cluster", None) for each in analyses.values())


def uses_statsmodels(analyses: Mapping[str, Analysis]) -> bool:
    """For estimates or tests, whichever types they are for."""
    return any(
        analysis.spec.type not in _OWN_ESTIMATORS
        or getattr(analysis.spec, "tests", False)
        or getattr(analysis.spec, "adjust", "none") != "none"
        for analysis in analyses.values()
    )
