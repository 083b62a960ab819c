"""Where imputation meets each family of models, comparisons and privacy."""

import re

import numpy as np
import pytest

from covary.analyses import imputation
from covary.analyses.count.spec import CountSpec
from covary.errors import CovaryError
from covary.stats.missing.chained import Chains, ImputationModel

N = 200
_random = np.random.default_rng(5)
X, W, NOISE = _random.normal(size=(3, N))
G, TIME = _random.choice(["a", "b", "c"], N), _random.uniform(1, 30, N).round(1)
LINEAR = 0.6 * X + 0.4 * W + 0.5 * (G == "b")
LATENT = LINEAR + _random.logistic(size=N)


def gapped(values):
    lost = (_random.random(N) < 0.2) & (np.arange(N) > 1)
    return np.where(lost, "" if values.dtype.kind == "U" else np.nan, values)


DATA = {
    "regression": gapped(LINEAR + NOISE),
    "logistic": gapped((LATENT > 1) * 1.0),
    "ordinal": gapped(np.digitize(LATENT, [-1, 0.5, 2]) * 1.0),
    "multinomial": gapped(np.array(["u", "v", "z"])[np.digitize(LATENT, [-0.5, 1])]),
    "count": gapped(_random.poisson(TIME * np.exp(LINEAR) / 10) * 1.0),
    "x": gapped(X),
    "w": W,
    "g": gapped(G),
    "weight": np.where(np.arange(N) < 2, 0, _random.uniform(0.5, 2, N)),
    "rare": gapped(np.where(np.arange(N) < 2, "odd", _random.choice(["even", "flat"], N))),
}
# A rate of 0.1 exactly, on either side of which the unit of exposure changes.
DATA["time"] = TIME * np.nansum(DATA["count"]) * 10 / TIME[~np.isnan(DATA["count"])].sum()
CHECKS = {"diagnostics", "influence", "influence_on", "linearity", "hosmer_lemeshow", "brant", "zeros"}


def model(family, **keys):
    own = {"exposure": "time"} if family == "count" else {}
    return {"type": family, "outcome": family, "missing": "impute", "imputations": 5, "iterations": 3} | own | keys


def results(build, analyses, **report):
    return build(DATA, analyses, formats="json", **report).results["analyses"]


def flat(value, path="", approximate=False):
    if not isinstance(value, dict | list):
        return {path: pytest.approx(value, rel=1e-5) if approximate and isinstance(value, float) else value}
    inner = value.items() if isinstance(value, dict) else enumerate(value)
    parts = (flat(each, f"{path}.{key}", approximate) for key, each in inner if key not in CHECKS)
    return {key: leaf for part in parts for key, leaf in part.items()}


@pytest.mark.parametrize("family", ["regression", "logistic", "ordinal", "multinomial", "count"])
def test_no_estimate_depends_on_which_dataset_comes_first(build, monkeypatch, family):
    keys = {"blocks": [["w"], ["g*x"]], "at": "percentiles", "predict": {"x": 1, "w": 0, "g": "a"}}
    weighted = {"weights": "weight", "weight_type": "sampling"} if family == "logistic" else {}
    analyses = {"main": model(family, **keys, **weighted)}
    forward = flat(results(build, analyses))
    read = imputation.Imputations.__getitem__
    monkeypatch.setattr(imputation.Imputations, "__getitem__", lambda self, i: read(self, range(5)[::-1][i]))
    backward = flat(results(build, analyses), approximate=True)
    assert forward.keys() == backward.keys()
    of_checks = re.compile(r"sensitivity.*\.(ss|r2)$")  # a check's sums of squares are the first dataset's
    assert [key for key in forward if forward[key] != backward[key] and not of_checks.search(key)] == []


def test_pairs_are_the_differences_between_the_adjusted_means(build):
    found = results(build, {"main": model("regression", predictors=["g*x*w"], center=False)})["main"]
    means = found["means"]["g"]
    assert found["pairwise"]["g"]["c - a"]["b"] == pytest.approx(means["c"]["mean"] - means["a"]["mean"])
    assert sum(mean["n"] for mean in means.values()) == pytest.approx(found["n"], abs=1)


@pytest.mark.needs_r
def test_thresholds_and_cuts_are_pooled(build):
    analyses = {"main": model("ordinal", predictors=["x"], center=False, predict={"x": 0})}
    built = build(DATA, analyses, formats="json")
    found = built.results["analyses"]["main"]
    assert "agrees:  thresholds" in built.refit()
    # At x = 0, the lowest category's log odds are the first threshold.
    low, high = found["predictions"][0]["probabilities"]["0"]["ci"]
    width = np.log(high / (1 - high)) - np.log(low / (1 - low))
    assert 1.96 < width / 2 / found["threshold_se"][0] < 2.3
    assert all(cut["x"]["df"] < N - 20 for cut in found["cuts"].values())


def test_models_on_different_imputations_are_not_tested(build):
    analyses = {
        "full": model("regression", predictors=["w", "x"]),
        "alone": {"like": "full", "predictors": ["w"]},
        "shared": {"like": "alone", "auxiliary": ["x"]},
        "apart": {"type": "comparison", "models": ["alone", "full"]},
        "together": {"type": "comparison", "models": ["shared", "full"]},
    }
    built = build(DATA, analyses)
    found = built.results["analyses"]
    assert "Model 2 was fitted to other imputed data than Model 1 was" in built.text
    assert (found["apart"]["tests"], found["apart"]["notes"]) == ({}, {"full": "different-imputations"})
    test = found["together"]["tests"]["full"]
    assert test["p"] == pytest.approx(found["full"]["coefficients"]["x"]["p"])
    assert test["r2"] == pytest.approx(found["full"]["fit"]["r2"] - found["shared"]["fit"]["r2"])


@pytest.mark.needs_r
def test_r_refits_a_report_that_compares_imputed_models(build):
    analyses = {
        "full": model("regression", predictors=["w", "x"]),
        "less": {"like": "full", "predictors": ["w"], "auxiliary": ["x"]},
        "both": {"type": "comparison", "models": ["less", "full"]},
    }
    assert build(DATA, analyses, formats="json").refit().count("agrees:  SE") == 2


def test_imputed_values_do_not_make_a_small_group_large_enough_to_describe(build):
    built = build(
        DATA | {"rare": np.where(np.arange(N) % 2 * (np.arange(N) > 1), "", DATA["rare"])},
        {"main": model("regression", predictors=["x", "rare"], imputations=10)},
    )
    found = built.results["analyses"]["main"]
    odd = found["means"]["rare"]["odd"]
    assert odd["n"] >= 3
    assert "are withheld" in built.text
    assert f"Odd {odd['n']} {odd['observed']:.2f}".replace("-", "−") not in built.text
    beside = built.text.partition("Estimates With and Without the Incomplete Cases")[2].partition("Note.")[0]
    assert "Rare (flat)" in beside
    assert "Rare (odd)" not in beside


def test_occasions_do_not_make_a_small_group_large_enough_to_describe(build):
    data = {"person": range(N), "first": X, "second": W, "side": np.where(np.arange(N) < 2, "odd", G)}
    long = {"id": "person", "long": {"occasion": "wave", "columns": {"y": {"before": "first", "after": "second"}}}}
    main = {"type": "regression", "outcome": "y", "predictors": ["wave", "side"], "cluster": "person"}
    text = build(data, {"main": main}, long, length="full").text
    assert "are withheld" in text
    assert "Odd 4 " + f"{np.mean([X[:2], W[:2]]):.2f}".replace("-", "−") not in text


def test_complete_cases_with_another_reference_level_are_not_set_beside(build):
    data = DATA | {"x": np.where(G == "a", np.nan, X), "g": G}
    text = build(data, {"main": model("regression", predictors=["x", "w", "g"])}).text
    beside = text.partition("Estimates With and Without the Incomplete Cases")[2].partition("Note.")[0]
    assert " W " in beside
    assert "G (c)" not in beside


def test_a_level_that_only_rows_of_weight_zero_have_is_refused(build):
    with pytest.raises(CovaryError, match="only in rows of weight 0"):
        results(build, {"main": model("regression", predictors=["rare"], weights="weight", weight_type="sampling")})


def test_imputed_cases_are_not_counted_toward_power(build):
    with pytest.raises(CovaryError, match="without clusters, weights or imputation"):
        results(build, {"main": model("regression", predictors=["x"])}, power=0.8)


def test_imputing_a_predictor_of_a_rate_does_not_shrink_its_slope():
    random = np.random.default_rng(1)
    x, logged_time = random.normal(size=(2, 8000))
    time = np.exp(logged_time)
    y = random.poisson(time * np.exp(0.5 + 0.5 * x) * random.gamma(3, 1 / 3, 8000)) * 1.0
    lost = np.arange(8000) % 2 == 0
    columns = {"y": np.where(np.arange(8000) < 9, np.nan, y), "x": np.where(lost, np.nan, x), "t": time}
    logged = imputation._logged(CountSpec(type="count", outcome="y", predictors=["x"], exposure="t"))
    terms = [((name, 1),) for name in columns]
    [filling] = Chains(ImputationModel(columns, frozenset(), terms, logged=logged)).run(1, 1, 2)
    assert set(filling["y"]) <= set(y)
    rate = np.log((y + 0.5) / time)[lost]
    assert np.corrcoef(filling["x"], rate)[0, 1] == pytest.approx(np.corrcoef(x[lost], rate)[0, 1], abs=0.04)


def test_a_level_of_too_few_groups_has_no_mean_and_random_slopes_are_not_called_unnested(build):
    school = np.arange(N) % 20
    data = {
        "y": LINEAR + NOISE + school % 3,
        "x": X,
        "school": school,
        "kind": np.array(list("odd" + "pq" * 9))[school],
    }
    analyses = {
        "main": {"type": "multilevel", "outcome": "y", "group": "school", "predictors": ["x", "kind"]},
        "freed": {"like": "main", "random_slopes": ["x"]},
        "both": {"type": "comparison", "models": ["main", "freed"]},
    }
    built = build(data, analyses, length="full")
    assert built.results["analyses"]["both"]["notes"] == {"freed": "different-random-slopes"}
    assert "differ in their random slopes" in built.text
    means = built.results["analyses"]["main"]["means"]["kind"]
    shown = {level: f"{mean['n']} {mean['observed']:.2f}" in built.text for level, mean in means.items()}
    assert shown == {"d": False, "o": False, "p": True, "q": True}
