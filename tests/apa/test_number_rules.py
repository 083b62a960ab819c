import numpy as np
import pytest

from covary.apa import numbers, words
from covary.apa.style import Style
from covary.report.tidy import as_text


@pytest.mark.parametrize(
    ("printed", "expected"),
    [
        (numbers.fixed(2.675), "2.68"),
        (numbers.fixed(-1234.5), "−1,234.50"),
        (numbers.fixed(-0.001), "0.00"),
        (numbers.fixed(float("nan")), "—"),
        (numbers.bounded(-0.001), ".00"),
        (numbers.bounded(-0.456), "−.46"),
        (numbers.bounded(0.9991), ".999"),
        (numbers.estimate(-0.00007), "−0.000070"),
        ([numbers.decimals_by(*pair) for pair in ((535, 241), (535, 24), (5350, 24), (5350, 2))], [0, 2, 0, 2]),
        (numbers.degrees(12000), "12000"),
        (numbers.percent(0.999), "99.9%"),
        (numbers.p_value(1, 0.05), "> .999"),
        (numbers.p_value(0.0496, 0.05), ".0496"),
        (numbers.p_value(0.0504, 0.05), ".050"),
        (numbers.p_value(0.0009, 0.05), "< .001"),
        (as_text(Style(0.05, 0.9).ci([0.354, 0.741])), "90% CI [0.35, 0.74]"),
        (as_text(Style(0.05, 0.95).test("F", 101.216, (2, 42), 1e-16)), "F(2, 42) = 101.22, p < .001"),
        (words.series(["a", "b", "c"]), "a, b, and c"),
        (words.singular("married women"), "married woman"),
        (words.singular("women working part-time"), "woman working part-time"),
        (words.singular("simple reading tests"), "simple reading test"),
        (words.with_article("occupation"), "an occupation"),
        (" ".join(map(words.ordinal, (2, 12, 21))), "second 12th 21st"),
        (words.opening_count(45), "Forty-five"),
        (words.title_case("the pH of soil: a test of log income"), "The pH of Soil: A Test of Log Income"),
    ],
)
def test_apa_rules(printed, expected):
    assert printed == expected


def test_a_printed_p_is_on_the_same_side_of_alpha_as_the_real_one():
    random = np.random.default_rng(1)
    for alpha in (0.1, 0.05, 0.01, 0.005):
        for p in alpha + random.normal(size=300) * 10 ** random.uniform(-8, -3.1, 300):
            assert (float(numbers.p_value(p, alpha)) < alpha) == (p < alpha)


def test_an_estimate_of_any_size_keeps_two_digits():
    random = np.random.default_rng(2)
    for value in random.normal(size=500) * 10 ** random.uniform(-12, 12, 500):
        printed = numbers.estimate(value)
        assert "e" not in printed
        assert float(printed.replace("−", "-").replace(",", "")) == pytest.approx(value, rel=0.051)
