"""The bootstrap of a mediation and the fit of a factor model, beside R. The bootstrap's memory is shown too."""

import tracemalloc
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.timing import Job, timed, timed_in_r
from covary.analyses import registry
from covary.analyses.unit import Context
from covary.data.table import Sample, Variable

MEDIA = Path(__file__).parents[2] / "data/media.csv"
MEDIATION = {"type": "mediation", "x": "cond", "y": "reaction", "mediators": ["pmi"]}


def _analysis(columns, keys):
    """The whole estimate: equations, resampling, intervals and the diagram's data."""
    rows = len(next(iter(columns.values())))
    sample = Sample({name: Variable(name, name) for name in columns}, columns, np.arange(1, rows + 1))
    spec, unit = registry.spec_model(keys["type"])(**keys), registry.unit(keys["type"])
    return timed(lambda: unit.estimate(spec, Context(sample, 0.05, 0.95, 1, "cohen")))


def _with_memory(run):
    """Tracing slows the work, so the peak comes from a second run."""

    def measured():
        cost = run()
        tracemalloc.start()
        run()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return replace(cost, megabytes=peak / 1e6)

    return measured


def _mediation(rows):
    x, m, y = np.random.default_rng(1).normal(size=(3, rows)).cumsum(axis=0)
    return _with_memory(_analysis({"cond": x, "pmi": m, "reaction": y}, MEDIATION))


def _factors(folder):
    random = np.random.default_rng(1)
    scores = random.normal(size=(6, 1000)) + 0.6 * random.normal(size=1000)
    measures = {f"f{i}": [f"x{i}{j}" for j in range(8)] for i in range(6)}
    columns = {x: f + random.normal(size=1000) for f, xs in zip(scores, measures.values(), strict=True) for x in xs}
    file = folder / "factors.csv"
    np.savetxt(file, np.column_stack(list(columns.values())), delimiter=",", header=",".join(columns), comments="")
    syntax = "; ".join(f"{factor} =~ {' + '.join(indicators)}" for factor, indicators in measures.items())
    return Job(
        "Six factors with 48 indicators, 1,000 cases",
        _analysis(columns, {"type": "sem", "measures": measures}),
        timed_in_r(
            f'library(lavaan); d <- read.csv("{file.as_posix()}")',
            f'fit <- cfa("{syntax}", d); fitMeasures(fit); parameterEstimates(fit, standardized = TRUE)',
        ),
        "lavaan",
        target=2,
    )


def jobs(folder: Path) -> Iterator[Job]:
    media = np.genfromtxt(MEDIA, delimiter=",", names=True)
    yield Job(
        "Simple mediation, 123 cases, 5,000 resamples",
        _analysis({name: media[name].copy() for name in ("cond", "pmi", "reaction")}, MEDIATION),
        timed_in_r(
            f'library(psych); d <- read.csv("{MEDIA.as_posix()}")',
            "mediate(reaction ~ cond + (pmi), data = d, n.iter = 5000, plot = FALSE)",
        ),
        "psych::mediate",
        target=2,
    )
    # Ten times the rows should cost ten times as long, and no more memory than the rows themselves.
    yield Job(
        "Simple mediation, 100,000 cases, 5,000 resamples",
        _mediation(100_000),
        _mediation(10_000),
        "Covary on 10,000 cases",
        target=1 / 12,
        repeats=1,
    )
    yield _factors(folder)
