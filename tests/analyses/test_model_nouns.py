"""The nouns and amounts that a model's prose finds for itself, where the spec gives none."""

import re

import numpy as np
import pytest

from analyses.model_prose import directions, sentence, sentences
from covary.apa.naming import dated_once

N = 200
RANDOM = np.random.default_rng(5)
X, Z, NOISE = RANDOM.normal(size=(3, N)).round(3)
FLAG = np.arange(N) % 2
ANSWER = np.array(["no", "yes"])


def regression(build, data, variables=None, report=None, **keys):
    analysis = {"type": "regression", "outcome": "y", "predictors": [name for name in data if name != "y"], **keys}
    return build(data, {"main": analysis}, {"cases": "adults", "variables": variables or {}}, **(report or {}))


@pytest.mark.parametrize(
    ("rules", "said"),
    [
        ({"label": "smoker"}, "higher among smokers .* than among nonsmokers"),
        ({"label": "married"}, "higher among married adults .* than among unmarried adults"),
        ({"label": "college degree"}, "adults with a college degree .* than among those without a college degree"),
        ({"label": "pain", "levels": {"no": "absent", "yes": "present"}}, "with pain .* than among those without "),
        ({"label": "country", "levels": {"no": "USA", "yes": "Norway"}}, r"in Norway \(.* in the USA \("),
        ({"label": "box"}, "higher among adults coded “yes” for box"),
        ({"groups": {"yes": "sons of miners", "no": "sons of clerks"}}, "sons of miners .* than among those of clerks"),
        ({"groups": {"yes": "sons of miners", "no": "wives of clerks"}}, "than among wives of clerks"),
    ],
)
def test_a_yes_becomes_a_noun_only_where_that_is_sure(build, rules, said):
    assert sentence(regression(build, {"y": FLAG + NOISE, "x": ANSWER[FLAG]}, {"x": rules}), said)


def test_a_kind_of_person_is_an_event(build):
    data = {"volunteer": ANSWER[(X + NOISE > 0).astype(int)], "x": X}
    built = build(data, {"main": {"type": "logistic", "outcome": "volunteer", "predictors": ["x"]}})
    assert re.search(rf"Of the 200 cases, {(X + NOISE > 0).sum()} \(\d+%\) were volunteers", built.text)
    assert sentence(built, "odds of being a volunteer were")


@pytest.mark.parametrize(
    ("rules", "said"),
    [
        ({"label": "income", "unit": "thousand dollars"}, "each additional thousand dollars of income,"),
        ({"label": "income", "unit": "thousands of dollars"}, "each additional thousand dollars of income,"),
        ({"label": "number of children", "unit": "children"}, "each additional child,"),
        ({"label": "quiz score", "unit": "points"}, "each one-point increase in quiz score,"),
    ],
)
def test_one_more_of_a_predictor(build, rules, said):
    assert sentence(regression(build, {"y": X + NOISE, "x": X}, {"x": rules, "y": {"unit": "days"}}), said)


@pytest.mark.parametrize("length", ["standard", "full"])
def test_only_a_full_report_narrates_a_selection(build, length):
    built = regression(build, {"y": X + 2 * Z + NOISE, "x": X, "z": Z}, report={"length": length}, select="forward")
    assert ("In turn, z entered, F(1, 198)" in built.text) == (length == "full")


def test_a_level_that_is_no_adjective_is_quoted(build):
    data = {"y": FLAG + NOISE, "x": np.array(["degree", "some college"])[FLAG]}
    assert sentence(regression(build, data), "in the “some college” group .* than in the “degree” group")


def test_the_groups_are_first_described_by_the_outcome(build):
    analyses = {
        "sample": {"type": "descriptives", "variables": ["x", "y"], "by": "z"},
        "main": {"type": "regression", "outcome": "y", "predictors": ["z"], "control": ["x"]},
    }
    assert "Y averaged" in build({"y": FLAG + NOISE, "x": X, "z": ANSWER[FLAG]}, analyses).text


@pytest.mark.parametrize("related", [True, False])
def test_cohen_is_cited_only_where_a_size_is_named(build, related):
    built = build({"x": X, "y": Z + related * X}, {"main": {"type": "correlation", "variables": ["x", "y"]}})
    assert ("Cohen" in built.text) == related


ARM = np.array(["placebo", "drug", "therapy"])[np.arange(N) % 3]


@pytest.mark.parametrize("sign", [1, -1])
def test_a_factor_under_a_nonsignificant_product_is_told_by_its_pairs(build, sign):
    data = {"y": (sign * 1.5 * (ARM == "therapy") + NOISE > 0).astype(int), "x": X, "arm": ARM}
    built = build(data, {"main": {"type": "logistic", "outcome": "y", "predictors": ["x*arm"]}})
    assert sentence(built, "no clear evidence")
    assert directions(sentence(built, "After Tukey’s adjustment.* in the therapy group"))[0] == sign


def test_the_test_of_a_last_step_is_given_once(build):
    data = {"y": X + (ARM == "therapy") + NOISE, "x": X, "arm": ARM}
    built = build(data, {"main": {"type": "regression", "outcome": "y", "blocks": [["x"], ["arm"]]}})
    assert sum("F(2, 196)" in each for each in sentences(built)) == 1
    assert sentence(built, "After Tukey’s adjustment")


def test_slopes_that_change_their_verdict_read_as_a_sentence(build):
    data = {"y": X * Z + NOISE, "x": X, "z": Z}
    built = regression(build, data, predictors=["x*z"], at=[-1, -0.001, 0.001, 1])
    assert sentence(built, "was negative when .*, but not significant at .*, or at .*, and positive at")


@pytest.mark.parametrize(("sign", "side"), [(1, "above"), (-1, "below")])
def test_a_full_report_says_why_a_case_is_influential(build, sign, side):
    data = {"y": np.append(X + NOISE, 4 + 5 * sign), "x": np.append(X, 4)}
    built = regression(build, data, report={"length": "full"})
    assert sentence(built, rf"^Case 201 (and Case \d+ )?had high leverage and lay well {side} the")
    assert not re.search(r"(Table|Figure) \d+ (gives|shows)", built.text)


def test_a_yes_among_other_answers_heads_its_column_alone(build):
    data = {"y": NOISE, "vote": np.array(["no", "yes", "undecided"])[np.arange(N) % 3]}
    assert (
        "Undecided (n = 66)" in build(data, {"main": {"type": "descriptives", "variables": ["y"], "by": "vote"}}).text
    )


THREE = np.arange(N) % 3
TOWN = np.array(["rural", "suburban", "urban"])[THREE]


@pytest.mark.parametrize("gap", [0, 1])
def test_unequal_slopes_are_told_beside_a_curve(build, gap):
    built = regression(build, {"y": X**2 + gap * THREE * X + NOISE / 2, "town": TOWN, "x": X})
    assert sentence(built, "between x and y was curved")
    told = "The slope of x also differed by town (highest in the urban group and lowest in the rural group), F(2, 194)"
    assert (told in built.text) == bool(gap)


@pytest.mark.parametrize(("sign", "product"), [(1, "x*town"), (-1, "x*town"), (1, "town*x")])
def test_a_slope_under_a_nonsignificant_product_is_told_for_every_group(build, sign, product):
    built = regression(build, {"y": sign * X + THREE + NOISE, "x": X, "town": TOWN}, predictors=[product])
    assert sentence(built, "no clear evidence")
    assert directions(sentence(built, "^In the rural group")) == [sign]
    assert directions(sentence(built, "^The slope was .* in the suburban group.* in the urban group")) == [sign]
    assert sentence(built, "^At the mean of x, y was highest")
    assert "compared on average over the others in it" in built.text


def test_the_differences_between_two_factors_are_tabled_once(build):
    data = {"y": FLAG * THREE + NOISE, "x": ANSWER[FLAG], "town": TOWN}
    assert regression(build, data, predictors=["x*town"]).text.count("Simple Differences by") == 1


@pytest.mark.parametrize(
    ("label", "levels", "said"),
    [
        ("vote", ["no", "undecided", "yes"], "among adults whose vote was “yes,” .* lowest in the “no” group"),
        ("dose", ["high", "low", "medium"], "at the low dose, and lowest at the high dose"),
        ("exercise", ["frequent", "never", "often"], "in the “never” group, and lowest in the “frequent” group"),
    ],
)
def test_three_levels_are_named_as_a_person_would(build, label, levels, said):
    rules = {label: {"levels": dict(zip("abc", levels, strict=True))}}
    assert sentence(regression(build, {"y": THREE + NOISE, label: np.array(list("abc"))[THREE]}, rules), said)


def test_a_unit_that_the_label_names_is_not_repeated(build):
    rules = {"x": {"label": "years of service", "unit": "years"}, "y": {"label": "tenure", "unit": "years"}}
    text = regression(build, {"y": X + NOISE, "x": X}, rules).text
    assert "Tenure (years)" in text
    assert "service (years)" not in text


def test_an_appendix_table_does_not_repeat_the_title_of_the_main_one(build):
    data = {"y": ANSWER[(X + NOISE > 0).astype(int)], "x": X, "z": Z}
    analysis = {"type": "logistic", "outcome": "y", "predictors": ["x", "z"], "crude": True}
    text = build(data, {"main": analysis}).text
    assert "Coefficients of the Logistic Regression Predicting Y " in text
    assert "Predicting Y:" not in text


@pytest.mark.parametrize("assigned", [True, False])
def test_doses_are_counted_as_groups(build, assigned):
    data = {"y": NOISE, "dose": np.array(["low", "high"])[FLAG]}
    analyses = {"main": {"type": "descriptives", "variables": ["y"], "by": "dose"}}
    text = build(data, analyses, {"variables": {"dose": {"assigned": assigned}}}).text
    assert "formed two groups of 100 each by dose" in text


@pytest.mark.parametrize("kind", ["logistic", "ordinal", "multinomial"])
def test_unequal_slopes_are_told_for_categories_too(build, kind):
    latent = 2 * X**2 + 3 * (2 * FLAG - 1) * X + NOISE
    y = np.array(list("abc"))[np.digitize(latent, [1] if kind == "logistic" else [0, 3])]
    data = {"y": y, "x": X, "z": ANSWER[FLAG]}
    rules = {"y": {"levels": {level: level for level in sorted(set(y.tolist()))}}}
    keys = {"event": "b"} if kind == "logistic" else {"show": ["marginal-effects"]}
    built = build(
        data, {"main": {"type": kind, "outcome": "y", "predictors": ["x", "z"], **keys}}, {"variables": rules}
    )
    assert sentence(
        built, r"^The slope of x (was (also )?higher among cases coded “yes” .*|(also )?differed by z,) χ²\(\d\)"
    )
    assert ("Each Category of Y Other Than “" in built.text) == (kind == "multinomial")


@pytest.mark.parametrize(
    ("labels", "subject", "said"),
    [
        (["trust in 1960", "hope in 1960"], "morale in 1960", ["trust", "hope"]),
        (["trust in 1960", "hope in 1965"], "morale in 1960", ["trust in 1960", "hope in 1965"]),
        (["trust at Time 1", "trust at Time 2"], "", ["trust at Time 1", "Time 2"]),
        (["trust in 1960", "trust in banks"], "morale in 1960", ["trust in 1960", "trust in banks"]),
    ],
)
def test_an_occasion_is_named_once(labels, subject, said):
    assert dated_once(labels, subject) == said


def test_a_path_that_robust_errors_undo_is_told_in_the_main_text(build):
    x = np.sign(X) * X**2
    noise = NOISE * np.abs(x)
    noise -= np.polyval(np.polyfit(x, noise, 1), x)
    slope = 2.5 * noise.std() / (x.std() * N**0.5)  # a classical t of about 2.5
    data = {"x": x, "m": slope * x + noise, "y": Z}
    text = build(data, {"main": {"type": "mediation", "x": "x", "y": "y", "mediators": ["m"]}}).text
    main, _, appendix = text.rpartition("Supplementary Results")
    assert "from x to m would no longer be significant" in main
    assert "no longer" not in appendix
    assert "A departure counted as a problem only if" in appendix
    assert "A dash marks a test" not in appendix
