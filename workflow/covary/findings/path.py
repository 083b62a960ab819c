"""The findings of a path model. A model with latent variables adds to them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from covary.analyses.path.columns import Quantity
from covary.analyses.path.result import Association, PathModel
from covary.analyses.path.tables import adds_up, summing_decimals
from covary.analyses.sem.result import LatentModel
from covary.analysis_type import Presentation
from covary.apa.numbers import defined
from covary.findings.causal import CausalFindings, Finding, sentences
from covary.findings.verdicts import Direction
from covary.spec.report import AnalysisSpec
from covary.stats.structural.fit import FitIndices

MOST_PATHS = 15  # beyond which only those to the final outcomes are told
MOST_TOLD = 4
TRIVIAL, LARGE_SAMPLE = 0.045, 1000
NOTABLE_PART = 0.05


@dataclass(frozen=True)
class FitVerdict:
    rejected: bool
    missed: Sequence[str]  # the indices that fall short of Hu and Bentler's (1999) values, as they are printed
    vague: bool  # the interval of RMSEA reaches poor fit
    improvable: bool  # by some omitted link


@dataclass(frozen=True)
class Sum:
    """An effect whose parts a sentence adds up."""

    cause: Quantity
    outcome: Quantity
    parts: Sequence[float]

    @property
    def decimals(self) -> int:
        return summing_decimals([self.parts])

    @property
    def exact(self) -> bool:
        return adds_up(self.parts, self.decimals)


class PathFindings[S: AnalysisSpec, R: PathModel | LatentModel](CausalFindings[S, R]):
    def __init__(self, spec: S, result: R, shown: Presentation) -> None:
        super().__init__(spec, result, shown)
        self.crowded = len(self.tested) > MOST_PATHS
        self.significant = [path for path in self.tested if path.direction]
        self.trivial = [p for p in self.significant if abs(p.estimate.std) < TRIVIAL and result.n >= LARGE_SAMPLE]
        self.shares = {key: r2 for key, r2 in list(result.explained.items())[-MOST_TOLD:] if defined(r2)}

    @property
    def paths(self) -> list[list[Finding]]:
        """Outcome by outcome: the causes that raise it, those that lower it, groups, and paths that are in doubt."""
        told, outcomes = [], self.result.final_outcomes[-MOST_TOLD:] if self.crowded else self.result.explained
        for key in outcomes:
            own = [path for path in self.news if path.outcome.key == key]
            listed = [replace(p, kind="causes", topic=key) for p in own if p.direction and not p.cause.binary]
            told += sorted(listed, key=lambda path: path.direction is Direction.DOWN)
            for path in (path for path in own if path.direction and path.cause.binary):
                told.append(replace(path, topic=(path.cause.variable.name, path.cause.one_of_several and key)))
            told += [replace(p, kind="doubtful", topic=key) for p in own if not p.direction]
        return sentences(told)

    @property
    def effects(self) -> list[list[Finding]]:
        """Those on the final outcomes, if they are few."""
        told = [f for f in self.totals if f.outcome.key in self.result.final_outcomes]
        if len(told) > MOST_TOLD:
            return []
        told = [replace(f, topic=None if f.change else (f.outcome.key, f.steady)) for f in told if not f.claim]
        return sentences(sorted(told, key=lambda f: (f.outcome.key, not f.direction, f.direction is Direction.DOWN)))

    @property
    def total(self) -> Sum | None:
        """Where there is one indirect effect, it is set beside the direct one."""
        if len(self.totals) != 1 or self.base:
            return None
        cause, outcome = self.totals[0].cause, self.totals[0].outcome
        effect = self.result.effects[cause.key][outcome.key].std
        return Sum(cause, outcome, [effect.direct, effect.indirect]) if effect.direct else None

    @property
    def fit(self) -> FitVerdict | None:
        fit, style = self.result.fit, self.shown.style
        if not (isinstance(fit, FitIndices) and fit.rmsea_ci):
            return None
        close = {"CFI": fit.cfi >= 0.9495, "RMSEA": fit.rmsea < 0.0605, "SRMR": fit.srmr < 0.0805}
        improvable = any(style.significant(link.p) for link in self.result.omitted)
        missed = [name for name, met in close.items() if not met]
        return FitVerdict(style.significant(fit.p), missed, fit.rmsea_ci[1] > 0.1, improvable)


class ObservedFindings[S: AnalysisSpec](PathFindings[S, PathModel]):
    @property
    def noncausal(self) -> Sum | None:
        """The correlation with the largest part that is not an effect, if that is worth a mention."""
        pairs = [(x, y, effect) for x, row in self.result.effects.items() for y, effect in row.items()]
        x, y, effect = max(pairs, key=lambda pair: abs(pair[2].noncausal))
        parts = [round(part, 9) for part in (effect.std.total, effect.spurious, effect.unanalyzed)]
        found = Sum(self.result.quantities[x], self.result.quantities[y], parts)
        return found if abs(effect.noncausal) >= NOTABLE_PART else None

    @property
    def disturbances(self) -> list[tuple[Association, Direction | None]]:
        tested = [
            pair
            for pair in self.result.correlated
            if defined(pair.p) and not self.result.hides(pair.first, pair.second)
        ]
        return [(pair, Direction.of(pair.r) if self.shown.style.significant(pair.p) else None) for pair in tested]


judge = ObservedFindings
