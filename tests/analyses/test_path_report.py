import numpy as np
import pytest

from analyses.correlation_oracle import cautions, main
from analyses.structural_oracle import DATA, DATASET, MODELS, assert_near, of_type
from covary.errors import CovaryError

CHAIN = {"a1": ["age"], "c1": ["a1"]}


@pytest.fixture
def path(build):
    def run(paths, data=DATA, formats="html", keys=None, **report):
        analysis = {"type": "path", "paths": paths, "bootstrap": 200, **(keys or {})}
        return build(data, {"main": analysis}, formats=formats, **report)

    return run


@pytest.mark.parametrize("name", of_type("path"))
def test_agrees_with_lm_and_lavaan(build, name):
    model = MODELS[name]
    found = main(build(DATA, {"main": model["spec"]}, DATASET, "json"))
    assert_near(found, {key: model["expected"][key] for key in ("equations", "effects")}, 1e-8)
    assert_near(found["fit"], model["expected"]["fit"], 2e-4)
    assert len(found["omitted"]) == found["fit"]["df"]
    for link in found["omitted"]:
        key = f"{link['second']} ~ {link['first']}" if link["directed"] else f"{link['first']} ~~ {link['second']}"
        assert link["chi2"] == pytest.approx(model["indices"][key], rel=1e-3, abs=1e-4)


def test_tracing_rules_split_a_correlation(path):
    built = path({"a1": ["age"], "b1": ["age"], "c1": ["a1", "b1"]})
    found, r = main(built), np.corrcoef([DATA[name] for name in ("age", "a1", "b1", "c1")])
    spurious = r[0, 1] * r[0, 2] * found["equations"]["c1"]["coefficients"]["b1"]["beta"]
    assert found["effects"]["a1"]["c1"]["noncausal"] == pytest.approx(spurious)
    assert found["effects"]["a1"]["c1"]["spurious"] == pytest.approx(spurious)
    assert found["effects"]["a1"]["c1"]["observed_r"] == pytest.approx(r[1, 3])
    assert "b1" not in found["effects"]["a1"]
    assert "largest modification index was for a correlation between the errors of a1 and b1" in built.text
    assert "only if the assumed order is right" in built.text
    assert cautions(built) == ["poor-fit"]


def test_only_a_common_cause_makes_a_part_spurious(build):
    matrix = {"n": 500, "variables": ["u", "w", "m", "y"], "correlations": [[0.5], [0.6, 0.3], [0.4, 0.5, 0.5]]}
    spec = {"type": "path", "paths": {"m": ["u"], "y": ["u", "w", "m"]}}
    built = build(None, {"main": spec}, {"matrix": matrix}, length="full")
    found, beta = main(built)["effects"], main(built)["equations"]["y"]["coefficients"]
    assert found["m"]["y"]["spurious"] == pytest.approx(0.6 * beta["u"]["b"], abs=1e-12)
    assert found["m"]["y"]["unanalyzed"] == pytest.approx(0.6 * 0.5 * beta["w"]["b"])
    assert found["u"]["y"]["spurious"] == pytest.approx(0, abs=1e-12)
    assert (
        "between u and y. Its implied value, .40, was the sum of a total effect of 0.20 and an unanalyzed" in built.text
    )


def test_a_matrix_gives_the_estimates_of_its_cases(build):
    names, spec = ["age", "a1", "c1"], {"main": {"type": "path", "paths": CHAIN}}
    values = np.array([DATA[name] for name in names])
    r = np.corrcoef(values).tolist()
    matrix = {"n": 160, "variables": names, "correlations": [r[1][:1], r[2][:2]], "sds": values.std(1, ddof=1).tolist()}
    built, cases = build(None, spec, {"matrix": matrix}), main(build(DATA, spec, formats="json"))
    found = main(built)
    assert_near(found["fit"], cases["fit"], 1e-7)
    assert_near(found["equations"]["c1"]["coefficients"]["a1"], cases["equations"]["c1"]["coefficients"]["a1"], 1e-7)
    assert found["effects"]["age"]["c1"]["indirect_ci"] == pytest.approx(
        cases["effects"]["age"]["c1"]["indirect_ci"], rel=0.15
    )
    assert "5,000 Monte Carlo draws" in built.text
    assert "Intercept" not in built.text
    assert found["equations"]["c1"]["diagnostics"] is None


def test_a_saturated_model_has_only_its_df(path):
    built = path({"a1": ["age"], "c1": ["age", "a1"]})
    assert main(built)["fit"] == {"df": 0}
    assert "its fit could not be tested" in built.text
    assert "CFI" not in built.text


@pytest.mark.parametrize(("n", "tempered"), [(40, True), (4000, False)])
def test_a_close_fit_in_a_small_sample_is_tempered(build, n, tempered):
    matrix = {"n": n, "variables": ["age", "a1", "c1"], "correlations": [[0.5], [0.27, 0.5]]}
    text = build(None, {"main": {"type": "path", "paths": CHAIN}}, {"matrix": matrix}).text
    assert "fit closely" in text
    assert ("did not rule out poor fit" in text) == tempered


def test_a_bootstrap_of_few_cases_is_tempered(path):
    text = path(CHAIN, {name: values[:20] for name, values in DATA.items()}).text
    assert "With only 20 cases, bootstrap intervals tend to be too narrow" in text


def test_all_equations_use_one_sample_and_cases_keep_their_positions(path):
    data = DATA | {"c1": [np.nan if 2 <= i <= 4 else value for i, value in enumerate(DATA["c1"])]}
    data["a1"] = [30 if i == 15 else value for i, value in enumerate(DATA["a1"])]
    built = path(CHAIN, data)
    assert [equation["df"] for equation in main(built)["equations"].values()] == [[1, 155], [1, 155]]
    assert [each["diagnostics"]["outlier"]["case"] for each in main(built)["equations"].values()] == ["16", "16"]
    assert "Case 16" in built.text


def test_a_perfect_equation_is_called_exact_and_leaves_the_fit_undefined(path):
    data = DATA | {"total": [round(a + b, 2) for a, b in zip(DATA["a1"], DATA["b1"], strict=True)]}
    built = path({"total": ["a1", "b1", "age"], "c1": ["total"]}, data)
    equation = main(built)["equations"]["total"]
    assert (equation["r2"], equation["f"], equation["coefficients"]["age"]["b"]) == (1, None, 0)
    assert main(built)["fit"]["chi2"] is None
    assert "A1 and b1 determined total exactly" in built.text


def test_the_words_follow_the_sign_and_a_null_path_gets_no_direction(path):
    assert "A1 positively predicted c1, b = 0." in path({"c1": ["a1", "weak"]}).text
    text = path({"c1": ["a1", "weak"]}, DATA | {"c1": [-value for value in DATA["c1"]]}).text
    assert "A1 negatively predicted c1, b = −0." in text
    assert "igher weak" not in text
    assert "The path from weak to c1 was not significant, b = " in text


def test_labels_stay_text(build):
    dataset = {"variables": {"a1": {"label": "<b>mood</b> & $x$"}}}
    built = build(DATA, {"main": {"type": "path", "paths": CHAIN, "bootstrap": 100}}, dataset)
    assert "<b>mood" not in built.html.lower()
    assert "through <b>mood</b> & $x$" in built.text


@pytest.mark.parametrize(
    ("paths", "keys", "words"),
    [
        ({"a1": ["age", "c1"], "b1": ["a1"], "c1": ["b1"]}, {}, 'cycle: "a1" > "b1" > "c1" > "a1"'),
        ({"a1": ["age*sex"]}, {}, '"age\\*sex" is a product'),
        ({"a1": ["age", "age"]}, {}, '"age" is listed twice'),
        ({"a1": []}, {}, 'Nothing is listed under "a1"'),
        ({"group": ["age"]}, {}, '"group" has 3 categories'),
        ({"a1": ["age", "copy"]}, {}, '"copy" is an exact linear function of "age"'),
        ({"a1": ["sex"]}, {"where": "sex == 'male'"}, '"sex" is constant'),
        (CHAIN, {"correlated": [["c1", "a1"]]}, '"a1" leads to "c1"'),
        (CHAIN, {"correlated": ["a1", "age"]}, '"age" (is not an outcome|leads to)'),
        (CHAIN, {"correlated": [["a1", "c11"]]}, 'Did you mean "c1"'),
        (CHAIN, {"correlated": [["a1", "c1", "age"]]}, "takes pairs"),
        ({f"y{i}": [f"y{i + 1}"] for i in range(60)}, {}, "61 variables, and the limit is 60"),
    ],
)
def test_refusals_name_the_cause(path, paths, keys, words):
    with pytest.raises(CovaryError, match=words):
        path(paths, DATA | {"copy": DATA["age"]}, "json", keys)


def test_routes_are_counted_before_they_are_listed(path):
    data = {f"v{i}": row.tolist() for i, row in enumerate(np.random.default_rng(1).normal(size=(40, 60)))}
    with pytest.raises(CovaryError, match="indirect routes, and the limit is 5,000"):
        path({f"v{i}": list(data)[:i] for i in range(1, 40)}, data, "json")


@pytest.mark.needs_r
def test_r_refits_each_type(build):
    names = ("correlated disturbances", "three groups", "known reliability")
    built = build(DATA, {name.replace(" ", "-"): MODELS[name]["spec"] for name in names}, DATASET, "json")
    assert built.refit().count("chi2") == 2


def test_a_disturbance_correlation_is_tested_as_a_partial_correlation(path, build):
    found = main(path({"a1": ["age"], "b1": ["age"]}, formats="json", keys={"correlated": [["a1", "b1"]]}))
    partial = {"type": "correlation", "variables": ["a1", "b1"], "control": ["age"]}
    expected = main(build(DATA, {"main": partial}, formats="json"))["pairs"]["a1"]["b1"]
    assert [found["correlated"][0][key] for key in "rp"] == pytest.approx(
        [expected[key] for key in "rp"], rel=1e-9, abs=0
    )


def test_a_fault_that_equations_share_is_told_once(path):
    random = np.random.default_rng(0)
    x = random.lognormal(size=400)
    data = {"x": x, "m": x + x * random.normal(size=400), "y": x + x * random.normal(size=400)}
    text = path({"m": ["x"], "y": ["x"]}, data).text
    assert "The same was true of y, χ²(1) = " in text
    assert text.count("residual variance") == 1


def test_a_model_too_large_to_draw_says_so(build):
    columns = dict(zip("abcdefgh", np.random.default_rng(8).normal(size=(8, 80)), strict=True))
    names = list(columns)

    def text(variables):
        paths = {name: names[:i] for i, name in enumerate(names[:variables]) if i}
        return build(columns, {"main": {"type": "path", "paths": paths}}).text

    assert "too large for a legible diagram" in text(8)
    assert "too large for a legible diagram" not in text(3)
