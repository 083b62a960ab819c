import math

import pytest
import yaml

from covary.data.cleaning import clean
from covary.spec.dataset import DatasetSpec
from covary.spec.source import read_source
from covary.spec.validation import validate


class Folder:
    """Cleans the files that a test puts in it."""

    def __init__(self, root):
        self.root = root

    def declare(self, content, keys):
        if content is not None:
            (self.root / "d.csv").write_bytes(content.encode() if isinstance(content, str) else content)
            keys = {"file": "d.csv", **keys}
        (self.root / "d.yaml").write_text(yaml.safe_dump(keys, sort_keys=False), encoding="utf-8")
        source = read_source(self.root, "d.yaml")
        return self.root, source, validate(DatasetSpec, source.values)

    def clean(self, content, *names, where=(), **keys):
        return clean(*self.declare(content, keys), lambda exists: names, where)

    def column(self, content, name, **keys):
        """Numbers or levels, with None for missing. Raises the variable's error."""
        dataset = self.clean(content, name, **keys)
        if dataset.errors:
            raise dataset.errors[name]
        levels, values = dataset.sample.variables[name].levels, dataset.sample.columns[name].tolist()
        return [None if math.isnan(value) else levels[int(value)] if levels else value for value in values]


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)
