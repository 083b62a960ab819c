"""What is worth telling of a matrix of correlations."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import cast

from covary.analyses.correlation.exhibits import gives_means, joins_parent, upper_triangle
from covary.analyses.correlation.result import Comparison, Kind, Matrix, Pair
from covary.analyses.correlation.spec import CorrelationSpec
from covary.analysis_type import Peer, Presentation
from covary.data.table import Variable
from covary.findings.verdicts import Direction
from covary.stats.correlation.inference import NEAR_ZERO, Alternative, Correlation, Note, pattern

_LOWER_BOUNDS = {"cohen": (0.1, 0.3, 0.5), "fifths": (0.0, 0.2, 0.4, 0.6, 0.8), "conservative": (0.26, 0.5, 0.7, 0.9)}
_TOLD = 6  # the most pairs that are told one by one
_CLUSTERED = 8  # variables, from which the pattern is hard to see in the table
_CLUSTER_LINK = 0.3
_CLUSTERS = 5


@dataclass(frozen=True)
class Link:
    """The verdict on one correlation."""

    names: tuple[str, str]
    estimate: Correlation
    kind: Kind
    p: float  # the one that decides
    significant: bool
    direction: Direction
    band: int  # the number of the scale's lower bounds that it reaches
    trivial: bool  # though significant
    contrary: bool  # clearly opposite to a one-sided alternative
    contrast: tuple[Variable, Variable] | None  # two groups, and the quantity on which they are compared


def link_of(names: tuple[str, str], found: Correlation, kind: Kind, tested: Alternative, shown: Presentation) -> Link:
    p, direction = found.deciding_p if isinstance(found, Pair) else found.p, Direction.of(found.r)
    significant, size = shown.style.significant(p), _printed_size(found.r)
    band = bisect_right(_LOWER_BOUNDS[s] if isinstance(s := shown.strength, str) else sorted(s), size)
    contrary = found.excludes_zero and tested == ("less" if direction is Direction.UP else "greater")
    other, group = sorted((shown.variables[name] for name in names), key=lambda one: len(one.levels))
    contrast = (group, other) if len(group.levels) == 2 and not other.categorical else None
    trivial = significant and size < NEAR_ZERO
    return Link(names, found, kind, p, significant, direction, band, trivial, contrary, contrast)


# A variable, with its positive and then its negative correlations.
type Run = tuple[str, Sequence[Sequence[Link]]]


@dataclass(frozen=True)
class Span:
    """Correlations that one sentence sums up. Each pair of numbers is the least and the greatest."""

    n: int
    r: tuple[float, float]
    size: tuple[float, float]
    p: tuple[float, float]
    band: tuple[int, int]
    direction: Direction | None  # if they share one


@dataclass(frozen=True)
class Echo:
    """The verdicts that a variant shares with the matrix that was told before it."""

    n: int
    link: Link  # of those, the one whose estimate changed most
    before: float


@dataclass(frozen=True)
class Findings:
    claimed: Sequence[Link]  # the tests of hypotheses
    retold: bool  # an earlier matrix had these pairs
    echo: Echo | None
    perfect: Sequence[Link]
    # What follows is about the pairs that are left.
    others: bool  # some were told already
    n: int
    exhaustive: bool  # few enough to give every one
    significant: Span | None
    alike: bool  # one sentence says it all
    bands: Sequence[tuple[int, int]]  # each band of the significant pairs and their number, largest first
    cut: float | None  # in a large matrix, the size from which pairs are told
    runs: Sequence[Run]
    featured: Span | None  # those in the runs
    nulls: Sequence[Link]
    null_span: Span | None  # when they are too many to give each; the largest is then first
    clusters: Sequence[tuple[Sequence[str], float, float]]  # with their weakest and strongest links
    isolated: Sequence[str]
    trivial: Sequence[Link]
    contrary: Sequence[Link]
    fragile: Sequence[Link]  # the significant pairs that would not survive Holm's adjustment
    overturned: Sequence[Pair]  # significant partials of the opposite sign, if any of them reverses a clear correlation
    dissolved: Sequence[Pair]  # partials near zero, of clear correlations that were at least twice that
    comparisons: Mapping[str, Direction | None]  # those that differ
    leading: Sequence[str]  # the comparisons that test hypotheses
    notes: Mapping[Note, Sequence[Pair]]
    needs_coding: bool  # no table and no sentence says what the sign of a lone correlation means
    adjusted: bool
    shortened: bool  # the table of pairs lists only the largest
    means: bool  # in the triangle
    above: Peer | None  # the variant above the triangle's diagonal
    joined: bool  # it stands above its parent's


def judge(spec: CorrelationSpec, result: Matrix, shown: Presentation) -> Findings:
    full, estimated = shown.length == "full", [pair for pair in result.listed if pair.defined]
    links = {frozenset(pair.names): link_of(pair.names, pair, pair.kind, spec.alternative, shown) for pair in estimated}
    about = [(frozenset(h.path[1:]), h) for h in shown.hypotheses if h.path[:1] == ("pairs",)]
    claimed = list({key: links[key] for key, hypothesis in about if hypothesis.is_about(hypothesis.path)}.values())
    told = {key for key, _ in about}
    left = [link for key, link in links.items() if key not in told]
    base = _base(spec, shown)
    echo, left = _echo(base, left, shown) if base and not full else (None, left)
    rest = [link for link in left if not link.estimate.perfect] if len(result.listed) > 1 else left
    significant = [link for link in rest if link.significant]
    nulls = [link for link in rest if not link.significant]
    many_nulls = len(nulls) > (_TOLD if full else 2)
    exhaustive, span = len(rest) <= _TOLD, _span(significant)
    coded = any(shown.variables[name].categorical for name in spec.variables)
    alike = bool(span and span.direction and span.n > 2 and not (nulls or coded or full) and exhaustive)
    clusters = list(_clusters(spec.variables, [link for link in links.values() if link.significant]))[:_CLUSTERS]
    cut, featured = (None, []) if alike or (clusters and not full) else _featured(significant)
    linked = {name for link in links.values() if link.significant or link.estimate.perfect for name in link.names}
    unlinked = {name for link in nulls for name in link.names} - linked
    changes = [(p, pattern(p.zero_order, p.r)) for p in result.listed if p.zero_order and p.clear_before]
    flipped = [p for p in estimated if round(p.zero_order or 0, 2) * p.r < 0 and shown.style.significant(p.deciding_p)]
    ps = sorted(link.p for link in links.values() if link.p >= 0)
    barred = next((p for i, p in enumerate(ps) if not shown.style.significant(p * (len(ps) - i))), 1)
    notes: dict[Note, list[Pair]] = defaultdict(list)
    for pair in result.listed:
        if pair.note and not (pair.note == "constant" and set(pair.names) & set(result.constant)):
            notes[pair.note].append(pair)
    return Findings(
        claimed=claimed,
        retold=base is not None,
        echo=echo,
        perfect=[k for k in left if k.estimate.perfect and k.estimate.note != "boundary" and len(result.listed) > 1],
        others=len(rest) < len(links),
        n=len(rest),
        exhaustive=exhaustive,
        significant=span,
        alike=alike,
        bands=sorted(Counter(link.band for link in significant).items(), reverse=True),
        cut=cut,
        runs=list(_runs(spec.variables, featured)),
        featured=_span(featured),
        nulls=sorted(nulls, key=lambda link: -abs(link.estimate.r)) if many_nulls else nulls,
        null_span=_span(nulls) if many_nulls else None,
        clusters=clusters,
        isolated=[name for name in spec.variables if name in unlinked and significant and not exhaustive],
        trivial=[link for link in (*claimed, *significant) if link.trivial],
        contrary=[link for link in (*claimed, *left) if link.contrary],
        fragile=[link for link in significant if link.p >= barred and spec.adjust == "none"],
        overturned=flipped if any(change == "reversed" and pair in flipped for pair, change in changes) else [],
        dissolved=[p for p, change in changes if change == "near-zero" and abs(p.zero_order or 0) >= 2 * NEAR_ZERO],
        comparisons={key: _stronger(c) for key, c in result.comparisons.items() if shown.style.significant(c.p)},
        leading=list(dict.fromkeys(h.path[1] for h in shown.hypotheses if h.path[:1] == ("comparisons",))),
        notes=dict(notes),
        needs_coding=len(result.listed) == 1 and any(k.significant and not k.contrast for k in links.values()),
        adjusted=spec.adjust != "none" and result.tests > 1,
        shortened=len(result.listed) > spec.listed_pairs,
        means=gives_means(result, shown),
        above=upper_triangle(spec, result, shown),
        joined=joins_parent(spec, result, shown),
    )


def _printed_size(r: float) -> float:
    """Sizes are judged as the reader sees them, so that a printed .30 never gets the word for .29."""
    return round(abs(r) + 1e-12, 2)


def _stronger(compared: Comparison) -> Direction | None:
    """How the first's size compares with the second's. With opposite signs, the test is not about their sizes."""
    return Direction.of(abs(compared.first) - abs(compared.second)) if compared.first * compared.second > 0 else None


def _span(links: Sequence[Link]) -> Span | None:
    if not links:
        return None
    r, p, band = sorted(k.estimate.r for k in links), sorted(k.p for k in links), sorted(k.band for k in links)
    shared = links[0].direction if len({link.direction for link in links}) == 1 else None
    sizes = min(map(abs, r)), max(map(abs, r))
    return Span(len(links), (r[0], r[-1]), sizes, (p[0], p[-1]), (band[0], band[-1]), shared)


def _base(spec: CorrelationSpec, shown: Presentation) -> Matrix | None:
    """Its parent, or else an earlier matrix of these pairs without the controls."""
    for peer in filter(None, (shown.parent, *shown.earlier)):
        if isinstance(old := peer.spec, CorrelationSpec) and old.reference == spec.reference:
            alike = all(getattr(old, key) == getattr(spec, key) for key in ("method", "where", "adjust", "alternative"))
            related = peer is shown.parent or (alike and spec.control and not old.control)
            if related and set(spec.variables) <= set(old.variables):
                return cast(Matrix, peer.result)
    return None


def _echo(base: Matrix, links: list[Link], shown: Presentation) -> tuple[Echo | None, list[Link]]:
    """A matrix that mostly agrees with an earlier one tells only the pairs on which it does not."""
    same, changed = [], []
    for link in links:
        if not (before := base.pairs[link.names[0]][link.names[1]]).defined:
            return None, links
        agrees = shown.style.significant(before.deciding_p) == link.significant
        if agrees and not (link.significant and Direction.of(before.r) is not link.direction):
            same.append((link, before.r))
        else:
            changed.append(link)
    if len(links) <= 2 or len(same) <= len(changed):
        return None, links
    return Echo(len(same), *max(same, key=lambda pair: abs(pair[0].estimate.r - pair[1]))), changed


def _featured(significant: Sequence[Link]) -> tuple[float | None, Sequence[Link]]:
    """All of a few, or else those that reach a round size. No test has told them apart, so they are not ranked."""
    if len(significant) <= _TOLD:
        return None, significant
    for cut in (step / 20 for step in range(2, 20)):
        if len(reaching := [link for link in significant if _printed_size(link.estimate.r) >= cut]) <= _TOLD:
            return cut if reaching else None, reaching
    return None, []


def _runs(names: Sequence[str], links: Sequence[Link]) -> Iterator[Run]:
    """As few sentences as can be, and otherwise in the spec's order."""
    while links:
        # Two groups are compared in words of their own, so they share no sentence with a plain correlation.
        groups = {link.names: link.contrast[0].name for link in links if link.contrast}
        plain = [link for link in links if link.names not in groups]
        counts = Counter([name for link in plain for name in link.names] or groups.values())
        pivot = max(names, key=counts.__getitem__)
        own = [link for link in plain if pivot in link.names] or [k for k in links if groups.get(k.names) == pivot]
        yield pivot, [side for way in Direction if (side := [link for link in own if link.direction is way])]
        links = [link for link in links if link not in own]


def _clusters(names: Sequence[str], significant: Sequence[Link]) -> Iterator[tuple[Sequence[str], float, float]]:
    """Grows each set from the largest free pair, adding the variable whose weakest link to the set is strongest."""
    if len(names) < _CLUSTERED:
        return
    strong = [link for link in significant if _printed_size(link.estimate.r) >= _CLUSTER_LINK]
    sizes: dict[str, dict[str, float]] = defaultdict(dict)
    for link in strong:
        a, b = link.names
        sizes[a][b] = sizes[b][a] = abs(link.estimate.r)
    free = set(names)
    for link in sorted(strong, key=lambda link: -abs(link.estimate.r)):
        if not free.issuperset(link.names):
            continue
        members = [link.names[0]]
        candidates = {name: size for name, size in sizes[members[0]].items() if name in free}
        while candidates:
            members.append(newest := max(candidates, key=candidates.__getitem__))
            candidates = {n: min(size, sizes[newest][n]) for n, size in candidates.items() if n in sizes[newest]}
        if len(members) > 2:
            free.difference_update(members)
            within = [sizes[a][b] for a in members for b in members if a != b]
            yield [name for name in names if name in members], min(within), max(within)
