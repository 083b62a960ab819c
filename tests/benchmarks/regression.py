"""Large linear and logistic models and a selection, beside R. Covary's side includes diagnostics and figure data."""

import os
import subprocess
import sys
import tracemalloc
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.timing import Cost, Job, timed, timed_in_r
from covary.analyses import registry
from covary.analyses.unit import Context
from covary.data.table import Sample, Variable

LINEAR = """
model <- lm(y ~ ., d); summary(model); car::vif(model); lmtest::bptest(model); lmtest::resettest(model)
rstudent(model); cooks <- cooks.distance(model); summary(lm(y ~ ., d[-order(-cooks)[1:10], ]))
sandwich::vcovHC(model, "HC3")
"""
# This k makes the criterion of `step` a test at p = .05 for one df.
SELECTION = 'summary(step(lm(y ~ 1, d), reformulate(names(d)[-1]), direction = "both", k = qchisq(.95, 1), trace = 0))'
LOGISTIC = """
model <- glm(y ~ ., binomial, d); summary(model); drop1(model, test = "LRT"); car::vif(model)
cooks <- cooks.distance(model); summary(glm(y ~ ., binomial, d[-order(-cooks)[1:10], ]))
"""


def _values(kind: str, rows: int, predictors: int):
    """The outcome, then the predictors, of which the first ten matter."""
    rng = np.random.default_rng(1)
    values = rng.normal(size=(predictors + 1, rows))
    values[0] += np.linspace(0.05, 0.5, 10) @ values[1:11]
    if kind == "logistic":
        values[0] = values[0] > 0
    return values


def measure(kind: str, rows: int, predictors: int, keys: dict) -> None:
    """Prints the seconds, and the megabytes used besides the data."""
    names = ["y", *(f"x{i}" for i in range(predictors))]
    spec, unit = registry.spec_model(kind)(type=kind, outcome="y", predictors=names[1:], **keys), registry.unit(kind)
    columns = dict(zip(names, _values(kind, rows, predictors), strict=True))
    sample = Sample({name: Variable(name, name) for name in names}, columns, np.arange(1, rows + 1))
    context = Context(sample, 0.05, 0.95, 1, "cohen")
    work = timed(lambda: unit.diagnose(spec, context, unit.estimate(spec, context)))
    seconds = work().seconds
    # Tracing slows the work, so memory gets a run of its own.
    tracemalloc.start()
    work()
    print(seconds, tracemalloc.get_traced_memory()[1] / 1e6)


def _covary(*size, **keys):
    """In a process with one thread of linear algebra, as a build's workers have."""
    command = [sys.executable, "-c", f"from benchmarks.regression import measure; measure(*{size!r}, {keys!r})"]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "VECLIB_MAXIMUM_THREADS": "1"}

    def run() -> Cost:
        printed = subprocess.check_output(command, cwd=Path(__file__).parents[1], env=environment, text=True)
        return Cost(*map(float, printed.split()))

    return run


def _r(folder: Path, code: str, kind: str, rows: int, predictors: int):
    file = folder / f"{kind}-{rows}.bin"
    _values(kind, rows, predictors).tofile(file)
    read = f'matrix(readBin("{file.as_posix()}", "double", {rows * (predictors + 1)}), {rows})'
    return timed_in_r(f'library(car); library(lmtest); d <- as.data.frame({read}); names(d)[1] <- "y"', code)


def jobs(folder: Path) -> Iterator[Job]:
    linear, logistic, selection = (
        ("regression", 1_000_000, 10),
        ("logistic", 1_000_000, 10),
        ("regression", 100_000, 50),
    )
    for title, ours, code, size, peer in (
        ("Regression, 1,000,000 rows by 10", _covary(*linear), LINEAR, linear, "lm, car, lmtest, sandwich"),
        ("Stepwise, 100,000 rows by 50", _covary(*selection, select="stepwise"), SELECTION, selection, "step"),
        ("Logistic, 1,000,000 rows by 10", _covary(*logistic), LOGISTIC, logistic, "glm, drop1, car"),
    ):
        yield Job(title, ours, _r(folder, code, *size), peer, target=2, repeats=1)
    for kind in ("regression", "logistic"):
        large, small = _covary(kind, 10_000_000, 10), _covary(kind, 1_000_000, 10)
        yield Job(f"{kind.capitalize()}, 10,000,000 rows", large, small, "Covary, 1,000,000 rows", 1 / 12, repeats=1)
