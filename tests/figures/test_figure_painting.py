import base64
import io
import re
from dataclasses import replace
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from markupsafe import Markup
from PIL import Image

from covary.errors import CovaryError
from covary.figures.model import (
    Axis,
    Band,
    Bubbles,
    Estimates,
    Guide,
    HeatMap,
    Line,
    Names,
    Panel,
    Plot,
    ScatterMatrix,
    cloud,
)
from covary.figures.paint import paint
from covary.figures.text import wrap
from figures.reading import assert_legible, drawn, fits_a_page, middle, within

SVG = "{http://www.w3.org/2000/svg}"
LABELS = (
    "x",
    "Annual income (dollars)",
    "How satisfied were you, all things considered, with the care that you received in the last year? (1 to 7)",
    "an_unbroken_column_name_from_a_survey_export_wave_2",
    "満足度の合計得点",
)


def floats(*values):
    return np.array(values, dtype=float)


def plot(*layers, x="x", y="y"):
    return Plot([Panel(x if isinstance(x, Axis) else Axis(x), y if isinstance(y, Axis) else Axis(y), layers)])


def words(drawing, style=""):
    return ["".join(text.itertext()) for text in ElementTree.fromstring(paint(drawing, style)).iter(f"{SVG}text")]


def dots(figure):
    """Rows of x, y and diameter, in the order in which they are painted."""
    clouds = ((axes, each) for axes in figure.axes for each in axes.collections)
    marks = [(axes.transData.transform(c.get_offsets()), np.sqrt(c.get_sizes())) for axes, c in clouds]
    return np.vstack([np.c_[places, np.resize(sizes, len(places))] for places, sizes in marks])


def test_points_stand_at_the_ticks_that_name_their_values():
    figure, texts = drawn(plot(cloud(floats(0, 20, 100), floats(-4000, 4000, 2000))))
    at = {text: middle(box) for text, box in texts}
    first, second, third = sorted(dots(figure).tolist())
    assert first[1] == pytest.approx(at["−4,000"][1], abs=1)
    assert second[:2] == pytest.approx((at["20"][0], at["4,000"][1]), abs=1)
    assert third[:2] == pytest.approx((at["100"][0], at["2,000"][1]), abs=1)


@pytest.mark.parametrize(
    ("axis", "values", "expected"),
    [
        ("x", (0, 5e-7), "0.0000004"),
        ("x", (1.7e12, 1.7e12 + 40), "1,700,000,000,020"),
        ("x", (-0.3, 0.3), "−0.2"),
        ("Year of birth", (1950, 2000), "1980"),
        (Axis("x", (0, 1)), (0.4, 0.5), ".20"),
    ],
)
def test_ticks_are_written_out(axis, values, expected):
    assert expected in words(plot(cloud(floats(*values), floats(5, 9)), x=axis))


def test_a_rating_scale_has_whole_ticks():
    ratings = floats(1, 2, 3)
    assert set(words(plot(cloud(ratings, ratings), Line(ratings / 2 + 0.7, ratings)))) == {"1", "2", "3", "x", "y"}


def test_labels_side_by_side_share_a_baseline():
    root = ElementTree.fromstring(paint(plot(x=Axis("", categories=["one", "Many", "Half"]), y=""), ""))
    assert len({text.get("y") for text in root.iter(f"{SVG}text") if text.text.isalpha()}) == 1


def test_a_dots_area_shows_its_count():
    drawing = plot(cloud(floats(1, 2, 2, 2, 2), floats(1, 2, 2, 2, 2)))
    large, single = dots(drawn(drawing)[0])[:, 2]
    assert (large / single) ** 2 == pytest.approx(4)
    assert "Cases per dot:" in words(drawing)
    assert "Cases per dot:" not in words(plot(cloud(floats(1, 2), floats(1, 2))))


def labelled(label):
    line = Line(floats(0, 1), floats(0, 1), label=label)
    return plot(line, Names(floats(0), floats(1), [label]), x=label, y=label)


@pytest.mark.parametrize("label", ["$5 to $6", r"\$\frac$", "_hidden", "<i>a</i> & b", "Доход", "東京"])
def test_a_users_text_stays_text(label):
    assert words(labelled(label)).count(label) == 4
    assert paint(labelled(label), "", "png").startswith(b"\x89PNG")


def test_hebrew_runs_from_right_to_left_and_arabic_is_joined():
    def glyphs(label):
        root = ElementTree.fromstring(paint(plot(x=label, y=""), ""))
        assert label not in "".join(root.itertext())
        return max((path.get("d") for path in root.iter(f"{SVG}path")), key=len).split("z")[:-1]

    (wide,), (narrow,) = glyphs("ש"), glyphs("ו")
    first, second = glyphs("שו")
    assert (first.count("Q"), second.count("Q")) == (narrow.count("Q"), wide.count("Q"))
    assert "".join(glyphs("عع")).count("Q") != 2 * "".join(glyphs("ع")).count("Q")


def test_an_english_unit_follows_a_right_to_left_name():
    assert str(wrap("דירוג (1 to 5)", 9)) == "\u200eדירוג\u200e (1 to 5)"


def test_a_legend_says_once_what_its_labels_share():
    lines = [Line(floats(0, 1), floats(0, k), k, label) for k, label in enumerate(["Sex: male", "Sex: female"])]
    assert words(plot(*lines))[-3:] == ["Sex", "male", "female"]


def test_markup_gives_italics_and_subscripts():
    root = ElementTree.fromstring(paint(plot(x=Markup("<i>b</i><sub>1</sub> &lt; $2")), ""))
    letters = {span.text: span for span in root.iter(f"{SVG}tspan")}
    assert [letter for letter, span in letters.items() if span.get("font-style") == "italic"] == ["b"]
    assert float(letters["1"].get("y")) > float(letters["2"].get("y"))
    assert set(letters) == set("b1\u00a0<$2")


def test_a_label_that_is_cut_short_keeps_its_unit():
    lines = [line for line in words(plot(y="very " * 60 + "long (kg)")) if "very" in line]
    assert len(lines) == 3
    assert lines[-1].endswith("… (kg)")


@pytest.mark.parametrize(
    "values", [(), (np.nan, np.nan), (3, 3), (0, 0), (1, np.inf, 2), (1e-300, 2e-300), (-1e300, 1e300), (1, 1 + 2e-16)]
)
def test_degenerate_data_are_drawn(values):
    v = floats(*values)
    layers = [cloud(v, v), Line(v, v), Band(v, v, v), Bubbles(v, v, v), Estimates(v, v, v, v, joined=True)]
    drawing = plot(*layers, Names(v, v, ["case"] * len(v)), Guide("diagonal"))
    assert not re.search("nan|inf", re.sub('base64,[^"]*', "", paint(drawing, "").decode()))
    assert_legible(*drawn(drawing))


def test_a_gap_in_a_line_stays_a_gap_and_limits_cut_it_off():
    line = Line(floats(0, 1, 2, 3, 4), floats(0, 0.5, np.nan, 0.5, 3))
    path = ElementTree.fromstring(paint(plot(line, y=Axis("y", (0, 1))), "")).find(f".//{SVG}path[@stroke='#17497a']")
    assert path.get("d").count("M") == 2
    assert path.get("clip-path")


@pytest.mark.parametrize("seed", range(4))
def test_a_name_stands_by_its_own_point_and_hides_no_point_or_rule(seed):
    x, y = np.random.default_rng(seed).normal(size=(2, 40))
    last = [x.argmax()]
    figure, texts = drawn(plot(cloud(x, y), Guide("y", y[last][0]), Names(x[last], y[last], ["minister"])))
    name, places = dict(texts)["minister"], dots(figure)[:, :2]
    own = places[places[:, 0].argmax()]
    assert not within(name, places, -1).any()
    assert within(name, own[None], -30).all()
    assert not name.y0 < own[1] < name.y1


def test_a_name_keeps_away_from_another_named_point():
    x, y = floats(0.5, 0.6, 0, 1), floats(0.5, 0.44, 0, 1)
    figure, texts = drawn(plot(cloud(x, y), Names(x[:2], y[:2], ["medical technicians", "electronic workers"])))
    _, first, second, _ = np.array(sorted(dots(figure)[:, :2].tolist()))
    assert not within(dict(texts)["medical technicians"], second[None], -15).any()
    assert not within(dict(texts)["electronic workers"], first[None], -15).any()


def test_no_group_is_painted_over_another():
    x, y = np.random.default_rng(0).normal(size=(2, 400))
    figure, _ = drawn(plot(cloud(x[:200], y[:200], 0), cloud(x[200:], y[200:], 2)))
    colours = figure.axes[0].collections[0].get_facecolors()[200:]
    assert 0.4 < (colours == colours[0]).all(axis=1).mean() < 0.6
    ratings = floats(1, 2, 3)
    places = dots(drawn(plot(cloud(ratings, ratings, 0), cloud(ratings, ratings, 2)))[0])
    assert np.diff(np.sort(places[:, 0])).min() > places[:, 2].max() / 2


CASES = {
    "points": cloud,
    "bubbles": lambda x, y: Bubbles(x, y, x * x),
    "line": lambda x, y: Line(x, y, cases=True),
}


@pytest.mark.parametrize("layer", CASES.values(), ids=CASES)
def test_cases_are_pixels_and_the_rest_of_the_file_knows_nothing_of_them(layer):
    def parts(seed):
        drawing = plot(
            layer(*np.random.default_rng(seed).uniform(size=(2, 50))), x=Axis("x", (0, 1)), y=Axis("y", (0, 1))
        )
        svg = paint(drawing, "").decode()
        (pixels,) = re.findall('base64,([^"]*)', svg)
        return re.sub("<image[^>]*>", "", svg), Image.open(io.BytesIO(base64.b64decode(pixels))).tobytes()

    (rest, pixels), (other_rest, other_pixels) = parts(1), parts(2)
    assert rest == other_rest
    assert pixels != other_pixels


@pytest.mark.parametrize("kind", ["svg", "png"])
def test_a_clouds_pixels_lie_where_its_cases_do(kind):
    drawing = plot(cloud(floats(1, 1, 2, 9), floats(1, 2, 1, 5)), x=Axis("x", (0, 10)), y=Axis("y", (0, 10)))
    figure, _ = drawn(drawing)
    content = paint(drawing, "", kind)
    left, top, width = 0, 0, figure.bbox.width
    if kind == "svg":
        image = next(ElementTree.fromstring(content).iter(f"{SVG}image"))
        left, top, width = float(image.get("x")), -float(image.get("y")), float(image.get("width"))
        content = base64.b64decode(image.get("{http://www.w3.org/1999/xlink}href").partition(",")[2])
    pixels = np.array(Image.open(io.BytesIO(content)), int)[:: -1 if kind == "svg" else 1]
    rows, columns = np.nonzero((pixels[..., 2] > pixels[..., 0] + 20) & (pixels[..., 3] > 60))
    x, y = (np.array([columns.mean(), rows.mean()]) + 0.5) * width / pixels.shape[1] + (left, top)
    assert (x, figure.bbox.height - y) == pytest.approx(dots(figure)[:, :2].mean(axis=0), abs=0.6)


@pytest.mark.parametrize("kind", ["svg", "png"])
def test_a_case_is_placed_no_more_finely_than_its_mark_is_wide(kind):
    def moved(x):
        return plot(cloud(floats(0.013, x, 0.987), floats(0.02, 0.5, 0.97)), Names(floats(x), floats(0.5), ["named"]))

    figure, _ = drawn(moved(0.5))
    mark = dots(figure)[0, 2] / figure.axes[0].bbox.width
    assert len({paint(moved(0.5 + share * mark), "", kind) for share in np.linspace(0, 0.95, 6)}) <= 2
    assert paint(moved(0.5 + 1.2 * mark), "", kind) != paint(moved(0.5), "", kind)


@pytest.mark.parametrize("vertices", [2, 41])
def test_the_ends_of_a_fitted_line_do_not_give_away_the_outermost_cases(vertices):
    def ending(x):
        along = np.linspace(0.113, x, vertices)
        fitted = Line(along, along / 2), Band(along, along / 2 - 0.1, along / 2 + 0.1)
        return plot(cloud(floats(0.113, x), floats(0.2, 0.6)), *fitted, x=Axis("x", (0, 1)), y=Axis("y", (0, 1)))

    assert len({paint(ending(0.9001 + k * 1e-4), "") for k in range(5)}) <= 2
    x, y = drawn(ending(0.9))[0].axes[0].lines[0].get_data()
    assert np.diff(y) / np.diff(x) == pytest.approx(0.5)


@pytest.mark.parametrize("n", [30, 500, 20_000])
def test_every_cloud_lies_on_a_lattice_of_marks(n):
    x, y = np.random.default_rng(n).normal(size=(2, n))
    for drawing in (plot(cloud(x, y)), plot(Bubbles(x[:300], y[:300], np.zeros(len(x[:300]))))):
        places = dots(drawn(drawing)[0])
        assert np.diff(np.unique(places[:, :2].round(6), axis=0)[:, 0]).max() > 0
        for values in places[:, :2].T:
            assert np.diff(np.unique(values.round(6))).min() > places[:, 2].min() - 1e-5


def random_panel(random, series):
    x, y = random.normal(size=(2, 30)) * 10.0 ** random.integers(-4, 7, (2, 1))
    axes = [Axis(str(random.choice(LABELS))) for _ in "xy"]
    if random.random() < 0.3:
        levels = [str(level) for level in random.choice(LABELS, random.integers(2, 16))]
        axes[0], x = Axis(axes[0].label, categories=levels), random.integers(len(levels), size=30) * 1.0
    lines = [Line(x[:2], y[:2], k, f"{k} {random.choice(LABELS)}") for k in range(series)]
    names = Names(x[:8], y[:8], [str(name) for name in random.choice(LABELS, 8)])
    return Panel(*axes, [cloud(x, y), *lines, names], random.choice([None, *LABELS]))


@pytest.mark.parametrize("panels", [1, 2, 3, 4, 6, 12])
def test_text_in_plots_never_collides_or_leaves_the_frame(panels):
    random = np.random.default_rng(panels)
    for series in (0, 3) * max(6 // panels, 1):
        figure, texts = drawn(Plot([random_panel(random, series * (k == 0)) for k in range(panels)]))
        assert_legible(figure, texts)
        assert fits_a_page(figure) or panels > 6


@pytest.mark.parametrize("count", [2, 3, 5, 8])
def test_a_scatterplot_matrix_fits_the_page(count):
    random = np.random.default_rng(count)
    data = random.normal(size=(count, 20)) * 10.0 ** random.integers(-3, 6, (count, 1))
    cells = {(i, j): [cloud(data[j], data[i])] for i in range(count) for j in range(i)}
    figure, texts = drawn(ScatterMatrix((LABELS * 2)[:count], cells))
    assert_legible(figure, texts)
    assert fits_a_page(figure)
    assert len(dots(figure)) == 20 * len(cells)


@pytest.mark.parametrize("count", [2, 6, 15, 25, 50, 100])
def test_a_heat_map_fits_the_page(count):
    figure, texts = drawn(HeatMap((LABELS * 20)[:count], np.random.default_rng(0).uniform(-1, 1, (count, count))))
    assert_legible(figure, texts)
    assert fits_a_page(figure)
    assert ("x" in dict(texts)) == (count <= 50)


def test_a_heat_map_prints_the_lower_triangle():
    values = np.array([[1, 0.11, 0.22], [-0.456, 1, 0.33], [0.997, np.nan, 1]])
    at = {text: middle(box) for text, box in drawn(HeatMap(["a", "b", "c"], values))[1]}
    assert not {".11", ".22", ".33"} & set(at)
    assert at["−.46"] == pytest.approx((at["1"][0], at["b"][1]), abs=0.5)
    assert at[".997"] == pytest.approx((at["1"][0], at["c"][1]), abs=0.5)
    assert at["—"] == pytest.approx((at["2"][0], at["c"][1]), abs=0.5)


SMALL = plot(cloud(floats(1, 2, 5), floats(3, 9, 4)), Line(floats(1, 5), floats(3, 4), 1))


def test_the_png_has_the_size_of_the_svg():
    root, picture = ElementTree.fromstring(paint(SMALL, "")), Image.open(io.BytesIO(paint(SMALL, "", "png")))
    size = [float(root.get(side).removesuffix("pt")) * 300 / 72 for side in ("width", "height")]
    assert picture.size == pytest.approx(size, abs=1)


@pytest.mark.parametrize("kind", ["svg", "png"])
def test_the_bytes_depend_on_neither_a_matplotlibrc_nor_an_earlier_figure(kind):
    usual = paint(SMALL, "", kind)
    paint(replace(SMALL, same_scales=True), "font.family: DejaVu Serif")
    with matplotlib.rc_context({"text.usetex": True, "savefig.bbox": "tight", "path.sketch": (2, 9, 2)}):
        assert paint(SMALL, "", kind) == usual


def test_a_projects_style_is_read_on_top_of_covarys():
    style = "axes.prop_cycle: cycler(color=['k', 'ff0000'])  # two\nfont.family: DejaVu Serif\naxes.labelsize: 14"
    root = ElementTree.fromstring(paint(SMALL, style + '\naxes.facecolor: "#eeeeee"'))
    assert root.find(f".//{SVG}path[@stroke='#ff0000']").get("stroke-dasharray")
    assert root.find(f".//{SVG}path[@fill='#eeeeee']") is not None
    assert root.get("font-family").startswith("'DejaVu Serif'")
    assert_legible(*drawn(labelled(LABELS[2]), style))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("font.sise: 9", 'line 2: "font.sise" is not a setting .* Did you mean "font.size"'),
        ("lines.linewidth: thick", "line 2: lines.linewidth cannot be set so"),
        ("text.color: #ff0000", "line 2: .* starts a comment"),
        ("font.size: 400", "from 4 to 24"),
        ("figure.figsize: 100, 100", "from 2 to 7 inches"),
        ("image.cmap: nothing", "image.cmap cannot"),
        ("font.family: No Such Face", "not installed"),
        ("axes.prop_cycle: cycler(color=[str(1)])", "axes.prop_cycle cannot"),
        ("axes.prop_cycle: cycler(marker=['x'])", "a marker must be one of"),
        ("axes.prop_cycle: cycler(lw=[1])", "takes lists for color"),
        *(
            (f"{key}: True", "Remove the line")
            for key in ("text.usetex", "backend", "figure.hooks", "svg.image_inline")
        ),
    ],
)
def test_a_bad_line_of_style_is_a_clear_error(line, message):
    with pytest.raises(CovaryError, match=f"^templates/figures.mplstyle.*{message}"):
        paint(SMALL, f"font.size: 9\n{line}")
