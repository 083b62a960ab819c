"""Moves arrays between Arrow and NumPy by their buffers.

Arrow's own conversions (`array`, `scalar`, `to_numpy`) import pandas, which takes longer than cleaning most files.
"""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike, NDArray

from covary.arrays import Floats, Integers, Mask

Arrow: TypeAlias = Any  # pyarrow has no type hints
TEXT = pa.large_string()


def view(array: Arrow, dtype: DTypeLike, extra: int = 0) -> NDArray[Any]:
    """The values of a fixed-width array, or with `extra=1` the offsets of a text array. Nulls hold anything."""
    if not len(array):
        return np.zeros(extra, dtype)
    return np.frombuffer(array.buffers()[1], dtype, len(array) + extra, array.offset * np.dtype(dtype).itemsize)


def empty(rows: int) -> Floats:
    """From Arrow's memory, which is used again once it is freed, while NumPy asks the system for fresh pages."""
    return np.frombuffer(pa.allocate_buffer(8 * rows), np.float64)


def release() -> None:
    """Gives Arrow's freed memory back to the system, since the statistics could not use it."""
    pa.default_memory_pool().release_unused()


def _bits(array: Arrow, buffer: int) -> Mask:
    packed = np.frombuffer(array.buffers()[buffer] or b"", np.uint8)
    return np.unpackbits(packed, count=array.offset + len(array), bitorder="little")[array.offset :].view(np.bool_)


def valid(array: Arrow) -> Mask:
    return _bits(array, 0) if array.null_count else np.ones(len(array), np.bool_)


def to_mask(array: Arrow) -> Mask:
    return _bits(array, 1) & valid(array)


def to_floats(array: Arrow) -> Floats:
    """A copy, so that Arrow's memory can be used again for the next column."""
    return np.where(valid(array), view(array, np.float64), np.nan)


def packed(mask: Mask) -> Arrow:
    return pa.py_buffer(np.packbits(mask, bitorder="little"))


def from_mask(mask: Mask) -> Arrow:
    return pa.Array.from_buffers(pa.bool_(), len(mask), [None, packed(mask)])


def from_numbers(values: NDArray[Any], present: Mask | None = None) -> Arrow:
    buffers = [None if present is None else packed(present), pa.py_buffer(np.ascontiguousarray(values))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def filtered(values: Floats, rows: Mask) -> Floats:
    """Read-only. Arrow copies whole runs, which is several times as fast as NumPy when few rows are dropped."""
    return view(from_numbers(values).filter(from_mask(rows)), np.float64)


def from_bytes(offsets: Integers, content: object, present: Mask) -> Arrow:
    return pa.Array.from_buffers(TEXT, len(present), [packed(present), pa.py_buffer(offsets), pa.py_buffer(content)])


def from_texts(texts: Sequence[str]) -> Arrow:
    encoded = list(map(str.encode, texts))
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    return from_bytes(offsets, b"".join(encoded), np.ones(len(texts), np.bool_))


def to_bytes(text: Arrow) -> tuple[Integers, NDArray[np.uint8]]:
    """Where each value starts and ends, and the bytes of all of them."""
    return view(text, np.int64, extra=1), np.frombuffer(text.buffers()[2] or b"", np.uint8)


def to_fixed_width(text: Arrow, width: int) -> NDArray[np.bytes_]:
    offsets, content = to_bytes(text)
    fits = np.arange(width) < np.diff(offsets)[:, None]
    grid = np.zeros(fits.shape, np.uint8)
    grid[fits] = content[offsets[0] : offsets[-1]]
    return grid.view(f"S{width}").ravel()


def as_one_text(column: Arrow) -> Arrow:
    """Raises `ArrowInvalid` for bytes that are not UTF-8."""
    chunks = column.chunks if isinstance(column, pa.ChunkedArray) else [column]
    parts = [chunk.cast(TEXT) for chunk in chunks] or [from_texts([])]
    return pa.concat_arrays(parts) if len(parts) > 1 else parts[0]


def distinct_text(column: Arrow) -> tuple[Arrow, NDArray[np.int32] | None]:
    """The values of a dictionary column and the place of each row among them, or all the text of another column."""
    if not pa.types.is_dictionary(column.type):
        return as_one_text(column), None
    whole = column.combine_chunks()
    return as_one_text(whole.dictionary), view(whole.indices, np.int32)


def widened(singles: Arrow) -> Floats:
    """Single-precision numbers as they were typed: 0.1, not 0.10000000149."""
    return to_floats(singles.cast(TEXT).cast(pa.float64()))
