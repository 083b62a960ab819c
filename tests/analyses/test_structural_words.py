"""Every direction and significance word, in both directions."""

import re

import numpy as np
import pytest

from analyses.correlation_oracle import main
from analyses.structural_reader import number, prose, statements

PATHS = {"m": ["x"], "y": ["x", "m"]}
SPECS = {
    "mediation": {"type": "mediation", "x": "x", "y": "y", "mediators": ["m"]},
    "path": {"type": "path", "paths": PATHS},
    "sem": {"type": "sem", "measures": {"m": ["m1", "m2", "m3"]}, "paths": PATHS},
}


def chain(a, b, direct, groups=False, n=120):
    """The noise is orthogonal, so a path of 0 is plainly not significant."""
    noise = np.linalg.qr(np.column_stack([np.ones(n), np.arange(n) % 2, np.random.default_rng(1).normal(size=(n, 6))]))
    _, split, graded, *errors = noise[0].T * np.sqrt(n)
    x = split if groups else graded
    m = 0.6 * a * x + errors[0]
    data = {"x": np.where(x > 0, "treated", "control") if groups else x, "m": m}
    indicators = {f"m{i}": m + 0.4 * errors[i + 1] for i in (1, 2, 3)}
    return data | indicators | {"y": 0.5 * b * m + 0.7 * direct * x + errors[1]}


@pytest.mark.parametrize("kind", SPECS)
@pytest.mark.parametrize(
    ("signs", "groups"),
    [
        *(((1, 1, 1), False), ((-1, -1, -1), False), ((1, -1, 0), False), ((0, 0, 0), False)),
        *(((1, -1, 1), True), ((-1, 1, -1), True), ((0, 1, 0), True)),
    ],
)
def test_each_verdict_is_that_of_its_numbers(build, kind, signs, groups):
    built = build(chain(*signs, groups), {"main": SPECS[kind] | {"bootstrap": 200}})
    told = list(statements(prose(built)))
    for one in told:
        assert one.shown in (None, one.said), one
        assert one.said * number(one.printed) >= 0, one
    a, b, direct = signs
    assert {one.said for one in told} >= {a, b, direct, a * b}


def random_study(random, n=150):
    """Any of the three types, on causes that raise, lower or leave alone each later variable."""
    levels = random.choice([0, 2, 3])
    codes = np.arange(n) % levels if levels else random.normal(size=n)
    data = {"x": codes, "w": random.normal(size=n), "u": random.normal(size=n)}
    for name in ("m1", "m2", "m3", "y"):
        causes = np.array([*data.values(), data["x"] * data["w"]])
        score = random.choice([-0.4, 0, 0, 0.4], len(causes)) @ causes + random.normal(size=n)
        data[name] = score / score.std() * random.choice([1, 1.5])
    data |= {f"i{i}": data["y"] + random.normal(0, 0.6, n) for i in (1, 2, 3)}
    data["x"] = np.array(["first", "second", "third"])[codes] if levels else codes
    kind = random.choice(["mediation", "moderated", "path", "sem"])
    if kind in ("path", "sem"):
        names = ["x", "w", "u", "m1", "m2", "m3", "y"]
        paths = {y: [x for x in names[:i] if x == names[i - 1] or random.random() < 0.4] for i, y in enumerate(names)}
        spec = {"type": str(kind), "paths": {y: paths[y] for y in names[random.integers(3, 6) :]}}
        return data, spec | ({"measures": {"y": ["i1", "i2", "i3"]}} if kind == "sem" else {})
    spec = SPECS["mediation"] | {"mediators": ["m1", "m2", "m3"][: random.integers(1, 4)]}
    spec["control"] = ["u"][: random.integers(2)]
    if kind == "mediation":
        return data, spec | {"serial": bool(random.integers(2))}
    data["w"] = np.where(data["w"] > 0, "urban", "rural") if random.integers(2) else data["w"]
    stages = [stage for stage in ("a", "b", "direct") if random.integers(2)] or ["a"]
    return data, spec | {"moderator": "w", "moderates": stages}


def records(value):
    """Every estimate of the results, with its verdict: by its p, or else by its interval."""
    if isinstance(value, dict) and value.get("ci") and None not in value["ci"] and "b" in value:
        significant = value["p"] < 0.05 if "p" in value else value["ci"][0] * value["ci"][1] > 0
        yield value | {"verdict": significant * np.sign(value["b"])}
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from records(inner)


def counted(phrase):
    words = ["none", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
    some, *total = (
        words.index(word) if word in words else int(word) for word in re.split(" of the |all ", phrase) if word
    )
    return some, total[0] if total else some


@pytest.mark.parametrize("seed", range(24))
def test_every_sentence_of_a_random_report_is_true_of_its_results(build, seed):
    random = np.random.default_rng(seed)
    data, spec = random_study(random)
    built = build(data, {"main": spec | {"bootstrap": 200}}, length=str(random.choice(["brief", "standard", "full"])))
    found, sentences = main(built), prose(built)
    every = list(records(found))
    for one in statements(sentences):
        margin = 0.5001 * 10 ** -len(one.printed.partition(".")[2])
        sizes = [(each["verdict"], each.get(key)) for each in every for key in ("b", "beta", "std")]
        verdicts = {verdict for verdict, size in sizes if size is not None and abs(size - number(one.printed)) < margin}
        assert verdicts & ({-1, 1} if one.said is None else {one.said}), one
        assert one.shown is None or (one.shown != 0 if one.said is None else one.shown == one.said), one
    rows = [each["coefficients"] for each in found.get("equations", {}).values()] or found["regressions"]
    paths = [each for each in records(rows) if each.get("beta", 0) is not None]
    totals = list(records([effect["all_routes"] for row in found["effects"].values() for effect in row.values()]))
    share = r"(all \w+|\w+ of the \w+)"
    for pattern, estimates in (
        (rf"^{share} paths w\w+ significant", paths),
        (rf"for {share} indirect effects", totals),
    ):
        for told in filter(None, (re.search(pattern, sentence.lower()) for sentence in sentences)):
            assert counted(told[1]) == (sum(bool(each["verdict"]) for each in estimates), len(estimates)), told


@pytest.mark.parametrize(
    ("kind", "blocks"),
    [
        ("mediation", "paths effects diagram tables checks"),
        ("path", "fit paths diagram paths_table effects checks"),
        ("sem", "fit measurement diagram measurement_tables paths"),
    ],
)
def test_a_project_can_extend_each_released_block(build, kind, blocks):
    own = "".join(f"{{% block {b} %}}{{{{ super() }}}}<p>Our own {b}.</p>{{% endblock %}}" for b in blocks.split())
    templates = {f"{kind}/results.html.j2": f'{{% extends "covary/{kind}/results.html.j2" %}}{own}'}
    text = build(chain(1, 1, 1), {"main": SPECS[kind] | {"bootstrap": 100}}, templates=templates).text
    assert all(f"Our own {block}." in text for block in blocks.split())
    assert "The indirect effect of x on y through m was positive" in text


MEDIATION = SPECS["mediation"] | {"bootstrap": 200}


def test_the_plan_names_a_variant(build):
    text = build(chain(1, 1, 1), {"main": MEDIATION, "other": {"like": "main", "control": ["m1"]}}).text
    assert text.count("The model was also fitted with m1 as a control.") == 1


@pytest.mark.parametrize("groups", [True, False])
def test_partially_standardized_effects_are_not_headed_beta(build, groups):
    text = build(chain(1, 1, 1, groups), {"main": MEDIATION}).text
    assert ("Partially standardized" in text) == groups
    assert ("β = standardized effect" in text) != groups


@pytest.mark.parametrize(("assigned", "wanted"), [(True, True), (True, False), (False, False)])
def test_means_that_the_first_table_has_are_given_only_on_request(build, assigned, wanted):
    spec = MEDIATION | ({"show": ["means"]} if wanted else {})
    text = build(chain(1, 1, 1, True), {"main": spec}, {"variables": {"x": {"assigned": assigned}}}).text
    assert ("The means are not adjusted" in text) == (wanted or not assigned)


def test_an_estimate_near_zero_has_the_decimals_of_its_error(build):
    data = chain(1, 1, 0.0005)
    assert "c′ = 0.00, 95% CI" in build(data, {"main": MEDIATION}).text
    assert "c′ = 0.0070, 95% CI" in build(chain(1, 1, 1) | {"y": chain(1, 1, 1)["y"] / 100}, {"main": MEDIATION}).text


@pytest.mark.parametrize("unequal", [True, False])
def test_unequal_variance_is_followed_by_what_robust_errors_show(build, unequal):
    data = chain(1, 1, 1, n=400)
    data["m"] = 2 * data["x"] + (data["m"] - 0.6 * data["x"]) * np.exp(0.5 * unequal * data["x"])
    text, _, appendix = build(data, {"main": MEDIATION}).text.rpartition("Supplementary Results")
    assert ("may be inaccurate. With robust (HC3)" in text) == unequal
    assert ("every significant path remained so" in appendix) != unequal


def test_paths_that_robust_errors_undo_are_counted_and_then_named(build):
    x, z, noise = np.random.default_rng(2).normal(size=(3, 400))
    causes = np.column_stack([np.ones(400), x**3, z**3])
    noise *= np.abs(x**3) + np.abs(z**3)
    noise -= causes @ np.linalg.lstsq(causes, noise)[0]
    y = noise + causes[:, 1:] @ (2.5 * noise.std() / (20 * causes[:, 1:].std(axis=0)))  # classical ts of about 2.5
    text = build({"x": x**3, "z": z**3, "y": y}, {"main": {"type": "path", "paths": {"y": ["x", "z"]}}}).text
    assert "two paths to y would no longer be significant: those from x and z." in text
