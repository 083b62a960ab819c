"""Ordinal, multinomial and count models, and logistic ones with robust errors: numbers, words, checks and refusals."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from analyses.correlation_oracle import cautions, main
from analyses.model_prose import directions, sentence, sentences
from analyses.models_oracle import assert_within
from benchmarks.outcomes import simulate, sound
from covary.comparing.changes import changes_between
from covary.errors import CovaryError
from covary.models import maximized

R = json.loads((Path(__file__).parents[1] / "oracle/outcomes.json").read_bytes())
DATA = {name: np.array(values) for name, values in R["data"].items()}
OUTCOMES = {"ordinal": "rating", "multinomial": "choice", "count": "count", "logistic": "event"}
SURVEY = {"weights": "w", "weight_type": "sampling", "cluster": "site"}
new_types = pytest.mark.parametrize("kind", ["ordinal", "multinomial", "count"])
both_ways = pytest.mark.parametrize("sign", [1, -1])


def spec(kind, **keys):
    own = {"exposure": "time"} if kind == "count" else {}
    return {"type": kind, "outcome": OUTCOMES[kind], "predictors": ["x", "z", "g"], **own, **keys}


@pytest.fixture
def fit(build):
    def run(kind, changed=None, dataset=None, report=None, page=False, **keys):
        data, formats = DATA | (changed or {}), "html" if page else "json"
        return build(data, {"main": spec(kind, **keys)}, dataset, formats, **(report or {}))

    return run


def slopes(found, kind):
    return found["coefficients"]["car"] if kind == "multinomial" else found["coefficients"]


@pytest.mark.parametrize(
    ("kind", "case", "keys"),
    [
        *((kind, "plain", {}) for kind in OUTCOMES),
        *((kind, "survey", SURVEY) for kind in OUTCOMES),
        ("count", "poisson", {"family": "poisson"}),
        ("logistic", "risks", {"effect": "risk-ratio"}),
        ("logistic", "weighted", SURVEY | {"cluster": None}),
    ],
)
def test_r_gives_the_same_numbers(fit, kind, case, keys):
    assert_within(main(fit(kind, **{key: value for key, value in keys.items() if value})), R[kind][case], 2e-4)


@new_types
def test_neither_the_scale_nor_the_origin_of_a_predictor_matters(fit, kind):
    plain, far = (main(fit(kind, {"x": DATA["x"] * scale + shift})) for scale, shift in ((1, 0), (1e5, 1.7e12)))
    assert slopes(far, kind)["x"]["b"] * 1e5 == pytest.approx(slopes(plain, kind)["x"]["b"], rel=1e-6)
    assert_within(far["terms"], plain["terms"], 1e-4)


@new_types
def test_a_frequency_weight_repeats_its_row(fit, build, kind):
    times = np.arange(240) % 3
    repeated = build({name: own.repeat(times) for name, own in DATA.items()}, {"main": spec(kind)}, formats="json")
    assert main(fit(kind, {"w": times}, weights="w", weight_type="frequency"))["fit"] == main(repeated)["fit"]


def test_another_reference_gives_the_same_model(fit):
    bus, car = (main(fit("multinomial", reference={"choice": level})) for level in ("bus", "car"))
    assert list(car["coefficients"]) == ["bus", "walk"]
    assert car["coefficients"]["bus"]["x"]["b"] == pytest.approx(-bus["coefficients"]["car"]["x"]["b"])
    assert_within(car["probabilities"], bus["probabilities"], 1e-6)


@pytest.mark.parametrize("kind", ["ordinal", "multinomial"])
def test_predicted_probabilities_add_up_inside_their_intervals(fit, kind):
    points = [{"x": x, "z": 0, "g": "b"} for x in (40, 900)]
    for point in main(fit(kind, predict=points))["predictions"]:
        shares = point["probabilities"].values()
        assert sum(share["probability"] for share in shares) == pytest.approx(1)
        assert all(0 <= share["ci"][0] <= share["probability"] <= share["ci"][1] <= 1 for share in shares)


@new_types
@pytest.mark.needs_r
def test_r_refits_everything(build, kind):
    contrast = {"b": {"g[b]": 1, "g[a]": -0.5, "g[c]": -0.5}}
    analyses = {
        "main": spec(kind, predictors=["x", "g*z"], crude=True, contrasts=contrast),
        "small": spec(kind, predictors=["x"]),
        "weighted": spec(kind, weights="w", weight_type="sampling"),
        "survey": spec(kind, **SURVEY),
        "imputed": spec(kind, predictors=["gaps", "g"], missing="impute", imputations=5),
        "both": {"type": "comparison", "models": ["small", "main"]},
    }
    built = build(DATA | {"gaps": np.where(np.arange(240) % 7, DATA["x"], np.nan)}, analyses)
    assert "likelihood ratio, main" in built.refit()
    assert 0 < slopes(built.results["analyses"]["imputed"], kind)["gaps"]["fmi"] < 0.5


@pytest.mark.needs_r
def test_r_refits_risk_ratios_and_survey_data(build):
    built = build(DATA, {"risks": spec("logistic", effect="risk-ratio"), "survey": spec("logistic", **SURVEY)})
    assert "DeLong" in built.refit()
    risk, odds = (own["coefficients"]["x"] for own in built.results["analyses"].values())
    assert (risk["odds_ratio"], odds["risk_ratio"], odds["df"]) == (None, None, 39)
    assert built.results["analyses"]["survey"]["fit"]["auc_ci"] is None


@both_ways
@pytest.mark.parametrize(
    ("kind", "subject", "response"),
    [
        ("ordinal", "odds of a higher rating", "probability of a value of 3 or higher"),
        ("multinomial", "odds of “car” rather than “bus”", "probability of “car”"),
        ("count", "the rate of count was", "rate of count per 1,000 units of time"),
    ],
)
def test_the_words_follow_the_sign(fit, kind, subject, response, sign):
    hypothesis = {"text": "x would raise it", "test": f"main.coefficients.{'car.' * (kind == 'multinomial')}x"}
    report = {
        "hypotheses": {"H1": hypothesis | {"expect": "positive"}},
        "discussion": f"{{{{ {hypothesis['test']} }}}}",
    }
    built = fit(kind, {"x": sign * DATA["x"]}, report=report, page=True)
    told, moved, c = sentence(built, subject), sentence(built, "^As x went"), slopes(main(built), kind)["x"]
    ratio = c["odds_ratio"] or c["rate_ratio"]
    assert told.startswith("As predicted" if sign == 1 else "Contrary to")
    assert directions(told.replace(subject, "")) == [sign]
    assert f"{abs(ratio - 1):.0%}" in told
    assert directions(moved.replace(response, "")) == [sign, -sign][: 1 + (kind == "multinomial")]
    start, end = (
        float(number) for number in re.search(f"{response} \\w+ from ([\\d.]+)%? to ([\\d.]*\\d)", moved).groups()
    )
    assert np.sign(end - start) == sign
    assert re.search(rf"Discussion (OR|IRR) = {str(ratio)[:3]}", built.text)


@both_ways
def test_the_declared_order_sets_the_direction(fit, sign):
    levels = ["poor", "fair", "good", "great"]
    dataset = {"variables": {"rating": {"levels": levels[::sign]}}}
    built = fit("ordinal", {"rating": np.array(levels)[DATA["rating"] - 1]}, dataset, page=True, predictors=["x"])
    assert directions(sentence(built, "the odds|The odds").replace("odds of a higher", "")) == [sign]
    assert f"favors the categories toward “{levels[::sign][-1]}" in built.text


def test_an_equation_tells_only_of_the_terms_that_matter_overall(fit):
    built = fit("multinomial", {"noise": np.arange(240) % 2}, page=True, predictors=["x", "noise"])
    assert [each for each in sentences(built) if "noise, " in each] == [sentence(built, "not significantly associated")]


def test_the_equations_of_a_table_share_their_decimals(build):
    rng = np.random.default_rng(3)
    x = rng.normal(size=2000) * 3
    y = (np.outer(x, [0, 0.03, 0.5]) + rng.gumbel(size=(2000, 3))).argmax(axis=1)
    built = build({"y": y, "x": x}, {"main": {"type": "multinomial", "outcome": "y", "predictors": ["x"]}})
    assert list(map(len, re.findall(r"Intercept .*? X −?0\.(\d+)", built.text))) == [3, 3]


@new_types
def test_diff_tells_of_a_lost_effect(fit, kind):
    changes = changes_between(fit(kind).results, fit(kind, {"x": np.roll(DATA["x"], 3)}).results)
    lost = [change.text for change in changes if change.is_conclusion and "no longer significant" in change.text]
    assert any(re.search("the coefficient of x( for (car|walk))? is", text) for text in lost), changes


@both_ways
def test_odds_that_are_not_proportional_are_given_at_each_cut(build, sign):
    rng = np.random.default_rng(2)
    g, z = rng.integers(0, 2, 1500), rng.normal(size=1500)
    latent = 0.5 * z + rng.logistic(size=1500)
    y = 0 + (latent > -1.5) + (latent + sign * 1.2 * g > 0.8)
    built = build({"y": y, "g": g, "z": z}, {"main": {"type": "ordinal", "outcome": "y", "predictors": ["g", "z"]}})
    assert cautions(built) == ["non-proportional"]
    assert "The odds ratios for g differed along the scale (Table" in built.text
    low, high = map(float, re.findall(r"\d\.\d\d", sentence(built, "the ratio was")))
    assert (low, high) == pytest.approx([own["g"]["odds_ratio"] for own in main(built)["cuts"].values()], abs=0.005)
    assert np.log(high / low) == pytest.approx(sign * 1.2, abs=0.35)
    assert "Diagnostic checks showed no" not in built.text


def test_a_sure_but_slight_departure_from_proportional_odds_is_no_caution(build):
    rng = np.random.default_rng(2)
    g, latent = rng.integers(0, 2, 12_000), rng.logistic(size=12_000)
    data = {"y": 0 + (latent > -1) + (latent + 0.25 * g > 1), "g": g}
    built = build(data, {"main": {"type": "ordinal", "outcome": "y", "predictors": ["g"]}}, formats="json")
    assert main(built)["brant"]["p"] < 0.01
    assert cautions(built) == []


@pytest.mark.parametrize("word", ["more", "less"])
def test_too_many_or_too_few_zeros(build, word):
    rng = np.random.default_rng(1)
    y = rng.poisson(8, 600) * (rng.random(600) > 0.3) if word == "more" else rng.geometric(0.3, 600)
    built = build({"y": y, "x": rng.normal(size=600)}, {"main": {"type": "count", "outcome": "y", "predictors": ["x"]}})
    assert cautions(built) == ["zeros"]
    assert f"A count of 0 was {word} common than the model expected, at {np.mean(y == 0):.0%} against" in built.text


def test_counts_without_overdispersion_get_the_poisson_model(fit):
    even = {"count": np.random.default_rng(1).binomial(8, 0.5, 240), "time": np.ones(240)}
    built, asked = fit("count", even, page=True), main(fit("count", even, family="poisson"))
    assert main(built) == asked | {"dispersion": 0}
    assert "reduced to a Poisson model" in built.text


@new_types
def test_a_curve_is_a_caution_that_names_the_logarithm(build, kind):
    data = sound(kind, 800, np.array([1.2, 0]), np.random.default_rng(1))
    built = build(
        data | {"x0": np.exp(data["x0"] * 0.7)}, {"main": {"type": kind, "outcome": "y", "predictors": ["x0"]}}
    )
    assert "nonlinearity" in cautions(built)
    assert "taking the logarithm removed the curve" in built.text


def test_risks_above_one_are_a_caution(fit):
    built = fit("logistic", {"event": DATA["x"] + DATA["z"] > 50}, page=True, effect="risk-ratio", predictors=["x"],
                predict={"x": 65})  # fmt: skip
    assert "impossible-risks" in cautions(built)
    assert main(built)["predictions"][0]["probability"] == 1


@pytest.mark.parametrize(("rarest", "raised"), [(9, True), (10, False)])
def test_a_rare_category_needs_five_cases_a_slope(fit, rarest, raised):
    built = fit("multinomial", {"choice": ["air"] * rarest + [*DATA["choice"][rarest:]]}, predictors=["x", "z"])
    assert ("few-events" in cautions(built)) == raised


def test_an_empty_category_is_named(fit):
    dataset = {"variables": {"rating": {"levels": {0: "none", 1: "few", 2: "some", 3: "many", 4: "all"}}}}
    assert "recorded as “none,” so the model leaves that category out" in fit("ordinal", None, dataset, page=True).text


@pytest.mark.parametrize("kind", ["ordinal", "count"])
def test_a_tiny_group_is_not_described(fit, kind):
    rows = np.flatnonzero((DATA["rating"] == 2) & (DATA["count"] > 0))[:2]
    built = fit(kind, {"g": np.where(np.isin(np.arange(240), rows), "rare", DATA["g"])}, page=True)
    cells = re.findall(r">Rare</td>(.*?)</tr>", built.unpainted.partition('<section id="results-')[2], re.S)
    assert cells
    assert not [row for row in cells if re.search(r"\d\.\d|\d%", re.sub("<.*?>", "", row, flags=re.S))]
    assert not [each for each in sentences(built) if "rare" in each and re.search(r"\d\.\d|\d%", each)]


def test_a_cut_with_a_tiny_side_is_not_shown(fit):
    assert list(main(fit("ordinal", {"rating": np.r_[5, 5, DATA["rating"][2:]]}, predictors=["x"]))["cuts"]) == list(
        "234"
    )


IN_B = DATA["g"] == "b"


@pytest.mark.parametrize(
    ("kind", "changed", "keys", "message"),
    [
        ("ordinal", {}, {"outcome": "choice"}, 'no declared order. List its "levels"'),
        ("ordinal", {}, {"outcome": "event"}, 'only the values "0" and "1" here. Use "type: logistic"'),
        ("ordinal", {}, {"outcome": "time"}, 'the limit is 30. Use "type: regression"'),
        ("ordinal", {"rating": np.where(IN_B, 4, DATA["rating"])}, {}, '"g" predicts the outcome perfectly'),
        ("ordinal", {"rating": np.digitize(DATA["x"], [45, 55])}, {}, '"x" predicts the outcome perfectly'),
        ("ordinal", {}, {"event": "2"}, '"event" is for an outcome with two values'),
        ("ordinal", {}, {"weights": "w", "weight_type": "precision"}, 'no "precision" weights'),
        ("multinomial", {"choice": np.where(IN_B, "car", DATA["choice"])}, {}, 'no cases where "g" is b'),
        (
            "multinomial",
            {"choice": np.where(DATA["x"] > 58, "air", DATA["choice"])},
            {"predictors": ["z", "x"]},
            '"x" pr',
        ),
        ("multinomial", {"choice": ["air", *DATA["choice"][1:]]}, {}, "has fewer than 3 cases"),
        ("count", {}, {"outcome": "w"}, "not a whole number of 0 or more for case 1"),
        ("count", {"count": DATA["count"] - 1}, {}, "not a whole number of 0 or more"),
        ("count", {}, {"outcome": "choice"}, "a count is a number"),
        ("count", {"count": DATA["count"] * ~IN_B}, {}, '"g" predicts a count of 0 perfectly'),
        ("count", {"time": np.r_[0, DATA["time"][1:]]}, {}, '"time" is not above 0 for case 1'),
        ("logistic", {"event": DATA["event"] * ~IN_B}, {"effect": "risk-ratio"}, '"g" predicts the absence'),
        ("logistic", {}, {"outcome": "rating"}, 'Use "type: ordinal" or'),
        ("logistic", {}, {"outcome": "choice", "type": "regression"}, 'Use "type: multinomial", or give it numbers'),
        ("logistic", {}, {"estimator": "firth", "cluster": "site"}, "has no robust errors"),
    ],
)
def test_refusals(fit, kind, changed, keys, message):
    with pytest.raises(CovaryError, match=message):
        fit(kind, changed, **keys)


@pytest.mark.parametrize("wild", [1e4, -1e6])
def test_one_wild_value_gives_a_caution_and_no_warning(fit, wild):
    changed = {"z": np.r_[wild, DATA["z"][1:]], "count": np.r_[3, DATA["count"][1:]]}
    assert "influence" in cautions(fit("count", changed))


@new_types
def test_a_last_guess_is_never_printed(fit, kind, monkeypatch):
    monkeypatch.setattr(maximized, "newton", lambda _, start, **__: (start, False))
    monkeypatch.setattr(maximized._Objective, "search", lambda _, start, *__: start)
    with pytest.raises(CovaryError, match="did not converge"):
        fit(kind)


@new_types
def test_sound_models_are_covered_and_seldom_cautioned(kind):
    """With few models, so the bounds are wide. The benchmarks have the full simulation."""
    covered, cautioned = simulate(kind, 400, 20)
    assert 0.88 <= covered < 1
    assert cautioned <= 0.1
