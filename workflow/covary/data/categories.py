"""Sorts cells into levels."""

import math
import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from covary.arrays import Mask
from covary.data import buffers
from covary.data.cells import Cells
from covary.data.limits import MAX_LEVELS
from covary.data.spelling import folded, natural_order, tidy, written
from covary.data.values import Values
from covary.errors import CovaryError


def declared_levels(cells: Cells, names: Mapping[str, str]) -> tuple[Values, Mask]:
    """The values under the levels that a spec lists, and the filled cells that belong to none of them."""
    levels = tuple(dict.fromkeys(names.values()))
    data = np.full(len(cells), np.nan)
    # Some files store a level's name in place of its code. Codes come last, so that they win.
    aliases = [(name, name) for name in levels if name not in names and not name[-1].isdigit()]
    for stored, name in (*aliases, *names.items()):
        data[cells.matching(stored)] = levels.index(name)
    return Values(data, levels, ordered=True, stored=cells, declared=True), np.isnan(data) & cells.is_filled()


def found_levels(cells: Cells, name: str) -> Values:
    """Levels follow the file's codes or order, and otherwise natural order."""
    worded = _in_words(cells, name)
    book, spellings, places = cells.codebook, dict[str, Counter[str]](), dict[str, Any]()
    labels = {folded(code) if isinstance(code, str) else code: label for code, label in book.value_labels.items()}
    order = {folded(level): i for i, level in enumerate(book.order)}
    keys = {}
    for word in np.flatnonzero(worded.word_counts):
        text, number, count = worded.spellings[word], float(worded.word_numbers[word]), int(worded.word_counts[word])
        is_code = not math.isnan(number) and len(text) < 16  # a longer one has lost digits as a number
        label = labels.get(number if is_code else folded(text)) or labels.get(folded(text))
        keys[word] = key = folded(label) if label else written(number) if is_code else folded(text).removesuffix(".")
        spellings.setdefault(key, Counter())[label or tidy(re.sub(r"^(-?\d+)\.0+$", r"\1", text))] += count
        place = (order.get(folded(text), len(order)), not is_code, number if is_code else 0, natural_order(text))
        places[key] = min(place, places.get(key, place))
    ranked = {key: i for i, key in enumerate(sorted(places, key=places.__getitem__))}
    levels = tuple(spellings[key].most_common(1)[0][0] for key in ranked)
    level_of_word = np.full(len(worded.words) + 1, np.nan)  # the last is for blanks
    level_of_word[list(keys)] = [ranked[key] for key in keys.values()]
    data = level_of_word.take(worded.word_codes())
    return Values(data, levels, ordered=bool(order) or not cells.has_text, stored=cells)


def _in_words(cells: Cells, name: str) -> Cells:
    """Spells the numbers that have no spelling yet, unless there would be too many levels."""
    bare = np.flatnonzero(cells.is_number() & (cells.word_codes() < 0))
    numbers, among_numbers = np.unique(cells.numbers[bare], return_inverse=True)
    if (count := len(numbers) + np.count_nonzero(cells.word_counts)) > MAX_LEVELS:
        raise CovaryError(
            f'"{name}" has {count:,} different values, and a categorical variable can have at most '
            f"{MAX_LEVELS:,}. Leave it out, or group its values."
        )
    if not len(numbers):
        return cells
    codes = cells.word_codes().copy()
    codes[bare] = among_numbers + len(cells.words)
    return Cells(cells.numbers, codes, buffers.from_texts([*cells.spellings, *map(written, numbers)]))
