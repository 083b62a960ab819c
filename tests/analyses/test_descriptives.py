import json
import math

import numpy as np
import pytest

from analyses.correlation_oracle import DATA, ORACLE, assert_holds, main
from covary import shipped
from covary.errors import CovaryError
from covary.spec.source import read_source
from covary.stats.descriptives import summarize_numbers

R = json.loads((shipped.ROOT / "tests/oracle/data.json").read_bytes())
X = [2, 4, 4, 5, 7, 9, 12, 30]
SKEWED = [*[1, 2, 3] * 9, 15, 20, 30]


def described(*variables, **keys):
    return {"main": {"type": "descriptives", "variables": list(variables), **keys}}


@pytest.mark.parametrize(
    ("sizes", "said"),
    [((6, 6, 6), "of six each by site: east, north, and west"), ((6, 6, 12), "by site: east (n = 6, 25%)")],
)
def test_groups_of_one_size_have_it_given_once(build, sizes, said):
    data = {"site": np.repeat(["east", "north", "west"], sizes), "x": range(sum(sizes))}
    assert f"formed three groups {said}" in build(data, described("x", by="site")).text


@pytest.mark.parametrize(("label", "said"), [("years of service", "9.13 (SD"), ("tenure", "9.13 years (SD")])
def test_a_unit_that_opens_the_label_is_not_repeated(build, label, said):
    dataset = {"variables": {"x": {"label": label, "unit": "years"}}}
    assert said in build({"x": X}, described("x"), dataset).text


@pytest.mark.parametrize("length", ["brief", "standard"])
def test_a_brief_opening_leaves_out_skew(build, length):
    analyses = {"main": {"type": "correlation", "variables": ["x", "y"], "method": "spearman"}}
    text = build({"x": SKEWED, "y": range(30)}, analyses, length=length).text
    assert ("positively skewed" in text) == (length == "standard")


@pytest.fixture
def personality(build):
    dataset = read_source(shipped.ROOT, "config/datasets/personality.yaml").values
    analyses = described("agreeableness", "conscientiousness", "neuroticism", "age", "education", by="gender")
    return build(shipped.ROOT / "data/personality.csv", analyses, dataset)


def test_the_example_agrees_with_r(personality):
    results = personality.results
    assert (results["dataset"]["rows_read"], results["dataset"]["rows"]) == (R["rows"][0], R["rows"][2])
    for name, expected in R["descriptives"].items():
        assert {key: results["descriptives"][name][key] for key in expected} == pytest.approx(expected)
    groups = results["analyses"]["main"]["groups"]
    assert {key: groups["women"]["variables"]["age"][key] for key in R["age_of_women"]} == pytest.approx(
        R["age_of_women"]
    )
    assert list(groups["men"]["variables"]["education"]["counts"].values()) == R["education_of_men"]
    assert f"were excluded if they were under 18 (n = {R['rows'][0] - R['rows'][1]})" in personality.text
    assert "after reverse scoring one item for agreeableness and two items for conscientiousness" in personality.text


@pytest.mark.needs_r
def test_the_r_script_agrees(personality):
    personality.refit()


def test_standard_errors_of_shape_are_those_that_spss_prints():
    summary = summarize_numbers(np.arange(100.0))
    assert (summary.skew_se, summary.kurtosis_se) == pytest.approx((0.241, 0.478), abs=5e-4)


def test_what_too_few_values_leave_undefined():
    assert math.isnan(summarize_numbers(np.array([np.nan])).mean)
    assert math.isnan(summarize_numbers(np.array([3.0])).sd)
    constant = summarize_numbers(np.full(10, 0.1))
    assert (constant.mean, constant.sd) == (0.1, 0) and math.isnan(constant.skew)


def test_a_large_offset_costs_no_digits():
    assert summarize_numbers(np.array(X) + 1e13).skew == pytest.approx(summarize_numbers(np.array(X, float)).skew)


def test_the_opening_gives_a_few_counts_in_words_and_warns_of_skew(build):
    analyses = {"main": {"type": "correlation", "variables": ["x", "arm"]}}
    text = build({"x": SKEWED, "arm": list("aab" * 10)}, analyses).text
    assert "two groups by arm: a (n = 20, 67%) and b (n = 10, 33%)." in text
    assert "X was positively skewed (Mdn = 2.00)" in text
    assert "X was positively" not in build({"x": [*[1, 2, 3] * 9, 2, 2, 30], "arm": list("aab" * 10)}, analyses).text


def test_the_opening_does_not_repeat_a_declared_table(build):
    built = build({"x": X, "arm": list("aaaaaabb")}, described("x", "arm", heading="Participants"))
    assert built.text.count("Characteristics of the Cases") == 1
    assert built.text.count("Kurtosis") == 1


def test_a_case_without_a_group_counts_only_in_the_full_sample(build):
    built = build({"x": X, "g": [1, 1, 1, 2, 2, 2, 2, math.nan]}, described("x", by="g"))
    main = built.results["analyses"]["main"]
    assert [group["variables"]["x"]["mean"] for group in main["groups"].values()] == pytest.approx([10 / 3, 33 / 4])
    assert main["variables"]["x"]["n"] == 8
    assert "One case had no value for g." in built.text and "Total" not in built.text


def test_too_many_groups_are_refused(build):
    with pytest.raises(CovaryError, match='"g" has 30 different values'):
        build({"x": range(30), "g": range(30)}, described("x", by="g"))


def test_an_exclusion_without_a_reason_is_put_in_words(build):
    built = build({"x": [1, 2, 3, 4, 50]}, described("x"), {"exclude": [{"when": "abs(z(x)) > 1.5"}]})
    assert "Cases were excluded if x was more than 1.5 SD from the mean (n = 1)." in built.text


def test_the_method_tells_each_step(build):
    data = {"id": [1, 2, 2, 3, 4, 5, 6], "age": [17, 20, 21, math.nan, 30, 40, 50], "gpa": [3, 2, 2, 7, -9, 1, 4]}
    dataset = {
        "id": "id",
        "duplicates": "last",
        "cases": "students",
        "missing": [-9],
        "description": "Surveyed in spring",
        "variables": {"gpa": {"label": "GPA", "range": [0, 4]}, "root": {"formula": "sqrt(gpa)"}},
        "exclude": [{"when": "age < 18", "reason": "were minors", "if_missing": "keep"}],
    }
    text = build(data, described("root"), dataset).text
    for sentence in (
        "The students were surveyed in spring.",
        "only its last record was kept, which removed one record.",
        "if they were minors (n = 1); one student with missing values could not be assessed and was kept.",
        "This left five students.",
        "missing-data code were set to missing: one value of GPA.",
        "one value of GPA (valid range 0 to 4).",
        "Root was computed as the square root of GPA.",
    ):
        assert sentence in text


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("x / (y - 1) * 100", "computed as x / (y − 1) × 100."),
        ("x - (y + 1)", "computed as x − (y + 1)."),
        ("x >= 5", "coded 1 when x was at least 5 and 0 otherwise."),
        ("if_else(x not in [2, 4], 1, 2)", "coded 1 when x was not 2 or 4, and 2 otherwise."),
    ],
)
def test_a_formula_is_put_into_words(build, formula, words):
    built = build({"x": X, "y": X}, described("f"), {"aggregate": True, "variables": {"f": {"formula": formula}}})
    assert f"F was {words}" in built.text


def test_verbs_suit_a_plural_label(build):
    variables = {
        "x": {"label": "hourly wages", "unit": "dollars"},
        "y": {"label": "cylinders"},
        "f": {"label": "working hours", "formula": "x * 2"},
    }
    dataset = {"aggregate": True, "variables": variables, "exclude": [{"when": "y == 30"}]}
    text = build({"x": X, "y": X}, described("x", "f"), dataset, length="full").text
    assert "excluded if the value of cylinders was 30" in text
    assert "Hourly wages were expressed in dollars." in text
    assert "Working hours were computed as" in text


def test_the_ends_of_a_variable_have_the_same_decimals_in_each_group(build):
    built = build({"x": [2, 3, 7, 3.75, 5, 7], "g": list("aaabbb")}, described("x", by="g"))
    assert "3.00,2.00,7.00" in next(built.folder.rglob("main-means.csv")).read_text(encoding="utf-8")


def test_the_method_tells_of_a_row_skipped_under_the_names(build, tmp_path):
    (path := tmp_path / "units.csv").write_text("x,y\nlost,broken\n1,2\n3,5\n4,4\n")
    assert "The row under the column names held labels or units" in build(path, described("x")).text


def test_a_matrix_has_means_but_no_shape(build):
    matrix = {"n": 50, "variables": ["a", "b"], "correlations": [[0.3]], "means": [10, 0], "sds": [2, 3]}
    b = build(None, described("a", "b"), {"matrix": matrix}).results["descriptives"]["b"]
    assert (b["n"], b["mean"], b["sd"], b["median"], b["skew"]) == (50, 0, pytest.approx(3), None, None)


def test_the_tests_of_groups_agree_with_r(build):
    dataset = {"variables": {name: {"type": "categorical"} for name in ("item1", "item2", "fail")}}
    analyses = described("w", "item2", by="pass", tests=True) | {
        "three": {"like": "main", "by": "group", "variables": ["x", "item1"]},
        "few": {"like": "main", "variables": ["fail"], "where": "z > 0"},
    }
    built = build(DATA, analyses, dataset)
    found = {name: analysis["tests"] for name, analysis in built.results["analyses"].items()}
    assert_holds(found, ORACLE["group_tests"])
    assert found["main"]["item2"]["p_exact"] is None
    assert found["three"]["item1"]["p_exact"] == pytest.approx(ORACLE["wide_exact"], abs=0.01)
    assert "Fisher’s exact p" in built.text


@pytest.mark.needs_r
def test_the_r_script_agrees_on_the_tests(build):
    analyses = described("w", "group", by="pass", tests=True)
    analyses["three"] = {"like": "main", "by": "group", "variables": ["x", "w"]}
    output = build(DATA, analyses).refit()
    assert all(words in output for words in ("t squared", "chi-square", "eta squared", "pairwise p"))


def test_tests_need_groups(build):
    with pytest.raises(CovaryError, match='Add "by"'):
        build({"x": X}, described("x", tests=True))


def test_rounding_error_is_not_tested(build):
    built = build({"x": [0.3, 0.1 + 0.2, 0.3] * 2, "g": list("aaabbb")}, described("x", by="g", tests=True))
    assert main(built)["tests"] == {"x": None} and "could not be compared on x" in built.text


@pytest.mark.parametrize(("dataset", "hidden"), [({}, True), ({"aggregate": True}, False)])
def test_a_group_of_one_has_no_mean_even_by_subtraction(build, dataset, hidden):
    data = {"pay": [*X, 91.37], "g": ["north"] * 4 + ["south"] * 4 + ["isle"]}
    built = build(data, described("pay", by="g", tests=True), dataset, length="full")
    everything = built.text + (built.folder / "refit.R").read_text(encoding="utf-8")
    assert [number in everything for number in ("91.37", f"{np.mean(data['pay']):.2f}")] == [not hidden] * 2
    assert "14.50" in built.text and main(built)["tests"]["pay"]["difference"] == 14.5 - 3.75


def test_the_opening_describes_the_rows_that_were_analysed(build):
    data = {"y": [*X, 1000], "x": [3, 1, 4, 1, 5, 9, 2, 6, math.nan], "z": [2, 7, 1, 8, 2, 8, 1, 8, 3]}
    built = build(data, {"main": {"type": "regression", "outcome": "y", "predictors": ["x", "z"]}})
    assert f"1. Y 9.13 {np.std(X, ddof=1):.2f} — 2. X 3.88 2.75 .39 —" in built.text
    assert "N = 8 cases." in built.text
    assert built.results["descriptives"]["y"]["mean"] == pytest.approx(np.mean(data["y"]))


def test_a_matrix_is_the_one_table_of_its_variables(build):
    text = build(DATA, {"main": {"type": "correlation", "variables": list("xyz")}}, appendix="none").text
    assert text.count(f"{np.std(DATA['x'], ddof=1):.2f}") == 1 and "Table 2" not in text


def test_an_experiment_is_described_by_its_conditions(build):
    analyses = {"main": {"type": "regression", "outcome": "y", "predictors": ["group", "x"]}}
    text = build(DATA, analyses, {"variables": {"group": {"assigned": True}}}).text
    assert "Characteristics of the Cases by Group" in text and "C (n = 35)" in text and "Total (n = 80)" in text


def test_a_share_says_whom_it_is_of_when_some_have_no_value(build):
    text = build({"g": ["men"] * 3 + ["women"] * 5 + [None] * 2, "x": range(10)}, described("g")).text
    assert "Among the eight cases with a value for g, there were three men (38%) and five women (63%" in text


SCALE = {"variables": {"scale": {"items": ["x", "w", "item1", "pass"]}}}


def test_omega_and_the_item_analysis_agree_with_r(build):
    built, expected = build(DATA, described("scale"), SCALE), ORACLE["scale"]
    assert built.results["descriptives"]["scale"]["omega"] == pytest.approx(expected["omega"], abs=1e-5)
    assert_holds(built.results["descriptives"]["scale"]["items"], expected["items"])
    row = "item1 {r:.2f} {alpha:.2f}".format(**expected["items"]["item1"]).replace("0.", ".")
    assert row in built.text.partition("Appendix A Supplementary")[2]


@pytest.mark.needs_r
def test_the_r_script_agrees_on_omega(build):
    assert "agrees:  omega of scale" in build(DATA, described("scale"), SCALE).refit()


@pytest.mark.parametrize(("length", "opens"), [("brief", False), ("standard", True)])
def test_an_article_starts_with_its_own_table(build, length, opens):
    data = {"x": X, "y": X[::-1], "group": ["east", "west"] * 4}
    analyses = described("x", by="group") | {"model": {"type": "regression", "outcome": "y", "predictors": ["x"]}}
    text = build(data, analyses, length=length).text
    assert ("Y averaged" in text) == opens
    assert "Distribution of Y" in text
    assert "groups of four each: east and west" in text
