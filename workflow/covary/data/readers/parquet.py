"""Parquet files."""

from collections.abc import Collection, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from covary.data import buffers
from covary.data.buffers import Arrow
from covary.data.cells import Codebook
from covary.data.limits import MAX_ROWS, check_size
from covary.data.readers.stored import Contents, StoredColumn, damaged, filled_rows
from covary.data.spelling import tidy
from covary.spec.dataset import Reading


class Reader:
    def __init__(self, path: Path, name: str, options: Reading) -> None:
        self.path, self.name, self.decimal = path, name, options.decimal
        try:
            with pq.ParquetFile(path) as file:
                self.fields = [field.name for field in file.schema_arrow if not pa.types.is_nested(field.type)]
                self.rows: int = file.metadata.num_rows
        except pa.ArrowException as error:
            raise damaged(name, "a Parquet file", error) from None
        self.headings = list(map(tidy, self.fields))
        check_size(name, self.rows, MAX_ROWS, "rows")

    def read(self, indices: Sequence[int], verbatim: Collection[int]) -> Contents:
        try:
            with pq.ParquetFile(self.path) as file:

                def column(index: int) -> StoredColumn:
                    return _column(file.read([self.fields[index]]).column(0))

                columns = {index: column(index) for index in indices}
                others = (column(index) for index in range(len(self.fields)) if index not in columns)
                kept = filled_rows(self.rows, chain(columns.values(), others))
        except (pa.ArrowException, OSError) as error:
            raise damaged(self.name, "a Parquet file", error) from None
        return Contents(self.name, int(kept.sum()), {i: c.only(kept) for i, c in columns.items()}, self.decimal)


def _column(chunks: Arrow) -> StoredColumn:
    kind = chunks.type
    if not len(chunks):
        return StoredColumn(np.zeros(0))
    if pa.types.is_dictionary(kind):
        order = chunks.unify_dictionaries().chunk(0).dictionary.cast(buffers.TEXT).to_pylist()
        return StoredColumn(text=chunks.cast(buffers.TEXT), codebook=Codebook(order=tuple(order)))
    if pa.types.is_float32(kind):
        return StoredColumn(buffers.widened(chunks.combine_chunks()))
    if pa.types.is_floating(kind) or pa.types.is_integer(kind):
        numbers = buffers.to_floats(chunks.combine_chunks().cast(pa.float64(), safe=False))
        # A long id would lose its last digits as a number.
        if pa.types.is_floating(kind) or not (np.abs(numbers) >= 2**53).any():
            return StoredColumn(numbers)
    text = chunks.cast(buffers.TEXT)
    return StoredColumn(text=pc.ascii_upper(text) if pa.types.is_boolean(kind) else text)
