"""How the path and latent-variable models of one report stand to each other."""

from itertools import pairwise
from typing import Any

from covary.analysis_type import Peer, Presentation
from covary.apa.words import capital, count
from covary.spec.report import AnalysisSpec


def factors(spec: Any) -> int | None:
    """Their number, if it says what kind of model this is: one without paths or higher-order factors."""
    return None if spec.paths or spec.higher_order else len(spec.measures)


class Rivals:
    def __init__(self, spec: AnalysisSpec, result: Any, shown: Presentation) -> None:
        peers = [*shown.earlier, Peer(str(shown.name), spec, result, shown.variables, shown.cautions), *shown.later]
        self.models = {peer.name: peer for peer in peers if peer.spec.type in ("path", "sem")}
        self.factors = {name: factors(peer.spec) for name, peer in self.models.items()}
        self.compared = {name: peer.name for peer in peers for name in peer.spec.compared()}  # and by which analysis
        self.rejected: set[str] = set()  # by the test against a wider model, whose own solution is proper
        kinds = {(self.factors[name], *peer.result.final_outcomes) for name, peer in self.models.items()}
        alike = len(kinds) < len(self.models)
        for peer in peers:
            for pair in (pair for pair in pairwise(peer.spec.compared()) if pair[0] in self.models):
                alike |= not all(map(self.factors.get, pair))
                wide, narrow = sorted((self.models[name] for name in pair), key=lambda model: model.result.fit.df)
                test, proper = peer.result.tests.get(pair[1]), all(c.kind != "negative-variance" for c in wide.cautions)
                if test and proper and shown.style.significant(test.p):
                    self.rejected.add(narrow.name)
        # Models go by number, unless their kinds tell them apart.
        self.numbers = {name: i for i, name in enumerate(self.models, 1)} if alike else {}

    def heading(self, name: str, position: int) -> str:
        """Of a model's row or column."""
        if not self.numbers and (n := self.factors.get(name)):
            return f"{capital(count(n))} factor{'s' * (n > 1)}"
        return f"Model {self.numbers.get(name, position)}"
