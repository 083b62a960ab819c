"""What each model of a comparison gains or loses against the one before."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from typing import Any

from covary.analyses.comparison.analysis import Comparison, compared_peers
from covary.analyses.comparison.spec import ComparisonSpec
from covary.analyses.path.rivals import Rivals
from covary.analyses.sem.spec import SemSpec
from covary.analysis_type import Peer, Presentation
from covary.apa.numbers import defined
from covary.models.outline import Predictor
from covary.models.result import ModelResult


@dataclass(frozen=True)
class Step:
    name: str
    before: str  # the two headings
    after: str
    test: Any
    note: str | None
    significant: bool | None  # none without a p value
    grew: bool  # the later model is the larger one
    terms: Sequence[Predictor]  # those that one has and the other lacks
    tied: bool  # structural models with equal df, which may be equivalent
    invariance: bool  # it tests metric invariance


@dataclass(frozen=True)
class Found:
    peers: Mapping[str, Peer]
    steps: Sequence[Step]
    has_coefficients: bool
    shared_outcome: bool  # with one event, if it has any
    rivals: Rivals


def judge(spec: ComparisonSpec, result: Comparison, shown: Presentation) -> Found:
    peers, steps = compared_peers(spec, shown), []
    single = all(isinstance(peer.result, ModelResult) for peer in peers.values())
    for (before, old), (after, new) in pairwise(peers.items()):
        test = result.tests.get(new.name)
        added, dropped = (_lacking(a.result, b.result) if single else [] for a, b in ((new, old), (old, new)))
        grew = bool(added) if single else new.result.fit.df < old.result.fit.df
        significant = shown.style.significant(test.p) if test and defined(test.p) else None
        note, tied = result.notes.get(new.name), not single and new.result.fit.df == old.result.fit.df
        invariance = _tests_invariance(*((new.spec, old.spec) if grew else (old.spec, new.spec)))
        steps.append(Step(new.name, before, after, test, note, significant, grew, added or dropped, tied, invariance))
    outcomes = {(getattr(peer.spec, "outcome", None), getattr(peer.result, "event", None)) for peer in peers.values()}
    return Found(peers, steps, single, single and len(outcomes) == 1, Rivals(spec, result, shown))


def _tests_invariance(free: object, equal: object) -> bool:
    """Whether all that sets them apart is that some factors share each of their loadings, indicator by indicator."""
    if not (isinstance(free, SemSpec) and isinstance(equal, SemSpec)) or free.equal_loadings:
        return False
    if any(getattr(free, key) != getattr(equal, key) for key in ("measures", "paths", "correlated")):
        return False
    held = {frozenset(group) for group in equal.equal_loadings}
    factors = [names for names in equal.measures.values() if any(group & {*names} for group in held)]
    markers, *others = [frozenset(names) for names in zip_longest(*factors)] or [frozenset()]
    return len(factors) > 1 and held - {markers} == set(others)


def _lacking(model: ModelResult, other: ModelResult) -> list[Predictor]:
    known = [set(term.powers) for term in other.outline.model]
    return [term for term in model.outline.model if set(term.powers) not in known]
