"""What is decided once for a whole report: the verdicts, the order of the analyses, and what the checks came to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from covary.analyses.runner import Analysis
from covary.analysis_type import Hypothesis
from covary.apa.style import Style
from covary.errors import CovaryError, for_all
from covary.findings.hypotheses import judged
from covary.spec.report import AnalysisSpec, ReportSpec
from covary.spec.source import Source

# The cautions that come from examining a model's assumptions.
CHECKS = {
    *("nonlinearity", "heteroscedasticity", "non-normality", "outlier", "influence", "collinearity", "sparse"),
    *("non-proportional", "zeros", "impossible-risks", "poor-fit", "unequal-slopes", "varying-slope"),
}
TOO_FEW_TO_CHECK = 30


@dataclass(frozen=True)
class Plan:
    hypotheses: Sequence[Hypothesis]
    order: Sequence[str]


@dataclass(frozen=True)
class Checks:
    """The one sentence about the checks that passed."""

    after: str  # the last analysis that was checked
    troubled: bool  # some check failed, and the text has told of it
    fewest: int | None  # the sample, if it was too small for a check to show much
    doubtful: bool  # some check is significant, or a troubled model's finding goes with its most influential cases
    minor: Mapping[str, object]  # the assumptions that surely failed, by too little to raise a caution


def plan(
    source: Source,
    report: ReportSpec,
    specs: Mapping[str, AnalysisSpec],
    analyses: Mapping[str, Analysis],
    style: Style,
) -> Plan:
    results = {name: analyses[name].values() for name in specs} if report.hypotheses else {}

    def verdict(name: str) -> Hypothesis:
        try:
            return judged(name, list(report.hypotheses).index(name) + 1, report.hypotheses[name], results, style)
        except CovaryError as error:
            raise source.place(error, "hypotheses", name) from None

    if "power" in source.values and not any(
        getattr(each.estimated.result, "detectable", None) for each in analyses.values()
    ):
        kinds = "a correlation, or a linear regression without clusters, weights or imputation"
        raise source.error(f'"power" is computed for {kinds}, and this report has none. Remove it.', "power")
    hypotheses = list(for_all(report.hypotheses, verdict).values())
    return Plan(hypotheses, _order(specs, [hypothesis.analysis for hypothesis in hypotheses]))


def _order(specs: Mapping[str, AnalysisSpec], tested: Sequence[str]) -> list[str]:
    """Analyses go by their first hypothesis. One without any stays behind its neighbour, or else at the start."""
    rank, ranks = -1, dict[str, int]()
    listed = list(specs)  # a comparison that is written before its models goes to the end
    early = [name for name in specs if not set(specs[name].compared()) <= set(listed[: listed.index(name)])]
    specs = {name: specs[name] for name in sorted(specs, key=early.__contains__)}
    for name, spec in specs.items():
        rank = tested.index(name) if name in tested else rank
        ranks[name] = max([rank, *(ranks.get(other, -1) for other in spec.builds_on())])
    return sorted(specs, key=ranks.__getitem__)


def checks(sections: Sequence[Any]) -> Checks | None:
    checked = [section for section in sections if getattr(section.found, "checked", False)]
    if not checked:
        return None
    largest = max(section.rows.used for section in checked)
    troubled = any(caution.kind in CHECKS for section in checked for caution in section.cautions)
    curved = any(product.rival for section in checked for product in getattr(section.found, "told_products", ()))
    of_models = [own for section in checked if (own := getattr(section.found, "checks", None))]
    unstable = any(own.opposed or (own.robust and own.robust.matters) for own in of_models)
    unstable |= any(getattr(section.found, "robust_losses", None) for section in checked)
    harmless = any(getattr(section.found, "harmless", False) for section in checked)
    minor = {kind: of for section in checked for kind, of in getattr(section.found, "minor", {}).items()}
    if "outliers" in minor:
        minor.pop("outlier", None)
    fragile = (troubled or unstable) and any(shift.verdict for own in of_models for shift in own.trimmed or ())
    fewest = largest if largest < TOO_FEW_TO_CHECK else None
    return Checks(checked[-1].name, troubled or curved or unstable, fewest, harmless or fragile, minor)
