"""A dataset's files as one table: stacked, joined, and with its columns found by name."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path, PurePosixPath
from threading import Lock

import numpy as np

from covary.arrays import Integers, Mask
from covary.data import keys
from covary.data.cells import Cells, blank_cells, stacked, worded_cells
from covary.data.dataset import FileRead, Joined
from covary.data.readers import open_file
from covary.data.readers.stored import Contents, DataFile, no_rows
from covary.data.readers.summaries import first_value_is_total
from covary.data.spelling import folded, tidy, written
from covary.errors import CovaryError, Key, Location, suggest
from covary.spec.dataset import DatasetSpec, Reading

SOURCE = "source"


class _Part:
    """One file."""

    def __init__(self, root: Path, name: str, options: Reading, key: Key) -> None:
        try:
            self.file: DataFile = open_file(root, name, options)
        except CovaryError as error:
            raise CovaryError(error.message, error.at, (*key[:-1], *error.key) if error.key else key) from None
        self.key = key
        self._exact: dict[str, list[int]] = {}
        self._folded: dict[str, list[int]] = {}
        for index, heading in enumerate(self.file.headings):
            if heading:
                self._exact.setdefault(heading, []).append(index)
                self._folded.setdefault(folded(heading), []).append(index)
        self.parsed: dict[int, Cells | CovaryError] = {}
        self._parsing = [Lock() for _ in self.file.headings]  # two threads may ask for one column
        self._verbatim: set[int] = set()
        self.contents = Contents(name, 0, {})

    def fitting(self, name: str) -> list[int]:
        return self._exact.get(tidy(name)) or self._folded.get(folded(name), [])

    def load(self, names: Iterable[str], verbatim: Iterable[str]) -> None:
        self._verbatim = {index for name in verbatim for index in self.fitting(name)}
        indices = {found[0] for name in names if len(found := self.fitting(name)) == 1}
        self.contents = self.file.read(sorted(indices), self._verbatim)
        if not self.contents.rows:
            raise CovaryError(no_rows(self.file.name).message, key=self.key)

    def cells(self, name: str) -> Cells:
        found = self.fitting(name)
        if not found:
            return blank_cells(self.contents.rows)
        if len(found) > 1:
            places = " and ".join(str(index + 1) for index in found)
            raise CovaryError(
                f'The name "{name}" is shared by columns {places}. Give them different names in the file.',
                Location(self.file.name),
            )
        with self._parsing[found[0]]:
            if found[0] not in self.parsed:
                try:
                    self.parsed[found[0]] = self.contents.cells(found[0], name, found[0] in self._verbatim)
                except CovaryError as error:
                    self.parsed[found[0]] = error
        if isinstance(cells := self.parsed[found[0]], CovaryError):
            raise cells
        return cells


class Frame:
    """Opens the files to learn their names. Nothing else is read until `load` says which columns are needed."""

    def __init__(self, root: Path, spec: DatasetSpec) -> None:
        self._parts = [_Part(root, name, spec, ("file",)) for name in spec.file]
        self._join = spec.join
        self._joined = _Part(root, spec.join.file, spec.join, ("join", "file")) if spec.join else None
        self._matches: Integers = np.zeros(0, np.intp)
        self.joined: Joined | None = None

    @property
    def _all_parts(self) -> list[_Part]:
        return [*self._parts, *filter(None, [self._joined])]

    @property
    def headings(self) -> list[str]:
        own = [heading for part in self._all_parts for heading in part.file.headings if heading]
        return list(dict.fromkeys(own + [SOURCE] * (len(self._parts) > 1)))

    def has(self, name: str) -> bool:
        return self._is_source(name) or any(part.fitting(name) for part in self._all_parts)

    def holds_text(self, name: str) -> bool:
        """Whether the column has text that is still to be parsed."""
        stored = (part.contents.columns.get(index) for part in self._all_parts for index in part.fitting(name))
        return any(column and column.text is not None for column in stored)

    def _is_source(self, name: str) -> bool:
        return len(self._parts) > 1 and folded(name) == SOURCE

    def load(self, names: Collection[str], verbatim: Collection[str]) -> None:
        """The numbers in a `verbatim` column keep their spelling, as ids and codes need."""
        key = [self._join.key] if self._join else []
        for part in self._all_parts:
            for name in key:
                if not part.fitting(name):
                    hint = suggest(name, filter(None, part.file.headings))
                    raise CovaryError(f'"{part.file.name}" has no column "{name}". {hint}', key=("join", "key"))
            part.load([*names, *key], [*verbatim, *key])
        if self._joined:
            own, other = self._stacked(key[0]), self._joined.cells(key[0])
            self._matches = keys.matching_rows(own, other, key[0], self._joined.file.name)
            matched = self._matches[self._matches >= 0]
            self.joined = Joined(len(own) - len(matched), len(other) - len(np.unique(matched)))

    def refuse_leading_totals(self, name: str, kept: Mask) -> None:
        """For a file too long or too narrow to be judged by whole rows. An exclusion can settle it."""
        start = 0
        for part in self._parts:
            rows = kept[start : start + part.contents.rows]
            if rows[0] and part.fitting(name):
                numbers = part.cells(name).numbers
                if first_value_is_total(numbers):
                    raise CovaryError(
                        f'The first value of "{name}", {written(numbers[0])}, is the total of all those below it, so '
                        'its row is hardly a case. Delete the row, or leave it out with "exclude".',
                        self.locate(name, start),
                    )
            start += len(rows)

    def forget(self) -> None:
        """Frees the columns."""
        for part in self._all_parts:
            part.parsed.clear()

    @property
    def files(self) -> tuple[FileRead, ...]:
        contents = (part.contents for part in self._parts)
        return tuple(FileRead(each.rows, each.footer.rows, each.subheader) for each in contents)

    def __len__(self) -> int:
        return sum(part.contents.rows for part in self._parts)

    def _stacked(self, name: str) -> Cells:
        return stacked([part.cells(name) for part in self._parts], name)

    def _holders(self, name: str) -> list[_Part]:
        holders = [part for part in self._all_parts if part.fitting(name)]
        return holders[:-1] if self._join and folded(name) == folded(self._join.key) else holders

    def cells(self, name: str) -> Cells:
        holders = self._holders(name)
        is_joined = self._joined in holders
        if (self._is_source(name) and holders) or (is_joined and len(holders) > 1):
            other = "the joined file" if is_joined and len(holders) > 1 else "the column that names each stacked file"
            message = f'This file shares the name "{name}" with {other}. Rename the column in the file.'
            raise CovaryError(message, Location(holders[0].file.name))
        if self._is_source(name):
            sizes = [part.contents.rows for part in self._parts]
            return worded_cells(np.repeat(np.arange(len(sizes)), sizes), _stems([p.file.name for p in self._parts]))
        return holders[0].cells(name).take(self._matches) if is_joined else self._stacked(name)

    def locate(self, name: str, row: int) -> Location:
        """Where a cell stands in its file."""
        if self._joined and self._joined in self._holders(name):
            return Location(self._joined.file.name, self._joined.contents.line_of(int(self._matches[row])))
        for part in self._parts:
            if row < part.contents.rows:
                break
            row -= part.contents.rows
        return Location(part.file.name, part.contents.line_of(row))


def _stems(files: Sequence[str]) -> list[str]:
    """Files with the same stem go by their whole paths."""
    stems = [PurePosixPath(file).stem for file in files]
    counts = Counter(map(folded, stems))
    return [stem if counts[folded(stem)] == 1 else file for stem, file in zip(stems, files, strict=True)]
