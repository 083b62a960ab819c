"""Hypotheses, and where the plan of a report puts each table, figure and detail."""

import re

import numpy as np
import pytest

from covary.errors import CovaryError
from covary.findings.verdicts import Direction

# By hand: b = 0.8 and SE = sqrt(0.12), on 3 df. R's qt gives the 90% interval [−0.015, 1.615].
SMALL = {"x": [1, 2, 3, 4, 5], "y": [1, 3, 2, 5, 4]}
_random = np.random.default_rng(4)
_x, _w, _noise = _random.normal(size=(3, 200))
_w -= np.polyval(np.polyfit(_x + _noise, _w, 1), _x + _noise)
DATA = {"x": _x, "w": _w, "y": _x + _noise}
MAIN = {"type": "regression", "outcome": "y", "predictors": ["x"]}
PAIRS = {"type": "correlation", "variables": ["y", "x", "w"]}
OWN = """
<p>The finding {{ see("table coefficients", "figure influence") }}.</p>
{% call table("coefficients", "coefficients of mine") %}{% endcall %}
{% call figure("residuals", "residuals of mine", "Alt.", main="full") %}{% endcall %}
{% call detail() %}<p>A detail ({{ cite("wright1934") }}).</p>
{% call figure("influence", "influence of mine", "Alt.") %}{% endcall %}{% endcall %}
"""
TEMPLATES = {"regression/results.html.j2": OWN, "regression/appendix.html.j2": ""}


def hypothesis(test, expect, **more):
    return {"H1": {"text": "it would be so", "test": test, "expect": expect, **more}}


def test_each_direction_has_its_own_words():
    words = ("higher", "positive", "positively", "increase", "increased", "rose", "more", "above", "larger", "stronger")
    assert tuple(getattr(Direction.of(0.1), word) for word in words) == words
    assert [getattr(Direction.of(-0.1), word) for word in words] == [
        *("lower", "negative", "negatively", "decrease", "decreased", "fell", "less", "below", "smaller", "weaker")
    ]
    assert Direction.UP.opposite is Direction.DOWN


@pytest.mark.parametrize(
    ("test", "expect", "within", "verdict", "words"),
    [
        ("main.coefficients.x", "positive", None, "supported", r"As predicted \(Hypothesis 1\)|so, was supported"),
        ("main.coefficients.x.b", "negative", None, "contradicted", "Contrary to Hypothesis 1|was contradicted"),
        ("main.fit", "nonzero", None, "supported", r"As predicted \(Hypothesis 1\)|so, was supported"),
        ("pairs.pairs.w.y", "positive", None, "not-supported", "Hypothesis 1(, that it would be so,)? was not supp"),
        ("pairs.pairs.w.y", "negligible", 0.2, "supported", r"lay within .*±\.20.* 90% CI \[−\.12, \.12\], supporting"),
        ("pairs.pairs.w.y", "negligible", 0.1, "not-supported", "Hypothesis 1 was not supported: The interval"),
        ("pairs.pairs.x.y", "negligible", 0.1, "contradicted", r"Contrary to Hypothesis 1, .* lay beyond .* 95% CI"),
    ],
)
def test_a_hypothesis_gets_its_verdict_in_numbers_and_words(build, test, expect, within, verdict, words):
    built = build(DATA, {"pairs": PAIRS, "main": MAIN}, hypotheses=hypothesis(test, expect, within=within))
    assert built.results["hypotheses"]["H1"]["verdict"] == verdict
    assert "We predicted that it would be so (Hypothesis 1)." in built.text
    assert re.search(words, built.text)


@pytest.mark.parametrize(("within", "verdict"), [(1.62, "supported"), (1.61, "not-supported")])
@pytest.mark.parametrize("confidence", [0.95, 0.8])
def test_a_negligible_slope_is_judged_by_its_90_percent_interval(build, within, verdict, confidence):
    hypotheses = hypothesis("main.coefficients.x", "negligible", within=within)
    built = build(SMALL, {"main": MAIN}, hypotheses=hypotheses, confidence=confidence)
    assert built.results["hypotheses"]["H1"]["verdict"] == verdict
    assert "b = 0.80, 90% CI [−0.02, 1.62]" in built.text


def test_a_verdict_uses_the_adjusted_p(build):
    x = np.arange(12.0)
    data = {"x": x, "y": [3, 1, 7, 0, 9, 2, 5, 11, 4, 10, 6, 12], "w": np.cos(x * 2)}
    verdicts = []
    for adjust in ("none", "bonferroni"):
        analyses = {"pairs": PAIRS | {"adjust": adjust}}
        built = build(data, analyses, formats="json", hypotheses=hypothesis("pairs.pairs.x.y", "positive"))
        verdicts.append(built.results["hypotheses"]["H1"]["verdict"])
    assert verdicts == ["supported", "not-supported"]


@pytest.mark.parametrize(
    ("test", "expect", "cause"),
    [
        ("main.coefficients.z", "positive", '"H1".*"z" is unknown'),
        ("main.fit", "positive", "without a direction"),
        ("main.coefficients.x.se", "positive", "no test of its own"),
        ("main.coefficients", "nonzero", 'holds no test.* such as "main.coefficients.'),
        ("main.coefficients.x", "negligible", "go together"),
    ],
)
def test_a_hypothesis_that_cannot_be_tested_is_refused(build, test, expect, cause):
    with pytest.raises(CovaryError, match=rf"line \d+: .*{cause}"):
        build(SMALL, {"main": MAIN}, hypotheses=hypothesis(test, expect))


def test_hypotheses_order_the_results_but_a_variant_stays_behind_its_parent(build):
    analyses = {"about": {"type": "descriptives", "variables": ["w"]}, "pairs": PAIRS, "main": MAIN}
    analyses["wider"] = {"like": "main", "predictors": ["x", "w"]}
    tests = ("wider.coefficients.x", "main.coefficients.x", "pairs.pairs.x.y")
    hypotheses = {f"H{n}": hypothesis(test, "positive")["H1"] for n, test in enumerate(tests, 1)}
    page = build(DATA, analyses, hypotheses=hypotheses).html
    assert re.findall(r'<section id="results-(\w+)"', page) == ["about", "main", "wider", "pairs"]


def labels(built):
    found = re.findall(r'id="\w+-main-(\w+)".*?class="label">(.*?)<', built.html, re.S)
    return {key: re.sub(r"(?<=Table )(.*)\d", r"\1#", label) for key, label in found}


@pytest.mark.parametrize(
    ("report", "analysis", "expected"),
    [
        ({}, {}, ["Table #", "Figure A2", "Figure A1"]),
        ({"length": "full"}, {}, ["Table #", "Figure 1", "Figure 2"]),
        ({"appendix": "none"}, {}, ["Table #", None, None]),
        ({"appendix": "none", "discussion": "{{ figure main.influence }}"}, {}, ["Table #", None, "Figure 1"]),
        ({"number_prefix": "3."}, {"show": "influence"}, ["Table 3.#", "Figure A3.1", "Figure 3.1"]),
        ({}, {"hide": ["coefficients", "residuals"]}, [None, None, "Figure A1"]),
    ],
)
def test_the_plan_places_each_exhibit_and_calls_it_out(build, report, analysis, expected):
    built = build(DATA, {"main": MAIN | analysis}, templates=TEMPLATES, **report)
    assert [labels(built).get(key) for key in ("coefficients", "residuals", "influence")] == expected
    shown = re.findall(r'<figure [^>]*id="(.*?)"', built.html)
    assert set(shown) == set(re.findall(r'class="ref" href="#(.*?)"', built.html))
    assert len(list(built.folder.glob("*/*"))) == len(shown)
    assert ("A detail" in built.text) == ("Wright, S." in built.text) == (report.get("appendix") != "none")
    assert "The finding ()" not in built.text


def test_a_detail_is_in_the_main_text_only_under_full(build):
    for length, in_main in (("brief", False), ("full", True)):
        text = build(DATA, {"main": MAIN}, templates=TEMPLATES, length=length).text
        assert (text.index("A detail") < text.rindex("References")) == in_main


def test_exhibits_can_follow_the_references(build):
    page = build(DATA, {"main": MAIN}, templates=TEMPLATES, exhibits="end").html
    assert page.index('id="references"') < page.index('id="table-main-coefficients"') < page.index('id="supplement"')


@pytest.mark.parametrize("key", ["show", "hide"])
def test_an_unknown_exhibit_is_refused(build, key):
    with pytest.raises(CovaryError, match=r'line \d+: .*no table or figure "influnce". Did you mean "influence"'):
        build(DATA, {"main": MAIN | {key: "influnce"}}, templates=TEMPLATES)


@pytest.mark.parametrize(
    ("source", "cited"),
    [
        ("Duncan, O. D. (1961). *An index*. Free Press.", "Duncan, 1961"),
        ("Fox, J., & Weisberg, S. (2019). *A companion*. Sage.", "Fox & Weisberg, 2019"),
        ("Tal-Or, N., Cohen, J., Tsfati, Y., & Gunther, A. C. (2010). Testing.", "Tal-Or et al., 2010"),
        ("World Bank. (2020, May 4). *Indicators* [Data set].", "World Bank, 2020"),
    ],
)
def test_a_source_is_cited_and_listed(build, source, cited):
    templates = {"checks.html.j2": "", "provenance.html.j2": "<p>From ({{ cite_source() }}).</p>"}
    text = build(SMALL, {"main": MAIN}, dataset={"source": source}, templates=templates).text
    assert f"From ({cited})." in text
    assert source.replace("*", "") in text.rpartition("References")[2]


def test_power_that_no_analysis_can_use_is_refused(build):
    with pytest.raises(CovaryError, match=r'line \d+: "power" is computed for a correlation'):
        build(DATA, {"about": {"type": "descriptives", "variables": ["w"]}}, power=0.8)
