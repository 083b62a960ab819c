"""What a report says of its sample, and of what a control or an unusual case changed."""

import re

import numpy as np
import pytest
from scipy import stats

RANDOM = np.random.default_rng(11)
A, B, C, D, Z = RANDOM.normal(size=(5, 120))
# Twelve controls with two rows each, and eight patients with twelve.
PERSON = np.repeat(np.arange(20), [2] * 12 + [12] * 8)
NESTED = {"person": PERSON, "arm": np.where(PERSON < 12, "control", "patient"), "age": 20 + PERSON, "x": A}
NESTED["y"] = B + RANDOM.normal(size=20)[PERSON]
NOUNS = {"arm": {"groups": {"control": "controls", "patient": "patients"}}, "person": {"label": "girl"}}
MODELS = [{"type": "multilevel", "group": "person"}, {"type": "regression", "cluster": "person"}]


def regression(*predictors, **keys):
    return {"main": {"type": "regression", "outcome": "y", "predictors": list(predictors), **keys}}


@pytest.mark.parametrize("keys", MODELS)
def test_what_is_constant_within_clusters_is_counted_once_for_each(build, keys):
    built = build(NESTED, regression("x", "arm", "age", **keys), {"cases": "observations", "variables": NOUNS})
    assert "Among the 20 girls, 12 (60%) were controls and eight (40%) were patients" in built.text
    assert "Age 20 29.50" in built.text and "X 120 " in built.text and "Control 12 60.0" in built.text
    assert "N = 120 observations from 20 girls. For arm and age, each girl is counted once" in built.text
    assert built.results["descriptives"]["arm"]["counts"] == {"control": 24, "patient": 96}


def test_nouns_that_may_be_for_rows_do_not_count_clusters(build):
    variables = NOUNS | {"person": {"label": "clinic"}}
    text = build(NESTED, regression("x", "arm", **MODELS[0]), {"cases": "adults", "variables": variables}).text
    assert "The 20 clinics formed two groups by arm: control (n = 12, 60%) and patient (n = 8, 40%" in text


def test_what_varies_within_clusters_is_counted_by_rows(build):
    data = NESTED | {"arm": ["control", "patient"] * 60}
    assert "There were 60 controls" in build(data, regression("x", "arm", **MODELS[0]), {"variables": NOUNS}).text


def test_a_declared_table_counts_the_clusters_of_a_model_once(build):
    table = {"table": {"type": "descriptives", "variables": ["age", "y"], "by": "arm"}}
    text = build(NESTED, table | regression("x", **MODELS[0]), {"variables": NOUNS}).text
    assert "Number of girls 12 8 20 Age 25.50 (3.61) 35.50 (2.45) 29.50 (5.92)" in text


@pytest.mark.parametrize(("terms", "opens"), [(["f*g"], False), (["f"], True)])
def test_a_factorial_design_is_described_by_its_cells(build, terms, opens):
    data = {"y": A, "f": ["low", "high"] * 60, "g": ["red", "green", "blue"] * 40}
    text = build(data, regression(*terms), {"variables": {"f": {"assigned": True}}}).text
    assert ("Y averaged" in text) == opens


@pytest.mark.parametrize(("sign", "older", "higher"), [(1, "older", "higher"), (-1, "younger", "lower")])
def test_two_groups_are_compared_in_plain_words(build, sign, older, higher):
    shift = sign * np.tile([0, 3], 60)
    data = {"age": 30 + A + shift, "score": np.where(C > 1.5, np.nan, B + shift), "sex": ["men", "women"] * 60}
    spec = {"type": "descriptives", "variables": ["age", "score"], "by": "sex", "tests": True}
    text, gaps = build(data, {"main": spec}).text, C > 1.5
    assert f"Women were {older} than men" in text and f"Score was {higher} on average among women" in text
    assert "A positive d marks a higher mean among women." in text
    assert f"Values were missing for score (n = {gaps.sum()}); each statistic used the available values." in text
    assert f"Missing {gaps[::2].sum()} {gaps[1::2].sum()}" in text


def test_the_method_names_only_the_imputation_that_was_done(build):
    text = build({"y": A, "x": [np.nan] * 10 + list(B[10:])}, regression("x", missing="impute", imputations=5)).text
    assert "predictive mean matching" in text and "logistic models" not in text and "its share" not in text
    assert f"Y 110 {A[10:].mean():.3f} 10 {A[:10].mean():.3f}" in text
    data = {"y": A, "x": [""] * 10 + ["on", "off"] * 55}
    text = build(data, regression("x", missing="impute", imputations=5)).text
    assert "with logistic models." in text and "predictive mean matching" not in text


def test_a_logarithm_and_a_source_are_not_told_twice(build):
    dataset = {"variables": {"l": {"formula": "log2(assets)", "label": "log assets"}}}
    dataset |= {"description": "The data come from a survey.", "source": "Fox, J. (2019). *A book*. Sage."}
    text = build({"y": A, "assets": np.exp(B)}, regression("l"), dataset).text
    assert "Assets were log-transformed (base 2)." in text
    for label, told in (("log total assets", "Total assets were log-t"), ("size", "Size was computed as the base-2")):
        variables = {"l": {"formula": "log2(assets)", "label": label}}
        assert told in build({"y": A, "assets": np.exp(B)}, regression("l"), {"variables": variables}).text
    assert "The data come from a survey. We used the data as published by Fox (2019)." in text


def test_the_counts_of_an_outcome_call_out_the_table(build):
    text = build({"y": np.where(A > 0, "high", "low"), "x": B}, regression("x", type="logistic", event="high")).text
    assert "had high y (Table 1)." in text


def test_partials_tell_what_the_control_changed(build):
    data = {"a": A + 2 * D, "b": B + 2 * D + Z, "c": C + 2 * D - Z, "e": Z + RANDOM.normal(size=120) / 2, "z": Z}
    analyses = {"all": {"type": "correlation", "variables": list("abcez")}}
    analyses["held"] = {"type": "correlation", "variables": list("abce"), "control": ["z"]}
    built = build(data, analyses)
    before, after = (f"{built.results['analyses'][key]['pairs']['b']['c']['r']:.2f}"[1:] for key in analyses)
    assert "With z held constant, four of the six correlations led to the same conclusions as before" in built.text
    assert f"was in that between b and c, from {before} to {after}" in built.text
    assert "no longer significant between b and e" in built.text
    assert "Zero-Order Correlations" in built.text and "|r|s = " in built.text


@pytest.mark.parametrize(("weakest", "told"), [(0.21, True), (0.4, False)])
def test_chance_is_raised_only_where_adjustment_would_matter(build, weakest, told):
    rows = [[0.5], [0.5, 0.5], [0.5, 0.5, weakest], [0.5, 0.5, 0.4, 0.05]]
    dataset = {"matrix": {"n": 100, "variables": list("abcde"), "correlations": rows}}
    text = build(None, {"main": {"type": "correlation", "variables": list("abcde")}}, dataset).text
    assert ("The correlation between c and d would not survive adjustment" in text) == told
    assert "The correlation between d and e was not significant" in text


def test_hypotheses_come_before_the_correlations_that_nobody_predicted(build):
    hypotheses = {"H1": {"text": "they agree", "test": "main.pairs.a.b", "expect": "positive"}}
    hypotheses["H2"] = {"text": "they do not", "test": "main.pairs.a.c", "expect": "negligible", "within": 0.4}
    analyses = {"main": {"type": "correlation", "variables": list("abc")}}
    text = build({"a": A, "b": A + C, "c": C}, analyses, hypotheses=hypotheses).text
    assert text.index("supporting Hypothesis 2") < text.index("correlation between b and c")


@pytest.mark.parametrize(("noise", "verdict"), [(0.2, "no longer significant"), (0.6, "still significant")])
def test_groups_are_compared_again_without_an_outlier(build, noise, verdict):
    y = A + B * np.tile([noise, 0.2], 60)
    y[0] += 30
    spec = {"type": "relationship", "x": "x", "y": "y", "by": "sex"}
    text = build({"x": A, "y": y, "sex": ["women", "men"] * 60}, {"main": spec}).text
    overall, women = (f"{stats.pearsonr(A[rows], y[rows])[0]:.2f}"[1:] for rows in (slice(1, None), slice(2, None, 2)))
    assert text.index(f"Without this case, the correlation would be {overall}") < text.index("within-group")
    assert (
        f"Without Case 1, the correlation was {women} among women, and the difference between groups was {verdict}"
        in text
    )
    assert "A squared term did not" not in text and "showed no problems" not in text


@pytest.mark.parametrize("skewed", [True, False])
def test_a_skewed_pair_gets_its_rank_correlation_and_no_reassurance(build, skewed):
    x, y = (np.exp(1.5 * A), np.exp(-1.5 * A + B / 2)) if skewed else (A, B - np.polyval(np.polyfit(A, B, 2), A) - A)
    y[x.argmin()] *= 20 if skewed else 1
    text = build({"x": x, "y": y}, {"main": {"type": "relationship", "x": "x", "y": "y"}}).text
    assert (f"was −{-stats.spearmanr(x, y).statistic:.2f} for ranks".replace("0.", ".") in text) == skewed
    assert ("so Pearson’s r understates this association" in text) == skewed
    assert ("A squared term did not" in text) != skewed


@pytest.mark.parametrize(
    ("slope", "far", "ending"),
    [(1, -8.3, ", and would become significant."), (0, 9, ", and would no longer be significant."), (3, -6, ".")],
)
def test_an_outlier_is_said_to_change_significance_only_if_it_does(build, slope, far, ending):
    x, y = np.append(A, 9), np.append(stats.zscore(slope * A + B - np.polyfit(A, B, 1)[0] * A), far)
    text = build({"x": x, "y": y}, {"main": {"type": "correlation", "variables": ["x", "y"]}}).text
    assert f"rather than {np.corrcoef(x, y)[0, 1]:.2f}".replace("0.", ".").replace("-", "−") + ending in text


@pytest.mark.parametrize(("r", "reversed_too"), [(0.12, True), (-0.12, False)])
def test_every_partial_that_changed_its_sign_is_named(build, r, reversed_too):
    rows = [[0.3], [r, 0.8], [0.7, 0.7, 0.5]]
    dataset = {"matrix": {"n": 100, "variables": list("abcz"), "correlations": rows}}
    analyses = {"all": {"type": "correlation", "variables": list("abc")}}
    text = build(None, analyses | {"held": {"like": "all", "control": ["z"]}}, dataset).text
    assert f"reversed the sign of the correlation between a and b{' and between a and c' * reversed_too}." in text


TRIAL = {"y": [1, 0, 0, 0] * 15 + [1, 0] * 30, "aid": ["no"] * 60 + ["yes"] * 60, "x": B}


@pytest.mark.parametrize(
    ("label", "told"),
    [("relapse", "The observed rate of relapse was 25% among"), ("y", "coded 1 for y made up 25% of")],
)
def test_a_trial_opens_with_its_event_in_each_arm(build, label, told):
    variables = {"aid": {"assigned": True}, "y": {"label": label}}
    text = build(TRIAL, regression("aid", "x", type="logistic"), {"variables": variables}).text
    assert told in text and "X averaged" not in text
    assert "1 15 (25.0) 30 (50.0) 45 (37.5)" in text and "proportion coded 1" not in text
    assert "Aid was assigned at random." in text


def test_a_trial_with_no_event_opens_with_its_sizes(build):
    data = TRIAL | {"y": ["red", "green", "blue"] * 40, "aid": ["cash"] * 60 + ["loan"] * 60}
    built = build(data, regression("aid", "x", type="multinomial"), {"variables": {"aid": {"assigned": True}}})
    assert "two groups of 60 each by aid" in built.text and "X averaged" not in built.text
    assert "one of two aid conditions: cash or loan" in built.text


def test_a_note_counts_once_only_what_its_table_holds(build):
    text = build(NESTED, regression("x", "arm", **MODELS[0]), {"variables": NOUNS}).text
    assert "N = 120 cases from 20 girls." in text and "counted once" not in text


@pytest.mark.parametrize(
    ("keys", "told"), [({"expect": "negligible", "within": 0.4}, True), ({"expect": "nonzero"}, False)]
)
def test_the_method_tells_of_a_test_of_equivalence(build, keys, told):
    hypotheses = {"H1": {"text": "it is so", "test": "main.coefficients.x", **keys}}
    text = build({"y": A, "x": B}, regression("x"), hypotheses=hypotheses).text
    assert ("Hypothesis 1 was given a test of equivalence, which required the 90% confidence" in text) == told


def test_each_median_stands_beside_its_variable(build):
    data = {"pay": np.exp(A) ** 1.5, "debt": np.exp(np.sort(A)) ** 1.5, "y": C}
    text = build(data, regression("pay", "debt"), {"variables": {"pay": {"unit": "dollars"}}}).text
    assert re.search(r"Pay \(Mdn = \$[\d.]+\) and debt \(Mdn = [\d.]+\) were positively skewed", text)


@pytest.mark.parametrize("length", ["brief", "standard"])
def test_an_article_only_names_the_variables_that_differed(build, length):
    shift = np.tile([0, 1], 60)
    data = {"a": A + shift, "b": B + 3 * shift, "c": np.repeat(C[:60], 2), "g": ["red", "blue"] * 60}
    data["d"] = D + 2 * shift
    spec = {"type": "descriptives", "variables": list("abcd"), "by": "g", "tests": True}
    built = build(data, {"main": spec}, length=length)
    assert ("The groups differed significantly in b, d, and a (Table 1)." in built.text) == (length == "brief")
    assert ("lower on average" in built.text) == ("no significant difference" in built.text) == (length != "brief")
    assert "Red <br>(<i>n</i>" in built.unpainted


@pytest.mark.parametrize(("other", "ends"), [(A, "0.00 119.00"), (PERSON, "0 119")])
def test_whole_extremes_take_decimals_only_beside_others_that_have_them(build, other, ends):
    assert f"59.50 {ends} " in build({"y": np.arange(120), "x": other}, regression("x")).text


@pytest.mark.parametrize("cited", [True, False])
def test_exhibits_that_move_to_the_front_of_the_appendix_have_a_heading(build, cited):
    analyses = {"main": {"type": "correlation", "variables": list("abc")}}
    text = build(
        {"a": A, "b": B, "c": C}, analyses, discussion="See {{ table main.pairs }}." if cited else "None."
    ).text
    assert ("Supplementary Results Results Cited in the Main Text Table A1 Correlations" in text) == cited
    assert ("Results Cited" in text) == cited
