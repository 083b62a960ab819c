"""Picks out of a matrix what its prose should tell."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence

from covary.analyses.correlation.result import Cluster, Pair, Summary
from covary.analyses.correlation.spec import CorrelationSpec
from covary.analyses.correlation.strength import is_trivial, printed_size
from covary.stats.correlation.inference import Note
from covary.stats.correlation.partial import NEAR_ZERO, Pattern, pattern

_ALL_TOLD = 6  # pairs
_FEATURED = 3
_CLUSTERED = 8  # variables, from which the pattern is hard to see in the table
_CLUSTER_LINK = 0.3
_CLUSTERS = 5


def summarize(spec: CorrelationSpec, pairs: Sequence[Pair], alpha: float) -> Summary:
    estimated = sorted((pair for pair in pairs if pair.defined), key=lambda pair: -abs(pair.r))
    significant = [pair for pair in estimated if pair.deciding_p < alpha]
    nonsignificant = [pair for pair in estimated if pair.deciding_p >= alpha and not pair.perfect]
    imperfect = [pair for pair in significant if not pair.perfect]
    exhaustive = len(estimated) <= _ALL_TOLD
    unlinked = {name for pair in nonsignificant for name in pair.names}.difference(
        name for pair in estimated if pair.deciding_p < alpha or pair.perfect for name in pair.names
    )
    notes: dict[Note, list[Pair]] = defaultdict(list)
    for pair in pairs:
        if pair.note:
            notes[pair.note].append(pair)
    expected = {"two-sided": 0, "greater": 1, "less": -1}[spec.alternative]
    sizes = [pair.n for pair in estimated or pairs]
    return Summary(
        estimated=estimated,
        significant=significant,
        nonsignificant=nonsignificant,
        perfect=[pair for pair in estimated if pair.perfect and pair.note != "boundary"],
        exhaustive=exhaustive,
        featured=_runs(imperfect) if exhaustive else _leading(imperfect),
        bands=sorted(Counter(pair.band for pair in significant).items(), reverse=True),
        trivial=sum(is_trivial(pair.r) for pair in significant),
        fragile=any(pair.p * len(estimated) >= alpha for pair in significant),
        contrary=[pair for pair in nonsignificant if pair.r * expected < 0 and pair.excludes_zero],
        overturned=[pair for pair in significant if _pattern(pair) == "reversed"],
        dissolved=[p for p in estimated if _pattern(p) == "near-zero" and abs(p.zero_order or 0) >= 2 * NEAR_ZERO],
        isolated=[name for name in spec.variables if name in unlinked],
        clusters=list(_clusters(spec.variables, significant))[:_CLUSTERS],
        notes=dict(notes),
        fewest=min(sizes),
        most=max(sizes),
    )


def _pattern(pair: Pair) -> Pattern | None:
    return None if pair.zero_order is None else pattern(pair.zero_order, pair.r)


def _leading(pairs: Sequence[Pair]) -> list[list[Pair]]:
    """The strongest, and the strongest of the other sign if they all share one."""
    leading = list(pairs[:_FEATURED])
    signs = {pair.r > 0 for pair in leading}
    other = [pair for pair in pairs if (pair.r > 0) not in signs][:1]
    return [run for run in (leading, other) if run]


def _runs(pairs: Sequence[Pair]) -> list[list[Pair]]:
    """Pairs that are alike in kind, sign and size."""
    runs: dict[Hashable, list[Pair]] = defaultdict(list)
    for pair in pairs:
        runs[pair.kind, pair.r > 0, pair.band].append(pair)
    return list(runs.values())


def _clusters(names: Sequence[str], significant: Sequence[Pair]) -> Iterator[Cluster]:
    """Grows each set from the strongest free pair, adding the variable whose weakest link to the set is strongest."""
    if len(names) < _CLUSTERED:
        return
    links: dict[str, dict[str, float]] = defaultdict(dict)
    for pair in significant:
        if printed_size(pair.r) >= _CLUSTER_LINK:
            a, b = pair.names
            links[a][b] = links[b][a] = abs(pair.r)
    free = set(names)
    for pair in significant:
        if printed_size(pair.r) < _CLUSTER_LINK or not free.issuperset(pair.names):
            continue
        members: list[str] = []
        candidates = {name: link for name, link in links[pair.names[0]].items() if name in free}
        newest = pair.names[0]
        while candidates:
            members.append(newest)
            newest = max(candidates, key=candidates.__getitem__)
            candidates = {n: min(link, links[newest][n]) for n, link in candidates.items() if n in links[newest]}
        if len(members := [*members, newest]) > 2:
            free.difference_update(members)
            sizes = [links[a][b] for a in members for b in members if a != b]
            yield Cluster([name for name in names if name in members], min(sizes), max(sizes))
