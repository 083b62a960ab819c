"""A long text file is read in blocks, on several threads."""

import gc
import random
import time
import weakref

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from covary.data import buffers
from covary.data.cells import parse_repeated, parse_text
from covary.data.readers import delimited
from covary.data.readers.turns import in_turns
from covary.errors import CovaryError

SPELLINGS = ["", " ", "low", " low", "Low", "NA", "1", "01", "2.5", "-3", "1,200", "$4", "5%", "x1", "é"]


def test_results_are_collected_in_order_however_long_each_takes():
    delays, collected = random.Random(1).choices([0, 0.002], k=60), []
    in_turns(delays, lambda number, delay: time.sleep(delay) or number, collected.append)
    assert collected == list(range(60))


def test_the_first_error_is_raised_and_nothing_after_it_is_collected():
    def work(number, item):
        time.sleep(0.02 * (number == 3))
        if number >= 3:
            raise ValueError(item)
        return item

    collected = []
    with pytest.raises(ValueError, match=r"^d$"):
        in_turns("abcdefgh", work, collected.append)
    assert collected == ["a", "b", "c"]


def test_an_error_in_fetching_is_not_taken_for_the_end():
    with pytest.raises(ZeroDivisionError):
        in_turns((1 / n for n in (2, 1, 0, 1)), lambda number, item: item, print)


@given(st.lists(st.sampled_from(SPELLINGS), min_size=1, max_size=30), st.booleans())
def test_parsing_each_value_once_comes_to_the_same(texts, verbatim):
    distinct = list(dict.fromkeys(texts))
    places = np.array([distinct.index(text) for text in texts], np.int32)
    once = parse_repeated(buffers.from_texts(distinct), places, ".", verbatim)
    each = parse_text(buffers.from_texts(texts), ".", verbatim)
    np.testing.assert_array_equal(once.numbers, each.numbers)
    shown = each.is_filled() if verbatim else each.is_text()
    assert once.is_filled().tolist() == each.is_filled().tolist()
    assert [once.shown(row) for row in np.flatnonzero(shown)] == [texts[row].strip() for row in np.flatnonzero(shown)]


@pytest.mark.parametrize("block_bytes", [200, 1111, 1 << 20])
def test_categories_keep_their_rows_when_each_block_meets_them_in_another_order(folder, monkeypatch, block_bytes):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", block_bytes)
    arms = [*random.Random(2).choices(["low", "high", "control", None], k=1500), "late"]
    rows = "".join(f"{arm or ''},{i}\n" for i, arm in enumerate(arms))
    # The note is not UTF-8, which is no fault in a row that is left out.
    assert folder.column(f"arm,x\n{rows}\nSource: caf".encode() + b"\xe9,\n", "arm") == arms


def test_a_percentage_among_repeated_proportions_is_placed(folder):
    with pytest.raises(CovaryError, match=r'line 42: .*"45%" among proportions'):
        folder.column("x,y\n" + "0.5,1\n0.25,2\n" * 20 + "45%,3\n0.5,4\n", "x")


def test_what_was_collected_is_freed_without_the_garbage_collector():
    class Store(list):
        pass

    store = Store()
    watched = weakref.ref(store)
    gc.disable()
    try:
        in_turns("abc", lambda number, item: item, store.append)
        del store
        assert watched() is None
    finally:
        gc.enable()
