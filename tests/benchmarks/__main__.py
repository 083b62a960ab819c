"""Runs the benchmarks and prints their tables: python -m benchmarks [MODULE...]"""

import compileall
import os
import pkgutil
import platform
import sys
import tempfile
from importlib import import_module
from pathlib import Path
from statistics import median

from benchmarks.timing import Cost, Job
from covary import shipped

CORES = 2


def _median(costs: list[Cost]) -> Cost:
    sizes = [cost.megabytes for cost in costs if cost.megabytes]
    return Cost(median(cost.seconds for cost in costs), median(sizes) if sizes else None)


def _shown(cost: Cost) -> str:
    seconds = f"{cost.seconds:.0f} s" if cost.seconds >= 100 else f"{cost.seconds:.3g} s"
    return f"{seconds}, {cost.megabytes:,.0f} MB" if cost.megabytes else seconds


def _row(job: Job) -> str:
    # The sides take turns, so that whatever else the machine does falls on both.
    turns = [(job.covary(), job.peer()) for _ in range(job.repeats)]
    ours, theirs = (_median(list(costs)) for costs in zip(*turns, strict=True))
    ratio = theirs.seconds / ours.seconds
    target = "" if job.target is None else f"{job.target:.2g}×, {'met' if ratio >= job.target else 'missed'}"
    return f"| {job.title} | {_shown(ours)} | {job.peer_name} | {_shown(theirs)} | {ratio:.3g}× | {target} |"


def main(wanted: list[str]) -> None:
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    compileall.compile_dir(shipped.PACKAGE, quiet=1)  # as pip does, and as the peers are
    print(f"{platform.system()} {platform.machine()}, {CORES} cores, Python {platform.python_version()}")
    names = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)]) if module.name != "__main__"]
    for name in wanted or names:
        if jobs := getattr(import_module(f"benchmarks.{name}"), "jobs", None):
            print(
                f"\n### {name}\n\n| job | Covary | beside | its cost | speed-up | target |\n|---|---|---|---|---|---|"
            )
            with tempfile.TemporaryDirectory() as folder:
                for job in jobs(Path(folder)):
                    print(_row(job), flush=True)


main(sys.argv[1:])
