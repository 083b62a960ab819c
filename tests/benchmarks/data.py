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


def unrounded(rows: int) -> pd.DataFrame:
    """With decimals of 17 digits, as a program writes what it has computed."""
    frame, random = survey(rows), np.random.default_rng(2)
    return frame.assign(**{f"x{i}": random.normal(size=rows) for i in range(1, 10)})


def ratings(rows: int) -> pd.DataFrame:
    frame, random = survey(rows), np.random.default_rng(3)
    return frame.assign(**{f"x{i}": random.integers(1, 4, rows) for i in range(1, 10)})


def worded(rows: int) -> pd.DataFrame:
    """With five columns of text."""
    frame, random = survey(rows), np.random.default_rng(4)
    answers = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
    return frame.assign(**{f"x{i}": random.choice(answers, rows) for i in range(6, 10)})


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
    text = (1_000_000, "csv", write_csv, "pandas.read_csv", "", 1 / 1.5)
    for make, rows, ending, write, reader, options, target in (
        *((make, *text) for make in (survey, ratings, unrounded, worded)),
        (survey, 100_000, "xlsx", write_workbook, "pandas.read_excel", "engine='calamine'", None),
        (survey, 100_000, "sav", pyreadstat.write_sav, "pandas.read_spss", "", None),
    ):
        path = folder / f"{make.__name__}.{ending}"
        write(make(rows), path)
        ours, bare = cleaning(path, RULES), f"import pandas; {reader}({str(path)!r}, {options})"
        for way, run in {"warm": _warm, "with imports": _anew}.items():
            title = f"{path.name}, {rows:,} rows by 11, {way}"
            yield Job(title, partial(run, ours), partial(run, bare), reader, target, repeats=11 if target else 3)


def _anew(code: str) -> Cost:
    return command(sys.executable, "-c", code)


def _warm(code: str) -> Cost:
    return timed(lambda: exec(code, {}))()
