"""A finding or a failed check is told with its direction, its units and its cause."""

import numpy as np
import pytest

from analyses.model_prose import directions, sentence, sentences
from covary.report.page import running_head

N = 240
RANDOM = np.random.default_rng(11)
X, Z, W, NOISE = RANDOM.normal(size=(4, N)).round(3)
FLAG = np.arange(N) % 2
SEX = np.array(["men", "women"])[FLAG]
both_ways = pytest.mark.parametrize("sign", [1, -1])


def model(build, data, variables=None, kind="regression", **keys):
    analysis = {"type": kind, "outcome": "y", **keys}
    if "blocks" not in keys:
        analysis.setdefault("predictors", [name for name in data if name != "y"])
    return build(data, {"main": analysis}, {"cases": "adults", "variables": variables or {}})


@both_ways
def test_a_reversed_sign_is_traced_to_the_predictor_that_causes_it(build, sign):
    data = {"y": sign * (3 * Z - (X + 2 * Z)) + NOISE / 2, "x": X + 2 * Z, "z": Z, "w": W}
    told = sentence(model(build, data), "^Taken alone, x correlated")
    assert directions(told) == [int(np.sign(np.corrcoef(data["x"], data["y"])[0, 1]))] == [sign]
    assert "chiefly z, reversed the sign" in told


@both_ways
def test_unequal_slopes_say_which_group_gains(build, sign):
    built = model(build, {"y": sign * FLAG * X + NOISE / 2, "sex": SEX, "x": X}, predictors=["sex"], control=["x"])
    gainer, other = ("women", "men")[::sign]
    assert sentence(built, f"^With increasing x, y among {gainer} thus rose relative to that among {other}")


@both_ways
def test_slopes_of_one_sign_are_told_in_their_units(build, sign):
    rules = {"y": {"unit": "dollars"}, "x": {"label": "length of service", "unit": "years"}}
    built = model(build, {"y": sign * X * (2 + 2 * FLAG) + NOISE, "x": X, "sex": SEX}, rules, predictors=["x*sex"])
    assert sentence(built, "was stronger among women than among men")
    told = sentence(
        built, r"^With each additional year of service, predicted y \w+ by \$[12]\.\d+ among men.* by \$[34]\."
    )
    assert directions(told) == [sign]


@both_ways
def test_a_curve_is_given_its_shape(build, sign):
    told = sentence(model(build, {"y": sign * X**2 + NOISE / 2, "x": X}), "The slope went from")
    first, last = told.partition("went from ")[2].split(" to ")
    assert (first.startswith("−"), last.startswith("−")) == (sign == 1, sign == -1)


@both_ways
def test_a_main_effect_is_worded_as_its_simple_differences_are(build, sign):
    later = np.arange(N) // (N // 2)
    data = {"y": sign * FLAG * later * 3 + NOISE, "sex": SEX, "site": np.array(["east", "west"])[later]}
    built = model(build, data, predictors=["sex*site"])
    assert directions(sentence(built, "^The main effect of sex .* among women than among men")) == [sign]
    assert directions(sentence(built, r"^In the west group, .* among women than among men \(Ms")) == [sign]
    assert sentence(built, "^The groups did not differ significantly in the east group")


def test_null_steps_share_their_words(build):
    noise = NOISE - np.linalg.lstsq(np.c_[X, Z, W, FLAG], NOISE)[0] @ [X, Z, W, FLAG]
    built = model(build, {"y": X + noise, "x": X, "z": Z, "w": W}, blocks={"X": ["x"], "Other": ["z"], "W": ["w"]})
    assert sentence(built, "^In Step 1, x accounted")
    assert sentence(built, r"^In Step 2 \(Other\), z did not")
    assert sentence(built, "^Nor did w in Step 3, ")


def test_a_logarithm_of_base_two_is_told_by_doublings(build):
    rules = {"size": {"label": "firm size"}, "x": {"formula": "log2(size)"}}
    data = {"y": RANDOM.poisson(np.exp(1 + X / 2)), "size": 2**X}
    assert sentence(model(build, data, rules, "count", predictors=["x"]), "higher for each doubling of firm size")


def test_the_outcome_is_counted_once_and_first(build):
    data = {"y": np.array(["no", "yes"])[1 * (np.median(X + NOISE) < X + NOISE)], "x": X, "z": Z}
    built = model(build, data, {"y": {"label": "survival"}}, "logistic")
    assert built.text.count("Of the 240 adults, 120 (50%) survived") == 1
    assert not any("survived" in each for each in sentences(built))


def test_a_sure_departure_is_named_even_where_it_is_harmless(build):
    skewed = model(build, {"y": X + RANDOM.gamma(4, size=N), "x": X})
    assert skewed.results["analyses"]["main"]["diagnostics"]["shapiro"]["p"] < 0.01
    assert sentence(skewed, "checks showed .*nonnormal residuals")
    assert sentence(model(build, {"y": X + NOISE, "x": X}), "^Diagnostic checks showed no problems")


def test_an_interaction_is_retested_beside_a_curve_in_all_the_imputations(build):
    x = np.where(np.arange(N) % 7, X, np.nan)
    built = model(build, {"y": X**2 + NOISE, "x": x, "w": X + Z}, predictors=["x*w"], missing="impute", imputations=5)
    rival = built.results["analyses"]["main"]["rivals"]["x*w"]
    assert rival["test"]["df"][1] < N - 6  # one dataset would have 235
    assert sentence(built, "With the square of x in the model, the interaction")


@pytest.mark.parametrize(
    ("title", "head"),
    [
        ("Social Correlates of Life Expectancy in the United States", "Social Correlates of Life Expectancy"),
        ("Sleep and Mood: A Study of Two Thousand Adults in Three Cities", "Sleep and Mood"),
        ("Aaaaaaaaaaaaaaaaaaaaaaa Bbbbbbbbbbbbbbbbbbbbb Cccccccccc", "Aaaaaaaaaaaaaaaaaaaaaaa Bbbbbbbbbbbbbbbbbbbbb"),
    ],
)
def test_a_running_head_ends_with_a_phrase(title, head):
    assert running_head(title) == head


def test_an_event_with_no_noun_is_counted_beside_its_findings(build):
    told = sentences(model(build, {"y": 1 * (X + NOISE > 0), "x": X, "z": Z}, kind="logistic"))
    assert told[0].startswith("Y was recorded as 1 for ")
    assert "the odds of this outcome" in told[1]


def test_a_hypothesized_contrast_leads_and_takes_the_place_of_pairs(build):
    level = np.arange(N) % 3
    analysis = {"type": "regression", "outcome": "y", "predictors": ["g"]}
    analysis["contrasts"] = {"later": {"g[mid]": 0.5, "g[top]": 0.5}}
    hypothesis = {"text": "later levels would score higher", "test": "main.contrasts.later", "expect": "positive"}
    data = {"y": level + NOISE, "g": np.array(["base", "mid", "top"])[level]}
    told = sentences(build(data, {"main": analysis}, hypotheses={"H1": hypothesis}))
    assert told[0].startswith("As predicted (Hypothesis 1), in a planned contrast, y was higher on average in the mid")
    assert not any("Tukey" in each for each in told)


@pytest.mark.parametrize(("few", "printed"), [(2, False), (30, True)])
def test_the_opening_table_gives_no_correlation_with_a_rare_value(build, few, printed):
    data = {"y": X + NOISE + 9 * (np.arange(N) < few), "x": X, "rare": 1 * (np.arange(N) < few)}
    table = model(build, data).text.partition("Table 1 Descriptive")[2].partition("Note.")[0]
    assert f"{np.corrcoef(data['y'], X)[0, 1]:.2f}"[1:] in table
    assert (f" {np.corrcoef(data['y'], data['rare'])[0, 1]:.2f}".replace("0.", ".") in table) == printed


@both_ways
def test_a_difference_under_a_product_of_factors_is_averaged_and_not_called_an_effect(build, sign):
    person = np.arange(N) // 3
    data = {
        "id": person,
        "arm": np.array(["control", "drug"])[person % 2],
        "y": sign * (person % 2) + NOISE + X[person],
    }
    data["visit"] = np.array(["baseline", "middle", "last"])[np.arange(N) % 3]
    built = model(build, data, {"arm": {"assigned": True}}, "multilevel", predictors=["arm*visit"], group="id")
    told = sentence(built, "^Averaged over visit, y was .* in the drug condition")
    assert directions(told) == [sign]
    assert f"b = {built.results['analyses']['main']['pairwise']['arm']['drug - control']['b']:.2f}" in told.replace(
        "−", "-"
    )
    assert "had an effect" not in built.text


def test_lost_rows_are_blamed_on_the_variables_of_the_model_that_lost_them(build):
    data = {"y": X + NOISE, "x": np.where(np.arange(N) < 20, np.nan, X), "z": np.where(np.arange(N) > 179, np.nan, Z)}
    analyses = {"all": {"type": "correlation", "variables": ["y", "x", "z"]}}
    analyses["main"] = {"type": "regression", "outcome": "y", "predictors": ["x"]}
    assert "the other 20 (8%) had missing data on x." in build(data, analyses).text


def test_robust_errors_name_the_hypothesis_that_they_overturn(build):
    few, noise = 1.0 * (np.arange(N) < 12), np.where(np.arange(N) % 2, 1, -1) * np.abs(NOISE)
    hypothesis = {"text": "the few would score higher", "test": "main.coefficients.x", "expect": "positive"}
    analyses = {"main": {"type": "regression", "outcome": "y", "predictors": ["x"]}}
    for gap, overturned in ((2.5, True), (20, False)):
        y = gap * few + (noise - noise[:12].mean()) * np.where(few, 6, 1)
        built = build({"y": y, "x": few}, analyses, hypotheses={"H1": hypothesis})
        assert ("The verdict on Hypothesis 1 thus depends on assuming equal variances." in built.text) == overturned


def test_a_main_effect_can_be_named_among_the_terms(build):
    data = {"y": FLAG + NOISE, "sex": SEX, "site": np.array(["east", "west"])[np.arange(N) // (N // 2)]}
    hypothesis = {"text": "the sexes would differ", "test": "main.terms.sex", "expect": "nonzero"}
    analyses = {"main": {"type": "regression", "outcome": "y", "predictors": ["sex*site"]}}
    assert sentence(build(data, analyses, hypotheses={"H1": hypothesis}), "^As predicted .* the main effect of sex")


@both_ways
def test_a_difference_in_words_has_an_interval_of_its_own_sign(build, sign):
    built = model(build, {"y": sign * X + NOISE, "x": X}, {"y": {"unit": "points"}, "x": {"unit": "years"}})
    low, high = sorted(map(abs, built.results["analyses"]["main"]["coefficients"]["x"]["ci"]))
    told = sentence(built, "for each additional year of x")
    assert f"95% CI [{low:.2f}, {high:.2f}]" in told
    assert directions(told) == [sign]


def test_a_conditional_estimate_says_what_is_held_constant(build):
    data = {"y": 2 * FLAG + X * (1 + FLAG) + NOISE, "x": X, "sex": SEX, "z": Z}
    built = model(build, data, predictors=["x*sex"], control=["z"])
    assert sentence(built, "^At the mean level of x, y was higher among women than among men with z held constant, b")
    assert "X × sex (women)" in built.text


def test_the_categories_of_an_outcome_are_counted_by_their_nouns(build):
    rules = {"y": {"groups": {"a": "owners", "b": "renters", "c": "lodgers"}}}
    built = model(build, {"y": np.array(list("abc"))[np.arange(N) % 3], "x": X}, rules, "multinomial")
    assert "Of the 240 adults, 80 (33%) were owners, 80 (33%) renters, and 80 (33%) lodgers" in built.text
