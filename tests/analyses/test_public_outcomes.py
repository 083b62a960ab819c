"""What is told of R's public data sets on the outcome's own scale. Expected numbers are those of R."""

import re
import subprocess

import numpy as np
import pytest

from analyses.model_prose import directions, sentence, sentences
from covary.figures.model import Estimates, Line
from covary.models import figures

pytestmark = pytest.mark.needs_r
both_ways = pytest.mark.parametrize("sign", [1, -1])
VIEWS = {"poverty": {"levels": ["Too Little", "About Right", "Too Much"]}}


@pytest.fixture
def fit(build, tmp_path):
    def run(data, kind, outcome, variables=None, variant=None, **keys):
        path = tmp_path / "public.csv"
        subprocess.run(["Rscript", "-e", f"write.csv({data}, '{path}', row.names = FALSE, na = '')"], check=True)
        analyses = {"main": {"type": kind, "outcome": outcome, **keys}}
        analyses |= {"second": {"like": "main", "predictors": variant}} if variant else {}
        return build(path, analyses, {"variables": variables or {}})

    return run


def said(built):
    return " ".join(sentences(built)).replace("\u00a0", " ")


def plotted(built, key, panel, kind):
    plot = built._values.value_of("fit")["main"].estimated.drawings[key]
    return [layer.y for layer in plot.panels[panel].layers if isinstance(layer, kind)]


@pytest.mark.parametrize(("order", "shares"), [(1, "2% .* to 33%"), (-1, "40% .* to 60%")])
def test_a_predictor_without_proportional_odds_gets_observed_shares(fit, order, shares):
    levels = VIEWS["poverty"]["levels"][::order]
    built = fit("carData::WVS", "ordinal", "poverty", {"poverty": {"levels": levels}}, predictors=["country", "gender"])
    assert re.search(f"The observed share of “{levels[-1]}” ranged from {shares}", said(built))
    assert f"adjusted probability of “{levels[-1]},” {'17% vs. 14%' if order > 0 else '48% vs. 52%'}" in said(built)
    assert "proportional odds, which did not hold for country" in built.text


def test_shares_are_observed_too_when_only_some_pairs_differ(fit):
    data = "transform(carData::WVS, country = ifelse(country == 'USA' & age %% 2, 'Canada', paste(country)))"
    built = fit(data, "ordinal", "poverty", VIEWS, predictors=["country"])
    assert re.search(r"The observed share of “Too Much” ranged from 2% .*Sweden to 3\d%", said(built))


def test_a_number_without_proportional_odds_gets_no_fitted_probabilities(fit):
    data = "transform(carData::WVS, place = as.numeric(country %in% c('USA', 'Australia')) + age / 1000)"
    built = fit(data, "ordinal", "poverty", VIEWS, predictors=["place", "age"])
    assert "As place went" not in said(built)
    assert "As age went" in said(built)


@pytest.mark.parametrize(("copies", "within"), [(1, 1e-6), (20, 0.01)])
def test_a_logistic_figure_averages_over_the_cases(fit, copies, within):
    data = f"na.omit(carData::TitanicSurvival)[rep(1:1046, each = {copies}), ]"
    built = fit(data, "logistic", "survived", predictors=["passengerClass", "age", "sex"])
    assert copies == 1 or built.results["analyses"]["main"]["n"] > figures._MAX_AVERAGED
    [classes], [ages] = plotted(built, "probabilities", 0, Estimates), plotted(built, "probabilities", 1, Line)
    assert [*classes, ages[-1]] == pytest.approx([0.6519145, 0.4252098, 0.2684194, 0.1847759], abs=within)
    assert "Values are averaged over the" in built.text


def test_a_multinomial_figure_averages_over_the_cases(fit):
    built = fit("carData::Chile", "multinomial", "vote", predictors=["sex", "statusquo", "age"])
    expected = [[0.08006, 0.06822], [0.27329, 0.18686], [0.30004, 0.40313], [0.34661, 0.34179]]
    found = sorted(each.tolist() for each in plotted(built, "probabilities", 0, Estimates))
    assert np.array(found) == pytest.approx(np.array(expected), abs=1e-4)


@both_ways
def test_a_moderators_own_slope_is_told_as_conditional(fit, sign):
    data = f"transform(carData::Cowles, extraversion = {sign} * extraversion)"
    built = fit(data, "logistic", "volunteer", predictors=["sex", "neuroticism*extraversion"])
    told = sentence(built, "^At the mean level of neuroticism")
    assert directions(told) == [sign]
    assert re.findall(r"\d\.\d+", told) == (["1.07", "1.04", "1.10"] if sign > 0 else ["0.93", "0.91", "0.96"])


@pytest.mark.parametrize(
    "keys",
    [{"predictors": ["extraversion*neuroticism"]}, {"predictors": ["neuroticism*extraversion"], "center": False}],
)
def test_but_not_if_it_is_unclear_or_holds_outside_the_data(fit, keys):
    data = "transform(carData::Cowles, neuroticism = neuroticism + 5)"
    assert "for each one-unit" not in said(fit(data, "logistic", "volunteer", **keys)).partition("Averaged over")[0]


@both_ways
def test_a_last_step_of_one_predictor_gets_its_unadjusted_estimate(fit, sign):
    data = f"transform(carData::Salaries, salary = {sign} * salary)"
    built = fit(data, "regression", "salary", blocks=[["rank", "discipline"], ["yrs.service"], ["sex"]])
    told = sentence(built, "^Without the other predictors")
    assert directions(told) == [sign]
    assert ("14,088, 95% CI [4,131, 24,045]" if sign > 0 else "−14,088, 95% CI [−24,045, −4,131]") in said(built)


def test_but_not_if_adjustment_made_no_difference(fit):
    assert "Without the" not in said(fit("carData::TitanicSurvival", "logistic", "survived", blocks=[["age"], ["sex"]]))


def test_a_variant_says_that_the_earlier_predictors_held(fit):
    first = ["passengerClass", "age"]
    built = fit("carData::TitanicSurvival", "logistic", "survived", variant=[*first, "sex"], predictors=first)
    assert sentence(built, "^The associations with .* and age changed little and remained significant")


def test_a_variant_says_how_a_factor_changed(fit):
    built = fit("carData::Salaries", "regression", "salary", variant=["rank", "yrs.since.phd"], predictors=["rank"])
    assert sentence(built, "^The association with rank .*remained significant")
    built = fit("iris", "regression", "Petal.Length", variant=["Species", "Sepal.Length"], predictors=["Species"])
    assert re.search(r"fell from 4.09 to .* from 2.80 to 2.21", said(built))
    assert "changed little" not in said(built)


def test_overdispersion_is_claimed_only_where_it_is_clear(fit):
    built = fit("MASS::quine", "count", "Days", predictors=["Eth", "Sex", "Age", "Lrn"])
    assert (
        "The counts were overdispersed, as the model allows (variance = μ + 0.78μ², where μ is the expected count)."
        in said(built)
    )
    assert sorted(plotted(built, "expected", 0, Estimates)[0]) == pytest.approx([12.05239, 21.29845], abs=1e-3)
    built = fit("InsectSprays", "count", "count", predictors=["spray"])
    assert "no clear evidence of overdispersion (variance = μ + 0.0" in said(built)


@both_ways
def test_the_slope_of_a_moderator_of_groups_is_told_for_each_group(fit, sign):
    built = fit(f"transform(MASS::cats, Hwt = {sign} * Hwt)", "regression", "Hwt", predictors=["Sex*Bwt"])
    for slope in ("2.64", "4.31"):
        assert directions(sentence(built, rf"b\s=\s−?{slope}")) == [sign]
