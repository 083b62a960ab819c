"""A column's values once its numbers are read, before the spec has any say in them."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from covary.arrays import Floats, Integers, Mask
from covary.data import buffers, numerals
from covary.data.buffers import Arrow
from covary.data.spelling import folded, written
from covary.errors import CovaryError


@dataclass(frozen=True)
class Codebook:
    """What a file itself says about a column."""

    label: str | None = None
    value_labels: Mapping[float | str, str] = field(default_factory=dict)
    order: tuple[str, ...] = ()  # of text categories, where the file stores one


@dataclass(frozen=True)
class Cells:
    """A cell is a number, a word, blank, or both a number and the word that it was written as."""

    numbers: Floats  # NaN where a cell is no number
    codes: NDArray[np.int32] | None = None  # each cell's index in `words`, or −1
    words: Arrow = field(default_factory=lambda: buffers.from_texts([]))
    codebook: Codebook = field(default_factory=Codebook)
    flagged: Mask | None = None  # cells that the file itself declares missing

    def __len__(self) -> int:
        return len(self.numbers)

    @cached_property
    def spellings(self) -> list[str]:
        return list(self.words.to_pylist())

    @cached_property
    def _keys(self) -> list[str]:
        return list(map(folded, self.spellings))

    @cached_property
    def ends(self) -> tuple[float, float]:
        """The lowest and highest number, or NaN."""
        return float(np.fmin.reduce(self.numbers)), float(np.fmax.reduce(self.numbers))

    @cached_property
    def word_counts(self) -> Integers:
        """How many cells hold each word."""
        codes = np.zeros(0, np.int32) if self.codes is None else self.codes
        return np.bincount(codes if codes.min(initial=0) == 0 else codes[codes >= 0], minlength=len(self.words))

    @cached_property
    def word_numbers(self) -> Floats:
        """The number that each word spells, or NaN."""
        numbers = np.full(len(self.words) + 1, np.nan)
        if self.codes is not None and self.has_numbers:
            numbers[self.codes] = self.numbers
        return numbers[:-1]

    @property
    def has_numbers(self) -> bool:
        return not math.isnan(self.ends[0])

    @property
    def has_text(self) -> bool:
        return bool(self._is_text_word.any())

    @property
    def _is_text_word(self) -> Mask:
        return (self.word_counts > 0) & np.isnan(self.word_numbers)

    def word_codes(self) -> NDArray[np.int32]:
        return np.full(len(self), -1, np.int32) if self.codes is None else self.codes

    def is_number(self) -> Mask:
        return ~np.isnan(self.numbers)

    def is_text(self) -> Mask:
        return np.zeros(len(self), np.bool_) if self.codes is None else (self.codes >= 0) & np.isnan(self.numbers)

    def is_filled(self) -> Mask:
        return self.is_number() if self.codes is None else (self.codes >= 0) | self.is_number()

    def _among(self, hits: Sequence[bool]) -> Mask:
        if self.codes is None or not any(hits):
            return np.zeros(len(self), np.bool_)
        return np.array([*hits, False])[self.codes]

    def words_where(self, test: Callable[[str], bool]) -> Mask:
        return self._among(list(map(test, self.spellings)))

    def matching(self, typed: str) -> Mask:
        """The cells that a spec means by this code: the same number, the same text, or a value with that label."""
        number, key = numerals.typed_number(typed), folded(typed)
        exact = not math.isnan(number) and (abs(number) < 2**53 or self.codes is None)
        if exact and not self.ends[0] <= number <= self.ends[1]:
            return np.zeros(len(self), np.bool_)
        found = self.numbers == number if exact else self._among([word == key for word in self._keys])
        if key in ("inf", "-inf", "infinity", "-infinity"):
            found |= self.numbers == float(key)
        for reading in numerals.readings(typed) if math.isnan(number) else ():
            found |= self.numbers == reading
        for code, label in self.codebook.value_labels.items() if not exact else ():
            if folded(label) == key:
                found |= self.words_where(code.__eq__) if isinstance(code, str) else self.numbers == code
        return found

    def shown(self, row: int) -> str:
        if self.codes is not None and self.codes[row] >= 0:
            return str(self.words[int(self.codes[row])].as_py())
        return written(self.numbers[row])

    def distinct_texts(self) -> list[str]:
        """The different words that are no numbers."""
        return list(compress(self.spellings, self._is_text_word))

    def without(self, rows: Mask) -> "Cells":
        if not rows.any():
            return self
        codes = None if self.codes is None else np.where(rows, np.int32(-1), self.codes)
        numbers = buffers.empty(len(self))
        numbers[:] = self.numbers
        numbers[rows] = np.nan
        return replace(self, numbers=numbers, codes=codes)

    def take(self, rows: NDArray[np.integer]) -> "Cells":
        """Row −1 is blank."""

        def taken(values: NDArray[Any] | None, blank: object) -> Any:
            return None if values is None else np.append(values, np.array(blank, values.dtype))[rows]

        numbers, codes, flagged = taken(self.numbers, np.nan), taken(self.codes, -1), taken(self.flagged, False)
        return replace(self, numbers=numbers, codes=codes, flagged=flagged)

    def as_text(self) -> Arrow:
        """Each cell as it was written, or null."""
        worded = self.word_codes() >= 0
        bare = self.is_number() & ~worded
        values = self.numbers[bare]
        whole = (values == np.rint(values)).all() and (np.abs(values) < 2**63).all()
        spelled = buffers.from_numbers(values.astype(np.int64) if whole else values).cast(buffers.TEXT)
        indices = np.where(bare, np.cumsum(bare) - 1 + len(self.words), self.word_codes())
        return pa.concat_arrays([self.words, spelled]).take(buffers.from_numbers(indices, bare | worded))


def blank_cells(rows: int) -> Cells:
    return Cells(np.full(rows, np.nan))


def worded_cells(codes: NDArray[np.integer], words: Sequence[str]) -> Cells:
    numbers = np.array([*map(numerals.typed_number, words), np.nan])[codes]
    return Cells(numbers, codes.astype(np.int32), buffers.from_texts(words))


def parse_text(text: Arrow, mark: str, verbatim: bool) -> Cells:
    """Numbers keep their spelling too if `verbatim` is set, or if they stand among words."""
    numbers = numerals.plain_numbers(text, mark)
    offsets = buffers.to_bytes(text)[0]
    rest = buffers.valid(text) & (offsets[1:] > offsets[:-1])
    if numbers is None:
        numbers = np.full(len(text), np.nan)
    elif not verbatim and 2 * np.count_nonzero(unread := rest & np.isnan(numbers)) < np.count_nonzero(rest):
        rest = unread
    if not rest.any():
        return Cells(numbers)
    at = slice(None) if rest.all() else rest
    encoded = (text if rest.all() else text.filter(buffers.from_mask(rest))).dictionary_encode()
    words, indices = pc.utf8_trim_whitespace(encoded.dictionary), buffers.view(encoded.indices, np.int32)
    blank = np.diff(buffers.to_bytes(words)[0]) == 0
    codes = np.full(len(text), -1, np.int32)
    codes[at] = np.where(blank[indices], -1, indices) if blank.any() else indices
    if np.isnan(numbers[at]).any():
        values = numerals.plain_numbers(words, mark)
        unread = np.ones(len(words), np.bool_) if values is None else np.isnan(values)
        values = np.full(len(words), np.nan) if values is None else values
        values[unread] = numerals.formatted_numbers(words.filter(buffers.from_mask(unread)), mark)
        if not np.isnan(values).all():
            numbers[at] = values[indices]
    cells = Cells(numbers, codes, words)
    return cells if verbatim else _without_spelled_numbers(cells)


def parse_repeated(distinct: Arrow, places: NDArray[np.int32], mark: str, verbatim: bool) -> Cells:
    """As `parse_text`, for a column given as its different values and the place of each row among them."""
    once = parse_text(distinct, mark, verbatim=True)
    if once.is_text().all() and len(once.words) == len(distinct):
        return Cells(np.full(len(places), np.nan), places, once.words)
    return once.take(places) if verbatim else _without_spelled_numbers(once.take(places))


def _without_spelled_numbers(cells: Cells) -> Cells:
    """A numeric column keeps only its few real words, so that nothing later has to look through all its values."""
    text = cells.is_text()
    if cells.codes is None or np.count_nonzero(text) > np.count_nonzero(cells.is_number()):
        return cells
    if not text.any():
        return Cells(cells.numbers)
    kept, indices = np.unique(cells.codes[text], return_inverse=True)
    codes = np.full(len(cells), -1, np.int32)
    codes[text] = indices
    return Cells(cells.numbers, codes, cells.words.take(buffers.from_numbers(kept)))


def stacked(parts: Sequence[Cells], name: str) -> Cells:
    if len(parts) == 1:
        return parts[0]
    codes, labels, start = [], dict[float | str, str](), 0
    for part in parts:
        own = part.word_codes()
        codes.append(np.where(own < 0, own, own + start))
        start += len(part.words)
        for code, label in part.codebook.value_labels.items():
            if folded(labels.setdefault(code, label)) != folded(label):
                raise CovaryError(
                    f'In the column "{name}", one file labels a code "{labels[code]}" and another labels it "{label}". '
                    "Give the files the same codes before they are stacked."
                )
    books = [part.codebook for part in parts]
    order = tuple(dict.fromkeys(level for book in books for level in book.order))
    return Cells(
        np.concatenate([part.numbers for part in parts]),
        np.concatenate(codes) if start else None,
        pa.concat_arrays([part.words for part in parts]),
        Codebook(next((book.label for book in books if book.label), None), labels, order),
        np.concatenate([np.zeros(len(part), np.bool_) if part.flagged is None else part.flagged for part in parts]),
    )
