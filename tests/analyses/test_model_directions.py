"""Every word of direction and of significance in a model's prose, each way round. No test here quotes a sentence."""

import re

import numpy as np
import pytest

from analyses.model_prose import directions, is_null, sentence

N = 240
RANDOM = np.random.default_rng(6)
AGE, PAY, MOOD, IDLE, NOISE = RANDOM.normal(size=(5, N)).round(3)
LUCK = RANDOM.uniform(size=N)
WOMAN, HOME = np.arange(N) % 2, np.arange(N) % 3
DATA = {
    "age": AGE,
    "pay": PAY,
    "mood": MOOD,
    "idle": IDLE,
    "sex": np.array(["men", "women"])[WOMAN],
    "home": np.array(["city", "rural", "town"])[HOME],
}
both_ways = pytest.mark.parametrize("sign", [1, -1])
both_families = pytest.mark.parametrize("kind", ["regression", "logistic"])


@pytest.fixture
def fit(build):
    def run(kind, signal, predictors=(), data=DATA, dataset=None, **keys):
        y = signal + NOISE if kind == "regression" else (1 / (1 + np.exp(-signal)) > LUCK) * 1
        spec = {"type": kind, "outcome": "y", "predictors": list(predictors), **keys}
        return build(data | {"y": y}, {"main": spec}, dataset)

    return run


@both_ways
@both_families
def test_slopes(fit, kind, sign):
    built = fit(kind, sign * (1.5 * AGE - PAY), ["age", "pay", "idle"])
    assert directions(sentence(built, r"\bage\b.*CI")) == [sign, -sign]
    null = sentence(built, r"\bidle\b.*CI")
    assert (is_null(null), directions(null)) == (True, [])


@both_ways
def test_a_slope_in_units(fit, sign):
    units = {"variables": {"age": {"unit": "years"}, "y": {"unit": "words"}}}
    said = sentence(fit("regression", sign * AGE, ["age"], dataset=units), r"year of age")
    assert (is_null(said), directions(said)) == (False, [sign])


@both_ways
def test_the_other_event_turns_the_odds(fit, sign):
    built = fit("logistic", 1.5 * AGE, ["age"], event=int(sign > 0))
    assert directions(sentence(built, r"\bage\b.*OR = ")) == [sign]


@both_families
@pytest.mark.parametrize(("reference", "other", "sign"), [("men", "women", 1), ("women", "men", -1)])
def test_two_groups(fit, kind, reference, other, sign):
    said = sentence(fit(kind, 2 * WOMAN - 1, ["sex"], reference={"sex": reference}), r"among women")
    assert directions(said)[0] == sign
    assert said.index(f"among {other}") < said.index(f"among {reference}")


@both_ways
def test_three_groups(fit, sign):
    said = sentence(fit("regression", sign * 2.0 * (HOME == 1), ["home"]), r"(higher|lower) in the \w+ group")
    first = said.index("rural") < said.index("city")
    assert directions(said)[0] == (sign if first else -sign)


@both_ways
@both_families
def test_simple_slopes(fit, kind, sign):
    built = fit(kind, sign * AGE * (3 * WOMAN - 1.5), ["age*sex"])
    assert not is_null(sentence(built, "depended on"))
    assert directions(sentence(built, r"among men.*among women")) == [-sign, sign]


@both_ways
def test_regions_of_significance(fit, sign):
    assert directions(sentence(fit("regression", sign * AGE * MOOD, ["age*mood"]), r"\d%\)")) == [-sign, sign]


@both_families
def test_a_product_that_is_not_there(fit, kind):
    assert is_null(sentence(fit(kind, AGE, ["age*idle"]), r"depended on idle"))


@both_ways
def test_curves(fit, sign):
    assert directions(sentence(fit("regression", sign * AGE**2, ["age^2"]), "peak|minimum")) == [-sign, -sign, sign]
    assert directions(sentence(fit("regression", sign * (AGE + 6) ** 2, ["age^2"]), "more and more")) == [sign]


@both_ways
def test_an_outlier(fit, sign):
    built = fit("regression", AGE + sign * 12 * (np.arange(N) == 6), ["age"])
    assert directions(sentence(built, "Case 7 was an outlier")) == [sign]


@both_families
def test_steps(fit, kind):
    built = fit(kind, 1.5 * AGE + PAY, blocks=[["age"], ["idle"], ["pay"]])
    assert [is_null(sentence(built, f"Step {number}")) for number in (1, 2, 3)] == [False, True, False]


@both_families
@pytest.mark.parametrize("slope", [0, 1.5])
def test_the_whole_model(fit, kind, slope):
    assert is_null(sentence(fit(kind, slope * AGE, ["age", "idle"]), r"F\(2, 237\)|χ²\(2\)")) == (not slope)


@pytest.mark.parametrize("gap", [0, 2])
def test_groups_equations(fit, gap):
    built = fit("regression", AGE * (1 + gap * WOMAN), ["age"], by="sex")
    assert is_null(sentence(built, "Chow")) == (not gap)
    assert not gap or re.search(r"It was \S+ among men and \S+ among women", sentence(built, "slope of age differed"))


@both_ways
@pytest.mark.parametrize("growth", [1, -1])
def test_a_slope_of_one_sign_that_grows_or_fades(fit, sign, growth):
    built = fit("regression", sign * AGE * (3 + growth * 0.7 * MOOD), ["age*mood"])
    assert directions(sentence(built, "^The association .* at higher values of mood"))[0] == growth
    built = fit("regression", sign * AGE * (3 + growth * 1.5 * (HOME == 1)), ["age*home"])
    assert directions(sentence(built, "^The association was .* in the rural group than in the city")) == [growth]


@both_ways
def test_a_curve_that_levels_off(fit, sign):
    assert directions(sentence(fit("regression", sign * (AGE - AGE.max()) ** 2 / 4, ["age^2"]), "less and less")) == [
        -sign
    ]


@both_ways
def test_cases_that_act_together(fit, sign):
    data = DATA | {"age": np.append([4, -4], AGE[2:])}
    built = fit("regression", np.append([sign * 7, sign * -7], 0 * AGE[2:]), ["age"], data)
    said = sentence(built, "depended on two")
    assert directions(said) == ([sign, -sign] if said.index("Case 1") < said.index("Case 2") else [-sign, sign])


@pytest.mark.parametrize(("sign", "verb"), [(1, "rose"), (-1, "strengthened")])
def test_a_slope_that_a_later_step_uncovers(fit, sign, verb):
    data = DATA | {"pay": AGE + PAY}
    built = fit("regression", sign * (3 * AGE - 1.5 * data["pay"]), data=data, blocks=[["age"], ["pay"]])
    assert verb in sentence(built, "later predictors")


@pytest.mark.parametrize(("sign", "phrase"), [(1, "at high as at low"), (-1, "at low as at high")])
def test_where_the_spread_is_wider(fit, sign, phrase):
    assert phrase in sentence(fit("regression", 9 * AGE + 2 * IDLE * np.exp(sign * AGE), ["age"]), "was unequal")


@both_ways
def test_a_list_of_groups(fit, sign):
    dose = np.arange(N) % 5
    built = fit("regression", sign * 3.0 * (dose == 4), ["dose"], {"dose": [f"D{k}" for k in dose]})
    said = sentence(built, "After Tukey")
    higher = said.index("D4") < said.index("D0")
    assert directions(said)[0] * (1 if higher else -1) == sign


@both_ways
def test_predictors_beyond_the_first_few(fit, sign):
    data = dict(zip("abcdefg", np.random.default_rng(2).normal(size=(7, N)), strict=True))
    built = fit("regression", sum(data.values()) + (sign - 1) * (data["e"] + data["f"] + data["g"]), list(data), data)
    assert directions(sentence(built, "with e, f, and g")) == [sign]


@both_ways
def test_an_assigned_amount(fit, sign):
    built = fit("regression", sign * AGE, ["age"], dataset={"variables": {"age": {"assigned": True}}})
    assert directions(sentence(built, "effect on y")) == [sign]


@both_ways
def test_probabilities(fit, sign):
    assert directions(sentence(fit("logistic", sign * 1.5 * AGE, ["age"]), "Averaged over")) == [sign]
