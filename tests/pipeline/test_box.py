import os
import pickle

import numpy as np
import pytest

from covary.data.table import Case
from covary.errors import CovaryError, Location, together
from covary.pipeline import box


def test_values_come_back_whole(tmp_path):
    large = np.arange(100_001.0)
    box.save(tmp_path / "a.box", {"large": large, "small": large[:3], "odd": large[::2], "case": Case(3, "007")})
    loaded = box.load(tmp_path / "a.box")
    assert np.array_equal(loaded["large"], large)
    assert np.array_equal(loaded["odd"], large[::2])
    assert (loaded["small"].tolist(), loaded["case"]) == ([0, 1, 2], Case(3, "007"))


def test_an_error_is_raised_again_with_its_places(tmp_path):
    box.save(tmp_path / "a.box", together([CovaryError("One.", Location("a.yaml", 2)), CovaryError("Two.")]))
    assert not box.holds_value(tmp_path / "a.box")
    with pytest.raises(CovaryError, match=r"a\.yaml, line 2: One\.\nTwo\."):
        box.load(tmp_path / "a.box")


def test_a_box_cannot_call_a_function(tmp_path):
    class Call:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    box.save(tmp_path / "a.box", Call())
    with pytest.raises(pickle.UnpicklingError):
        box.load(tmp_path / "a.box")
    assert not (tmp_path / "made").exists()
