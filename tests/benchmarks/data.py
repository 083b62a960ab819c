"""Reading and cleaning, against a bare read of the same file by pandas."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyreadstat

from benchmarks.timing import Job, timed
from covary.data.cleaning import clean
from covary.spec.dataset import DatasetSpec
from covary.spec.source import Source

RULES = {
    "missing": ["-99"],
    "variables": {"x1": {"range": [-3, 3]}, "ratio": {"formula": "x2 / exp(x3)"}},
    "exclude": [{"when": "age < 19", "reason": "were under 19"}],
}


def survey(rows: int) -> pd.DataFrame:
    """Eleven columns: nine of decimals, one of whole numbers and one of text, with blanks and missing codes."""
    random = np.random.default_rng(1)
    frame = pd.DataFrame({f"x{i}": random.normal(size=rows).round(4) for i in range(1, 10)})
    frame.loc[random.random(rows) < 0.02, "x4"] = np.nan
    frame.loc[random.random(rows) < 0.02, "x5"] = -99
    return frame.assign(age=random.integers(18, 80, rows), arm=random.choice(["control", "low", "high"], rows))


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    pa.csv.write_csv(pa.Table.from_pandas(frame), path, pa.csv.WriteOptions(quoting_style="none"))


def write_workbook(frame: pd.DataFrame, path: Path) -> None:
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in [list(frame), *frame.astype(object).where(frame.notna(), None).to_numpy().tolist()]:
        sheet.append(row)
    book.save(path)


def cleaning(path: Path) -> Callable[[], None]:
    spec = DatasetSpec.model_validate({"file": path.name, **RULES})

    def work() -> None:
        names = [*(f"x{i}" for i in range(1, 10)), "age", "arm", "ratio"]
        assert not clean(path.parent, Source("survey.yaml"), spec, lambda exists: names, []).errors

    return work


def jobs(folder: Path) -> Iterator[Job]:
    for rows, ending, write, read, peer, target in (
        (1_000_000, "csv", write_csv, pd.read_csv, "pandas.read_csv", 1 / 1.5),
        (
            100_000,
            "xlsx",
            write_workbook,
            lambda path: pd.read_excel(path, engine="calamine"),
            "pandas.read_excel",
            None,
        ),
        (100_000, "sav", pyreadstat.write_sav, pd.read_spss, "pandas.read_spss", None),
    ):
        path = folder / f"survey.{ending}"
        write(survey(rows), path)
        title = f"Read and clean {rows:,} rows by 11 columns ({ending})"
        yield Job(title, timed(cleaning(path)), timed(lambda read=read, path=path: read(path)), peer, target)
