"""Several structural models in one report: their names, and how much is told of each."""

import numpy as np
import pytest

from analyses.structural_reader import prose

ONE = {"type": "sem", "measures": {"g": ["a1", "a2", "a3", "b1", "b2", "b3"]}}
TWO = {"type": "sem", "measures": {"fa": ["a1", "a2", "a3"], "fb": ["b1", "b2", "b3"]}}
CHAIN = {"type": "path", "paths": {"a2": ["a1"], "a3": ["a2"]}, "bootstrap": 100}
TEST = {"type": "comparison", "models": ["narrow", "wide"]}


def items(r, n=300, skewed=False):
    """The sample's covariances are exactly those of two factors that correlate at r."""
    raw = np.random.default_rng(3).normal(size=(n, 8))
    raw = np.exp(raw / 3) if skewed else raw
    first, own, *errors = np.linalg.qr(raw - raw.mean(axis=0))[0].T * np.sqrt(n)
    factors = {"a": first, "b": r * first + np.sqrt(1 - r * r) * own}
    return {name: factors[name[0]] + 0.7 * error for name, error in zip(ONE["measures"]["g"], errors, strict=True)}


def told(built, name):
    return " ".join(prose(built, name))


def test_factor_models_go_by_their_number_of_factors(build):
    named = TEST | {"models": {"General": "narrow", "Specific": "wide"}}
    text = build(items(0.3), {"narrow": ONE, "wide": TWO, "test": named}).text
    assert "In the one-factor model, g was measured by" in text
    assert "The confirmatory factor models were fitted" in text
    assert "We tested the two-factor model against the one-factor model by the difference in χ²." in text
    assert "The two-factor model fit significantly better than the one-factor model, Δχ²(1) = " in text
    assert "Loadings in the Two-Factor Model" in text
    assert "Fit of the Two Models Model N χ² df p CFI RMSEA SRMR Δχ² Δdf p General 300" in text
    assert "Model 1" not in text


def test_models_of_one_kind_are_numbered_in_the_order_of_the_report(build):
    equal = {"like": "wide", "equal_loadings": [["a2", "a3"]]}
    named = TEST | {"models": {"Equal": "narrow", "Free": "wide"}}
    text = build(items(0.3), {"wide": TWO, "narrow": equal, "test": named}).text
    assert "Fa was measured by a1, a2, and a3; fb by b1, b2, and b3. In Model 2, loadings were held equal" in text
    assert "Model 1, With Two Factors Model 1 (Figure 1) fit closely" in text
    assert "Model 1, with free loadings, did not fit significantly better than Model 2" in text
    assert "2. Equal 300" in text
    assert "CFI" not in text.partition("Estimates of Two Factor Models")[2].partition("Note.")[0]


@pytest.mark.parametrize(
    ("r", "length", "aside"), [(0.3, "standard", True), (0.995, "standard", False), (0.3, "full", False)]
)
def test_a_rejected_model_keeps_only_its_fit_in_the_main_text(build, r, length, aside):
    built = build(items(r), {"narrow": ONE, "wide": TWO, "test": TEST}, length=length)
    main, _, appendix = built.text.partition("Appendix A Supplementary")
    assert (len(prose(built, "narrow")) == 1) == aside
    assert "Loadings in the One-Factor Model" in (appendix if aside else main)
    assert ("The one-factor model fit poorly" in main.replace(" (Figure 1)", "")) == (r == 0.3)
    assert ("The data barely distinguished fa from fb." in main) == (r != 0.3)
    assert "Standardized loadings" in told(built, "wide")


def test_what_a_rejected_model_would_have_told_is_told_of_the_next(build):
    wide = {"like": "narrow", "paths": {"a2": ["a1"], "a3": ["a2", "a1"]}}
    analyses = {"narrow": CHAIN, "wide": wide, "test": TEST}
    text = told(build(items(0.3), analyses), "wide")
    assert all(words in text for words in ("A1 positively predicted a2", "read as causal", "bootstrap 95% CI"))
    assert "kept their earlier" in told(build(items(0.3), {"narrow": CHAIN, "wide": wide}), "wide")
    hypotheses = {"H1": {"text": "a1 would matter", "test": "narrow.effects.a1.a3", "expect": "positive"}}
    assert "positively predicted" in told(build(items(0.3), analyses, hypotheses=hypotheses), "narrow")


def test_a_poor_fit_is_called_so_and_tempers_the_estimates(build):
    text = build(items(0.3), {"main": ONE}).text
    assert "G was measured by a1" in text
    assert "The one-factor model (Figure 1) fit poorly, χ²(9) = " in text
    assert "the estimates may be biased" in text


@pytest.mark.parametrize(
    ("skewed", "estimator", "said"), [(True, "ml", True), (False, "ml", False), (True, "mlr", False)]
)
def test_mardias_tests_have_a_consequence(build, skewed, estimator, said):
    text = build(items(0.3, skewed=skewed), {"main": TWO | {"estimator": estimator}}).text
    assert ("departed from normality, so the χ² tests and standard errors are approximate" in text) == said


@pytest.mark.parametrize("gap", [True, False])
def test_the_matrix_is_printed_unless_the_table_of_the_sample_has_it(build, gap):
    data = items(0.3)
    data["a1"] = [""] * gap + list(data["a1"][gap:])
    text = build(data, {"main": TWO | {"missing": "fiml"}}).text
    assert ("Correlations and Standard Deviations That Were Analyzed" in text) == gap


@pytest.mark.parametrize(("pair", "repeated"), [(["a1", "b1"], True), (["a1", "a2"], False)])
def test_the_stability_of_a_repeated_measure_is_no_fault(build, pair, repeated):
    text = build(items(0.95), {"main": TWO | {"paths": {"fb": ["fa"]}, "correlated": [pair]}}).text
    assert ("barely distinguished" in text) != repeated


def test_a_structural_model_does_not_retell_its_measurement_model(build):
    structural = TWO | {"paths": {"fb": ["fa"]}}
    built = build(items(0.3), {"narrow": TWO, "wide": structural, "test": TEST})
    assert "Standardized loadings" not in told(built, "wide")
    assert built.text.count("tests of multivariate normality") == 1
    assert "Model 1 and Model 2 have the same degrees of freedom, so no test compares them" in built.text
    assert "Standardized loadings" in told(build(items(0.3), {"wide": structural}), "wide")


def test_a_variant_is_headed_by_how_its_factors_differ(build):
    first, other = ({"type": "sem", "measures": {name: listed}} for name, listed in TWO["measures"].items())
    higher = {"type": "sem", "measures": TWO["measures"] | {"g": ["fa", "fb"]}, "equal_loadings": [["fa", "fb"]]}
    text = build(items(0.3), {"first": first, "other": other, "higher": higher}).text
    assert "Model 2, With a Factor for Fb" in text
    assert "Model 3, With a Higher-Order Factor" in text


PAIRED = [["a2", "b2"], ["a3", "b3"]]


@pytest.mark.parametrize(
    ("equal", "stretch", "said"),
    [(PAIRED, 1, "consistent with"), (PAIRED, 2, "evidence against"), (PAIRED[:1], 1, ""), ([["a2", "a3"]], 1, "")],
)
def test_equal_loadings_test_invariance_only_across_whole_factors(build, equal, stretch, said):
    data = items(0.3)
    analyses = {"wide": TWO, "narrow": {"like": "wide", "equal_loadings": equal}, "test": TEST}
    text = build(data | {"b2": stretch * data["b2"]}, analyses).text
    assert f"This is {said} metric invariance." in text if said else "invariance" not in text


@pytest.mark.parametrize("length", ["standard", "full"])
def test_a_constraint_that_changes_nothing_is_told_briefly(build, length):
    wide = TWO | {"paths": {"fb": ["fa"]}, "correlated": [["a1", "b1"], ["a2", "b2"], ["a3", "b3"]]}
    analyses = {"wide": wide, "narrow": {"like": "wide", "equal_loadings": PAIRED}, "test": TEST}
    built = build(items(0.3), analyses, length=length)
    assert ("CFI" in told(built, "narrow")) == (length == "full")
    assert ("Covariances in Model 2" in built.text) == (length == "full")
    assert "Loadings in Model 2" in built.text
    assert "to covary for a1 and b1, for a2 and b2, and for a3 and b3." in built.text
    assert "b 95% CI β b 95% CI β" in built.text
