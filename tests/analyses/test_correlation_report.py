import numpy as np
import pytest

from analyses.correlation_oracle import DATA, ORACLE, assert_holds, cautions, main
from covary.errors import CovaryError

NUMBERS = ["x", "y", "z", "w"]
X = [1, 2, 3, 4, 5, 6, 7, 8]
Y = [2, 1, 4, 3, 7, 5, 8, 6]


@pytest.fixture
def correlate(build):
    def run(data, variables=None, dataset=None, formats=("html",), report=None, **keys):
        spec = {"type": "correlation", "variables": variables or list(data), **keys}
        return build(data, {"main": spec}, dataset, formats, **(report or {}))

    return run


def with_r(r, n):
    """Two columns whose correlation is exactly r."""
    basis = np.linalg.qr(np.column_stack([np.ones(n), np.random.default_rng(0).uniform(size=(n, 2))]))[0]
    return {"x": basis[:, 1].tolist(), "y": (r * basis[:, 1] + (1 - r * r) ** 0.5 * basis[:, 2]).tolist()}


@pytest.mark.parametrize(
    ("expected", "variables", "keys", "tolerance"),
    [
        ("pearson", NUMBERS, {}, 1e-9),
        ("greater", NUMBERS, {"alternative": "greater"}, 1e-9),
        ("less", NUMBERS, {"alternative": "less"}, 1e-9),
        ("spearman", ["x", "w", "item1", "pass"], {"method": "spearman"}, 1e-9),
        ("kendall", ["x", "w", "item1", "pass"], {"method": "kendall"}, 1e-9),
        ("polychoric", ["item1", "item2", "pass", "fail"], {"method": "polychoric"}, 1e-4),
    ],
)
def test_matrices_agree_with_r(correlate, expected, variables, keys, tolerance):
    pairs = main(correlate(DATA, variables, formats="json", **keys))["pairs"]
    assert_holds(pairs, ORACLE[expected], tolerance)
    assert pairs[variables[2]][variables[0]] == pairs[variables[0]][variables[2]]


def test_a_lone_pair_can_be_imputed(correlate):
    data = with_r(0.6, 60)
    data["y"][:6] = [np.nan] * 6
    text = correlate(data, missing="impute", imputations=5, alternative="less").text
    assert "The interval lay wholly above zero" in text


@pytest.mark.parametrize("control", [[], ["z"]])
@pytest.mark.parametrize(("ones", "plotted"), [(1, False), (15, True)])
def test_a_rare_category_is_not_plotted_even_as_residuals(correlate, control, ones, plotted):
    data = with_r(0.3, 40) | {"rare": [1] * ones + [0] * (40 - ones)}
    built = correlate({"y": data["y"], "rare": data["rare"], "z": data["x"]}, ["y", "rare"], control=control)
    assert ("Scatterplot" in built.text) == plotted


def test_listwise_uses_one_sample(correlate):
    found = main(correlate(DATA, NUMBERS, formats="json", missing="listwise"))
    assert_holds(found["pairs"]["x"]["y"], ORACLE["listwise"])


@pytest.mark.parametrize(("method", "expected"), [("pearson", "partial"), ("spearman", "partial_ranks")])
def test_partials_agree_with_r(correlate, method, expected):
    built = correlate(DATA, ["x", "y"], control=["z", "group"], method=method)
    assert_holds(main(built)["pairs"]["x"]["y"], {key: ORACLE[expected][key] for key in ("n", "r", "df", "p")})
    assert "with z and group held constant" in built.text


@pytest.mark.parametrize("method", ["holm", "bonferroni", "fdr"])
def test_adjustments_agree_with_r(correlate, method):
    pairs = main(correlate(DATA, NUMBERS, formats="json", adjust=method))["pairs"]
    assert_holds({f"{a}.{b}": pairs[a][b]["p_adjusted"] for a in pairs for b in pairs[a]}, ORACLE["adjusted"][method])


def test_stars_and_prose_go_by_the_same_adjusted_p(correlate):
    plain, adjusted = (correlate(DATA, NUMBERS, adjust=method).text for method in ("none", "holm"))
    assert ".26*" in plain and ".26*" not in adjusted
    assert "were not significant, rs = .01 to .26, adjusted ps ≥ .070" in adjusted
    assert "adjusted for six tests by Holm’s method" in adjusted


def test_the_confidence_level_reaches_the_interval_and_its_label(correlate):
    built = correlate(DATA, ["x", "z"], report={"confidence": 0.9})
    assert_holds(main(built)["pairs"]["x"]["z"], ORACLE["ninety"])
    assert "90% CI" in built.text and "95%" not in built.text


def test_a_one_sided_test_keeps_a_two_sided_interval(correlate):
    text = correlate(DATA, ["x", "y"], alternative="greater").text
    assert "not significantly positive, r(78) = −.70, p > .999 (one-sided), 95% CI [−.80, −.57]" in text
    assert "lay wholly below zero" in text


def test_a_null_result_gets_no_direction_and_no_negative_zero(correlate):
    text = correlate(with_r(-0.001, 30)).text
    assert "was not significant, r(28) = .00, p = .996, 95% CI [−.36, .36]" in text
    assert "negative" not in text


def test_a_trivial_correlation_in_a_large_sample_is_called_so(correlate):
    assert "even so trivial a correlation was significant" in correlate(with_r(0.06, 3000)).text


@pytest.mark.parametrize(
    ("strength", "r", "words"),
    [
        ("cohen", -0.297, "was negative and medium in size"),
        ("fifths", 0.65, "was positive and moderately strong"),
        ("conservative", 0.25, "positive but in the range of “little or none,” r"),
        ({0.6: "impressive", 0.3: "so-so"}, 0.65, "was positive and impressive"),
        ({0.6: "impressive", 0.3: "so-so"}, 0.25, "positive but less than so-so"),
    ],
)
def test_strength_scales(correlate, strength, r, words):
    assert words in correlate(with_r(r, 100), report={"strength": strength}).text


def test_dichotomies_are_named_and_follow_the_reference(correlate):
    data = {"score": X, "arm": ["a"] * 4 + ["b"] * 4, "side": ["l", "r"] * 4}
    first, flipped = correlate(data), correlate(data, reference={"arm": "b"})
    assert [main(first)["pairs"]["arm"][other]["kind"] for other in ("score", "side")] == ["point-biserial", "phi"]
    assert main(first)["pairs"]["arm"]["score"]["r"] == pytest.approx(-main(flipped)["pairs"]["arm"]["score"]["r"])
    assert all(
        words in built.text for built, words in ((first, "higher for arm b than"), (flipped, "lower for arm a than"))
    )
    assert "For arm, 0 = b and 1 = a" in flipped.text


def test_ordered_levels_are_ranked_in_their_declared_order(correlate):
    data = {"x": X[:6], "level": ["Low", "Low", "Medium", "Medium", "High", "High"]}
    built = correlate(data, dataset={"variables": {"level": {"levels": ["Low", "Medium", "High"]}}}, method="kendall")
    assert main(built)["pairs"]["x"]["level"]["r"] == pytest.approx(12 / (15 * 12) ** 0.5)


def test_awkward_pairs_are_explained_and_fail_nothing(correlate):
    data = {
        "x": X,
        "double": [2 * x for x in X],
        "flat": [3] * 8,
        "three": Y[:3] + [None] * 5,
        "two": Y[:2] + [None] * 6,
    }
    built = correlate(data, adjust="holm")
    pairs = main(built)["pairs"]["x"]
    assert [(pair["r"] is None, pair["ci"], pair["note"]) for pair in pairs.values()] == [
        (False, [1, 1], None),
        (True, None, "constant"),
        (False, None, "no-interval"),
        (True, None, "too-few-cases"),
    ]
    assert main(built)["tests"] == 3
    for words in ("was perfect", "for flat, which did not vary", "fewer than three cases", "too few cases for a conf"):
        assert words in built.text


def test_a_control_that_determines_a_variable_leaves_its_pairs_undefined(correlate):
    data = {"x": X, "y": Y, "u": [3, 1, 4, 1, 5, 9, 2, 6], "copy": [0.1 * y + 7 for y in Y]}
    built = correlate(data, ["x", "y", "u"], control=["copy"])
    assert [pair["note"] for pair in main(built)["pairs"]["x"].values()] == ["determined", None]
    assert "fully determined by copy" in built.text


def test_an_empty_cell_counts_as_a_half(correlate):
    built = correlate({"a": [0] * 21 + [1] * 14, "b": [0] * 12 + [1] * 23}, method="polychoric")
    assert_holds(main(built)["pairs"]["a"]["b"], {"n": 35, "r": ORACLE["empty_cell"]}, 1e-4)
    assert "tetrachoric" in built.text and "counted as 0.5" in built.text


def test_an_outlier_keeps_its_place_in_the_file_past_blank_rows(correlate):
    data = with_r(0, 20)
    data["x"][2:5], data["x"][15], data["y"][15] = [None] * 3, 9, 9
    built = correlate(data)
    assert (main(built)["outliers"][0]["case"], "outlier" in cautions(built)) == ("16", True)
    assert "Case 16, lay far from the others" in built.text


def test_a_correlation_that_one_case_makes_possible(correlate):
    assert "would be undefined rather than" in correlate({"x": [8] * 7 + [19], "y": [*Y[:7], 20]}).text


def test_skew_is_noted_only_where_it_bears_on_r(correlate):
    x, noise = np.random.default_rng(3).normal(size=(2, 500))
    assert "Y was strongly skewed" in correlate({"x": x, "y": np.exp(1.3 * x)}).text
    assert main(correlate({"x": noise, "y": np.exp(x)}, formats="json"))["skewed"] == []


def test_a_large_matrix_is_summed_up(correlate):
    rng = np.random.default_rng(4)
    a, b = rng.normal(size=(2, 300))
    sources = {"a1": a, "b1": b, "a2": a, "b2": -b, "a3": a, "b3": b, "a4": a, "b4": b, "alone": 0}
    built = correlate({name: source + rng.normal(size=300) for name, source in sources.items()}, adjust="holm")
    for words in ("Of the 36 correlations, 12 were", "a1, a2, a3, and a4 (", "involved alone", "lists 28 of the 36"):
        assert words in built.text


def test_partials_of_many_pairs_name_what_the_controls_overturned(correlate):
    rows = [[0.2], [0.38, 0.36], [0.1, 0.1, 0.3], [0.6, 0.6, 0.6, 0]]
    matrix = {"n": 500, "variables": list("abcdz"), "correlations": rows}
    text = correlate(None, list("abcd"), {"matrix": matrix}, control=["z"]).text
    assert "reversed the sign of the correlation between a and b, and brought" in text
    assert "to below .10 between a and c and between b and c" in text


def test_a_published_matrix_gives_partials(correlate):
    matrix = {"n": 103, "variables": ["a", "b", "c"], "correlations": [[0.5], [0.6, 0.8]]}
    built = correlate(None, ["a", "b"], {"matrix": matrix}, control=["c"])
    assert_holds(main(built)["pairs"]["a"]["b"], {"r": 0.02 / 0.48, "df": 100, "zero_order": 0.5})
    assert "Figure" not in built.text


@pytest.mark.parametrize(
    ("variables", "keys", "message"),
    [
        (["x"], {}, "at least two"),
        (["x", "y", "x"], {}, '"x" is listed twice'),
        (["x", "group"], {}, r'"group" has 3 categories \(a, b, c\)'),
        (["x", "group"], {"method": "spearman"}, 'under "levels"'),
        (["x", "item1"], {"method": "polychoric"}, '"x" has 7. different values'),
        (["x", "y", "z"], {"compare": {"c": [["x", "y"], ["y", "x"]]}}, "two pairs that share one variable"),
        (["x", "y"], {"compare": {"c": [["x", "y"], ["x", "z"]]}}, '"z", which is not among'),
        (
            ["x", "y", "z"],
            {"compare": {"c": [["x", "y"], ["x", "z"]]}, "method": "kendall"},
            "Pearson correlations only",
        ),
        (["x", "y"], {"control": ["y"]}, "both correlated and held constant"),
        (["x", "y"], {"control": ["z"], "method": "kendall"}, 'takes no "control"'),
        (["x", "y"], {"control": ["z", "twice"]}, '"twice" is determined by "z"'),
        (["x", "y"], {"control": ["group"], "where": 'group == "a"'}, '"group" is constant'),
    ],
)
def test_refusals(correlate, variables, keys, message):
    with pytest.raises(CovaryError, match=message):
        correlate(DATA | {"twice": [2 * z for z in DATA["z"]]}, variables, formats="json", **keys)


def test_williams_agrees_with_r_on_the_rows_that_have_all_three(correlate):
    compare = {"one": [["z", "x"], ["x", "w"]], "back": [["w", "x"], ["x", "z"]]}
    built = correlate(DATA, NUMBERS, compare=compare)
    assert_holds(main(built)["comparisons"]["one"], ORACLE["williams"])
    assert main(built)["comparisons"]["back"]["t"] == pytest.approx(-ORACLE["williams"]["t"])
    assert "among the 76 cases with all three values, t(73)" in built.text


def test_a_comparison_of_a_copy_is_not_tested(correlate):
    built = correlate({"x": X, "y": Y, "copy": [0.1 * y for y in Y]}, compare={"c": [["x", "y"], ["x", "copy"]]})
    assert main(built)["comparisons"]["c"]["p"] is None and "could not be compared" in built.text


@pytest.mark.parametrize(("alternative", "n"), [("two-sided", 85), ("greater", 67)])
def test_the_detectable_correlation_is_that_of_the_usual_tables(correlate, alternative, n):
    built = correlate(with_r(0.1, n), alternative=alternative, report={"power": 0.8})
    assert main(built)["detectable"] == {"n": n, "r": pytest.approx(0.3, abs=2e-3)}
    assert f"With {n} cases, a correlation of .30 could be detected with 80% power." in built.text


def test_a_span_of_names_is_spelled_out(correlate):
    assert list(main(correlate(DATA, ["x", "item1..item2"], formats="json"))["pairs"]) == ["x", "item1", "item2"]


def test_a_hypothesis_leads_and_its_pair_is_told_once(correlate):
    hypotheses = {"H1": {"text": "w would rise with z", "test": "main.pairs.w.z", "expect": "positive"}}
    text = correlate(DATA, NUMBERS, report={"hypotheses": hypotheses}).text
    assert "Correlations As predicted (Hypothesis 1), the correlation between z and w was positive" in text
    assert text.count(f"= {ORACLE['pearson']['z']['w']['r']:.2f}".replace("0.", ".")) == 1


@pytest.mark.parametrize(("keys", "tables"), [({}, 1), ({"show": ["matrix"]}, 2), ({"where": "z > -1"}, 2)])
def test_a_variant_stands_above_its_parents_diagonal_when_one_note_serves_both(build, keys, tables):
    analyses = {"main": {"type": "correlation", "variables": ["x", "y", "z"]}}
    built = build(DATA, analyses | {"ranks": {"like": "main", "method": "spearman", **keys}})
    assert built.text.count("*p < .05.") == tables
    assert ("Above the diagonal are Spearman correlations" in built.text) == ("where" not in keys)


def test_a_variant_that_agrees_says_only_that(build):
    data = {"x": DATA["x"], "y": DATA["y"], "sum": np.add(DATA["x"], DATA["z"])}
    analyses = {"main": {"type": "correlation", "variables": list(data)}, "tau": {"like": "main", "method": "kendall"}}
    text = build(data, analyses).text
    assert "All three Kendall correlations led to the same conclusions" in text and text.count(" correlated ") == 2


def test_a_partial_whose_groups_differ_gives_theirs(correlate):
    first, second = with_r(0.7, 40), with_r(-0.2, 40)
    data = {name: first[name] + second[name] for name in "xy"} | {"g": ["north"] * 40 + ["south"] * 40}
    built = correlate(data, ["x", "y"], control=["g"])
    assert main(built)["differing"][0]["chi2"] == pytest.approx((np.arctanh(0.7) + np.arctanh(0.2)) ** 2 * 37 / 2)
    assert "pooled groups that differed. The correlation was .70 for north and −.20 for south" in built.text
    assert main(correlate(data | {"y": first["y"] * 2}, ["x", "y"], control=["g"]))["differing"] == []


@pytest.mark.needs_r
def test_the_r_script_agrees(build):
    numbers = {"type": "correlation", "variables": ["x", "w", "pass"]}
    analyses = {
        "pearson": numbers | {"alternative": "less", "adjust": "holm"},
        "kendall": numbers | {"method": "kendall"},
        "partial": numbers | {"method": "spearman", "control": ["z", "group"]},
        "polychoric": numbers | {"method": "polychoric", "variables": ["item1", "item2", "pass"]},
        "compared": numbers | {"control": ["group"], "compare": {"c": [["x", "w"], ["w", "pass"]]}},
    }
    output = build(DATA, analyses, power=0.9).refit()
    assert output.count("agrees:") >= 33 and "Williams" in output


@pytest.mark.parametrize(
    ("first", "second", "words"),
    [
        (0.6, 0.3, "was stronger than"),
        (-0.6, -0.3, "was stronger than"),
        (-0.3, -0.6, "was weaker than"),
        (0.3, 0.6, "was weaker than"),
        (0.3, -0.3, "differed from"),
        (0.3, 0.31, "did not differ significantly from"),
    ],
)
def test_two_correlations_are_compared_by_size_when_they_share_a_sign(correlate, first, second, words):
    matrix = {"n": 300, "variables": list("abc"), "correlations": [[first], [second, 0.1]]}
    text = correlate(None, list("abc"), {"matrix": matrix}, compare={"c": [["a", "b"], ["a", "c"]]}).text
    assert f"{words} that with c" in text
