"""Columns that identify rows: ids, and the keys of a join."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from covary.arrays import Integers, Mask
from covary.data import buffers
from covary.data.buffers import Arrow
from covary.data.cells import Cells
from covary.data.limits import MAX_ID_BYTES
from covary.data.spelling import is_placeholder
from covary.errors import CovaryError


def _without_zero_decimals(text: Arrow) -> Arrow:
    if not buffers.to_mask(pc.ends_with(text, "0")).any() or not (buffers.to_bytes(text)[1] == ord(".")).any():
        return text
    return pc.replace_substring_regex(text, r"^([0-9]+)\.0$", r"\1")


def _groups(text: Arrow) -> Integers:
    """A number for each different text, and −1 for a blank."""
    indices = text.dictionary_encode().indices
    return np.where(buffers.valid(indices), buffers.view(indices, np.int32), -1).astype(np.intp)


def identifiers(cells: Cells, name: str, codes: Sequence[str] = ()) -> tuple[NDArray[np.bytes_], Integers]:
    """Each row's id as written, and a number that rows with the same id share."""
    text = _without_zero_decimals(cells.as_text())
    longest = int(np.diff(buffers.to_bytes(text)[0]).max())
    if longest > MAX_ID_BYTES:
        message = f'"{name}" holds a text of {longest:,} characters, and an id has at most {MAX_ID_BYTES}.'
        raise CovaryError(f"{message} Name another column.", key=("id",))
    ids, groups = buffers.to_fixed_width(text, max(longest, 1)), _groups(text)
    # Rows whose id is NA or −99 are not one case, although a single NA may well be Namibia.
    if (repeated := repeats(groups, "first")).any():
        coded = np.any([cells.words_where(is_placeholder), *map(cells.matching, codes)], axis=0)
        unknown = np.isin(groups, groups[repeated & coded])
        ids[unknown], groups[unknown] = b"", -1
    return ids, groups


def repeats(groups: Integers, keep: str) -> Mask:
    """The rows whose group also has an earlier row, or a later one if the last is to be kept."""
    if keep == "last":
        return repeats(groups[::-1], "first")[::-1]
    repeated = groups >= 0
    if np.count_nonzero(np.bincount(groups + 1)[1:]) == np.count_nonzero(repeated):
        return np.zeros(len(groups), np.bool_)
    repeated[np.unique(groups, return_index=True)[1]] = False
    return repeated


def matching_rows(own: Cells, other: Cells, name: str, other_file: str) -> Integers:
    """For each of our rows, the row of the other file that has its key, or −1. Numbers compare as numbers."""
    texts = []
    for cells in (own, other):
        if cells.has_numbers and (cells.is_text() == (absent := cells.words_where(is_placeholder))).all():
            cells = cells.without(absent)  # among numbers, NA is no key
        exact = np.abs(cells.numbers) < 2**53
        codes = None if cells.codes is None else np.where(exact, np.int32(-1), cells.codes)
        texts.append(pc.utf8_lower(Cells(cells.numbers, codes, cells.words).as_text()))
    groups = _groups(pa.concat_arrays(texts))
    ours, theirs = groups[: len(own)], groups[len(own) :]
    if (repeated := repeats(theirs, "first")).any():
        raise CovaryError(
            f'In "{other_file}", the key "{name}" has the value "{other.shown(int(repeated.argmax()))}" more than '
            "once, so it is not clear which row to join. Keep one row for each key in that file.",
            key=("join", "key"),
        )
    row_of = np.full(groups.max() + 2, -1)
    row_of[theirs] = np.arange(len(theirs))
    row_of[-1] = -1
    matches: Integers = row_of[ours]
    if (matches < 0).all():
        message = f'No value of "{name}" occurs in both files. Check that "{other_file}" writes its keys the same way.'
        raise CovaryError(message, key=("join", "key"))
    return matches
