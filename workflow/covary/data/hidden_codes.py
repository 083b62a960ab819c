"""Finds values that stand for no answer although nothing declares them missing."""

import re
from dataclasses import dataclass

import numpy as np

from covary.arrays import Floats, Mask
from covary.data.cells import Cells
from covary.data.spelling import folded, written

NINES = np.array(
    [
        value
        for digits in range(1, 13)
        for decimals in ("", ".9", ".99", ".999")
        for size in [float("9" * digits + decimals)]
        for value in ((-size, size) if digits > 1 else (-size,))
    ]
)
_NO_ANSWER = re.compile(
    r"^(refused?|refusal|declined|dk|na|n/a|missing)$|\b(refused?|declined?) to (answer|say|state|respond)"
    r"|\b(don'?t|do not|doesn'?t) know\b|\bprefer not to|\brather not say|^no (answer|response)$|^not answered$"
    r"|^not applicable$|^(refused|dk)\s*[/(,]"
)


@dataclass(frozen=True)
class Suspect:
    rows: Mask
    why: str  # goes on from a sentence that quotes the value


def labelled(cells: Cells) -> Suspect | None:
    for label in cells.codebook.value_labels.values():
        if _NO_ANSWER.search(folded(label)) and (rows := cells.matching(label)).any():
            return Suspect(rows, f'which the file labels "{label}"')
    return None


def far_nines(cells: Cells, among: Floats) -> Suspect | None:
    """Values such as 99 or −9 that lie further from the others in `among` than the whole range of those."""
    if not np.isin(cells.ends, NINES).any():
        return None
    nines = np.isin(cells.numbers, NINES)
    others = among[~nines & ~np.isnan(among)]
    # 97 and 98 are codes beside 99 if all the other values lie well below them.
    kin = np.isin(np.abs(others), [NINES - 1, NINES - 2]) & (np.abs(others) > 90)
    if kin.any() and not kin.all() and 2 * np.abs(others[~kin]).max() < np.abs(others[kin]).min():
        others = others[~kin]
    low, high = (others.min(), others.max()) if len(others) else (-np.inf, np.inf)
    far = nines & ((cells.numbers < 2 * low - high) | (cells.numbers > 2 * high - low))
    if not far.any():
        return None
    span = f"the other values run from {written(low)} to {written(high)}"
    return Suspect(far, f"which looks like a code for no answer: {span}")
