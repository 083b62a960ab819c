"""What a variable or a part of a formula comes to, for every row of the file."""

from dataclasses import dataclass

import numpy as np

from covary.arrays import Floats, Mask
from covary.data.cells import Cells, Codebook, worded_cells
from covary.errors import CovaryError


@dataclass(frozen=True)
class Values:
    data: Floats  # numbers, or indices into `levels`; NaN is missing
    levels: tuple[str, ...] = ()
    reference: str | None = None
    ordered: bool = False
    stored: Cells | None = None  # the codes and labels behind the values, by which a formula may also know them
    declared: bool = False  # no level can exist besides these

    def is_missing(self) -> Mask:
        return np.isnan(self.data)

    def stored_numbers(self) -> Floats | None:
        """The numbers, or the numeric codes of the categories if they have any."""
        if not self.levels:
            return self.data
        return self.stored.numbers if self.stored and not self.stored.has_text else None

    def numbers(self, what: str) -> Floats:
        """With two levels, 0 for the reference and 1 for the other."""
        if not self.levels:
            return self.data
        if len(self.levels) > 2:
            raise CovaryError(
                f'{what} holds categories such as "{self.levels[0]:.80}", and a number is needed here. '
                'Give it numbers with "recode", or compare it with quoted text.'
            )
        return 1 - self.data if self.reference == self.levels[-1] != self.levels[0] else self.data

    def as_cells(self) -> Cells:
        if not self.levels:
            return Cells(self.data)
        cells = worded_cells(np.nan_to_num(self.data, nan=-1).astype(np.int32), self.levels)
        return Cells(cells.numbers, cells.codes, cells.words, Codebook(order=self.levels if self.ordered else ()))
