import json
import re
from pathlib import Path

import numpy as np
import pytest

from analyses.models_oracle import assert_within
from covary.analyses.multilevel.analysis import TYPE
from covary.analyses.multilevel.groups import noun_for
from covary.analyses.multilevel.spec import MultilevelSpec
from covary.analysis_type import Context
from covary.data.labels import default_label
from covary.data.table import Sample, Variable
from covary.errors import CovaryError

R = json.loads((Path(__file__).parents[1] / "oracle/multilevel.json").read_bytes())
D = {name: np.array(values) for name, values in R["data"].items()}
DATASET = {"cases": "pupils", "variables": {"id": {"label": "class"}, "y": {"label": "reading"}}}


@pytest.fixture
def fit(build):
    def run(predictors, data=D, report=None, **keys):
        spec = {"type": "multilevel", "outcome": "y", "group": "id", "predictors": predictors, **keys}
        return build(data, {"main": spec}, DATASET, **(report or {}))

    return run


def main(built):
    return built.results["analyses"]["main"]


def made(seed=0, groups=30, size=10, within=0.5, between=0.5, slope_sd=0.0):
    rng, ids = np.random.default_rng(seed), np.repeat(np.arange(groups), size)
    (x, noise), (mean, w, intercepts, slopes) = rng.normal(size=(2, len(ids))), rng.normal(size=(4, groups))[:, ids]
    y = 0.7 * intercepts + (within + slope_sd * slopes) * x + between * mean + noise
    return {"id": ids + 1.0, "x": x + mean, "z": x, "w": w, "y": y}


def checked(data, **keys):
    spec = MultilevelSpec(type="multilevel", outcome="y", group="id", **keys)
    context = Context(Sample.of({name: Variable(name, name) for name in data}, data), 0.05, 0.95, 1)
    return TYPE.diagnose(spec, context, TYPE.estimate(spec, context))


def assert_agrees(result, expected, order=slice(None)):
    assert_within(list(np.array(list(result["coefficients"].values()))[order]), expected["coefficients"], 2e-4)
    assert_within(result["fit"], expected["fit"], 1e-4)
    correlations = [r for row in result["random"]["correlations"].values() for r in row.values()]
    found = result["random"] | {"correlations": correlations}
    assert_within(found, {key: expected[key] for key in ("sd", "residual_sd", "correlations")}, 1e-4)


def test_random_intercepts_with_terms_pairs_and_steps(fit):
    result = main(fit([], blocks=[["x", "w"], ["g"]]))
    assert_agrees(result, R["intercepts"])
    assert (result["n_groups"], result["icc"]) == (30, pytest.approx(R["icc"], rel=1e-5))
    for found, key in ((result["terms"]["g"], "g"), (result["steps"][1]["change"], "g"), (result["fit"], "all")):
        assert_within(found, R["intercepts"][key], 1e-4)
    assert_within(result["pairwise"]["g"]["c - b"], R["intercepts"]["c_b"], 1e-4)


def test_two_random_slopes(fit):
    result = main(fit(["x", "z", "g"], random_slopes=["z", "x"]))
    assert_agrees(result, R["slopes"])
    assert_within(result["random"]["tests"], [{"chi2": chi2, "df": 3} for chi2 in R["slopes"]["chi2"]], 1e-5)


def test_a_split_gives_the_contextual_effect_unless_it_is_in_a_product(fit):
    parted, crossed = (main(fit(terms, split=["x"], random_slopes=["x"])) for terms in (["x", "g"], ["x*w"]))
    assert list(parted["coefficients"]) == ["(intercept)", "x[within]", "x[between]", "g[b]", "g[c]"]
    assert_agrees(parted, R["parted"], [0, 1, 3, 4, 2])
    assert_within(parted["contextual"]["x"], R["parted"]["contextual"], 1e-4)
    assert_agrees(crossed, R["crossed"], [0, 1, 3, 2, 4])
    assert_within(crossed["slopes"]["x[within]*w"]["at"][2], R["crossed"]["high"], 1e-4)
    assert (crossed["contextual"], list(crossed["centers"])) == ({"x": None}, ["w"])


def test_a_product_may_name_the_between_part(fit):
    names = list(main(fit(["x[between]*w"], split=["x"]))["coefficients"])
    assert names == ["(intercept)", "x[within]", "x[between]", "w", "x[between]*w"]


def test_a_prediction_interval_is_for_a_new_case_in_a_new_group(fit):
    built = fit(["z"], random_slopes=["z"], predict={"z": 2}, after="Q{{ main.random.correlations.(intercept).z }}Q")
    assert re.search(r"Q−?\.\d\dQ", built.text)
    result = main(built)
    random, point = result["random"], result["predictions"][0]
    (a, b), r = random["sd"].values(), random["correlations"]["(intercept)"]["z"]
    variance = point["se"] ** 2 + a**2 + 4 * r * a * b + 4 * b**2 + random["residual_sd"] ** 2
    assert np.ptp(point["pi"]) / np.ptp(point["ci"]) == pytest.approx(variance**0.5 / point["se"])


@pytest.mark.needs_r
def test_the_script_refits_everything(fit):
    keys = {"blocks": [["g*w"], ["x", "z^2"]], "split": ["x"], "random_slopes": ["x", "z"], "crude": True}
    printed = fit([], contrasts={"c": {"g[c]": 1, "g[b]": -1}}, **keys).refit()
    for label in ("df", "contextual effect of x", "slope of z", "Step 1", "pairs of g", "crude z", "ICC"):
        assert f"{label} |" in printed


@pytest.mark.parametrize(
    ("within", "between", "told", "direction"),
    [
        (0.4, 2, "was stronger between classes than within them", "higher"),
        (-0.4, -2, "was stronger between classes than within them", "lower"),
        (2, 0.6, "was weaker between classes than within them", "lower"),
        (-2, -0.6, "was weaker between classes than within them", "higher"),
        (1, -1, "ran in opposite directions within and between classes", "lower"),
        (0.5, 0.5, "did not differ significantly within and between classes", None),
    ],
)
def test_the_two_levels_are_compared_in_words(fit, within, between, told, direction):
    text = fit(["x"], made(within=within, between=between), split=["x"]).text
    assert f"The association with x {told}, contextual effect" in text
    assert re.findall(r"reading was thus (\w+) in classes with a higher mean", text) == [direction] * bool(direction)


def test_how_much_groups_vary_is_told_with_its_numbers(fit):
    hypotheses = {"H1": {"text": "slopes would vary", "test": "main.random.tests.z", "expect": "nonzero"}}
    built = fit(["z"], made(slope_sd=0.8), {"hypotheses": hypotheses}, random_slopes=["z"])
    result, text = main(built), built.text.replace("\xa0", " ").replace("−", "-")
    b, sd = result["coefficients"]["z"]["b"], result["random"]["sd"]["z"]
    assert "The sample comprised 300 pupils from 30 classes, with 10 from each." in text
    assert (
        f"no predictors, differences among classes accounted for {result['icc']:.0%} of the variance in reading" in text
    )
    assert f"As predicted (Hypothesis 1), the slope of z varied among classes, SD = {sd:.2f}" in text
    assert f"For 95% of classes, it was estimated to lie between {b - 1.96 * sd:.2f} and {b + 1.96 * sd:.2f}" in text
    steady = fit(["z"], made(), random_slopes=["z"]).text
    assert "no clear evidence that the slope of z varied among classes" in steady
    assert "estimated to lie between" not in steady


def test_a_fit_on_the_boundary_names_the_effect(fit):
    assert "The classes’ intercepts had an estimated variance of 0" in fit(["z"], D | {"y": D["flat"]}).text
    tied = fit(["z"], D | {"y": D["tied"]}, random_slopes=["z"])
    assert "The classes’ slopes of z were perfectly correlated with their intercepts" in tied.text
    assert main(tied)["random"]["boundary"] == ["z"]


def test_a_wide_file_is_told_as_occasions_within_people(build):
    scores = made(size=3, within=0)["y"].reshape(-1, 3) + np.array([0, 0.1, 2])
    data = {"kid": np.arange(30), **{f"t{i}": scores[:, i] for i in range(3)}}
    long = {"occasion": "wave", "columns": {"score": {"before": "t0", "during": "t1", "after": "t2"}}}
    spec = {"type": "multilevel", "outcome": "score", "group": "kid", "predictors": ["wave"]}
    built = build(data, {"main": spec}, {"cases": "children", "id": "kid", "long": long})
    errors = scores - scores.mean(axis=0) - scores.mean(axis=1, keepdims=True) + scores.mean()
    repeated_measures_f = 30 * scores.mean(axis=0).var(ddof=1) / ((errors**2).sum() / 58)
    assert_within(main(built)["terms"]["wave"], {"f": repeated_measures_f, "df": [2, 58]}, 1e-5)
    assert "The 90 observations in this model came from 30 children, with 3 from each." in built.text
    assert "higher at wave “after” than at wave “before”" in built.text


def test_a_comparison_tests_the_added_terms(build):
    first = {"type": "multilevel", "outcome": "y", "group": "id", "predictors": ["x", "w"]}
    analyses = {"first": first, "second": {"like": "first", "predictors": ["x", "w", "g"]}}
    built = build(D, analyses | {"main": {"type": "comparison", "models": ["first", "second"]}}, DATASET)
    assert_within(main(built)["tests"]["second"], R["intercepts"]["g"], 1e-4)
    assert "Marginal R²" in built.text


def faulty(kind):
    data = made(1, slope_sd=1.0 if kind == "varying-slope" else 0)
    z, noise = data["z"], np.random.default_rng(5).normal(size=300)
    if kind == "influence":
        data["w"], data["y"] = np.where(data["id"] == 3, 25, data["w"]), data["y"] + 1.5 * data["w"] * (data["id"] != 3)
    added = {"nonlinearity": 0.5 * z**2, "heteroscedasticity": 2 * z * noise, "outlier": 9 * (np.arange(300) == 16)}
    return data | {"y": data["y"] + added.get(kind, 0)}


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        ("nonlinearity", "The association between z and reading was curved"),
        ("heteroscedasticity", "The residual variance of reading changed with the predictors"),
        ("outlier", "Case 17 was an outlier, with reading far higher than predicted"),
        ("varying-slope", "The association with z varied among classes"),
        ("influence", "depended on a single class: Without its pupils, the coefficient for w rose"),
    ],
)
def test_each_fault_is_named(fit, kind, words):
    assert kind in [caution.kind for caution in checked(faulty(kind), predictors=["z", "w"]).cautions]
    assert words in fit(["z", "w"], faulty(kind)).text


def test_sound_models_rarely_raise_a_caution():
    keys = {"predictors": ["x", "w"], "split": ["x"]}
    raised = [checked(made(seed, 12 + seed, 2 + seed % 9), **keys).cautions for seed in range(40)]
    assert sum(any(caution.kind != "boundary" for caution in cautions) for cautions in raised) <= 2


def test_no_group_is_named_or_described(fit):
    data = made()
    data |= {"id": [f"Room{n:.0f}Q" for n in data["id"]], "kind": np.where(data["id"] < 3, "rare", "usual")}
    built = fit(["z", "kind"], data, {"length": "full"}, random_slopes=["z"])
    assert not re.search(r"Room\d+Q", built.unpainted)
    assert "Estimates that would describe fewer than three classes are withheld" in built.text
    assert f"{main(built)['coefficients']['kind[usual]']['se']:.2f}" not in built.text.partition("Kind")[2][:80]


TWO_WAVES = made(size=2) | {"z": np.tile([0, 1], 30)}


@pytest.mark.parametrize(
    ("data", "keys", "message"),
    [
        ({"y": (D["y"] > 0) * 1}, {}, 'only two values.*"type: logistic" with "cluster: id"'),
        ({"y": D["g"]}, {}, 'is categorical.*"type: multinomial"'),
        ({"y": D["w"]}, {}, '"y" is constant within every group'),
        ({"y": D["w"] + 2 * D["z"]}, {}, 'fits "y" exactly'),
        ({"id": D["id"] % 4}, {}, "too few groups: 4"),
        ({"id": np.arange(len(D["id"]))}, {}, "has a single row"),
        ({"id": D["id"] % 5, "g": np.array(list("abcde"))[D["id"] % 5]}, {}, "too few groups: 5, for 4 slopes"),
        ({}, {"random_slopes": ["w"], "predictors": ["w"]}, '"w" is constant within every group of "id"'),
        ({}, {"random_slopes": ["x"]}, '"x" is not a term of this model'),
        ({}, {"split": ["x"]}, '"x" is not a predictor'),
        ({}, {"split": ["g"]}, '"g" is categorical'),
        ({}, {"split": ["w"], "control": ["w"]}, '"w" is constant within every group, so it has just one part'),
        ({}, {"control": ["id"]}, '"id" is the group'),
        ({}, {"event": "1"}, 'no "event"'),
        ({}, {"missing": "impute"}, 'cannot be combined with "group"'),
        (TWO_WAVES, {"predictors": ["z"], "split": ["z"]}, '"z" has the same mean in every group'),
        (TWO_WAVES, {"predictors": ["z"], "random_slopes": ["z"]}, 'two occasions.*out of "random_slopes"'),
    ],
)
def test_refusals_give_the_cause_and_the_remedy(fit, data, keys, message):
    with pytest.raises(CovaryError, match=message):
        main(fit(data=data if data is TWO_WAVES else D | data, **{"predictors": ["z", "g"]} | keys))


def test_a_fit_that_does_not_converge_is_never_printed(fit, monkeypatch):
    monkeypatch.setattr("covary.stats.multilevel._DEVIANCE_TOLERANCE", 0)
    with pytest.raises(CovaryError, match=r'did not converge.*out of "random_slopes"'):
        main(fit(["z"], random_slopes=["z"]))


@pytest.mark.parametrize(
    ("name", "label", "plural"),
    [
        ("sid", None, "groups"),
        ("Subject", None, "subjects"),
        ("school_id", None, "schools"),
        ("g", "child", "children"),
        ("g", "person", "people"),
        ("g", "woman", "women"),
        ("g", "family", "families"),
        ("g", "day", "days"),
        ("g", "church", "churches"),
        ("g", "nursing homes", "nursing homes"),
        ("g", "patient number", "patients"),
    ],
)
def test_groups_are_called_by_their_label(name, label, plural):
    assert str(noun_for(Variable(name, label or default_label(name)))) == plural
