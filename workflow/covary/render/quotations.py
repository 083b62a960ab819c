"""Results quoted in the authors' own text, such as `{{ main.fit.r2 }}`. A quotation is looked up, never evaluated."""

from collections.abc import Mapping
from typing import Any

from markupsafe import Markup, escape

from covary.apa import numbers
from covary.apa.style import Style, equals
from covary.errors import CovaryError, suggest

# Fields that cannot exceed 1, and so print without a leading zero.
BOUNDED = {
    *("r", "partial", "part", "zero_order", "within_r", "between_r", "observed_r", "implied_r"),
    *("disattenuated_r", "range_corrected_r", "r2", "adj_r2", "r2_ci", "tolerance", "alpha", "reliability"),
    *("mcfadden", "cox_snell", "nagelkerke", "tjur", "auc", "probability", "leverage", "w"),
    *("cfi", "tli", "rmsea", "srmr"),
}
P_VALUES = ("p", "p_adjusted")
_TESTS = {"f": "F", "chi2": "χ²", "t": "t", "z": "z"}


def quote(path: str, results: Mapping[str, Any], style: Style) -> Markup:
    """`results` maps the first word of a path to its part of results.json."""
    holder, key = _look_up(path, results)
    value = holder[key]
    if isinstance(value, Mapping):
        return _statement(path, value, style)
    if value is None:
        raise CovaryError(f'"{path}" is undefined for these data, so it cannot be quoted. Remove the quotation.')
    if key in P_VALUES:
        return style.p(value)
    if key.endswith("ci") or key == "pi":
        return _interval(holder, key, style)
    return escape(", ".join(shown(holder, key, item) for item in (value if isinstance(value, list) else [value])))


def shown(holder: Mapping[str, Any], key: str, value: Any) -> str:
    """One value of results.json, rounded as the report rounds that field."""
    if value is None:
        return "undefined"
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value).lower() if isinstance(value, bool) else str(value)
    if key == "df":
        return numbers.degrees(value)
    if isinstance(value, int):
        return numbers.integer(value)
    if key in BOUNDED:
        return numbers.bounded(value)
    if key in ("b", "se"):
        return numbers.fixed(value, numbers.decimals_for(holder.get("b"), holder.get("se")))
    return numbers.fixed(value) if key in (*_TESTS, "beta", "std") else numbers.estimate(value)


def _look_up(path: str, results: Mapping[str, Any]) -> tuple[Mapping[str, Any], str]:
    holder, rest = results, path
    while rest not in holder:
        # A name may hold dots of its own, so the longest one that fits is taken.
        key = max((key for key in holder if rest.startswith(f"{key}.")), key=len, default=None)
        inner = None if key is None else holder[key]
        if key is None or not isinstance(inner, Mapping | list):
            word = rest.partition(".")[0] if key is None else rest
            raise CovaryError(f'There is no result "{path}" to quote: "{word}" is unknown. {suggest(word, holder)}')
        holder = inner if isinstance(inner, Mapping) else {str(n): item for n, item in enumerate(inner, 1)}
        rest = rest[len(key) + 1 :]
    return holder, rest


def _interval(holder: Mapping[str, Any], key: str, style: Style) -> Markup:
    limits = holder[key]
    if key in BOUNDED or (key == "ci" and "b" not in holder and BOUNDED & holder.keys()):
        return style.bounded_ci(limits)
    decimals = numbers.decimals_for(holder["b"], holder.get("se")) if key == "ci" and "b" in holder else None
    return style.ci(limits, decimals, "PI" if key == "pi" else "CI")


def _statement(path: str, fields: Mapping[str, Any], style: Style) -> Markup:
    """A whole test, with its estimate and interval if it has them."""
    test = next((key for key in _TESTS if isinstance(fields.get(key), float)), None)
    estimate = next((key for key in ("b", "r") if isinstance(fields.get(key), float) and fields.get("ci")), None)
    p = fields.get("p_adjusted") or fields.get("p")
    if not isinstance(p, float) or not (test or estimate):
        raise CovaryError(f'"{path}" holds several results. Add one of these to it: {", ".join(list(fields)[:20])}.')
    parts = (
        [equals(estimate, shown(fields, estimate, fields[estimate])), _interval(fields, "ci", style)]
        if estimate
        else []
    )
    parts.append(
        style.test(_TESTS[test], fields[test], None if test == "z" else fields.get("df"), p) if test else style.p(p)
    )
    return Markup(", ").join(parts)
