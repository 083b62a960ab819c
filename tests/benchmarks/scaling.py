"""Ten times the work, beside Covary's own cost for the smaller job."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.projects import made_up
from benchmarks.timing import Job

AT_MOST_TWELVE_TIMES = 1 / 12


def jobs(folder: Path) -> Iterator[Job]:
    for title, smaller, large, small in (
        ("400 reports", "40 reports", (400, 300, 4), (40, 300, 4)),
        ("10,000,000 rows", "1,000,000 rows", (1, 10_000_000, 10), (1, 1_000_000, 10)),
    ):
        builds = (made_up(folder, *size, memory=True).build_afresh for size in (large, small))
        yield Job(title, *builds, f"Covary, {smaller}", AT_MOST_TWELVE_TIMES, repeats=1)
