"""What changed between two results.json files, in words. It knows fields by name, and no type of analysis."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeAlias

from covary.apa import numbers
from covary.errors import CovaryError, Location
from covary.render.quotations import shown

Fields: TypeAlias = Mapping[str, Any]
Place: TypeAlias = tuple[str, ...]
Kind: TypeAlias = Literal["conclusion", "sample", "estimate", "caution", "analysis"]

NEWEST_FORMAT = 1
# Checks on a model are not its conclusions, and the cautions tell when they matter.
_CHECKS = {"diagnostics", "influence", "sensitivity", "collinearity", "hosmer_lemeshow", "linearity", "calibration"}
_ESTIMATES = {
    "b": "b",
    "r": "r",
    "r2": "R²",
    "odds_ratio": "OR",
    "mean": "M",
    "sd": "SD",
    "indirect": "the indirect effect",
    "effect": "the effect",
    "estimate": "the estimate",
    "auc": "AUC",
    "cfi": "CFI",
    "rmsea": "RMSEA",
}
_SIGNED = ("b", "r", "effect", "estimate", "t", "z")
_COUNTS = {"rows_read": "the rows read", "rows_excluded": "the rows excluded", "rows": "the rows left"}


@dataclass(frozen=True)
class Change:
    kind: Kind
    text: str

    @property
    def is_conclusion(self) -> bool:
        return self.kind == "conclusion"


def read_results(path: Path) -> Fields:
    at = Location(str(path))
    try:
        results = json.loads(path.read_bytes())
    except OSError as error:
        raise CovaryError(f"This file cannot be read: {error.strerror}.", at) from None
    except (ValueError, RecursionError):
        results = None
    shape = {"format": int, "dataset": dict, "descriptives": dict, "analyses": dict, "cautions": list}
    if not isinstance(results, dict) or not all(isinstance(results.get(key), kind) for key, kind in shape.items()):
        raise CovaryError("This is not a results.json from Covary. Each report's folder holds one.", at)
    if results["format"] > NEWEST_FORMAT:
        raise CovaryError(f"This file has format {results['format']}, from a newer Covary. Upgrade to read it.", at)
    return results


def changes_between(old: Fields, new: Fields) -> list[Change]:
    alphas = (old.get("settings", {}).get("alpha", 0.05), new.get("settings", {}).get("alpha", 0.05))
    found = [
        Change(
            "sample", f"In the dataset, {words} went from {old['dataset'].get(key):,} to {new['dataset'].get(key):,}."
        )
        for key, words in _COUNTS.items()
        if old["dataset"].get(key) != new["dataset"].get(key)
    ]
    if alphas[0] != alphas[1]:
        found.append(Change("analysis", "Alpha went from {} to {}.".format(*map(numbers.threshold, alphas))))
    for name in {**old["analyses"], **new["analyses"]}:
        if name in old["analyses"] and name in new["analyses"]:
            found += _walk((name,), old["analyses"][name], new["analyses"][name], alphas)
        else:
            found.append(
                Change("analysis", f'The analysis "{name}" was {"added" if name in new["analyses"] else "removed"}.')
            )
    found += _walk(("descriptives",), old["descriptives"], new["descriptives"], alphas)
    before, after = ({(c["analysis"], c["kind"]): c for c in results["cautions"]} for results in (old, new))
    found += [
        Change("caution", f"In {a}, there is a new caution: {c['message']}")
        for (a, k), c in after.items()
        if (a, k) not in before
    ]
    found += [
        Change("caution", f"In {a}, the {k} caution no longer applies.") for a, k in before if (a, k) not in after
    ]
    return list(dict.fromkeys(found))


def _walk(place: Place, old: Any, new: Any, alphas: tuple[float, float]) -> Iterator[Change]:
    if isinstance(old, list) and isinstance(new, list):
        old, new = ({str(n): item for n, item in enumerate(items, 1)} for items in (old, new))
    if old == new and alphas[0] == alphas[1]:
        return
    if not (isinstance(old, dict) and isinstance(new, dict)) or _is_beside_the_point(place, new):
        return
    where = _where(place)
    yield from _verdicts(where, old, new, alphas)
    if isinstance(old.get("n"), int) and isinstance(new.get("n"), int) and old["n"] != new["n"] and _owns_sample(place):
        yield Change("sample", f"In {where}, n went from {old['n']:,} to {new['n']:,}.")
    moved = [
        f"{words} went from {shown(old, key, old[key])} to {shown(new, key, new[key])}"
        for key, words in _ESTIMATES.items()
        if isinstance(old.get(key), float) and isinstance(new.get(key), float)
        if shown(old, key, old[key]) != shown(new, key, new[key]) and not (key == "r" and place[-1] == "fit")
    ]
    if moved:
        yield Change("estimate", f"In {where}, {' and '.join(moved)}.")
    for key in {**old, **new}:
        if key in old and key in new:
            yield from _walk((*place, key), old[key], new[key], alphas)
        elif place[1:] == ("coefficients",):
            yield _membership(place[0], key, key in new, (new if key in new else old)[key], alphas[key in new])


def _is_beside_the_point(place: Place, fields: Fields) -> bool:
    mirrored = place[1:2] == ("pairs",) and len(place) == 4 and place[2] > place[3]
    repeated = place[1:2] == ("steps",) and place[3:] in (("coefficients",), ("fit",))
    df = fields.get("df")
    one_slope = place[-2:-1] == ("terms",) and (df[0] if isinstance(df, list) else df) == 1  # its coefficient tells
    check = (
        len(place) > 1
        and place[0] != "descriptives"
        and place[-1] in _CHECKS
        and "b" not in fields
        and "r" not in fields
    )
    return mirrored or repeated or one_slope or check or place[-1] == "(intercept)"


def _owns_sample(place: Place) -> bool:
    return len(place) == 1 or place[1] in ("pairs", "groups")


def _where(place: Place) -> str:
    if len(place) == 1:
        return place[0]
    if place[1] == "pairs" and len(place) == 4:
        return f"{place[0]} ({place[2]} with {place[3]})"
    steps = [step if step not in ("steps", "fit") else {"steps": "step", "fit": "overall"}[step] for step in place[1:]]
    return f"{place[0]} ({' '.join(step for step in steps if step != 'coefficients')})"


def _p(fields: Fields) -> float | None:
    p = fields.get("p_adjusted") if isinstance(fields.get("p_adjusted"), float) else fields.get("p")
    return p if isinstance(p, float) else None


def _verdicts(where: str, old: Fields, new: Fields, alphas: tuple[float, float]) -> Iterator[Change]:
    p_old, p_new = _p(old), _p(new)
    was, is_now = p_old is not None and p_old < alphas[0], p_new is not None and p_new < alphas[1]
    moved = f"p went from {numbers.p_value(p_old, alphas[0])} to {numbers.p_value(p_new, alphas[1])}"
    signed = next((key for key in _SIGNED if isinstance(old.get(key), float) and isinstance(new.get(key), float)), None)
    if "p" not in old or "p" not in new:
        pass  # the analysis is of another type now
    elif was != is_now:
        yield Change(
            "conclusion", f"In {where}, the result is {'now' if is_now else 'no longer'} significant: {moved}."
        )
    elif was and signed and old[signed] * new[signed] < 0:
        direction = "negative to positive" if new[signed] > 0 else "positive to negative"
        yield Change("conclusion", f"In {where}, a significant result reversed, from {direction}.")
    sides = [_side(fields.get("indirect_ci")) for fields in (old, new)]
    if sides[0] != sides[1]:
        words = {1: "lies above zero", 0: "includes zero", -1: "lies below zero"}
        yield Change("conclusion", f"In {where}, the interval of the indirect effect now {words[sides[1]]}.")


def _side(limits: Any) -> int:
    if not isinstance(limits, list) or None in limits:
        return 0
    return int(limits[0] > 0) - int(limits[1] < 0)


def _membership(analysis: str, term: str, entered: bool, fields: Any, alpha: float) -> Change:
    p = _p(fields) if isinstance(fields, dict) else None
    significant = p is not None and p < alpha
    verb = "entered the model" if entered else "left the model"
    verdict = f", where it {'is' if entered else 'was'} significant" if significant else ""
    return Change("conclusion" if significant else "analysis", f"In {analysis}, {term} {verb}{verdict}.")
