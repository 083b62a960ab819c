"""Models side by side: which are tested against each other, and what is said of them."""

import pytest

from analyses.models_oracle import LINEAR, LOGISTIC, assert_within
from covary.errors import CovaryError

DATA = LINEAR["data"]
SMALL = {"type": "regression", "outcome": "y", "predictors": ["x", "z"]}
LARGE = SMALL | {"predictors": ["x", "z", "g"]}


@pytest.fixture
def compare(build):
    def run(first, second, data=DATA, formats="html", **keys):
        analyses = {"models": {"type": "comparison", "models": ["a", "b"], **keys}, "a": first, "b": second}
        built = build(data, analyses, formats=formats)
        return built.results["analyses"]["models"], built

    return run


def test_nested_models_get_the_test_of_a_step(compare):
    found, built = compare(SMALL, LARGE)
    assert found["same_rows"]
    assert_within(found["tests"]["b"], LINEAR["ordinary"]["subset"]["terms"]["g"])
    assert "Model 2, which added g, did not fit significantly better than Model 1, ΔR² = ." in built.text
    assert built.text.index("Predicting Y From X and Z") < built.text.index("Comparison of the Models")


def test_the_larger_model_may_come_first(compare):
    text = compare(SMALL, SMALL | {"predictors": ["x"]}, models={"Full": "a", "Reduced": "b"})[1].text
    assert "The model “Reduced,” which left out z, fit significantly worse than the model “Full,” ΔR² = −." in text


def test_a_term_that_improves_the_fit(compare):
    text = compare(SMALL | {"predictors": ["x"]}, SMALL)[1].text
    assert "Model 2, which added z, fit significantly better than Model 1" in text


def test_robust_errors_serve_the_test(compare):
    found = compare(*(model | {"cluster": "school"} for model in (SMALL, LARGE)), formats="json")[0]
    assert_within(found["tests"]["b"], LINEAR["errors"]["cr2"]["g"])


def test_imputed_models_get_the_pooled_test(compare):
    data, imputed = DATA | {"z": [""] * 9 + DATA["z"][9:]}, {"missing": "impute", "imputations": 5}
    found, built = compare(SMALL | imputed | {"auxiliary": ["g"]}, LARGE | imputed, data, formats="json")
    pooled = built.results["analyses"]["b"]["terms"]["g"]
    assert_within(found["tests"]["b"], {key: pooled[key] for key in ("f", "df", "p")})


def test_logistic_models_get_a_likelihood_ratio(compare):
    models = ({"type": "logistic", "outcome": "y", "predictors": terms} for terms in (["x"], ["x", "g"]))
    found, built = compare(*models, LOGISTIC["data"])
    assert_within(found["tests"]["b"], LOGISTIC["step"])
    assert "than Model 1, χ²(2) = " in built.text


@pytest.mark.parametrize(
    ("keys", "note", "words"),
    [
        ({"where": "s == 1"}, "different-rows", "so their fit cannot be compared"),
        ({"predictors": ["x", "g"]}, "not-nested", "Model 1 and Model 2 are not nested"),
        ({"outcome": "m"}, "not-nested", "Model 2 predicts m."),
        ({"weights": "w", "weight_type": "precision"}, "not-nested", "Model 2 is weighted by w."),
    ],
)
def test_models_that_cannot_be_tested_get_a_note(compare, keys, note, words):
    found, built = compare(SMALL, LARGE | keys)
    assert (found["tests"], found["notes"], found["same_rows"]) == ({}, {"b": note}, note != "different-rows")
    assert words in built.text


@pytest.mark.parametrize(
    ("second", "keys", "message"),
    [
        (SMALL, {"models": ["a", "bb"]}, 'no model "bb" to compare. Did you mean "b"'),
        (SMALL, {"models": ["a", "models"]}, 'no model "models"'),
        (SMALL, {"models": ["a"]}, "List 2 to 6"),
        (SMALL, {"where": "s == 1"}, 'takes no "where"'),
        (SMALL | {"type": "logistic", "outcome": "s"}, {}, "different kinds of model"),
        (LARGE | {"reference": {"g": "c"}}, {}, 'reference level of "g"'),
    ],
)
def test_refusals(compare, second, keys, message):
    with pytest.raises(CovaryError, match=message):
        compare(LARGE, second, formats="json", **keys)


@pytest.mark.needs_r
def test_the_r_script_agrees(compare):
    assert "change in the sum of squares, b" in compare(SMALL, LARGE, formats="json")[1].refit()
    models = (model | {"type": "logistic", "outcome": "s"} for model in (LARGE, SMALL))
    assert "likelihood ratio, b" in compare(*models, formats="json")[1].refit()
