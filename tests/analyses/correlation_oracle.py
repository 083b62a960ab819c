"""R's data and results for `correlation` and `relationship`."""

import json
from pathlib import Path

import pytest

ORACLE = json.loads((Path(__file__).parents[1] / "oracle/correlation.json").read_bytes())
DATA = ORACLE["data"]


def assert_holds(found, expected, tolerance=1e-9):
    """`expected` may leave keys out."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_holds(found[key], value, tolerance)
    else:
        assert found == pytest.approx(expected, rel=tolerance, abs=0)


def main(built):
    return built.results["analyses"]["main"]


def cautions(built):
    return [caution["kind"] for caution in built.results["cautions"]]
