"""Temporary folders that go when the command does, although its workers end with no chance to tidy up."""

import os
import shutil
import tempfile
from pathlib import Path

SHARED = "COVARY_SCRATCH"  # the variable that names the folder of the command that started this worker


def new_folder() -> Path:
    return Path(tempfile.mkdtemp(prefix="covary-", dir=os.environ.get(SHARED)))


def remove(folder: Path | str) -> None:
    shutil.rmtree(folder, ignore_errors=True)
