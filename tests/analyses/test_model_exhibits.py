"""Which tables and figures a model's report has, and whether each can be read alone."""

import re

import numpy as np
import pytest
from lxml import html

from covary.apa.words import curled
from covary.report.tidy import as_text

RANDOM = np.random.default_rng(5)
X, W, NULL, NOISE = RANDOM.normal(size=(4, 240))
CLEAR, IDLE = np.tile(["a", "b", "c"], 80), np.repeat(["p", "q", "r"], 80)
SIDE = np.tile(["left", "right"], 120)
Y = X + X * W + (CLEAR == "b") * 2 + NOISE
DATA = {"y": Y, "x": X, "w": W, "null": NULL, "clear": CLEAR, "idle": IDLE, "side": SIDE, "won": (Y > 0.5) * 1}


def model(*predictors, **keys):
    return {"main": {"type": "regression", "outcome": "y", "predictors": list(predictors)} | keys}


def exhibits(built):
    return {figure.get("id"): figure for figure in html.fromstring(built.unpainted).iter("figure")}


def part(exhibit, kind):
    return as_text(exhibit.find_class(kind)[0].text_content())


def rows(exhibit):
    return [[as_text(cell.text_content()) for cell in row] for row in exhibit.iter("tr")]


def drawing(built, key):
    return (built.folder / f"figures/main-{key}.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize("missing", ["impute", "listwise"])
def test_only_complete_data_have_sums_of_squares(build, missing):
    data = DATA | {"x": np.where(np.arange(240) % 6, X, np.nan)}
    built = build(data, model("x*w", missing=missing, show=["anova"]))
    table = exhibits(built)["table-main-anova"]
    headings, whole, *_ = rows(table)
    assert ("SS" in headings) == ("pooled" not in part(table, "note")) == (missing == "listwise")
    assert "sum-to-zero" not in part(table, "note")
    if missing == "impute":
        fit = built.results["analyses"]["main"]["fit"]
        assert list(map(float, whole[1:4])) == pytest.approx([fit["f"], *fit["df"]], abs=0.006)


@pytest.mark.parametrize(
    ("product", "keys", "place"),
    [
        ("x*w", {}, "its mean"),
        ("x*w", {"center": False}, "0"),
        ("x*side", {}, "its mean or its reference level"),
        ("clear*side", {}, "its reference level"),
    ],
)
def test_a_note_says_where_lower_order_coefficients_hold(build, product, keys, place):
    note = part(exhibits(build(DATA, model(product, **keys)))["table-main-coefficients"], "note")
    assert f"applies with the other at {place}." in note


def test_a_dichotomy_takes_one_row(build):
    labels = [row[0] for row in rows(exhibits(build(DATA, model("side", "clear", "x")))["table-main-coefficients"])]
    assert labels[3:] == ["Side (right)", "Clear", "B", "C", "X"]


def test_a_column_of_ratios_has_one_number_of_decimals(build):
    built = build(DATA | {"w": W * 40}, model("x", "w", "side", type="logistic", outcome="won"))
    ratios = [row[5] for row in rows(exhibits(built)["table-main-coefficients"])[3:]]
    assert len(ratios) == 3
    assert len({len(ratio.partition(".")[2]) for ratio in ratios}) == 1


@pytest.mark.parametrize(
    ("predictors", "keys", "listed"),
    [
        (["x", "clear"], {}, True),
        (["x", "idle"], {}, False),
        (["x"], {"control": ["clear"]}, False),
        (["x", "idle"], {"show": ["pairwise"]}, True),
        (["x", "idle"], {"hide": ["pairwise"]}, False),
    ],
)
def test_pairs_follow_a_significant_predictor_or_a_wish(build, predictors, keys, listed):
    assert ("table-main-pairwise" in exhibits(build(DATA, model(*predictors, **keys)))) == listed


@pytest.mark.parametrize("factor", ["clear", "idle"])
def test_the_main_figures_show_findings(build, factor):
    shown = exhibits(build(DATA, model("x", factor)))
    assert part(shown["figure-main-added-variable"], "label") == "Figure 1"
    assert ("figure-main-means" in shown) == (factor == "clear")


@pytest.mark.parametrize(("predictors", "noted"), [(["x", "idle"], True), (["x", "clear"], False)])
def test_a_figure_says_when_it_leaves_predictors_out(build, predictors, noted):
    shown = exhibits(build(DATA, model(*predictors, type="logistic", outcome="won")))
    assert ("not significant are not shown" in part(shown["figure-main-probabilities"], "note")) == noted


def test_no_two_exhibits_share_a_title_or_double_it(build):
    analyses = model("clear") | {"more": {"like": "main", "control": ["x"]}}
    titles = [part(exhibit, "caption") for exhibit in exhibits(build(DATA, analyses, length="full")).values()]
    assert len(set(titles)) == len(titles)
    assert "Pairwise Comparisons of Y With X Held Constant" in titles


@pytest.mark.parametrize("length", ["standard", "full"])
def test_only_the_full_length_repeats_figures_for_a_variant(build, length):
    analyses = model("x", "clear") | {"more": {"like": "main", "control": ["null"]}}
    shown = exhibits(build(DATA, analyses, length=length))
    assert "figure-main-influence" in shown
    assert ("figure-more-added-variable" in shown) == ("table-main-flagged-cases" in shown) == (length == "full")


@pytest.mark.parametrize("appendix", ["attached", "separate"])
def test_the_text_calls_out_the_appendix_in_order(build, appendix):
    text = build(DATA, model("x*w", "clear"), appendix=appendix).text.rpartition("References")[0]
    assert list(dict.fromkeys(re.findall(r"Table [AS](\d+)", text))) == ["1", "2"]


def test_a_legend_gives_the_unit_and_the_place_of_each_line(build):
    built = build(DATA, model("x*w"), {"variables": {"w": {"label": "rower's pace", "unit": "knots"}}})
    legend = drawing(built, "product-1")
    assert "Rower’s pace (knots)" in legend
    assert re.search(r"\(−1.*SD.*\(\+1.*SD", "".join(html.fromstring(legend).itertext()).replace("\n", ""))
    assert "Rower’s Pace" in built.text
    assert "r's" not in built.text


@pytest.mark.parametrize(
    ("typed", "printed"),
    [
        ("Women&#39;s and girls' pay", "Women’s and girls’ pay"),
        ("<code>it's</code> 5' tall", "<code>it's</code> 5' tall"),
        ('<a href="o&#39;neil">', '<a href="o&#39;neil">'),
    ],
)
def test_apostrophes_curl_only_in_words(typed, printed):
    assert curled(typed) == printed


def test_pairs_are_listed_for_the_equations_in_which_they_matter(build):
    chances = np.column_stack([np.zeros(240), (CLEAR == "b") * 3 - 1, np.zeros(240)])
    choice = (chances + np.random.default_rng(2).gumbel(size=(240, 3))).argmax(axis=1)
    built = build(DATA | {"y": choice}, model("clear", type="multinomial"))
    assert sum(row[0] == "B vs. a" for row in rows(exhibits(built)["table-main-pairwise"])) == 1


@pytest.mark.parametrize(("factor", "label"), [("idle", "Figure A1"), ("clear", "Figure 1")])
def test_probabilities_without_a_finding_go_to_the_appendix(build, factor, label):
    shown = exhibits(build(DATA, model(factor, type="logistic", outcome="won")))
    assert part(shown["figure-main-probabilities"], "label") == label


@pytest.mark.parametrize(("predictors", "label"), [(["x", "w"], "Figure A1"), (["x*w"], "Figure 2")])
def test_an_influential_case_is_pictured_once_in_the_main_text(build, predictors, label):
    data = DATA | {"x": np.r_[12, X[1:]], "w": np.r_[0, W[1:]], "y": np.r_[-12, Y[1:]]}
    assert part(exhibits(build(data, model(*predictors)))["figure-main-influence"], "label") == label
