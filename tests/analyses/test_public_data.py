"""The words for well-known data sets of R. Expected numbers are those of lm, glm, nnet's multinom and lme4."""

import re
import subprocess

import numpy as np
import pytest

from analyses.model_prose import directions, sentence, sentences

pytestmark = pytest.mark.needs_r
both_ways = pytest.mark.parametrize("sign", [1, -1])


@pytest.fixture
def fit(build, tmp_path):
    def run(data, kind, outcome, predictors, variables=None, **keys):
        path = tmp_path / "public.csv"
        subprocess.run(["Rscript", "-e", f"write.csv({data}, '{path}', row.names = FALSE, na = '')"], check=True)
        spec = {"type": kind, "outcome": outcome, "predictors": predictors, **keys}
        return build(path, {"main": spec}, {"variables": variables or {}})

    return run


def said(built):
    return " ".join(sentences(built)).replace("\u00a0", " ")


def cautions(built):
    return [caution["kind"] for caution in built.results["cautions"]]


@both_ways
def test_an_ancova_gives_each_groups_slope_when_they_differ(fit, sign):
    data = f"transform(MASS::anorexia, Postwt = {sign} * Postwt)"
    built = fit(data, "regression", "Postwt", ["Treat"], control=["Prewt"])
    assert said(built).count("differed by Treat, F(2, 66) = 5.41, p = .007") == 1
    each = sentence(built, "^It was .* CBT")
    assert set(directions(each)) == {sign}
    assert re.findall(r"b\s=\s−?([\d.]+)", each) == ["0.85", "0.13", "0.91"]
    assert ("[0.34, 1.36]" if sign > 0 else "[−1.36, −0.34]") in said(built)


def test_an_ancova_with_parallel_lines_has_its_test_in_the_appendix(fit):
    built = fit("subset(MASS::anorexia, Treat != 'Cont')", "regression", "Postwt", ["Treat"], control=["Prewt"])
    assert "unequal-slopes" not in cautions(built)
    assert re.search(
        r"Equality of slopes was tested .* Prewt and Treat, F\(1,.42\)",
        built.text.rpartition("Supplementary Results")[2],
    )


@pytest.mark.parametrize(("min_cell", "told"), [(3, True), (40, False)])
def test_unequal_slopes_need_no_curve_and_describe_no_small_group(build, min_cell, told):
    x, noise = np.random.default_rng(3).normal(size=(2, 90))
    data = {"y": x * np.repeat([-1, 0, 1], 30) + noise, "x": x, "arm": np.repeat(["a", "b", "c"], 30)}
    spec = {"type": "regression", "outcome": "y", "predictors": ["arm"], "control": ["x"]}
    built = build(data, {"main": spec}, min_cell=min_cell)
    assert "nonlinearity" not in cautions(built)
    assert "The slope of x differed by arm" in said(built)
    assert ("It was negative" in said(built)) == told


def test_a_poor_calibration_is_traced_to_an_interaction(fit):
    text = said(fit("carData::TitanicSurvival", "logistic", "survived", ["passengerClass", "age", "sex"]))
    assert "leaves out an interaction between sex and passengerClass, χ²(2) = 50.46" in text
    assert re.search(r"ranged from 0\.02 .*2nd.* to 0\.25 .*3rd.* no longer significant, χ²\(8\) = 7\.16", text)


@both_ways
def test_a_curve_and_a_fan_that_growth_dwarfs_are_in_the_main_text(fit, sign):
    data, diet = f"transform(ChickWeight, weight = {sign} * weight)", {"Diet": {"type": "categorical"}}
    built = fit(data, "multilevel", "weight", ["Time*Diet"], diet, group="Chick", random_slopes=["Time"])
    text, minus = said(built).partition("Curvature was tested")[0], "−" * (sign < 0)
    assert f"The slope went from {minus}6.31 when Time was 2 to {minus}10.96 at 20 (Figure" in text
    assert f"1.6 times as much spread at {'high' if sign > 0 else 'low'} as at" in text
    assert "did not materially increase any standard error" in text


def test_a_small_ratio_differs_from_its_limits(fit):
    built = fit("carData::Chile", "multinomial", "vote", ["statusquo", "age", "sex"], reference={"vote": "Y"})
    assert "OR = 0.025, 95% CI [0.019, 0.033]" in said(built)


def test_a_ratio_below_one_strengthens_as_it_falls(fit):
    built = fit("carData::TitanicSurvival", "logistic", "survived", ["passengerClass", "age"], crude=True)
    assert re.search(r"3rd strengthened from 0.20 to 0.11; and that for .*2nd from 0.45 to 0.30", said(built))


def test_a_ratio_below_one_weakens_as_it_rises(fit):
    built = fit("transform(MASS::Pima.tr, young = 1 * (age < 30))", "logistic", "type", ["young", "glu"], crude=True)
    assert "young weakened from 0.19 to 0.28" in said(built)


DOSE = {"dose": {"type": "categorical"}}


@pytest.mark.parametrize(
    ("sign", "words"),
    [
        (1, "highest for dose 2, lower for dose 1, and lowest for dose 0.5 (marginal Ms = 26.10, 19.74, and 10.61)"),
        (
            -1,
            "highest for dose 0.5, lower for dose 1, and lowest for dose 2 (marginal Ms = −10.61, −19.74, and −26.10)",
        ),
    ],
)
def test_a_main_effect_of_several_levels_has_a_direction(fit, sign, words):
    assert words in said(fit(f"transform(ToothGrowth, len = {sign} * len)", "regression", "len", ["supp*dose"], DOSE))


def test_levels_that_no_test_tells_apart_are_not_ranked(fit):
    text = said(fit("warpbreaks", "regression", "breaks", ["wool*tension"]))
    assert re.search(r"ranging from a high [^.]*L[^.]* to a low [^.]*H[^.]*\(marginal Ms = 36\.39 and 21\.67", text)
    assert "highest" not in text


def test_groups_that_all_differ_are_ranked_in_one_short_sentence(fit):
    built = fit("carData::TitanicSurvival", "logistic", "survived", ["passengerClass", "age", "sex"])
    assert re.search("highest .*1st.*, lower .*2nd.*, and lowest .*3rd", sentence(built, "^They were highest"))
    assert sentence(built, "every pair of groups differed significantly")


def test_salaries_are_whole_dollars_everywhere(fit):
    predictors = ["rank", "discipline", "sex", "yrs.since.phd", "yrs.service"]
    built = fit("carData::Salaries", "regression", "salary", predictors)
    assert "Ms = 126,496, 94,338, and 81,430" in said(built)
    assert "b = 14,418, 95% CI [9,811, 19,024]" in said(built)
    assert "113,706" in built.text
    assert not re.findall(r"\d,\d{3}\.\d+", built.text)


def test_shares_of_steps_have_at_most_three_decimals(fit):
    blocks = [["sex"], ["discipline"], ["rank"]]
    text = fit("carData::Salaries", "regression", "salary", [], blocks=blocks).text
    assert " R² .019 .043 .447 ΔR² .019 .024 .403 " in text
    assert "Because of rounding" in text
