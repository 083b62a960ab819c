from pathlib import Path

import numpy as np
import pytest
import yaml

from covary.comparing.changes import changes_between, read_results
from covary.errors import CovaryError
from projects import CHECKOUT

X, A, B, NOISE = np.random.default_rng(2).normal(size=(4, 200))
DATA = {"x": X, "a": X + A, "sensitivity": X + B, "y": X + A + B + NOISE}
PATHS = {"type": "path", "bootstrap": 1000, "paths": {"a": ["x"], "y": ["a", "sensitivity"]}}
LOGISTIC = {"type": "logistic", "outcome": "y", "predictors": ["a"]}


@pytest.fixture
def conclusions(build):
    def between(analysis, old_data=DATA, data=(), spec=()):
        old = build(old_data, {"main": analysis}, formats="json").results
        new = build(old_data | dict(data), {"main": analysis | dict(spec)}, formats="json").results
        return [change.text for change in changes_between(old, new) if change.is_conclusion]

    return between


def test_a_reversal_is_told_once_whatever_the_variables_are_called(conclusions):
    found = conclusions({"type": "correlation", "variables": ["sensitivity", "y"]}, data={"y": -DATA["y"]})
    assert found == ["In main (sensitivity with y), a significant result reversed, from positive to negative."]


def test_a_cause_that_leaves_an_equation_is_told(conclusions):
    found = conclusions(PATHS, spec={"paths": {"a": ["x"], "y": ["a"]}})
    assert "In main (y), sensitivity left the model, where it was significant." in found


def test_one_route_of_a_mediation_can_change_alone(conclusions):
    mediation = {"type": "mediation", "x": "x", "y": "y", "mediators": ["a", "sensitivity"], "bootstrap": 1000}
    unrelated = B - np.polyval(np.polyfit(X, B, 1), X)
    found = conclusions(mediation, data={"sensitivity": unrelated})
    [interval] = (text for text in found if "interval" in text)
    assert "x > sensitivity > y" in interval
    assert interval.endswith("now includes zero.")


def test_another_event_reverses_an_odds_ratio(conclusions):
    found = conclusions(LOGISTIC, DATA | {"y": (DATA["y"] > 0) * 1}, spec={"event": 0})
    assert found == ["In main (a), a significant result reversed, from positive to negative."]


def test_a_shifted_intercept_and_a_failed_check_are_no_conclusions(conclusions):
    model = {"type": "regression", "outcome": "y", "predictors": ["x"]}
    assert conclusions(model, data={"y": 5 + 2 * X + np.exp(X / 2) * NOISE}) == []


@pytest.mark.parametrize(
    ("text", "message"),
    [("[]", "not a results.json"), ('{"format": 1, "dataset": {}}', "not a results.json"), ('{"format": 2}', "newer")],
)
def test_another_file_is_refused(tmp_path, text, message):
    (tmp_path / "results.json").write_text(text)
    with pytest.raises(CovaryError, match=message):
        read_results(tmp_path / "results.json")


def test_results_stored_in_format_one_still_compare_with_todays(build):
    stored = read_results(Path(__file__).with_name("format-1.json"))
    analyses = yaml.safe_load((CHECKOUT / "config/reports/duncan.yaml").read_bytes())["analyses"]
    today = build(CHECKOUT / "data/duncan.csv", analyses, {"id": "occupation", "aggregate": True}, formats="json")
    assert stored["analyses"]["main"]["n"] == 45
    assert changes_between(stored, today.results) == []
