"""The verdict on each hypothesis, from the very test or interval that the report prints."""

import math
import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from scipy import special

from covary.analyses.json_values import deciding_p, look_up
from covary.analysis_type import Hypothesis, Verdict
from covary.apa.style import Style
from covary.errors import CovaryError
from covary.spec.report import HypothesisSpec

_SIGNED = ("b", "r", "effect", "difference", "indirect", "d", "t", "z")  # the first that a result has is its estimate
_SYMMETRY = 1e-6
_MOST_OFFERED = 4


def judged(name: str, position: int, spec: HypothesisSpec, results: Mapping[str, Any], style: Style) -> Hypothesis:
    try:
        holder, path = look_up(_with_main_effects(spec.test, results), results)
        fields, estimate = _fields(holder, path[-1])
        verdict, limits = _verdict(spec, fields, estimate, style)
    except CovaryError as error:
        raise CovaryError(f'The hypothesis "{name}" cannot be tested. {error.message}', key=("test",)) from None
    numbered = re.fullmatch(r"(?:h|hypothesis)[ _-]?(\d\w*)", name, re.IGNORECASE)
    number = numbered[1] if numbered else str(position)
    path = path if holder[path[-1]] is fields else path[:-1]
    return Hypothesis(name, number, spec, path[0], path[1:], verdict, fields, estimate, limits)


def _with_main_effects(test: str, results: Mapping[str, Any]) -> str:
    """A term that a product contains has no test among `terms`, and its main effect stands under `anova`."""
    analysis, _, term = test.partition(".terms.")
    own = results.get(analysis, {})
    return f"{analysis}.anova.{term}" if term in (own.get("anova") or ()) and term not in own["terms"] else test


def _fields(holder: Mapping[str, Any], key: str) -> tuple[Mapping[str, Any], str | None]:
    """The result that is tested, and the name of its estimate if it has a sign. A path may end at one of its fields."""
    fields = holder[key] if isinstance(holder[key], Mapping) else holder
    signed = () if "f" in fields or "chi2" in fields else _SIGNED  # a model's multiple R has no sign
    estimate = next((name for name in signed if isinstance(fields.get(name), float)), None)
    if fields is holder and key not in (estimate, "p", "p_adjusted"):
        raise CovaryError(f'"{key}" has no test of its own. Name an estimate that has one, such as a coefficient.')
    return fields, estimate


def _verdict(
    spec: HypothesisSpec, fields: Mapping[str, Any], estimate: str | None, style: Style
) -> tuple[Verdict, tuple[float, float] | None]:
    p = fields.get(deciding_p(fields))
    interval = fields.get("indirect_ci" if estimate == "indirect" else "ci")
    if p is None and not (estimate and interval and None not in interval):
        inside = ", ".join(f'"{path}"' for path in islice(_tests_under(spec.test, fields), _MOST_OFFERED))
        advice = f"Name one of those inside it, such as {inside}" if inside else "Name one estimate or test"
        raise CovaryError(f'"{spec.test}" holds no test for these data. {advice}.')
    if estimate is None and spec.expect != "nonzero":
        raise CovaryError(f'"{spec.test}" is a test without a direction. Write "expect: nonzero", or name an estimate.')
    if spec.within and estimate:
        if estimate == "indirect":
            fields, estimate = fields["all_routes"], "b"
        narrow, wide = (_interval(fields, estimate, style, level) for level in (1 - 2 * style.alpha, 1 - style.alpha))
        if -spec.within < narrow[0] and narrow[1] < spec.within:
            return "supported", narrow
        return ("contradicted", wide) if wide[0] > spec.within or wide[1] < -spec.within else ("not-supported", narrow)
    if not (style.significant(p) if p is not None else math.prod(interval or ()) > 0):
        return "not-supported", None
    as_expected = spec.expect == "nonzero" or (fields[str(estimate)] > 0) == (spec.expect == "positive")
    return "supported" if as_expected else "contradicted", None


def _tests_under(path: str, fields: Mapping[str, Any]) -> Iterator[str]:
    for key, inner in fields.items():
        if isinstance(inner, Mapping) and key != "(intercept)":
            is_tested = isinstance(inner.get("p"), float) or inner.get("ci") or inner.get("indirect_ci")
            yield from [f"{path}.{key}"] if is_tested else _tests_under(f"{path}.{key}", inner)


def _interval(fields: Mapping[str, Any], estimate: str, style: Style, level: float) -> tuple[float, float]:
    """The printed interval at another level. It must be symmetric, as it stands or on Fisher's scale."""
    if fields.get("inner_ci") and style.intervals_match_tests:  # a bootstrap keeps both of its intervals
        low, high = fields["ci" if math.isclose(level, style.confidence) else "inner_ci"]
        return low, high
    if fields.get("ci") and None not in fields["ci"]:
        there, back = (math.atanh, math.tanh) if estimate == "r" and abs(fields["r"]) < 1 else (float, float)
        low, center, high = map(there, (fields["ci"][0], fields[estimate], fields["ci"][1]))
        if high > low and abs(low + high - 2 * center) < _SYMMETRY * (high - low):
            printed = (1 + style.confidence) / 2
            se = fields["se"] if estimate != "r" and fields.get("se") else (high - center) / special.ndtri(printed)
            df = special.stdtridf(printed, (high - center) / se * (1 + 1e-9))  # very large for a normal interval
            margin = se * special.stdtrit(df, (1 + level) / 2)
            return back(center - margin), back(center + margin)
    raise CovaryError('"negligible" needs a correlation, or an estimate whose interval comes from its standard error.')
