"""Sorts cells into levels."""

import math
import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from covary.arrays import Integers, Mask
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
    entries, entry_at, codes = _distinct(cells, name)
    book, spellings, places = cells.codebook, dict[str, Counter[str]](), dict[str, Any]()
    labels = {folded(code) if isinstance(code, str) else code: label for code, label in book.value_labels.items()}
    order = {folded(level): i for i, level in enumerate(book.order)}
    keys = []
    for text, number, count in entries:
        is_code = not math.isnan(number) and len(text) < 16  # a longer one has lost digits as a number
        label = labels.get(number if is_code else folded(text)) or labels.get(folded(text))
        key = folded(label) if label else written(number) if is_code else folded(text).removesuffix(".")
        keys.append(key)
        spellings.setdefault(key, Counter())[label or tidy(re.sub(r"^(-?\d+)\.0+$", r"\1", text))] += count
        place = (order.get(folded(text), len(order)), not is_code, number if is_code else 0, natural_order(text))
        places[key] = min(place, places.get(key, place))
    ranked = {key: i for i, key in enumerate(sorted(places, key=places.__getitem__))}
    levels = tuple(spellings[key].most_common(1)[0][0] for key in ranked)
    data = np.array([*(ranked[key] for key in keys), np.nan])[entry_at][codes]
    return Values(data, levels, ordered=bool(order) or not cells.is_text().any(), stored=cells)


def _distinct(cells: Cells, name: str) -> tuple[list[tuple[str, float, int]], Integers, Integers]:
    """The text, number and count of each different cell; the entry for each code, or −1; and each row's code."""
    indices = np.full(len(cells), -1) if cells.codes is None else cells.codes.astype(np.intp)
    bare = cells.is_number() & (indices < 0)
    numbers, among_numbers = np.unique(cells.numbers[bare], return_inverse=True)
    indices[bare] = among_numbers + len(cells.words)
    indices[indices < 0] = size = len(cells.words) + len(numbers)  # blanks come last
    counts = np.bincount(indices, minlength=size + 1)[:-1]
    used = np.flatnonzero(counts)
    if len(used) > MAX_LEVELS:
        raise CovaryError(
            f'"{name}" has {len(used):,} different values, and a categorical variable can have at most '
            f"{MAX_LEVELS:,}. Leave it out, or group its values."
        )
    number_of = np.full(size + 1, np.nan)
    number_of[indices] = cells.numbers
    texts = [*cells.spellings, *map(written, numbers)]
    entries = [(texts[i], float(number_of[i]), int(counts[i])) for i in used]
    return entries, np.append(np.cumsum(counts > 0) - 1, -1), indices
