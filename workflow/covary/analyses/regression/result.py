"""What a regression finds. A part that was not asked for, or does not apply, is null or empty."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from covary.analyses.regression.anova import Detectable
from covary.analyses.regression.checks import Diagnostics
from covary.analyses.regression.corrected import Corrected
from covary.analyses.regression.equation import Coefficient, Prediction, Summary, TermTest
from covary.analyses.regression.groups import Group
from covary.analyses.regression.stepping import LeftOut
from covary.analysis_type import PRIVATE
from covary.models.omitted import Omitted
from covary.models.result import ModelResult


@dataclass(frozen=True, kw_only=True)
class Regression(ModelResult):
    fit: Summary
    coefficients: Mapping[str, Coefficient]
    terms: Mapping[str, TermTest]
    predictions: Sequence[Prediction]
    left_out: Mapping[str, LeftOut]
    impossible_predictions: int | None
    groups: Mapping[str, Group] | None = None
    chow: TermTest | None = None
    differences: Mapping[str, TermTest] | None = None
    corrected: Corrected | None = None
    detectable: Detectable | None = None
    diagnostics: Diagnostics | None = None
    reversed_by: Mapping[str, str] = field(default_factory=dict, metadata=PRIVATE)
    equal_slopes: Omitted | None = field(default=None, metadata=PRIVATE)
