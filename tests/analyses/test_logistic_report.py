"""A logistic regression's numbers against R, what its report says, and what it refuses."""

import numpy as np
import pytest

from analyses.correlation_oracle import cautions, main
from analyses.models_oracle import LOGISTIC, assert_within, fitter
from covary.apa.naming import is_affirmed, names_a_state
from covary.errors import CovaryError

DATA = LOGISTIC["data"]
X, Z, Y = (np.array(DATA[name]) for name in "xzy")
PRODUCT = ["z*s", "x^2", "g"]


@pytest.fixture
def fit(build):
    return fitter(build, "logistic", DATA)


def test_ordinary_model(fit):
    found = main(fit(["x", "z", "s", "g"], predict=[{"x": 60, "z": 0, "s": 1, "g": "b"}]))
    assert_within(found, LOGISTIC["ordinary"], 1e-6)


@pytest.mark.parametrize("center", [True, False])
def test_marginal_effects_and_simple_slopes_run_through_products(fit, center):
    found = main(fit(PRODUCT, center=center))
    assert_within(found["marginal_effects"], LOGISTIC["effects"], 1e-4)
    assert_within([found["slopes"]["z*s"]["at"][1][key] for key in ("b", "se")], LOGISTIC["slope_where_s"])


def test_tied_probabilities_merge_the_deciles(fit):
    assert_within(main(fit(["k", "s"])), LOGISTIC["tied"])
    assert main(fit(["s"]))["hosmer_lemeshow"] is None


def test_a_step_that_adds_a_factor(fit):
    assert_within(main(fit(blocks=[["x"], ["g"]]))["steps"][1]["change"], LOGISTIC["step"])


def test_the_null_model_has_the_rows_of_the_full_one(fit):
    blank = main(fit(data=DATA | {"z": [np.nan] * 20 + DATA["z"][20:]}, blocks=[["x"], ["z"]]))
    shorter = main(fit(["x"], {"x": X[20:], "y": Y[20:]}))
    assert_within(blank["steps"][0]["fit"], shorter["fit"] | {"auc_ci": None})  # only the final model has one


def test_firth_has_profile_tests_and_intervals(fit):
    built = fit(["z", "rare"], estimator="firth", page=True)
    assert_within(main(built)["coefficients"]["rare"], LOGISTIC["firth"], 1e-4)
    assert "signed root of the penalized likelihood-ratio statistic" in built.text


@pytest.mark.parametrize(
    ("no", "yes", "keys", "sign"),
    [
        ("no", "Yes", {}, 1),
        ("FALSE", "TRUE", {}, 1),
        (1, 2, {"event": 2}, 1),
        (2, 1, {"event": "1.0"}, 1),
        (0, 1, {"event": 0}, -1),
    ],
)
def test_the_event_sets_the_sign(fit, no, yes, keys, sign):
    found = main(fit(["x", "z", "s", "g"], DATA | {"y": [yes if y else no for y in Y]}, **keys))
    assert found["coefficients"]["x"]["b"] == pytest.approx(sign * LOGISTIC["ordinary"]["coefficients"]["x"]["b"])


def test_the_report_names_the_event_and_gives_probabilities(fit):
    data = DATA | {"y": np.where(Y, "passed", "failed")}
    built = fit(["x", "s"], data, {"variables": {"y": {"label": "result"}}}, event="failed", page=True)
    points = -100 * main(built)["marginal_effects"]["x"]["effect"]
    assert "The event is “failed” for result." in built.text
    assert f"the probability of “failed” for result was {points:.1f} percentage points lower" in built.text


def test_a_yes_is_named_as_the_event_and_an_awkward_unit_is_rescaled(fit):
    data = {"y": np.where(Y, "yes", "no"), "x": X, "pay": np.arange(len(Y)) % 11 * 5000}
    built = fit(["x", "pay"], data, {"variables": {"y": {"label": "intention"}, "pay": {"unit": "pesos"}}}, page=True)
    ratio = np.exp(1e4 * main(built)["coefficients"]["pay"]["b"])
    assert "The rate of intention was " in built.text
    assert "the odds of intention were" in built.text
    assert f"OR = {ratio:.2f} per 10,000 pesos" in built.text
    assert "Pay (per 10,000 pesos)" in built.text


@pytest.mark.parametrize(
    ("label", "level", "other", "named"),
    [
        ("low birth weight", "1", "0", True),
        ("low birth weight", "0", "1", False),
        ("low or high dose", "1", "0", False),
        ("transmission", "1", "0", False),
        ("labor-force participation", "Yes", "No", True),
        ("labor-force participation", "no", "yes", False),
        ("received treatment", "yes", "no", False),
        ("released", "yes", "no", False),
    ],
)
def test_a_label_stands_for_the_event_only_when_it_can_mean_nothing_else(label, level, other, named):
    assert (is_affirmed(level) and names_a_state(label, [level, other])) == named


def test_a_zero_one_outcome_reads_as_english(fit):
    text = fit(["x"], dataset={"variables": {"y": {"label": "low birth weight"}}}, page=True).text
    assert "The odds of low birth weight were" in text
    assert "VIF" not in text


def test_a_product_is_probed_in_odds(fit):
    built = fit(PRODUCT, report={"alpha": 0.4}, page=True)
    assert f"coded 1, OR = {np.exp(LOGISTIC['slope_where_s'][0]):.2f}" in built.text


def test_few_events_are_a_caution(fit):
    assert "few-events" in cautions(fit(["x", "z"], outcome="rare"))
    assert "few-events" not in cautions(fit(["x", "z"]))


def test_an_extreme_value_is_not_separation(fit):
    x = np.append(X, 1e9)
    found, without = main(fit(["x"], {"x": x, "y": np.append(Y, 1)})), main(fit(["x"]))
    assert found["coefficients"]["x"]["b"] == pytest.approx(without["coefficients"]["x"]["b"], rel=1e-5)


def test_a_removal_that_causes_separation_does_not_count(fit):
    built = fit(["x"], {"x": np.arange(20) / 2, "y": [0] * 7 + [1, 0, 0] + [1] * 10}, page=True)
    assert main(built)["influence"]["joint"] is None


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"predictors": ["x", "rare", "z"]}, '"rare" predicts the outcome perfectly.*estimator: firth'),
        ({"predictors": ["x", "g"], "data": DATA | {"y": Y * (np.array(DATA["g"]) != "a")}}, '"g" predicts'),
        ({"predictors": ["x", "s", "z"], "data": DATA | {"y": (X + 9 * Z > 50) * 1}}, '"x" and "z" together predict'),
        ({"predictors": ["x"], "outcome": "g"}, '"g" has 3 different values'),
        ({"predictors": ["x"], "data": DATA | {"y": Y + 1}}, "event: 2"),
        ({"predictors": ["x"], "event": "yes"}, 'no rows at a level "yes"'),
        ({"predictors": ["x", "twin"], "data": DATA | {"twin": 2 * X}}, '"twin" is an exact linear function of "x"'),
    ],
)
def test_refusals(fit, keys, message):
    with pytest.raises(CovaryError, match=message):
        fit(**keys)


@pytest.mark.needs_r
def test_the_r_script_agrees(build):
    model = {"type": "logistic", "outcome": "y"}
    analyses = {
        "steps": model | {"blocks": [["x"], PRODUCT], "event": 0},
        "firth": model | {"predictors": ["z", "rare"], "estimator": "firth"},
    }
    assert "comparisons agree" in build(DATA, analyses, formats="json").refit()
