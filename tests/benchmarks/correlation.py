"""A large pairwise matrix, and Kendall's tau, beside R."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.timing import Cost, Job, timed, timed_in_r
from covary.analyses.correlation.spec import CorrelationSpec
from covary.analyses.correlation.unit import estimate
from covary.analyses.unit import Context
from covary.data.table import Sample, Variable


def _seconds(file: str, rows: int, keys: dict[str, str]) -> float:
    values = np.fromfile(file).reshape(-1, rows)
    columns = {f"v{i}": column for i, column in enumerate(values)}
    sample = Sample({name: Variable(name, name) for name in columns}, columns, np.arange(1, rows + 1))
    spec = CorrelationSpec(type="correlation", variables=list(columns), **keys)
    return timed(lambda: estimate(spec, Context(sample, 0.05, 0.95, 1, "cohen")))().seconds


def _data(folder: Path, rows: int, variables: int, blank: float):
    """The analysis for Covary to run, and R's code to read the same numbers."""
    rng = np.random.default_rng(1)
    values = rng.normal(size=(variables, rows)) + rng.normal(size=rows)
    values[rng.random(values.shape) < blank] = np.nan
    file = folder.resolve() / f"correlation-{rows}-{variables}.bin"
    values.tofile(file)

    def analysis(**keys):
        # In a process of its own, so that linear algebra has one thread, as in a build's workers.
        command = [sys.executable, "-m", __name__, json.dumps([str(file), rows, keys])]
        environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "VECLIB_MAXIMUM_THREADS": "1"}
        return lambda: Cost(float(subprocess.check_output(command, env=environment, cwd=Path(__file__).parents[1])))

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


if __name__ == "__main__":
    print(_seconds(*json.loads(sys.argv[1])))
