"""What changed between two results.json files, in words."""

import json
from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel, ValidationError

from covary import RESULTS_FORMAT
from covary.apa import numbers
from covary.comparing.fields import Change, Comparison, Fields
from covary.errors import CovaryError, Location

_COUNTS = {"rows_read": "the rows read", "rows_excluded": "the rows excluded", "rows": "the rows left"}


class _Counts(BaseModel, defer_build=True):
    rows_read: int
    rows_excluded: int
    rows: int


class _Caution(BaseModel, defer_build=True):
    analysis: str
    kind: str
    message: str


class _Shape(BaseModel, defer_build=True, strict=True):
    """As much of results.json as a comparison relies on."""

    settings: dict[str, float] = {}
    dataset: _Counts
    descriptives: dict[str, object]
    analyses: dict[str, object]
    cautions: list[_Caution]


def read_results(path: Path) -> Fields:
    at = Location(str(path))
    try:
        results: Fields = json.loads(content := path.read_bytes())
        if results["format"] > RESULTS_FORMAT:
            raise CovaryError(f"This file has format {results['format']}, from a newer Covary. Upgrade to read it.", at)
        _Shape.model_validate_json(content)
    except OSError as error:
        raise CovaryError(f"This file cannot be read: {error.strerror}.", at) from None
    except (ValidationError, ValueError, RecursionError, LookupError, TypeError):
        raise CovaryError("This is not a results.json from Covary. Each report's folder holds one.", at) from None
    return results


def changes_between(old: Fields, new: Fields) -> list[Change]:
    return list(dict.fromkeys([*_of_dataset(old, new), *_of_analyses(old, new), *_of_cautions(old, new)]))


def _of_dataset(old: Fields, new: Fields) -> Iterator[Change]:
    for key, words in _COUNTS.items():
        if (was := old["dataset"][key]) != (now := new["dataset"][key]):
            yield Change("sample", f"In the dataset, {words} went from {was:,} to {now:,}.")


def _of_analyses(old: Fields, new: Fields) -> Iterator[Change]:
    alphas = [results.get("settings", {}).get("alpha", 0.05) for results in (old, new)]
    if alphas[0] != alphas[1]:
        yield Change("analysis", "Alpha went from {} to {}.".format(*map(numbers.threshold, alphas)))
    comparison = Comparison(*alphas)
    for name in {**old["analyses"], **new["analyses"]}:
        if name in old["analyses"] and name in new["analyses"]:
            yield from comparison.of_record((name,), old["analyses"][name], new["analyses"][name])
        else:
            yield Change("analysis", f'The analysis "{name}" was {"added" if name in new["analyses"] else "removed"}.')
    yield from comparison.of_named(("descriptives",), old["descriptives"], new["descriptives"], 1)


def _of_cautions(old: Fields, new: Fields) -> Iterator[Change]:
    before, after = ({(c["analysis"], c["kind"]): c["message"] for c in results["cautions"]} for results in (old, new))
    for (analysis, kind), message in (before | after).items():
        if (analysis, kind) not in before:
            yield Change("caution", f"In {analysis}, there is a new caution: {message}")
        elif (analysis, kind) not in after:
            yield Change("caution", f"In {analysis}, the {kind} caution no longer applies.")
