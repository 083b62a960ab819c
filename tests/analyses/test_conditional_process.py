"""Moderated mediation, and what else PROCESS users expect of a mediation."""

import numpy as np
import pytest

from analyses.correlation_oracle import cautions, main
from analyses.structural_oracle import DATA, DATASET, PROCESS, assert_near
from analyses.structural_reader import prose
from covary.analyses.mediation.analysis import estimate
from covary.analyses.mediation.spec import MediationSpec
from covary.analyses.path import equations
from covary.analysis_type import Context
from covary.data.table import Sample, Variable
from covary.errors import CovaryError

MODELS = {name: model for name, model in PROCESS["models"].items() if "moderator" in model["spec"]}
SCHOOLS = DATA | {"school": list(range(1, 33)) * 5}
SIMPLE = {"type": "mediation", "x": "age", "y": "c1", "mediators": ["a1"], "bootstrap": 200}


def moderated(a, product, b=1, groups=False, n=300):
    random = np.random.default_rng(2)
    x, w, errors = random.normal(size=n), random.normal(size=n), random.normal(size=(2, n))
    w = np.arange(n) % 2 if groups else w
    m = (a + product * w) * x + errors[0]
    return {"x": x, "w": np.where(w, "urban", "rural") if groups else w, "m": m, "y": b * m + errors[1]}


def told(build, data, report=None, **keys):
    spec = {"type": "mediation", "x": "x", "y": "y", "mediators": ["m"], "moderator": "w", "bootstrap": 200} | keys
    return " ".join(prose(build(data, {"main": spec}, **(report or {}))))


@pytest.mark.parametrize("name", MODELS)
def test_agrees_with_predictions_from_lm(build, name):
    model = MODELS[name]
    built = build(DATA, {"main": model["spec"]}, DATASET)
    found = main(built)
    assert_near(found, model["expected"], 1e-7)
    assert list(found["index"]) == list(model["expected"]["index"])
    assert (found["effects"], found["total"]) == ({}, None)
    assert f"(PROCESS Model {name[6:] if name.startswith('model') else 7};" in built.text
    for index in found["index"].values() if model["limits"] else ():
        assert index["ci"] == pytest.approx(model["limits"], abs=0.25 * index["se"])


@pytest.mark.parametrize("name", ["hc3", "cr1"])
def test_robust_errors_agree_with_sandwich(build, name):
    model = PROCESS["models"][name]
    built = build(SCHOOLS, {"main": model["spec"]})
    assert_near(main(built), model["expected"], 1e-8)
    assert f"robust ({name.upper()}) standard errors" in built.text


def test_few_clusters_are_a_caution(build):
    built = build(DATA | {"school": list(range(10)) * 16}, {"main": SIMPLE | {"cluster": "school"}})
    assert "few-clusters" in cautions(built)
    assert "With only 10 clusters" in built.text


@pytest.mark.parametrize(
    ("a", "product", "b", "path", "effect"),
    [
        (1, 0.4, 1, "grew", "grew"),
        (1, -0.4, 1, "shrank", "shrank"),
        (-1, -0.4, 1, "grew", "grew"),
        (-1, 0.4, -1, "shrank", "shrank"),
        (0, 0.6, 1, "increased", "increased"),
        (0, 0.6, -1, "increased", "decreased"),
    ],
)
def test_the_words_follow_the_change_in_the_effect(build, a, product, b, path, effect):
    text = told(build, moderated(a, product, b))
    assert f"association {path} with w, interaction" in text
    assert f"The indirect effect of x on y {effect} with w, index of moderated mediation" in text
    assert "at 1 SD below the mean to" in text


@pytest.mark.parametrize(("a", "product", "word"), [(1, 1, "stronger"), (-2, 1, "weaker"), (1, -2, "lower")])
def test_a_moderator_with_groups_compares_them(build, a, product, word):
    text = told(build, moderated(a, product, groups=True))
    assert f"on y was {word} in the urban group than in the rural group" in text
    assert text.startswith(f"In the rural group, x {'positively' if a > 0 else 'negatively'} predicted m")


def test_a_null_index_gets_no_direction_and_leads_as_a_hypothesis(build):
    hypotheses = {"H1": {"text": "w would matter", "test": "main.index.x > m > y", "expect": "positive"}}
    text = told(build, moderated(1, 0), {"hypotheses": hypotheses})
    assert text.startswith("Hypothesis 1 was not supported: There was no clear evidence that the indirect effect")
    assert text.count("index") == 1


def test_chosen_values_are_told_as_numbers_and_may_be_extrapolations(build):
    built = build(DATA, {"main": SIMPLE | {"moderator": "b1", "at": [40, -1]}})
    assert [at["value"] for at in main(built)["conditional"]] == [-1, 40]
    assert "where b1 was −1" in built.text
    assert "extrapolation" in cautions(built)
    found = main(build(DATA, {"main": SIMPLE | {"moderator": "b1", "at": "percentiles"}}, formats="json"))
    assert [at["value"] for at in found["conditional"]] == pytest.approx(np.percentile(DATA["b1"], [16, 50, 84]))


def test_the_moderator_points_at_its_paths(build):
    page = build(DATA, {"main": SIMPLE | {"moderator": "b1", "moderates": ["b", "direct"]}}).unpainted
    assert "B1 moderates the path from a1 to c1" in page
    assert "B1 moderates the path from age to c1" in page
    assert "path from age to a1" not in page
    assert 'id="figure-main-conditional"' in page


@pytest.mark.parametrize(("sign", "word"), [(1, "stronger"), (-1, "weaker")])
def test_a_contrast_tells_which_route_was_stronger(build, sign, word):
    x, *errors = np.random.default_rng(3).normal(size=(4, 400))
    data = {"x": x, "big": x + errors[0], "small": x + errors[1]}
    data["y"] = -data["big"] - 0.3 * data["small"] + errors[2]
    first, second = ["big", "small"][::sign]
    built = build(data, {"main": {"type": "mediation", "x": "x", "y": "y", "mediators": [first, second]}})
    effect = main(built)["effects"]["x"]["y"]
    one, other = (route["b"] for route in effect["routes"].values())
    assert effect["contrasts"][f"{first} - {second}"]["b"] == pytest.approx(one - other)
    assert f"through {first} was {word} than that through {second}" in built.text


def test_a_two_valued_x_has_means_and_partially_standardized_effects(build):
    built = build(DATA, {"main": SIMPLE | {"x": "sex", "mediators": ["b1"]}})
    effect, male = main(built)["effects"]["sex"]["c1"], np.array(DATA["sex"]) == "male"
    partial = effect["indirect"] / np.std(DATA["c1"], ddof=1)
    assert effect["partial_std"]["indirect"] == pytest.approx(partial)
    assert f"partially standardized effect = {partial:.2f}" in built.text
    assert main(built)["means"]["b1"]["male"]["mean"] == pytest.approx(np.mean(np.array(DATA["b1"])[male]))
    assert main(build(DATA, {"main": SIMPLE}, formats="json"))["effects"]["age"]["c1"]["partial_std"] is None


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"moderator": "b1"}, "Model 1 with the first stage moderated by b1."),
        ({"mediators": ["a1", "b1"]}, "Model 1 with b1 as a further mediator."),
        ({}, "Model 1 without b1."),
    ],
)
def test_a_control_that_takes_another_role_was_not_dropped(build, keys, words):
    analyses = {"main": SIMPLE | {"control": ["b1"]}, "other": {"like": "main", "control": []} | keys}
    assert words in build(DATA, analyses).text


def test_a_tiny_group_has_no_mean(build):
    data = DATA | {"group": ["rare", "rare", *DATA["sex"][2:]]}
    means = main(build(data, {"main": SIMPLE | {"x": "group"}}))["means"]["c1"]
    assert means["rare"] == {"n": 2, "mean": None, "sd": None}


@pytest.mark.parametrize(("assigned", "words"), [(True, "the path from a1 to c1 can be"), (False, "The paths can be")])
def test_the_causal_assumption_is_about_what_was_not_assigned(build, assigned, words):
    analyses = {"main": SIMPLE | {"x": "sex"}, "more": {"like": "main", "control": ["age"]}}
    text = build(DATA, analyses, {"variables": {"sex": {"assigned": assigned}}}).text
    assert f"{words} read as causal" in text
    assert text.count("read as causal") == 1


@pytest.mark.parametrize(("order", "word"), [(1, "decreased"), (-1, "increased")])
def test_a_variant_tells_what_differs_and_joins_the_table(build, order, word):
    first, second = [["a1"], ["a1", "a2"]][::order]
    built = build(DATA, {"main": SIMPLE | {"mediators": first}, "more": {"like": "main", "mediators": second}})
    text = " ".join(prose(built, "more"))
    assert f"through a1 {word} from" in text
    assert "predicted higher a1" not in text
    assert "total effect" not in text
    assert "Model 2 is Model 1 with" in built.text
    assert "table-more-paths" not in built.unpainted.partition('id="references"')[0]


def test_checking_a_project_draws_no_resamples(monkeypatch):
    monkeypatch.setattr(equations, "bootstrap", None)
    columns = {name: np.array(DATA[name], dtype=float) for name in ("age", "a1", "c1")}
    sample = Sample.of({name: Variable(name, name) for name in columns}, columns)
    result = estimate(MediationSpec(**SIMPLE), Context(sample, 0.05, 0.95, 1, resample=False)).result
    assert result.indirect[0].ci[0] < result.indirect[0].b < result.indirect[0].ci[1]


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"moderates": ["b"]}, '"moderates" needs a "moderator"'),
        ({"at": [1]}, '"at" needs a "moderator"'),
        ({"moderator": "a1"}, '"a1" is named twice'),
        ({"moderator": "b1", "moderates": ["c"]}, "moderates"),
        ({"moderator": "sex", "at": [1]}, "has no scale"),
        ({"moderator": "b1", "mediators": ["a1", "a2"], "serial": True}, "serial mediators is not supported"),
        ({"moderator": "b1", "missing": "fiml"}, '"moderator" is not supported with'),
        ({"standard_errors": "cr2"}, "go together"),
        ({"cluster": "age"}, '"age" is named twice'),
        ({"control": ["b1", "both"]}, '"both" is the product of "age" and "b1".*"moderator"'),
    ],
)
def test_refusals_name_the_cause(build, keys, words):
    dataset = {"variables": {"both": {"formula": "(age - 40) * b1"}, "age": {"label": "years lived"}}}
    with pytest.raises(CovaryError, match=words):
        build(DATA, {"main": SIMPLE | keys}, dataset, "json")


@pytest.mark.needs_r
def test_r_refits_them(build):
    analyses = {name.replace(" ", "-"): MODELS[name]["spec"] for name in ("model 15", "model 59")}
    analyses["clustered"] = SIMPLE | {"x": "sex", "mediators": ["a1", "b1"], "cluster": "school"}
    output = build(SCHOOLS, analyses, DATASET, "json").refit()
    assert all(words in output for words in ("index for", "contrast of", "partially standardized", "means of"))
