"""What a failed check says of its cause and consequence. Expected numbers are those of R's lm, glm and lme4."""

import subprocess

import numpy as np
import pytest

from analyses.model_prose import sentences

pytestmark = pytest.mark.needs_r
ALL_WELL = "checks showed no problems"
TITANIC = "carData::TitanicSurvival"


@pytest.fixture
def told(build, tmp_path):
    """The prose of one model, for an R expression or a dictionary of columns."""

    def run(data, kind, outcome, predictors, report=None, **keys):
        if isinstance(data, str):
            code, data = data, tmp_path / "public.csv"
            subprocess.run(["Rscript", "-e", f"write.csv({code}, '{data}', row.names = FALSE, na = '')"], check=True)
        spec = {"type": kind, "outcome": outcome, "predictors": predictors, **keys}
        return " ".join(sentences(build(data, {"main": spec}, **report or {}))).replace("\u00a0", " ")

    return run


def noise(columns, n=300):
    return np.random.default_rng(4).normal(size=(columns, n))


def test_a_random_slope_that_displaces_a_difference_names_the_interaction(told):
    text = told("transform(ChickWeight, Diet = LETTERS[Diet])", "multilevel", "weight", ["Time", "Diet"], group="Chick")
    assert "no longer significant" not in text
    assert "changed in significance" not in text
    assert text.count("The slope of Time also differed by Diet") == 1
    assert "differed by Diet, F(3, 45.54) = 5.70, p = .002" in text
    assert "the slopes still differed by Diet, F(3, 45.66) = 5.50" in text


def test_several_outliers_are_all_told_and_left_out(told):
    text = told("lme4::sleepstudy", "multilevel", "Reaction", ["Days"], group="Subject", random_slopes=["Days"])
    assert (
        "were outliers (Case 57, Case 60, and Case 8), Bonferroni ps < .01 (Figure 2). For the most extreme, Case 57,"
        in text
    )
    assert "b = 10.88" in text


def test_a_lone_outlier_stays_alone(told):
    data = "lme4::sleepstudy[-c(8, 60), ]"
    text = told(data, "multilevel", "Reaction", ["Days"], group="Subject", random_slopes=["Days"])
    assert "was an outlier" in text
    assert "So w" not in text
    assert ALL_WELL in text


@pytest.mark.parametrize(
    ("count", "words"),
    [
        (2, "Two cases were outliers ("),
        (5, "Five cases were outliers, "),
    ],
)
def test_a_regression_counts_its_outliers(told, count, words):
    x, error = noise(2)
    error[:count], x[:count] = [12, -10, 10, -10, 10][:count], 0
    text = told({"x": x, "y": x + error}, "regression", "y", ["x"])
    assert words in text
    assert "Without these cases," in text


@pytest.mark.parametrize(("sign", "r"), [(1, ".91"), (-1, "−.91")])
def test_nearly_collinear_slopes_that_offset_each_other(told, sign, r):
    data = f"transform(carData::Salaries, phd = yrs.since.phd, service = {sign} * yrs.service)"
    text = told(data, "regression", "salary", ["rank", "discipline", "sex", "phd", "service"])
    assert f"were nearly collinear, r = {r}, and their slopes worked against each other" in text
    assert ALL_WELL not in text  # both slopes go with the ten most influential cases


def test_slopes_that_agree_or_are_controls_are_not_called_unstable(told):
    assert "nearly collinear" not in told("mtcars", "regression", "mpg", ["disp", "cyl"])
    controls = ["yrs.since.phd", "yrs.service"]
    assert "nearly collinear" not in told("carData::Salaries", "regression", "salary", ["rank"], control=controls)


def test_lost_rows_whose_outcome_differs(told):
    text = told(TITANIC, "logistic", "survived", ["sex", "age"])
    assert "left out for missing values differed from the rest" in text
    assert "28% of them, against 41% of those analyzed" in text


def test_lost_rows_whose_mean_differs(told):
    text = told("carData::SLID", "regression", "age", ["wages"])
    assert "averaged 52.74 among them, against 37.06 among those analyzed" in text


@pytest.mark.parametrize(
    ("data", "kind", "outcome", "predictors", "report"),
    [
        ("airquality", "regression", "Temp", ["Ozone"], {}),  # they are alike
        (TITANIC, "logistic", "survived", ["sex", "age"], {"min_cell": 80}),  # 73 of them survived
        ("carData::Chile", "multinomial", "vote", ["statusquo", "age"], {}),  # few of them have a vote
    ],
)
def test_lost_rows_that_only_may_have_differed(told, data, kind, outcome, predictors, report):
    text = told(data, kind, outcome, predictors, report)
    assert "differed from the rest" not in text
    assert "those analyzed" not in text


@pytest.mark.parametrize(("alpha", "verdict"), [(0.05, "still differed"), (0.02, "no longer differed significantly")])
def test_unequal_slopes_are_tested_beside_the_curve(told, alpha, verdict):
    text = told("MASS::anorexia", "regression", "Postwt", ["Treat"], {"alpha": alpha}, control=["Prewt"])
    assert f"With the curve in the model, the slopes {verdict} by Treat, F(2, 65) = 3.87, p = .026" in text
    assert text.count("F(2, 66) = 5.41") == 1


def test_a_curve_that_leaves_the_other_conclusions(told):
    text = told("carData::Chile", "multinomial", "vote", ["statusquo", "age", "sex"])
    assert "With the curve in the model, the associations with age and sex remained significant." in text


@pytest.mark.parametrize(("slope", "verdict"), [(0, "was no longer significant"), (-0.5, "was reversed")])
def test_a_curve_that_changes_another_conclusion(told, slope, verdict):
    x, own, error = noise(3)
    z = x**2 + own
    text = told({"x": x, "z": z, "y": x + 2 * x**2 + slope * z + error}, "regression", "y", ["x", "z"])
    assert f"With the curve in the model, the association with z {verdict}" in text


def test_a_curve_with_no_other_predictor_has_nothing_to_retest(told):
    x, error = noise(2)
    text = told({"x": x, "y": x + x**2 + error}, "regression", "y", ["x"])
    assert "was curved" in text
    assert "With the curve" not in text
