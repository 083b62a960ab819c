"""What a regression's report says, and what it refuses."""

import re

import numpy as np
import pytest

from analyses.correlation_oracle import cautions, main
from analyses.models_oracle import LINEAR, fitter
from covary.errors import CovaryError

DATA = LINEAR["data"]
X, Z, Y = (np.array(DATA[name]) for name in "xzy")
NAMED = DATA | {"g": [{"a": "urban", "b": "rural", "c": "remote"}[level] for level in DATA["g"]]}


@pytest.fixture
def fit(build):
    return fitter(build, "regression", DATA)


def test_negating_the_outcome_swaps_the_words_and_keeps_the_size(fit):
    dataset = {"variables": {"x": {"label": "age", "unit": "years"}, "y": {"label": "recall", "unit": "words"}}}
    size = f"{np.polyfit(X, Y, 1)[0]:.2f} words"
    assert f"Recall was {size} higher for each additional year of age" in fit(["x"], DATA, dataset, page=True).text
    assert f"Recall was {size} lower for each" in fit(["x"], {"x": X, "y": -Y}, dataset, page=True).text


def test_a_tiny_slope_keeps_its_digits_and_is_rescaled(fit):
    text = fit(["x"], {"x": X * 1e4, "y": -Y}, {"variables": {"x": {"unit": "dollars"}}}, page=True).text
    assert f"negatively associated with x, b = −{np.polyfit(X, Y, 1)[0]:.2f} per $10,000, 95% CI" in text
    assert f"X (per 10,000 dollars) −{np.polyfit(X, Y, 1)[0]:.2f}" in text
    assert f"− {np.polyfit(X, Y, 1)[0] / 1e4:.6f}"[:-1] in text


def test_a_null_result_gets_an_interval_and_no_direction(fit):
    text = fit(["f"], dataset={"variables": {"f": {"type": "numeric"}}}, page=True).text
    assert "Y was not significantly associated with f, b = " in text
    assert "ly associated with f" not in text.replace("not significantly", "")


def test_the_reference_level_runs_through_the_report(fit):
    built = fit(["x", "g"], NAMED | {"y": Y + 5 * (np.array(DATA["g"]) == "b")}, reference={"g": "urban"}, page=True)
    assert list(main(built)["coefficients"])[2:] == ["g[remote]", "g[rural]"]
    assert "The reference level is “urban” for g" in built.text


def test_an_outlier_keeps_its_row_number_after_blank_rows(fit):
    y = np.where(np.arange(90) == 15, 90, Y)
    y[2:5] = np.nan
    built = fit(["x"], {"x": X, "y": y}, page=True)
    assert main(built)["diagnostics"]["outlier"]["case"] == "16"
    assert "Case 16 was an outlier" in built.text


def test_a_perfect_fit_is_called_perfect(fit):
    built = fit(["x", "z"], {"x": X, "z": Z, "y": 0.3 * X}, page=True)
    assert (main(built)["fit"]["f"], main(built)["coefficients"]["z"]["b"]) == (None, 0)
    assert "The fit was perfect" in built.text
    assert "Ŷ = 0 + 0.3 × x + 0 × z" in built.text


def test_one_case_off_an_exact_line(fit):
    built = fit(["x"], {"x": range(8), "y": [0, 2, 4, 9, 8, 10, 12, 14]}, page=True)
    assert main(built)["diagnostics"]["outlier"] == {"case": "4", "t": None, "p_bonferroni": 0}
    assert "the other cases could be fitted exactly" in built.text


def test_leverage_one_is_a_caution_and_leaves_hc3_null(fit):
    built = fit(["x", "g"], DATA | {"g": ["d", *DATA["g"][1:]]}, page=True)
    assert (main(built)["sensitivity"]["hc3"], main(built)["influence"]["leverage_one"]) == (None, ["1"])
    assert "influence" in cautions(built)
    assert "Case 1 had a leverage of 1" in built.text


def test_significance_gained_by_trimming_is_not_reported(fit):
    y = [1.2, 1.9, 3.3, 3.8, 5.1, 6.2, 6.8, 8.1, 9.0, -4]
    built = fit(["x"], {"x": np.arange(10) / 2, "y": y}, page=True)
    assert main(built)["sensitivity"]["without_flagged"]["changed"] == ["x"]
    assert "influence" in cautions(built)
    assert "be significant" not in built.text
    assert "no coefficient of interest moved" not in built.text


def test_plural_labels_and_levels_take_their_own_grammar(fit):
    data = {"y": Y + 9 * np.array(DATA["s"]), "x": X, "sex": ["Women" if s else "Men" for s in DATA["s"]]}
    labels = {"y": {"label": "test scores", "unit": "points"}, "x": {"label": "years of service", "unit": "years"}}
    text = fit(["sex", "x"], data, {"variables": labels}, page=True).text
    for phrase in ("Test scores were regressed", "higher among women", "for each additional year of service,"):
        assert phrase in text


def test_a_weaker_difference_still_says_which_group_is_higher(fit):
    columns = dict(zip("abcde", np.random.default_rng(1).normal(size=(5, 200)), strict=True))
    rural = np.arange(200) % 2
    data = columns | {
        "y": 3 * sum(columns.values()) - 2 * columns["e"] - rural,
        "home": np.where(rural, "rural", "city"),
    }
    assert "lower in the rural group than in the city group (" in fit([*"abcd", "home"], data, page=True).text


def test_the_prose_gives_the_vif_that_the_table_prints(fit):
    built = fit(["x", "z", "g"], DATA | {"x": X + 9 * (np.array(DATA["g"]) == "b")}, show=["unique"], page=True)
    largest = max(term["vif"] ** (1 / term["df"]) for term in main(built)["collinearity"].values())
    assert f"VIF = {largest:.2f})" in built.text
    assert "GVIF Adjusted GVIF" in built.text


def test_a_joint_test_is_repeated_with_hc3_errors(fit):
    data = DATA | {"y": Y + 0.25 * X * (np.array(DATA["g"]) == "b")}
    classical, robust = (
        main(fit(["x*g"], data, standard_errors=kind))["terms"]["x*g"] for kind in ("classical", "hc3")
    )
    built = fit(["x*g"], data, report={"alpha": (classical["p"] + robust["p"]) / 2}, page=True)
    hc3 = main(built)["sensitivity"]["hc3"]
    assert (hc3["terms"], hc3["changed_terms"]) == ({"x*g": robust}, ["x*g"])
    assert re.search(r"times the classical ones, .*the x × g interaction (became|was no longer)", built.text)
    assert f"significant, F(2, 84) = {robust['f']:.2f}" in built.text


def test_unequal_variance_is_a_caution_under_robust_errors_too(fit):
    built = fit(["x"], {"x": X, "y": Z * (X - X.min()) ** 2}, standard_errors="hc3", page=True)
    assert "heteroscedasticity" in cautions(built)
    assert "the robust standard errors allow for this" in built.text


def test_possible_codes_are_mentioned_once_in_a_report(build):
    model = {"type": "regression", "outcome": "y", "predictors": ["k"]}
    built = build(DATA | {"k": [10, 25, 900] * 30}, {"first": model, "second": model | {"control": ["x"]}})
    messages = [c["message"] for c in built.results["cautions"] if c["kind"] == "coded-categories"]
    assert messages[0] == messages[1]
    assert built.text.count(messages[0]) == 1


def test_a_selection_that_finds_nothing_is_a_result(fit):
    built = fit(["f"], select="stepwise", page=True)
    assert main(built)["steps"] == []
    assert "no predictor was selected" in built.text


def test_a_curve_turns_only_inside_the_data(fit):
    noise = Z - np.polyval(np.polyfit(X, Z, 2), X)
    assert "rose to a peak when x was 52" in fit(["x^2"], {"x": X, "y": noise - (X - 52) ** 2}, page=True).text
    assert "rose more and more steeply" in fit(["x^2"], {"x": X, "y": noise + X**2}, page=True).text


@pytest.mark.parametrize(
    ("keys", "phrase"),
    [
        ({"predictors": ["x*m*g"]}, "on the combination of m and g"),
        ({"predictors": ["g*s"], "cluster": "school"}, "With only 14 clusters"),
        ({"predictors": ["x*m"], "at": [2, 500]}, "The estimate at 500 is an extrapolation"),
        ({"predictors": ["x", "z", "m"], "by": "g", "weights": "w", "weight_type": "sampling"}, "by g, Chow F("),
        ({"blocks": {"First": ["z"], "Second": ["x"]}, "control": ["g"]}, "of the variance in y beyond g, F(1, 86)"),
        ({"predictors": ["x", "z", "f", "g"], "select": "backward", "standard_errors": "hc3"}, "are optimistic"),
        (
            {"predictors": ["x", "f"], "predict": [{"x": 500, "f": 1}]},
            "extrapolation, because x ranged only from",
        ),
        ({"predictors": ["x", "z"], "outcome": "s"}, "as a linear probability model"),
        ({"predictors": ["x*m"], "report": {"alpha": 0.4}}, "(1 SD above it), b = "),
    ],
)
def test_each_part_is_written_up(fit, keys, phrase):
    assert phrase in fit(data=NAMED, page=True, **keys).text


def test_a_nearly_perfect_fit_is_not_printed_as_perfect(fit):
    text = fit(["x"], {"x": X, "y": X + Z / 1e4}, page=True).text
    assert "R² > .999; adjusted R² > .999" in text
    assert not any(wrong in text for wrong in ("R = 1.00", "R² = 1.00", "[1.00, 1.00], and", "for 100"))


def test_nor_is_a_nearly_perfect_step(build):
    analysis = {"type": "regression", "outcome": "y", "blocks": [["x"], ["w"]]}
    text = build({"x": X, "w": Y, "y": X + Z / 1e4}, {"main": analysis}).text
    assert "R² > .999" in text
    assert "R² = 1.00" not in text


def test_a_simple_contrast_says_which_group_is_higher(fit):
    s, woman = np.array(DATA["s"]), np.arange(90) % 2
    data = {"y": Z + 9 * s * woman, "sex": np.where(woman, "women", "men"), "s": np.where(s, "yes", "no")}
    assert "“yes” for s, y was higher among women than among men (Ms = " in fit(["sex*s"], data, page=True).text


def test_a_capped_list_is_not_called_all_the_flagged_cases(fit):
    x, noise = np.random.default_rng(1).normal(size=(2, 600))
    text = fit(["x"], {"x": x, "y": x + noise}, page=True, show=["sensitivity"]).text
    assert "Without the 10 most influential," in text
    assert "590 without the 10 most influential cases" in text


def test_markup_in_a_name_stays_text(fit):
    built = fit(["<b>x*<i>g"], {"y": Y, "<b>x": X, "<i>g": [f"<u>{level}" for level in DATA["g"]]}, page=True)
    assert "<b>x × <i>g" in built.text
    assert not any(tag in built.html for tag in ("<b>x", "<i>g", "<u>"))


def test_an_exact_name_wins_over_the_syntax(fit):
    assert list(main(fit(["x*z"], {"y": Y, "x": X, "z": Z, "x*z": DATA["m"]}))["coefficients"])[1:] == ["x*z"]


MATRIX = {"matrix": {"n": 50, "variables": ["y", "x", "z"], "correlations": [[0.3], [0.2, 0.1]]}}
EMPTY_CELL = [0 if level == "c" else s for level, s in zip(DATA["g"], DATA["s"], strict=True)]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (
            {"predictors": ["x", "m", "z", "t"], "data": DATA | {"t": X + Z}},
            '"t" is an exact linear function of "x" and "z"',
        ),
        ({"predictors": ["x", "k"], "data": DATA | {"k": [0.1] * 90}}, '"k" is constant'),
        ({"predictors": ["x", "z"], "data": {"x": X[:3], "z": Z[:3], "y": Y[:3]}}, "too few cases: 3 "),
        ({"predictors": ["g*s"], "data": DATA | {"s": EMPTY_CELL}}, 'some combination of "g" and "s" has no cases'),
        ({"predictors": ["g^2"]}, "has no powers"),
        ({"predictors": ["x*y"]}, "is the outcome"),
        ({"predictors": ["x*"]}, "is not a term"),
        ({"blocks": [["x*z"], ["z"]]}, "adds no term"),
        ({"predictors": ["x"], "outcome": "g"}, '"g" has 3 categories'),
        ({"predictors": ["x"], "data": DATA | {"y": [s + 1 for s in DATA["s"]]}}, "event: 2"),
        ({"predictors": ["x"], "weights": "w"}, '"weights" needs "weight_type"'),
        ({"predictors": ["x"], "weights": "z", "weight_type": "precision"}, "cannot be negative"),
        ({"predictors": ["x"], "weights": "w", "weight_type": "frequency"}, "a whole number"),
        (
            {"predictors": ["x"], "weights": "f", "weight_type": "frequency", "data": DATA | {"f": [10**7] * 90}},
            "limit",
        ),
        ({"predictors": ["x"], "standard_errors": "cr2"}, 'needs "cluster"'),
        ({"predictors": ["g"], "standard_errors": "hc3", "data": DATA | {"g": ["d", *DATA["g"][1:]]}}, "case 1 has a"),
        ({"blocks": [["x"]], "select": "forward"}, 'cannot have "blocks"'),
        ({"predictors": ["x"], "select": "stepwise", "enter": 0.2}, 'must be below "remove"'),
        ({"predictors": ["x"], "by": "w"}, "can compare 50 groups"),
        ({"predictors": ["x"], "by": "school"}, 'too few cases in the group "1"'),
        ({"predictors": ["x"], "at": [1]}, "this model has none"),
        ({"predictors": ["x", "z"], "predict": [{"x": 1}]}, 'no value for "z"'),
        ({"predictors": ["x"], "predict": [{"x": "old"}]}, '"x" is numeric'),
        ({"predictors": ["x"], "correct_for_reliability": True}, 'No predictor has a "reliability"'),
        (
            {
                "predictors": ["x"],
                "correct_for_reliability": True,
                "dataset": {"variables": {"x": {"reliability": 0.1}}},
            },
            "too low for these data",
        ),
        ({"predictors": ["x*z"], "data": None, "dataset": MATRIX}, '"x\\*z" needs cases'),
        ({"predictors": ["k"], "data": {"y": range(300), "k": [f"k{i}" for i in range(300)]}}, "300 levels"),
    ],
)
def test_refusals(fit, keys, message):
    with pytest.raises(CovaryError, match=message):
        fit(**keys)
