import numpy as np
import pytest

from analyses.correlation_oracle import DATA, ORACLE, assert_holds, cautions, main
from covary.errors import CovaryError

X = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
Y = [2, 1, 4, 3, 7, 5, 8, 6, 10, 9]
EVERYTHING = {"control": ["z", "group"], "by": "group", "population_sd": 5}
RELIABLE = {"variables": {"x": {"reliability": 0.9}, "y": {"reliability": 0.95}}}


@pytest.fixture
def relate(build):
    def run(data, dataset=None, formats=("html",), length="standard", **keys):
        return build(
            data, {"main": {"type": "relationship", "x": "x", "y": "y", **keys}}, dataset, formats, length=length
        )

    return run


def test_everything_agrees_with_r(relate):
    built = relate(DATA, RELIABLE, **EVERYTHING)
    found, partial = main(built), dict(ORACLE["partial"])
    assert_holds(found, ORACLE["relationship"] | {"part": {"r": partial.pop("part")}, "partial": partial})
    assert (found["pattern"], found["simpson"], cautions(built)) == ("reversed", True, [])
    assert "Simpson’s paradox" in built.text
    assert "x and y was negative" in built.text
    assert "only group held constant, the within-group correlation was positive" in built.text


@pytest.mark.parametrize(("unit", "said"), [("inches", True), ("pounds", False)])
def test_becoming_more_alike_is_denied_only_for_measures_in_one_unit(relate, unit, said):
    text = relate({"x": X, "y": Y}, {"variables": {"x": {"unit": "inches"}, "y": {"unit": unit}}}, length="full").text
    assert "regression toward the mean follows from any imperfect correlation" in text
    assert ("become more alike" in text) == said


@pytest.mark.needs_r
def test_the_r_script_agrees(relate):
    assert relate(DATA, RELIABLE, alternative="less", **EVERYTHING).refit().count("agrees:") >= 13


def test_a_one_sided_test_does_not_hide_simpsons_paradox(relate):
    assert main(relate(DATA, formats="json", by="group", alternative="less"))["simpson"]


def test_negating_y_swaps_the_words_and_keeps_the_size(relate):
    dataset = {"variables": {"x": {"unit": "dollars"}, "y": {"unit": "points"}}}
    up, down = (
        relate({"x": [1000 * x for x in X], "y": [sign * y for y in Y]}, dataset, length="full").text
        for sign in (1, -1)
    )
    assert "each additional $1,000" in up
    assert "rose by 0.90 points" in up and "0.90 standard deviations above the mean" in up
    assert "fell by 0.90 points" in down and "0.90 standard deviations below the mean" in down


def test_a_perfect_correlation_is_called_perfect(relate):
    built = relate({"x": X, "y": [3 - 0.1 * x for x in X]})
    assert [main(built)[key] for key in ("r", "t", "sse", "curvature")] == [-1, None, 0, None]
    assert "was perfect, r = −1.00" in built.text


def test_three_cases_have_no_interval(relate):
    built = relate({"x": X[:3], "y": Y[:3]})
    assert (main(built)["df"], main(built)["ci"]) == (1, None)
    assert "too few cases for a confidence interval" in built.text


def test_a_control_that_is_a_function_of_y_leaves_the_partial_undefined(relate):
    built = relate({"x": X, "y": Y, "z": [1.8 * y + 32 for y in Y]}, control=["z"])
    assert (main(built)["partial"]["r"], main(built)["part"]["r"], main(built)["pattern"]) == (None, None, None)
    assert "left no variation in y" in built.text


@pytest.mark.parametrize(
    ("n", "correlations", "role", "said", "unsaid"),
    [
        (2000, [[0.36], [0.6, 0.6]], "common-cause", "rules out all but a trivial", "cannot tell these apart"),
        (40, [[0.36], [0.6, 0.6]], "common-cause", "could be wholly spurious", "rules out"),
        (500, [[0.6], [0.6, 0.6]], "mediator", "is partly indirect", "spurious"),
        (500, [[0.6], [0.6, 0.6]], "same-construct", "the measures overlap", "indirect"),
        (500, [[0.6], [0.6, 0.6]], None, "cannot tell these apart", "spurious"),
        (500, [[0.3], [0.6, -0.1]], "common-cause", "suppression", "spurious"),
        (15, [[0.2], [0.6, 0.6]], None, "a reversal is not established", "reversed"),
        (500, [[0.2], [0.6, 0.6]], "mediator", "outweighs a direct one", "spurious"),
        (500, [[0.3], [0.1, 0.1]], "mediator", "little changed", "indirect"),
    ],
)
def test_a_partial_is_read_by_its_role_and_no_further_than_its_interval(relate, n, correlations, role, said, unsaid):
    matrix = {"n": n, "variables": ["x", "y", "z"], "correlations": correlations}
    text = relate(None, {"matrix": matrix}, control=["z"], role=role, length="full").text
    assert said in text and unsaid not in text


def test_tiny_groups_are_left_out_of_the_comparison(relate):
    built = relate({"x": [*X, 1, 2, 4, 5], "y": [*Y, 3, 1, 4, 2], "g": list("aaaaabbbbbcccd")}, by="g")
    groups = main(built)["groups"]
    assert (groups["c"]["ci"], groups["d"]["r"], main(built)["homogeneity"]["df"]) == (None, None, 1)
    assert "The test leaves out g c and g d" in built.text


def test_a_variable_that_is_constant_within_groups_has_no_pooled_correlation(relate):
    built = relate({"x": [0.1] * 3 + [0.7] * 7, "y": Y, "g": list("aaabbbbbbb")}, by="g")
    assert [main(built)[key] for key in ("within_r", "between_r", "homogeneity", "simpson")] == [None] * 3 + [False]
    assert "did not vary within them" in built.text


def test_ranges_of_a_third_variable_are_groups(relate):
    built = relate(DATA, {"variables": {"band": {"formula": "cut(z, [0])"}}}, by="band")
    below = sum(z < 0 for z in DATA["z"])
    assert [group["n"] for group in main(built)["groups"].values()] == [below, 80 - below]


def test_a_curve_is_sized_and_straightened(relate):
    x = np.linspace(1, 50, 60)
    built = relate({"x": x, "y": np.log(x) + np.random.default_rng(0).normal(0, 0.1, 60)})
    assert "nonlinearity" in cautions(built)
    assert "so the correlation understates the relation" in built.text and "the logarithm of x" in built.text


def test_a_turn_is_not_straightened(relate):
    x = np.linspace(0, 10, 40)
    text = relate({"x": x, "y": 30 - (x - 5) ** 2 + np.random.default_rng(0).normal(size=40)}).text
    assert "rose and then fell" in text and "was not significant" in text


@pytest.mark.parametrize(
    ("y", "last", "words"),
    [([5, 3, 6, 2, 7, 4, 3, 6, 5, 4], (60, 60), "produced nearly all of it"), (Y, (5.4, 40), "would be .90")],
)
def test_an_outlier_drives_or_suppresses_r(relate, y, last, words):
    built = relate({"x": [None, *X, last[0]], "y": [1, *y, last[1]]})
    assert main(built)["unusual"]["cases"] == ["12"]
    assert main(built)["unusual"]["without"]["r"] == pytest.approx(np.corrcoef(X, y)[0, 1])
    assert words in built.text


def test_a_correlation_that_one_case_makes_possible(relate):
    built = relate({"x": [8] * 9 + [19], "y": [*Y[:9], 30]})
    assert "influence" in cautions(built) and "rests entirely on that one case" in built.text


def test_a_corrected_value_beyond_one_is_kept_and_explained(relate):
    built = relate({"x": X, "y": Y}, {"variables": {"x": {"reliability": 0.64}}})
    assert main(built)["disattenuated_r"] == pytest.approx(np.corrcoef(X, Y)[0, 1] / 0.8)
    assert "No correlation can exceed 1" in built.text and "y taken as free of error" in built.text


def test_two_levels_are_compared_by_their_means(relate):
    text = relate({"x": ["no"] * 5 + ["yes"] * 5, "y": Y}).text
    assert (
        "point-biserial" in text and "higher among cases coded “yes”" in text and "The means were 7.60 and 3.40" in text
    )


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"y": "x"}, "two different variables"),
        ({"role": "mediator"}, 'Add "control"'),
        ({"x": "group"}, '"group" has 3 categories'),
        ({"x": "pass", "where": "pass == 1"}, '"pass" is constant'),
        ({"where": f"z >= {sorted(DATA['z'])[-2]}"}, "at least 3 cases.* has 2"),
        ({"by": "z"}, r"cut\(z"),
        ({"by": "group", "where": 'group == "a"'}, "one level"),
    ],
)
def test_refusals(relate, keys, message):
    with pytest.raises(CovaryError, match=message):
        relate(DATA, formats="json", **keys)


def test_one_slip_in_the_data_is_not_told_as_a_curve_or_a_paradox(relate):
    random = np.random.default_rng(3)
    group = np.repeat([0, 1], 100)
    x = 165 + 13 * group + random.normal(0, 6, 200)
    y = 57 + 10 * group + 0.7 * (x - 165) + random.normal(0, 7, 200)
    x[0], y[0] = 57, 166  # height and weight change places
    built = relate({"x": x, "y": y, "group": np.where(group, "men", "women").tolist()}, by="group")
    assert main(built)["simpson"]
    assert "appeared curved" in built.text and "but not without the unusual case" in built.text
    assert "clearly positive among men" in built.text and "an instance of Simpson" not in built.text


def test_a_curve_that_the_groups_make_is_put_down_to_them(relate):
    random, group = np.random.default_rng(1), np.repeat([0, 1, 2], 40)
    x = 5 * group + random.normal(size=120)
    data = {"x": x, "y": 6 * (group == 1) + random.normal(size=120), "g": group}
    mixed, curved = (relate(data | own, by="g").text for own in ({}, {"y": data["y"] - (x - 5) ** 2}))
    assert "so the curve came from pooling the groups" in mixed and "turning" not in mixed
    assert "pooling" not in curved and "rose and then fell" in curved


def test_a_case_far_out_along_the_line_is_a_caution(relate):
    x, y = np.random.default_rng(2).normal(size=(2, 40))
    slope, intercept = np.polyfit(x, y := y + 0.3 * x, 1)
    built = relate({"x": [*x, 30], "y": [*y, intercept + 30 * slope]})
    assert cautions(built) == ["influence"] and "Without this case, the correlation would be" in built.text


def test_lessons_are_for_the_full_length(relate):
    lessons = ("unexplained", "Put another way", "which variable, if either", "other direction", "part correlation")
    standard, full = (relate(DATA, control=["z"], length=length).text for length in ("standard", "full"))
    assert [(words in standard, words in full) for words in lessons] == [(False, True)] * 5


def test_a_group_of_two_is_in_no_table_or_sentence(relate):
    built = relate({"x": [*X, 1, 2], "y": [*Y, 3, 7], "g": ["north"] * 5 + ["south"] * 5 + ["isle"] * 2}, by="g")
    assert (
        "North 5" in built.text and "Isle 2" not in built.text and "fewer than three cases are not shown" in built.text
    )


def test_the_mean_of_one_person_is_not_given_as_a_line_or_a_mean(relate):
    text = relate({"x": ["staff"] * 9 + ["boss"], "y": [*Y[:9], 77.25]}, length="full").text
    prose = text.partition("X and Y")[2].partition("X and Y")[2].partition("References")[0]
    assert "77.2" not in prose and "Figure" not in prose and "rpb(8)" in prose


def test_a_project_can_extend_each_released_block(build):
    blocks = {
        "relationship": "findings scatter checks controls groups corrections",
        "correlation": "findings matrix figure checks",
        "descriptives": "findings means counts",
    }
    added = "{{% block {0} %}}{{{{ super() }}}}<p>Added to {1} {0}.</p>{{% endblock %}}"
    templates = {
        f"{kind}/results.html.j2": f'{{% extends "covary/{kind}/results.html.j2" %}}'
        + "".join(added.format(block, kind) for block in names.split())
        for kind, names in blocks.items()
    }
    analyses = {"a": {"type": "relationship", "x": "x", "y": "y", **EVERYTHING}}
    text = build(DATA, analyses | {"b": {"type": "correlation", "variables": list("xyw")}}, templates=templates).text
    assert all(f"Added to {kind} {block}." in text for kind, names in blocks.items() for block in names.split())


def test_either_scatterplot_can_be_asked_for_at_any_length(relate):
    assert "The dashed line" not in relate(DATA).text
    assert "The dashed line" not in relate(DATA, length="full", show=["scatter"]).text
    assert relate(DATA, show=["lines", "scatter"]).text.count("The solid line") == 2
