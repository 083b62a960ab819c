"""Whether two sets of results are the same, but for the rounding error that another platform brings."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

RELATIVE_TOLERANCE = 1e-6
ABSOLUTE_TOLERANCE = 1e-12


def first_difference(old: Mapping[str, Any], new: Mapping[str, Any]) -> str | None:
    """Provenance aside."""
    return next(_differences("", {**old, "provenance": None}, {**new, "provenance": None}), None)


def _differences(path: str, old: Any, new: Any) -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in {**old, **new}:
            yield from _differences(f"{path}.{key}".lstrip("."), old.get(key), new.get(key))
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for number, pair in enumerate(zip(old, new, strict=True), 1):
            yield from _differences(f"{path}.{number}", *pair)
    elif isinstance(old, float) and isinstance(new, float):
        if not math.isclose(old, new, rel_tol=RELATIVE_TOLERANCE, abs_tol=ABSOLUTE_TOLERANCE):
            yield f"{path} went from {old:.8g} to {new:.8g}"
    elif old != new:
        simple = all(isinstance(value, int | str) for value in (old, new))
        yield f"{path} went from {old!r:.60} to {new!r:.60}" if simple else f"{path} differs"
