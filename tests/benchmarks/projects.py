"""Made-up projects that ask of Covary what the peer does, and whole commands timed on them."""

import contextlib
import shutil
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import psutil
import pyarrow
import pyarrow.csv

from benchmarks.timing import Cost

PEER = Path(__file__).parent / "peer" / "render.R"
REPORT = """title: Predicting y in {name}
dataset: {name}
analyses:
  overview:
    type: correlation
    variables: [y, {predictors}]
  main:
    type: regression
    outcome: y
    predictors: [{predictors}]
"""


def command(*arguments: object, memory: bool = False) -> Cost:
    """Memory is the peak of the proportional set sizes of all its processes, so shared pages count once."""
    start, peak = time.perf_counter(), 0
    with psutil.Popen(list(map(str, arguments)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while memory and process.poll() is None:
            with contextlib.suppress(psutil.Error):
                sizes = [each.memory_full_info() for each in (process, *process.children(recursive=True))]
                peak = max(peak, sum(getattr(size, "pss", size.rss) for size in sizes))
            with contextlib.suppress(psutil.TimeoutExpired):
                process.wait(0.2)
        if process.wait():
            raise RuntimeError(f"This failed: {' '.join(map(str, arguments))}")
    return Cost(time.perf_counter() - start, peak / 1e6 or None)


@dataclass(frozen=True)
class Project:
    root: Path
    predictors: list[str]
    memory: bool

    def covary(self, *arguments: str) -> Cost:
        return command("covary", *arguments, "-C", self.root, memory=self.memory)

    def build_afresh(self, *arguments: str) -> Cost:
        for made in (".covary", ".snakemake", "reports"):
            shutil.rmtree(self.root / made, ignore_errors=True)
        return self.covary("build", "--cores", "2", *arguments)

    def peer(self) -> Cost:
        shutil.rmtree(self.root / "peer", ignore_errors=True)
        files = sorted((self.root / "data").iterdir())
        return command(
            "Rscript", PEER, self.root / "peer", 2, "y", ",".join(self.predictors), *files, memory=self.memory
        )


def made_up(folder: Path, reports: int, rows: int, predictors: int, memory: bool = False) -> Project:
    root, names = folder / f"{reports}-of-{rows}", [f"x{n}" for n in range(1, predictors + 1)]
    for part in ("data", "config/datasets", "config/reports"):
        (root / part).mkdir(parents=True)
    for number in range(reports):
        random, name = np.random.default_rng(number), f"study{number}"
        x = random.normal(size=(predictors, rows)) + 0.5 * random.normal(size=rows)
        y = random.uniform(-0.5, 0.5, predictors) @ x + random.normal(size=rows)
        table = pyarrow.table({key: values.round(4) for key, values in zip(["y", *names], [y, *x], strict=True)})
        pyarrow.csv.write_csv(table, root / f"data/{name}.csv")
        (root / f"config/datasets/{name}.yaml").write_text(f"file: data/{name}.csv\n")
        (root / f"config/reports/{name}.yaml").write_text(REPORT.format(name=name, predictors=", ".join(names)))
    return Project(root, names, memory)
