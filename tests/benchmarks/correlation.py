"""A large pairwise matrix, and Kendall's tau, beside R."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.timing import Job, read_in_r, timed_analysis, timed_in_r


def _columns(rows: int, variables: int, blank: float = 0):
    random = np.random.default_rng(1)
    values = random.normal(size=(variables, rows)) + random.normal(size=rows)
    values[random.random(values.shape) < blank] = np.nan
    return {f"v{i}": column for i, column in enumerate(values)}


def _matrix(columns, **keys):
    return timed_analysis(columns, type="correlation", variables=list(columns), **keys)


def jobs(folder: Path) -> Iterator[Job]:
    wide, pair = _columns(100_000, 100, blank=0.05), _columns(20_000, 2)
    yield Job(
        "Pairwise Pearson matrix, 100 variables by 100,000 rows with 5% blank",
        _matrix(wide, adjust="holm"),
        timed_in_r(f"library(psych); {read_in_r(folder / 'wide', wide)}", "corr.test(d)"),
        "psych::corr.test",
        target=2,
    )
    yield Job(
        "Kendall's tau, 20,000 rows",
        _matrix(pair, method="kendall"),
        timed_in_r(read_in_r(folder / "pair", pair), 'cor.test(d$v0, d$v1, method = "kendall")'),
        "cor.test",
        target=2,
        repeats=1,
    )
    # Ten times the rows cost 12 times as much at n log n, and 100 times as much at n².
    sizes = (_matrix(_columns(rows, 2), method="kendall") for rows in (1_000_000, 100_000))
    yield Job("Kendall's tau, 1,000,000 rows", *sizes, "Covary, 100,000 rows", target=1 / 25)
