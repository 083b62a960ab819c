"""A large pairwise matrix, and Kendall's tau, beside R."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.timing import Job, timed, timed_in_r
from covary.analyses.correlation.spec import CorrelationSpec
from covary.analyses.correlation.unit import estimate
from covary.analyses.unit import Context
from covary.data.table import Sample, Variable


def _data(folder: Path, rows: int, variables: int, blank: float):
    """The analysis for Covary to run, and R's code to read the same numbers."""
    rng = np.random.default_rng(1)
    values = rng.normal(size=(variables, rows)) + rng.normal(size=rows)
    values[rng.random(values.shape) < blank] = np.nan
    file = folder / f"correlation-{rows}-{variables}.bin"
    values.tofile(file)
    names = [f"v{i}" for i in range(variables)]
    columns = dict(zip(names, values, strict=True))
    sample = Sample({name: Variable(name, name) for name in names}, columns, np.arange(1, rows + 1))

    def analysis(**keys):
        spec = CorrelationSpec(type="correlation", variables=names, **keys)
        return timed(lambda: estimate(spec, Context(sample, 0.05, 0.95, 1, "cohen")))

    read = f'x <- matrix(readBin("{file.as_posix()}", "double", {values.size}), {rows})'
    return analysis, f'{read}; colnames(x) <- paste0("v", seq_len(ncol(x)))'


def jobs(folder: Path) -> Iterator[Job]:
    analysis, read = _data(folder, 100_000, 100, blank=0.05)
    yield Job(
        "Pairwise Pearson matrix, 100 variables by 100,000 rows with 5% blank",
        analysis(adjust="holm"),
        timed_in_r(f"library(psych); {read}", "corr.test(x)"),
        "psych::corr.test",
        target=2,
    )
    small, read = _data(folder, 20_000, 2, blank=0)
    yield Job(
        "Kendall's tau, 20,000 rows",
        small(method="kendall"),
        timed_in_r(read, 'cor.test(x[, 1], x[, 2], method = "kendall")'),
        "cor.test",
        target=20,
        repeats=1,
    )
    # Ten times the rows cost 12 times as much at n log n, and 100 times as much at n².
    yield Job(
        "Kendall's tau, 1,000,000 rows",
        _data(folder, 1_000_000, 2, blank=0)[0](method="kendall"),
        _data(folder, 100_000, 2, blank=0)[0](method="kendall"),
        "Covary on 100,000 rows",
        target=1 / 25,
    )
