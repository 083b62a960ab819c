"""A caution needs a departure that is sure and large enough to matter, and its facts name the cause."""

import numpy as np
import pytest
from scipy import special

from benchmarks.cautions import raised
from covary.analyses import registry
from covary.analysis_type import Context
from covary.data.table import Sample, Variable

RNG = np.random.default_rng(5)
N = 300
X, Z, NOISE = RNG.normal(size=(3, N))
GROUP, CHANCE = 1.0 * (np.arange(N) % 3), RNG.random(N)
INCOME = np.exp(0.8 * X)


def checked(kind="regression", predictors=None, min_cell=1, control=(), **columns):
    """The result, the facts of each caution, and the figures. A column named g is categorical."""
    variables = {name: Variable(name, name) for name in columns}
    variables |= {"g": Variable("g", "g", levels=("a", "b", "c"), reference="a")} if "g" in columns else {}
    predictors = predictors or [name for name in columns if name != "y"]
    spec = registry.spec_model(kind)(type=kind, outcome="y", predictors=predictors, control=list(control))
    context, family = (
        Context(Sample.of(variables, columns), 0.05, 0.95, 1, min_cell),
        registry.analysis_type(kind),
    )
    found = family.diagnose(spec, context, family.estimate(spec, context))
    return found.result, {caution.kind: caution.facts for caution in found.cautions}, found.drawings


def events(logits):
    return 1.0 * (special.expit(logits) > CHANCE)


def layers(plot, kind):
    return [layer for panel in plot.panels for layer in panel.layers if type(layer).__name__ == kind]


@pytest.mark.parametrize("kind", ["regression", "logistic"])
def test_few_sound_models_raise_any_caution(kind):
    sizes = {40: 25, 150: 25, 5000: 5}
    counts = [raised(kind, data, n, models)["any"] for data in ("normal", "ratings") for n, models in sizes.items()]
    assert sum(counts) <= 0.05 * 2 * sum(sizes.values())


def test_few_sound_analyses_of_covariance_raise_any_caution():
    draws = np.random.default_rng(8).normal(size=(100, 3, 90))
    raised = [
        checked(predictors=["g"], control=["x", "z"], y=x + e + GROUP[:90], x=x, z=z, g=GROUP[:90])[1]
        for x, z, e in draws
    ]
    assert sum(map(bool, raised)) <= 5


def test_a_sure_but_slight_curve_is_no_caution():
    result, cautions, _ = checked(y=X + 0.03 * X**2 + NOISE / 10, x=X)
    assert result.diagnostics.curvature["x"].p < 1e-6
    assert "nonlinearity" not in cautions


@pytest.mark.parametrize(("kind", "y"), [("regression", X + NOISE / 2), ("logistic", events(2 * X - 3))])
def test_a_curve_that_a_logarithm_removes(kind, y):
    facts = checked(kind, y=y, z=Z, income=INCOME)[1]["nonlinearity"]
    logged = checked(kind, y=y, z=Z, income=X)[0].fit
    assert (facts["variable"], facts["within"]) == ("income", None)
    assert facts["log_r2"] == pytest.approx(logged.r2 if kind == "regression" else logged.nagelkerke)


def test_a_curve_that_a_logarithm_would_worsen_is_not_blamed_on_it():
    facts = checked(y=INCOME**2 / 5 + NOISE / 2, income=INCOME, g=GROUP)[1]["nonlinearity"]
    assert (facts["variable"], facts["log_r2"], facts["within"]) == ("income", None, None)


def test_a_curve_that_vanishes_within_groups():
    x = X + 3 * GROUP
    columns = {"y": (GROUP - 1) * X + NOISE / 2, "x": x, "g": GROUP}
    assert checked(**columns)[1]["nonlinearity"]["within"] == "g"
    rival = checked(predictors=["x^2", "g"], **columns)[0].rivals["x^2"]
    assert (rival.variable, rival.form, rival.test.p > 0.05) == ("g", "groups", True)
    assert checked(predictors=["x^2", "g"], **columns | {"y": x**2 + NOISE})[0].rivals == {}


@pytest.mark.parametrize("size", [0, 1])
def test_whether_an_interaction_survives_a_curve(size):
    w = X + Z
    result = checked(predictors=["x*w"], y=X**2 + size * X * w + NOISE, x=X, w=w)[0]
    rival = result.rivals["x*w"]
    assert result.terms["x*w"].p < 0.05
    assert (rival.variable, rival.form, rival.test.p < 0.05) == ("x", "squares" if size else "square", bool(size))


def test_unequal_spread_matters_only_if_it_changes_a_standard_error():
    assert checked(y=INCOME + INCOME * NOISE, income=INCOME)[1]["heteroscedasticity"]["se_ratio"] > 1.2
    halves = 1.0 * (np.arange(N) % 2)
    result, cautions, _ = checked(y=NOISE * (1 + halves), half=halves)
    assert result.diagnostics.breusch_pagan.p < 1e-4
    assert "heteroscedasticity" not in cautions


def test_an_outlier_is_labelled_and_the_model_is_refitted_without_it():
    row = int(np.argmin(np.abs(X)))
    y = X + NOISE + 15 * (np.arange(N) == row)
    _, cautions, figures = checked(y=y, x=X)
    assert list(cautions) == ["outlier"]
    assert cautions["outlier"]["test"].without["x"].b == pytest.approx(np.polyfit(*np.delete([X, y], row, 1), 1)[0])
    assert layers(figures["line"], "Names")[0].texts == [f"Case {row + 1}"]
    assert layers(figures["influence"], "Names")[0].texts[:2] == [
        f"Case {i + 1}" for i in (row, np.abs(X - X.mean()).argmax())
    ]


@pytest.mark.parametrize("planted", [1, 2])
def test_the_fewest_cases_that_move_a_slope(planted):
    x, y = X[:100].copy(), (X + NOISE)[:100]
    x[:planted], y[:planted] = 6 / planted**0.5, -4 / planted**0.5
    result, cautions, _ = checked(y=y, x=x)
    joint = result.influence.joint
    assert ([case.position for case in joint.cases], joint.coefficient) == ([1, 2][:planted], "x")
    assert joint.b == pytest.approx(np.polyfit(x[planted:], y[planted:], 1)[0])
    assert "influence" in cautions


def test_a_logistic_slope_that_rests_on_one_case():
    x, y = X.copy(), events(2 * X)
    x[0], y[0] = 25, 0
    result = checked("logistic", y=y, x=x)[0]
    assert result.influence.joint.b == pytest.approx(checked("logistic", y=y[1:], x=x[1:])[0].coefficients["x"].b)
    assert result.sensitivity.without_flagged is None


@pytest.mark.parametrize("count", [5, 6])
def test_a_level_with_five_or_fewer_of_an_outcome_is_sparse(count):
    y = np.where(GROUP == 2, np.arange(N) < 3 * count, events(X))
    cells = checked("logistic", y=y, g=GROUP)[1].get("sparse", {"cells": []})["cells"]
    assert [(cell.level, cell.n, cell.events) for cell in cells] == [("c", 100, 5)] * (count == 5)


@pytest.mark.parametrize(("min_cell", "drawn"), [(1, [0, 1, 2]), (3, [0, 1])])
def test_a_very_small_group_is_left_out_of_figures(min_cell, drawn):
    g = np.where(np.arange(N) < 2, 2, GROUP % 2)
    means = checked(y=NOISE, g=g, min_cell=min_cell)[2]["means"]
    assert layers(means, "Estimates")[0].x.tolist() == drawn
    lines = checked(predictors=["x*g"], y=NOISE, x=X, g=g, min_cell=min_cell)[2]["product-1"]
    assert [line.series for line in layers(lines, "Line")] == drawn


@pytest.mark.parametrize(("min_cell", "drawn"), [(3, ["B − a", "C − a"]), (10, ["B − a"])])
def test_the_difference_of_a_very_small_group_is_not_drawn(min_cell, drawn):
    g = np.where(np.arange(N) < 9, 2, GROUP % 2)
    figure = checked(predictors=["g*x"], y=3 * g * X + NOISE, x=X, g=g, min_cell=min_cell)[2]["regions-1"]
    assert [panel.y.label for panel in figure.panels] == drawn


def test_an_axis_of_adjusted_values_says_so():
    assert checked(y=NOISE, g=GROUP)[2]["means"].panels[0].y.label == "Y"
    assert checked(y=NOISE, g=GROUP, x=X)[2]["means"].panels[0].y.label == "Y, adjusted"
