"""No causal model gives away the mean of a handful of people."""

import re

import numpy as np
import pytest

from analyses.correlation_oracle import main
from covary.apa.numbers import bounded, fixed
from covary.errors import CovaryError
from covary.report.tidy import as_text

PATHS = {"m": ["x"], "y": ["x", "m"]}
SPECS = {
    "mediation": {"type": "mediation", "x": "x", "y": "y", "mediators": ["m"], "bootstrap": 200},
    "path": {"type": "path", "paths": PATHS, "bootstrap": 200},
    "sem": {"type": "sem", "paths": PATHS, "bootstrap": 200},
}


def study():
    m, y, w = np.random.default_rng(1).normal(size=(3, 80)) * 100
    m[:2], y[:2] = m[:2] + 250, y[:2] + 150
    return {"x": ["rare", "rare", *["one", "two"] * 39], "m": m, "y": y + m, "w": w}


@pytest.mark.parametrize("kind", SPECS)
@pytest.mark.parametrize("withheld", [True, False])
def test_the_effects_of_a_tiny_group_are_withheld(build, kind, withheld):
    analyses = {"main": SPECS[kind] | {"reference": {"x": "one"}}, "again": {"like": "main", "bootstrap": 300}}
    built = build(study(), analyses, {"name_cases": not withheld}, length="full")
    rare, common = (main(built)["effects"][f"x[{level}]"] for level in ("rare", "two"))
    secrets = [rare["y"]["direct"], rare["y"]["indirect"]]
    assert [fixed(abs(value), 3)[:-2] in built.unpainted for value in secrets] == [not withheld] * 2
    assert fixed(common["y"]["direct"]) in built.text
    assert ("fewer than three cases are withheld" in built.text) == withheld


def test_a_tiny_group_has_no_conditional_effects(build):
    with pytest.raises(CovaryError, match='A category of "x" has fewer than 3 cases'):
        build(study(), {"main": SPECS["mediation"] | {"x": "w", "moderator": "x"}})


@pytest.mark.parametrize("withheld", [True, False])
@pytest.mark.parametrize("kind", ["path", "sem"])
def test_no_correlation_with_a_tiny_group_is_printed(build, kind, withheld):
    data = study() | {"x": ["rare"] * 2 + ["common"] * 78}
    spec = {"type": kind, "paths": {"m": ["x", "w"], "y": ["w"]}, "correlated": [["m", "y"]], "bootstrap": 200}
    built = build(data, {"main": spec | {"reference": {"x": "common"}}}, {"name_cases": not withheld})
    r = np.corrcoef(np.arange(80) < 2, data["y"])[0, 1]
    assert (f"({bounded(r)} observed" in built.text) != withheld
    assert (f"expected β = {fixed(main(built)['omitted'][0]['std'])}" in built.text) != withheld
    rows = re.findall(r"<tr><td[^>]*>(?:X: rare (?:with|→) y|Y with x: rare|\d\. X: rare)</td>(.*)", built.unpainted)
    assert len(rows) == (1 if kind == "path" else 3)
    # The row of the matrix keeps its SD.
    assert (len(re.findall(r"\.\d\d", as_text(" ".join(rows)))) <= 1) == withheld


@pytest.mark.parametrize("kind", SPECS)
@pytest.mark.parametrize("withheld", [True, False])
def test_a_path_to_a_tiny_group_is_withheld(build, kind, withheld):
    data = study() | {"x": study()["w"], "y": ["yes"] * 2 + ["no"] * 78}
    built = build(data, {"main": SPECS[kind]}, {"name_cases": not withheld})
    assert ("predicted the probability" in built.text) != withheld
    assert ("fewer than three cases are withheld" in built.text) == withheld
