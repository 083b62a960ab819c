"""On random data, whole reports agree with statsmodels and SciPy, which share no code with Covary's estimators."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.diagnostic import het_breuschpagan, linear_reset


def _data(seed):
    random = np.random.default_rng(seed)
    rows, width = random.integers(40, 400), random.integers(1, 6)
    x = random.standard_t(5, (rows, width)) + random.normal(size=(rows, 1))
    y = x @ random.normal(0, 0.4, width) + random.gamma(4, 0.5, rows) - 2
    return x * 10.0 ** random.integers(-3, 4, width), y


def _fitted(build, kind, x, y):
    columns = {f"x{i}": column for i, column in enumerate(x.T)}
    analysis = {"type": kind, "outcome": "y", "predictors": list(columns)}
    return build(columns | {"y": y}, {"main": analysis}, formats="json").results["analyses"]["main"]


def _each(result, field):
    return np.array([coefficient[field] for coefficient in result["coefficients"].values()])


@pytest.mark.parametrize("seed", range(8))
def test_a_regression_and_its_diagnostics(build, seed):
    x, y = _data(seed)
    ours, theirs = _fitted(build, "regression", x, y), sm.OLS(y, sm.add_constant(x)).fit()
    assert _each(ours, "ci") == pytest.approx(theirs.conf_int())
    assert _each(ours, "p") == pytest.approx(theirs.pvalues)
    assert {name: ours["diagnostics"][name]["p"] for name in ("breusch_pagan", "reset", "shapiro")} == pytest.approx(
        {
            "breusch_pagan": het_breuschpagan(theirs.resid, theirs.model.exog)[1],
            "reset": linear_reset(theirs, power=3, use_f=True).pvalue,
            "shapiro": stats.shapiro(theirs.resid).pvalue,
        },
        rel=1e-4,
    )
    assert ours["influence"]["n_above"] == (theirs.get_influence().cooks_distance[0] > 4 / len(y)).sum()


@pytest.mark.parametrize("seed", range(8))
def test_a_logistic_model_and_its_marginal_effects(build, seed):
    x, y = _data(seed)
    event = (y > 0).astype(int)
    ours, theirs = _fitted(build, "logistic", x, event), sm.Logit(event, sm.add_constant(x)).fit(disp=False)
    assert _each(ours, "ci") == pytest.approx(theirs.conf_int(), rel=1e-5)
    effects = [[effect["effect"], effect["se"]] for effect in ours["marginal_effects"].values()]
    margins = theirs.get_margeff()
    assert np.array(effects) == pytest.approx(np.column_stack([margins.margeff, margins.margeff_se]), rel=1e-4)
