"""Sound models are seldom warned about."""

import numpy as np
import pytest
from scipy import stats

from covary.analyses import registry
from covary.analysis_type import Context
from covary.data.table import Sample, Variable

MEASURES = {"f": ["f1", "f2", "f3", "f4"], "g": ["g1", "g2", "g3", "g4"]}
SPECS = {
    "mediation": {"x": "x", "y": "y", "mediators": ["m"], "control": ["u"]},
    "path": {"paths": {"m": ["x", "u"], "y": ["m", "u"]}},
    "sem": {"measures": MEASURES, "paths": {"g": ["f"]}},
}


def sound(random, n, rated):
    """The causes are normal, or ratings from 1 to 7."""
    x, u = np.clip(np.round(random.normal(4, 1.3, (2, n))), 1, 7) if rated else random.normal(size=(2, n))
    m = 0.4 * x + 0.3 * u + random.normal(size=n)
    f = random.normal(size=n)
    factors = {"f": f, "g": 0.5 * f + random.normal(0, 0.85, n)}
    items = {name: factors[name[0]] + random.normal(0, 0.8, n) for names in MEASURES.values() for name in names}
    return {"x": x, "u": u, "m": m, "y": 0.4 * m + 0.3 * u + random.normal(size=n), **items}


def share_warned(kind, runs, seed=1):
    random, warned = np.random.default_rng(seed), []
    spec, analysis = registry.spec_model(kind)(type=kind, **SPECS[kind]), registry.analysis_type(kind)
    for run in range(runs):
        columns = sound(random, (60, 150, 400, 2000)[run % 4], rated=run % 8 >= 4)
        sample = Sample.of({name: Variable(name, name, type_declared=True) for name in columns}, columns)
        context = Context(sample, 0.05, 0.95, 1, resample=False)
        estimated = analysis.estimate(spec, context)
        cautions = (analysis.diagnose(spec, context, estimated) if analysis.diagnose else estimated).cautions
        warned += [[caution.kind for caution in cautions]] if cautions else []
    return len(warned) / runs, warned


@pytest.mark.parametrize("kind", SPECS)
def test_at_most_one_sound_analysis_in_twenty_raises_a_caution(kind):
    share, warned = share_warned(kind, 120)
    assert share <= 0.05, warned


@pytest.mark.parametrize(
    ("slope", "error", "words"),
    [
        (2, 14, "the path from m to y remained significant, moving"),
        (0, 40, "the path from m to y was no longer significant, moving"),
        (0.5, -15, "the path from m to y became significant, moving"),
    ],
)
def test_an_outlier_is_told_with_what_happens_without_it(build, slope, error, words):
    m, noise = np.linalg.qr(np.random.default_rng(1).normal(size=(60, 2)))[0].T * np.sqrt(60)
    y, far = slope * m + noise, np.argmax(m)
    y[far] += error
    text = build({"m": m, "y": y}, {"main": {"type": "path", "paths": {"y": ["m"]}}}).text
    before, after = np.polyfit(m, y, 1)[0], np.polyfit(np.delete(m, far), np.delete(y, far), 1)[0]
    assert "moved most" not in text
    assert text.count(f"Without this case, {words} from {before:.2f} to {after:.2f}".replace("-", "−")) == 1


def test_of_several_paths_the_one_that_an_outlier_moves_most_is_named(build):
    m, u, noise = np.linalg.qr(np.random.default_rng(1).normal(size=(60, 3)))[0].T * np.sqrt(60)
    y = 2 * m + 2 * u + noise + 14 * (m == m.max())
    text = build({"m": m, "u": u, "y": y}, {"main": {"type": "path", "paths": {"y": ["m", "u"]}}}).text
    assert "no path to y changed in significance; that from m moved most" in text


@pytest.mark.parametrize(("n", "skewed", "harmless"), [(400, True, True), (400, False, False), (60, True, False)])
def test_a_significant_check_is_harmless_unless_it_raised_a_caution(build, n, skewed, harmless):
    errors = (stats.gamma(2) if skewed else stats.norm).ppf((np.arange(n // 2) + 0.5) / (n // 2)).repeat(2)
    x = np.tile([-1, 1], n // 2)
    page = '{% extends "covary/path/results.html.j2" %}{% block fit %}<p>[{{ found.harmless }}]</p>{% endblock %}'
    analyses = {"main": {"type": "path", "paths": {"y": ["x"]}}}
    text = build({"x": x, "y": x + errors}, analyses, templates={"path/results.html.j2": page}).text
    assert f"[{harmless}]" in text
    assert ("A departure counted as a problem only" in text) == harmless
