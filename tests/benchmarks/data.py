"""Reading and cleaning, against a bare read of the same file by pandas."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyreadstat

from benchmarks.projects import command
from benchmarks.timing import Cost, Job, timed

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


def cleaning(path: Path, rules: dict) -> str:
    """As code, so that it can run in this process or in a new one."""
    names = list(dict.fromkeys([*survey(1), *rules.get("variables", ())]))
    return f"""
from pathlib import Path
from covary.data.cleaning import clean
from covary.spec.dataset import DatasetSpec
from covary.spec.source import Source
spec = DatasetSpec.model_validate({ {"file": path.name, **rules}!r})
assert not clean(Path({str(path.parent)!r}), Source("survey.yaml"), spec, lambda exists: {names!r}, []).errors
"""


def jobs(folder: Path) -> Iterator[Job]:
    for rows, ending, write, reader, options, target in (
        (1_000_000, "csv", write_csv, "pandas.read_csv", "", 1 / 1.5),
        (100_000, "xlsx", write_workbook, "pandas.read_excel", "engine='calamine'", None),
        (100_000, "sav", pyreadstat.write_sav, "pandas.read_spss", "", None),
    ):
        path = folder / f"survey.{ending}"
        write(survey(rows), path)
        title, bare = f"{rows:,} rows by 11, {ending}", f"import pandas; {reader}({str(path)!r}, {options})"
        every_rule, missing_code = cleaning(path, RULES), cleaning(path, {"missing": RULES["missing"]})
        ways = {"all four rules, in a new process": (every_rule, _anew), "all four rules, warm": (every_rule, _warm)}
        for way, (code, run) in (ways | ({"a missing code, warm": (missing_code, _warm)} if target else {})).items():
            yield Job(
                f"{title}: {way}", partial(run, code), partial(run, bare), reader, target, repeats=7 if target else 3
            )


def _anew(code: str) -> Cost:
    return command(sys.executable, "-c", code)


def _warm(code: str) -> Cost:
    return timed(lambda: exec(code, {}))()
