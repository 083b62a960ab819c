import numpy as np
import pytest

from analyses.correlation_oracle import cautions, main
from analyses.structural_oracle import DATA, DATASET, MODELS, assert_near, of_type
from covary.analyses.path import equations
from covary.errors import CovaryError


@pytest.fixture
def mediate(build):
    def run(x="age", mediators=("a1",), data=DATA, formats="html", keys=None, **report):
        analysis = {"type": "mediation", "x": x, "y": "c1", "mediators": list(mediators), **(keys or {})}
        return build(data, {"main": analysis}, formats=formats, **report)

    return run


def effect(built, x="age"):
    return main(built)["effects"][x]["c1"]


@pytest.mark.parametrize("name", of_type("mediation"))
def test_agrees_with_lm_and_a_plain_bootstrap(build, name):
    model = MODELS[name]
    built, resampled = build(DATA, {"main": model["spec"]}, DATASET, "json"), model["bootstrap"]
    assert_near(main(built), model["expected"], 1e-8)
    found = effect(built, resampled["x"])
    assert found["total"] == pytest.approx(main(built)["total"]["coefficients"][resampled["x"]]["b"])
    assert found["all_routes"]["se"] == pytest.approx(resampled["se"], rel=0.04)
    assert found["indirect_ci"] == pytest.approx(resampled["ci"], abs=0.15 * resampled["se"])


def test_serial_paths_have_the_letters_of_process(mediate):
    built = mediate(mediators=["a1", "b1"], keys={"serial": True})
    assert list(effect(built)["routes"]) == ["age > a1 > c1", "age > b1 > c1", "age > a1 > b1 > c1"]
    assert "With age held constant, a1 positively predicted b1, d21 = 0.40" in built.text
    assert all(f"{letter} = " in built.text for letter in ("a2", "b2", "c′", " c"))


def test_the_seed_fixes_the_interval(mediate):
    first, again, other = (effect(mediate(formats="json", seed=seed))["indirect_ci"] for seed in (1, 1, 2))
    assert first == again != other


def test_a_lower_confidence_narrows_every_interval(mediate):
    wide, built = mediate(formats="json"), mediate(confidence=0.9)
    for pick in (lambda b: effect(b)["indirect_ci"], lambda b: main(b)["total"]["coefficients"]["age"]["ci"]):
        assert pick(wide)[0] < pick(built)[0] < pick(built)[1] < pick(wide)[1]
    assert "95%" not in built.text


def test_the_interval_alone_decides(mediate):
    draws = {"bootstrap": 400}
    found = effect(mediate("sex", formats="json", keys=draws), "sex")
    assert found["indirect_ci"][0] < 0 < found["indirect"]
    unclear, clear = mediate("sex", keys=draws).text, mediate("sex", keys=draws, confidence=0.55).text
    assert "through a1 could not be distinguished from zero" in unclear
    assert "through a1 was positive, ab" in clear
    assert "so near zero" not in unclear + clear
    assert "so near zero" not in mediate(keys={"bootstrap": 100}, confidence=0.99).text


def test_a_limit_near_zero_gets_more_resamples_and_only_then_a_warning(mediate, monkeypatch):
    keys = {"bootstrap": 400}
    settled = mediate("sex", keys=keys, confidence=0.75)
    assert 400 < main(settled)["resampling"]["draws"] <= 100_000
    assert not effect(settled, "sex")["all_routes"]["borderline"]
    assert f"intervals from {main(settled)['resampling']['draws']:,} bootstrap resamples (Preacher" in settled.text
    assert "The number was raised from 400 because a confidence limit lay near zero." in settled.text
    assert "near zero" not in mediate(keys=keys).text
    assert "so near zero" not in settled.text
    assert main(mediate(keys=keys, formats="json"))["resampling"]["draws"] == 400
    monkeypatch.setattr(equations, "MAX_RESAMPLES", 400)
    assert "so near zero" in mediate("sex", keys=keys, confidence=0.75).text


def test_a_new_reference_level_turns_the_numbers_and_the_words(mediate):
    usual, turned = mediate("sex", ["b1"]), mediate("sex", ["b1"], keys={"reference": {"sex": "male"}})
    assert effect(turned, "sex")["indirect"] == pytest.approx(-effect(usual, "sex")["indirect"])
    means = {
        level: f"{level}s (M = {group['mean']:.2f})".replace("-", "−")
        for level, group in main(usual)["means"]["b1"].items()
    }
    assert f"higher among {means['male']} than among {means['female']}" in usual.text
    assert f"lower among {means['female']} than among {means['male']}" in turned.text
    assert "0 = male and 1 = female" in turned.text
    assert "Sex: male" not in turned.text


def test_a_two_valued_outcome_names_its_event(mediate):
    text = mediate(data=DATA | {"c1": ["yes" if value > 0 else "no" for value in DATA["c1"]]}).text
    assert "positively predicted the probability of being among cases coded “yes” for c1" in text
    assert "linear probability model" in text


def test_tiny_coefficients_keep_their_digits_and_are_told_in_a_round_unit(mediate):
    text = mediate(data=DATA | {"age": [value * 1000 for value in DATA["age"]]}).text
    assert "a1, which was 0.059 units higher for each 1,000-unit increase in age, a = 0.000059" in text


def test_opposed_effects_are_pointed_out(mediate):
    opposed = (np.array(DATA["c1"]) - 0.08 * np.array(DATA["age"])).tolist()
    assert "worked against each other" in mediate(data=DATA | {"c1": opposed}).text


@pytest.mark.parametrize(("ones", "warned"), [(3, True), (6, False)])
def test_resamples_that_cannot_be_fitted_are_reported(mediate, ones, warned):
    built = mediate(data=DATA | {"rare": [1] * ones + [0] * (160 - ones)}, keys={"control": ["rare"]})
    failed = main(built)["resampling"]["failed"]
    assert failed == pytest.approx(5000 * (1 - ones / 160) ** 160, abs=10, rel=0.2)
    assert ("failed-resamples" in cautions(built)) == warned
    assert "could not be fitted" in built.text
    assert f"from {5000 - failed:,} bootstrap resamples." in built.text


@pytest.mark.parametrize(
    ("mediators", "keys", "words"),
    [
        (["a1", "age"], {}, '"age" is named twice'),
        (["a1"], {"control": ["a1"]}, '"a1" is named twice'),
        ([], {}, '"mediators" is empty'),
        (["group"], {}, '"group" has 3 categories'),
        (["a1"], {"y": "twice"}, '"twice" is an exact linear function of "age"'),
        (["a1"], {"bootstrap": 10}, "bootstrap"),
        (["a1"], {"where": "age > 59"}, "too few cases"),
    ],
)
def test_refusals_name_the_cause(mediate, mediators, keys, words):
    with pytest.raises(CovaryError, match=words):
        mediate("age", mediators, DATA | {"twice": [2 * age for age in DATA["age"]]}, formats="json", keys=keys)


def test_the_diagram_letters_its_paths(mediate):
    built = mediate()
    total, direct = effect(built)["total"], effect(built)["direct"]
    assert f"Age to c1: c′ = {direct:.3f} (c = {total:.3f})" in built.unpainted.replace("\xa0", " ")


def test_each_category_of_x_has_its_own_letters(mediate):
    text = mediate("group").text
    assert all(f" {letter} = " in text for letter in ("a1", "a2", "c′1", "c′2", "c1", "c2"))


def test_the_categories_of_x_share_their_sentences(mediate):
    text = mediate("group", ["a1", "b1"]).text
    assert text.count("With group and the other mediator held constant") == 1
    assert text.count("The paths can be read as causal") == 1


def test_plural_labels_and_their_units_read_as_english(mediate):
    variables = {"age": {"label": "years of service", "unit": "years"}, "a1": {"label": "absences", "unit": "%"}}
    text = mediate(dataset={"variables": variables}, length="full").text
    assert "absences, which were 0.059 percentage points higher for each additional year of service" in text
    assert "for each additional percentage point of absences" in text
