"""What every benchmark shares. Each module beside this one yields its comparisons from `jobs(folder)`."""

import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float | None = None


@dataclass(frozen=True)
class Job:
    """Two ways to do one thing. Each side does it once and returns what that cost."""

    title: str
    covary: Callable[[], Cost]
    peer: Callable[[], Cost]
    peer_name: str
    target: float | None  # the peer's time over Covary's should be at least this
    repeats: int = 3


def timed(work: Callable[[], object]) -> Callable[[], Cost]:
    def run() -> Cost:
        start = time.perf_counter()
        work()
        return Cost(time.perf_counter() - start)

    return run


def timed_in_r(prepare: str, work: str) -> Callable[[], Cost]:
    """Times `work` alone, so that R is not charged for starting or for reading the data."""
    script = f'{prepare}\ncat("\\n", system.time({{{work}}})[["elapsed"]])'

    def run() -> Cost:
        done = subprocess.run(["Rscript", "-"], input=script, capture_output=True, text=True, check=True)
        return Cost(float(done.stdout.split()[-1]))

    return run
