"""What is worth telling of a sample, and of the differences between its groups."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from covary.analyses.descriptives.result import Descriptives, Summary
from covary.analyses.descriptives.spec import DescriptivesSpec
from covary.analyses.descriptives.tables import as_shown
from covary.analysis_type import Peer, Presentation
from covary.apa.naming import event_noun
from covary.findings.verdicts import Direction
from covary.stats.descriptives import CategorySummary, NumericSummary
from covary.stats.group_tests import Counts, GroupTest, SeveralMeans, TwoMeans, deciding_p

_MARKED_SKEW, _CLEAR_SKEW = 2, 1.5
_IN_WORDS = 2  # the most numeric variables that sentences describe as well as a table does
_LEVELS_IN_WORDS = 6
_TESTS_TOLD = 4
_OF_CATEGORIES = ("logistic", "ordinal", "multinomial")


@dataclass(frozen=True)
class Difference:
    name: str
    test: GroupTest
    p: float  # the one that decides
    significant: bool
    groups: Mapping[str, Summary]  # those that were compared
    direction: Direction | None = None  # of the later of two means
    apart: Mapping[str, Mapping[str, float]] | None = None  # each group, and its p against those that it exceeds
    widest: tuple[str, str, str] | None = None  # the category whose share varies most, and where it is most and least


@dataclass(frozen=True)
class Rates:
    """How often a model's event occurred in each condition."""

    name: str
    level: str
    noun: str  # if the event has one
    shares: Mapping[str, float]


@dataclass(frozen=True)
class Findings:
    sample: Descriptives  # the rows that were analysed
    tabled: bool  # there is too much for sentences
    yields: bool  # an article's opening leaves the main text, and Table 1, to the authors' own table
    model: str | None  # the analysis whose outcome makes the groups, and which words its counts
    split: Mapping[str, int]  # the sizes of the groups, where a sentence gives them
    counted: Mapping[str, Mapping[str, int]]  # in sentences
    averaged: Sequence[str]
    rates: Rates | None
    correlations: tuple[float, float] | None  # the least and the greatest
    skewed: Sequence[tuple[Direction, Sequence[str]]]
    told: Sequence[Difference]  # one by one, with the tests of hypotheses first
    also: Sequence[Difference]  # further significant ones, largest first
    nulls: Sequence[Difference]
    untested: Sequence[str]
    withheld: bool  # a summary of too few people is left out
    exact: bool  # some test is Fisher's
    pairwise: bool


def judge(spec: DescriptivesSpec, result: Descriptives, shown: Presentation) -> Findings:
    sample, opening = as_shown(result, shown), shown.name is None
    counts = {name: each.counts for name, each in sample.categorical.items() if name in sample.listed and each.n}
    means = {name: each for name, each in sample.numeric.items() if name in sample.listed}
    few_counts = len(counts) <= 1 and sum(map(len, counts.values())) <= _LEVELS_IN_WORDS
    tabled = bool(sample.groups) or not (few_counts and len(means) <= _IN_WORDS and opening)
    yields = opening and shown.length == "brief" and any(isinstance(p.spec, DescriptivesSpec) for p in shown.later)
    skewed = {name: Direction.of(s.skew) for name, s in sample.numeric.items() if _is_skewed(s, name, sample)}
    skewed = {} if shown.length == "brief" else skewed
    usable = [n for n, s in means.items() if s.n >= shown.min_cell and s.sd > 0 and n not in sample.indicators]
    outcomes = [name for peer in shown.later if (name := _outcome(peer.spec)) in usable]
    averaged = usable if len(means) <= _IN_WORDS else list(dict.fromkeys(outcomes))[:_IN_WORDS]
    r = sorted(value for value in sample.correlations.values() if abs(value) <= 1)
    averaged = averaged or ([] if r else usable[:1])
    models = [p for p in shown.later if p.spec.type in _OF_CATEGORIES and _outcome(p.spec) == sample.by and opening]
    model = next((peer.name for peer in models if peer.result.n == sample.n and _stands_alone(peer)), None)
    once_each = sample.nesting.constant if sample.nesting else {}
    # The means of a covariate are not what an experiment is about.
    by_condition = opening and not outcomes and bool(sample.by and shown.variables[sample.by].assigned)
    rates = _rates(sample, shown) if by_condition and not model else None
    if model or by_condition:
        averaged = []
    elif sample.groups:
        averaged = [name for name in (outcomes or averaged)[:1] if 1 < len(sample.large_groups(name)) <= _TESTS_TOLD]

    predicted = [h.path[1] for h in shown.hypotheses if h.path[:1] == ("tests",) and len(h.path) == 2]
    tests = {name: _difference(name, test, sample, shown) for name, test in sample.tests.items() if test}
    rest = [test for name, test in tests.items() if name not in predicted]
    significant, room = [test for test in rest if test.significant], None if shown.length == "full" else _TESTS_TOLD
    listed = shown.length == "brief" and len(significant) > _IN_WORDS  # an article leaves the tests to its table
    told = [
        *(tests[name] for name in dict.fromkeys(predicted) if name in tests),
        *([] if listed else significant[:room]),
    ]
    parts = [part for group in sample.groups.values() for part in group.variables.values()]
    short = [(name, each) for name, each in counts.items() if len(each) <= _LEVELS_IN_WORDS]
    clusters = [(name, each.counts) for name, each in once_each.items() if isinstance(each, CategorySummary)]
    clusters = [(name, each) for name, each in clusters if name == sample.by or name in dict(short)]
    sizes = {level: group.n for level, group in sample.groups.items() if not shown.variables[str(sample.by)].repeated}
    unsized = sample.tests or sample.by in once_each or (opening and (model or rates or not by_condition))
    return Findings(
        sample=sample,
        tabled=tabled or (yields and bool(counts)),
        yields=yields,
        model=model,
        split=sizes if len(sizes) <= _LEVELS_IN_WORDS and not unsized else {},
        counted=dict(clusters[:1] or ([] if sample.groups or (tabled and (averaged or r)) else short[:1])),
        averaged=averaged if sample.has_units and not sample.tests else [],
        rates=rates,
        correlations=(r[0], r[-1]) if r and not (averaged and sample.has_units) else None,
        skewed=[(way, names) for way in Direction if (names := [name for name in skewed if skewed[name] is way])],
        told=told,
        also=sorted((test for test in significant if test not in told), key=_variance_explained, reverse=True),
        nulls=[test for test in rest if not (test.significant or listed)],
        untested=[name for name in sample.tests if name not in tests],
        withheld=any(0 < part.n < shown.min_cell for part in (*parts, *sample.variables.values())),
        exact=any(isinstance(test, Counts) and test.p_exact is not None for test in sample.tests.values()),
        pairwise=any(test.apart is not None for test in told),
    )


def _rates(sample: Descriptives, shown: Presentation) -> Rates | None:
    for model in shown.later:
        if model.spec.type == "logistic" and (name := _outcome(model.spec)) in sample.categorical:
            event, groups = model.result.event, sample.large_groups(name).items()
            shares = {level: g.shares.get(event.level, 0) for level, g in groups if isinstance(g, CategorySummary)}
            noun = event_noun(model.variables[name], event.level, event.other)
            return Rates(name, event.level, noun, shares) if len(shares) > 1 else None
    return None


def _variance_explained(difference: Difference) -> float:
    if isinstance(test := difference.test, TwoMeans):
        return test.d**2 / (test.d**2 + 4)
    return test.eta2 if isinstance(test, SeveralMeans) else test.v**2


def _stands_alone(model: Peer) -> bool:
    """An event with no noun is called "this outcome", so its count must stay beside the findings."""
    event = model.result.event
    return not event or bool(event_noun(model.variables[_outcome(model.spec)], event.level, event.other))


def _outcome(spec: object) -> str:
    return getattr(spec, "outcome", None) or getattr(spec, "y", "")


def _is_skewed(summary: NumericSummary, name: str, sample: Descriptives) -> bool:
    """Beyond the usual limit, clear of sampling error, and not the work of one case."""
    marked = abs(summary.skew) > max(_MARKED_SKEW, 2 * summary.skew_se) and _skew_of_the_rest(summary) > _CLEAR_SKEW
    return marked and name not in sample.indicators and summary.n >= sample.min_cell and sample.total_is_safe


def _skew_of_the_rest(s: NumericSummary) -> float:
    """Without the farthest case of the long tail, and toward that tail."""
    z, k = (s.max - s.mean if s.skew > 0 else s.mean - s.min) / s.sd, s.n - 1
    squares, cubes = k - z**2 * s.n / k, abs(s.skew) * k * (k - 1) / s.n + 3 * z - z**3 * s.n * (s.n + 1) / k**2
    return float(k**0.5 * cubes / squares**1.5) if squares > 1e-9 else 0


def _difference(name: str, test: GroupTest, sample: Descriptives, shown: Presentation) -> Difference:
    fewest = 1 if isinstance(test, Counts) else 2
    groups = {level: group for level, group in sample.large_groups(name).items() if group.n >= fewest}
    if not shown.style.significant(p := deciding_p(test)):
        return Difference(name, test, p, False, groups)
    if isinstance(test, TwoMeans):
        return Difference(name, test, p, True, groups, Direction.of(test.difference))
    if isinstance(test, SeveralMeans):
        apart: dict[str, dict[str, float]] = {}
        for (earlier, later), pair in zip(combinations(groups, 2), test.pairwise.values(), strict=True):
            if shown.style.significant(pair.p_adjusted):
                higher, lower = (later, earlier) if pair.difference > 0 else (earlier, later)
                apart.setdefault(higher, {})[lower] = pair.p_adjusted
        return Difference(name, test, p, True, groups, apart=apart)
    shares = {level: group.shares for level, group in groups.items() if isinstance(group, CategorySummary)}
    # Of two categories, which differ equally, the later is the one that is usually named.
    across = {c: {level: own[c] for level, own in shares.items()} for c in list(sample.categorical[name].counts)[::-1]}
    category = max(across, key=lambda c: round(max(across[c].values()) - min(across[c].values()), 9))
    ordered = sorted(shares, key=across[category].__getitem__)
    return Difference(name, test, p, True, groups, widest=(category, ordered[-1], ordered[0]))
