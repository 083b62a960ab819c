"""Equal loadings, robust tests, incomplete rows and nested models."""

import numpy as np
import pytest

from analyses.correlation_oracle import cautions, main
from analyses.structural_oracle import DATA, PROCESS, assert_near
from covary.errors import CovaryError

MODELS = {name: model for name, model in PROCESS["models"].items() if "n" in model["expected"]}
INCOMPLETE = DATA | {
    name: [np.nan if i in rows else value for i, value in enumerate(DATA[name], 1)]
    for name, rows in PROCESS["gaps"].items()
}
FREE = MODELS["free"]["spec"]


@pytest.mark.parametrize("name", MODELS)
def test_agrees_with_lavaan(build, name):
    spec, expected = MODELS[name]["spec"], dict(MODELS[name]["expected"])
    found, largest = main(build(INCOMPLETE if "missing" in spec else DATA, {"main": spec})), expected.pop("largest", [])
    assert_near(found, expected, 2e-3)
    if "missing" not in spec:  # lavaan scores an incomplete model with the information of complete rows
        assert [link["chi2"] for link in found["omitted"][: len(largest)]] == pytest.approx(largest, rel=2e-3)


@pytest.mark.parametrize("cause", ["age", "b2"])
def test_a_score_test_of_incomplete_rows_is_near_the_fall_in_chi_square(build, cause):
    narrow = {"type": "path", "paths": {"a1": [cause], "c1": ["a1"]}, "missing": "fiml"}
    found = main(build(INCOMPLETE, {"main": narrow}, formats="json"))
    assert found["omitted"][0]["chi2"] == pytest.approx(found["fit"]["chi2"], rel=0.2)
    assert found["resampling"]["method"] == "monte-carlo"


def test_a_row_with_no_value_is_not_counted_and_a_blank_category_is_not_the_reference(build):
    spec = {"type": "path", "paths": {"c1": ["sex"]}, "missing": "fiml"}
    data = {"c1": [np.nan, *DATA["c1"][1:]], "sex": [""] * 40 + DATA["sex"][40:]}
    found = main(build(data, {"main": spec}, formats="json"))
    complete = main(build(data, {"main": spec | {"missing": "listwise"}}, formats="json"))
    assert (found["n"], complete["n"]) == (159, 120)
    slopes = [each["equations"]["c1"]["coefficients"]["sex"]["b"] for each in (found, complete)]
    assert slopes[0] == pytest.approx(slopes[1], rel=0.1)


@pytest.mark.parametrize("name", PROCESS["nested"])
def test_nested_models_are_compared_as_lavaan_compares_them(build, name):
    models = {"wide": MODELS[name.replace("tied", "free")]["spec"], "narrow": MODELS[name]["spec"]}
    built = build(DATA, models | {"main": {"type": "comparison", "models": ["wide", "narrow"]}})
    assert_near(main(built)["tests"]["narrow"], PROCESS["nested"][name], 1e-3)
    assert "significantly worse" in built.text


@pytest.mark.parametrize(
    ("one", "other", "df"),
    [
        ({"measures": {"f": ["a1..a3", "b1..b3"]}}, {"measures": {"f": ["a1..a3"], "g": ["b1..b3"]}}, 1),
        ({"measures": {"f": ["a1..a3", "b1..b3"]}}, {"measures": {"f": ["a1..a3"], "g": ["c1..c3"]}}, None),
        (FREE | {"correlated": ["a1", "b1"]}, FREE | {"correlated": [["a2", "b2"], ["a3", "b3"]]}, None),
        (FREE, FREE | {"correlated": ["a1", "b1"], "estimator": "mlr"}, None),
        ({"paths": {"a1": ["age"], "c1": ["a1"]}}, {"paths": {"a1": ["age"], "c1": ["a1", "age"]}}, 1),
    ],
)
def test_nesting_is_judged_by_what_the_models_imply(build, one, other, df):
    kind = {"type": "path" if "paths" in one else "sem"}
    analyses = {"one": kind | one, "other": kind | other, "main": {"type": "comparison", "models": ["one", "other"]}}
    built = build(DATA, analyses)
    assert main(built)["tests"].get("other", {}).get("df") == df
    assert ("not nested" in built.text) == (df is None)


def test_mardia_and_the_matrix(build):
    built = build(DATA, {"main": FREE})
    assert_near(main(built)["mardia"], PROCESS["mardia"], 1e-7)
    matrix = main(built)["matrix"]
    assert np.array(matrix["correlations"]) == pytest.approx(np.corrcoef([DATA[name] for name in matrix["variables"]]))
    assert matrix["sds"][0] == pytest.approx(np.std(DATA["a1"], ddof=1))
    assert ", 90% CI [" in built.text
    assert "non-normality" not in cautions(built)


@pytest.mark.parametrize(("estimator", "warned"), [("ml", True), ("mlr", False)])
def test_heavy_tails_are_a_caution_unless_the_tests_allow_for_them(build, estimator, warned):
    spread = np.random.default_rng(1).exponential(size=160)
    data = {name: spread * DATA[name] for listed in FREE["measures"].values() for name in listed}
    built = build(data, {"main": FREE | {"estimator": estimator}})
    assert ("non-normality" in cautions(built)) == ("heavier tails" in built.text) == warned
    assert ("scaled χ²(24) = " in built.text) != warned


@pytest.mark.parametrize(("noise", "pointed_out"), [(0.3, True), (1, False)])
def test_factors_that_correlate_near_one_are_pointed_out(build, noise, pointed_out):
    first, apart, *errors = np.random.default_rng(1).normal(size=(8, 400))
    data = {f"i{i}": first + noise * apart * (i > 2) + 0.5 * error for i, error in enumerate(errors)}
    spec = {"type": "sem", "measures": {"early": ["i0..i2"], "late": ["i3..i5"]}, "paths": {"late": ["early"]}}
    assert ("barely distinguished early from late (r = .9" in build(data, {"main": spec}).text) == pointed_out


def test_equal_loadings_identify_a_factor_of_two_indicators(build):
    spec = {"type": "sem", "measures": {"f": ["a1", "a2"]}, "equal_loadings": ["a1", "a2"]}
    found = main(build(DATA, {"main": spec}))
    assert found["variances"]["f"]["b"] == pytest.approx(np.cov(DATA["a1"], DATA["a2"], ddof=0)[0, 1], rel=1e-5)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"equal_loadings": [["a2", "b22"]]}, 'not an indicator. Did you mean "b2"'),
        ({"equal_loadings": [["a2"]]}, "two indicators or more"),
        ({"equal_loadings": [["a2", "b2"], ["b2", "c2"]]}, '"b2" is listed twice'),
        ({"estimator": "mlr", "missing": "fiml"}, "cannot be combined"),
        ({"missing": "fiml", "measures": {"f": ["a1", "a2", "early", "late"]}}, "never seen together"),
        ({"missing": "fiml", "measures": {"f": ["a1", "a2", "rare"]}}, '"rare" has a value for only 2'),
    ],
)
def test_refusals_name_the_cause(build, keys, words):
    blank = [np.nan] * 80
    data = DATA | {
        "early": DATA["b1"][:80] + blank,
        "late": blank + DATA["b2"][80:],
        "rare": [1, 2, *blank[2:], *blank],
    }
    with pytest.raises(CovaryError, match=words):
        build(data, {"main": FREE | keys}, formats="json")


@pytest.mark.needs_r
def test_r_refits_them(build):
    analyses = {name.replace(" ", "-"): MODELS[name]["spec"] for name in MODELS if name not in ("free", "tied")}
    analyses["both"] = {"type": "comparison", "models": ["robust-free", "robust-tied"]}
    output = build(INCOMPLETE, analyses, formats="json").refit()
    assert (output.count("interval of rmsea"), output.count("difference in chi-square")) == (4, 1)
