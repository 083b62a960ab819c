"""Excel and OpenDocument spreadsheets."""

import zipfile
from collections.abc import Collection, Sequence
from functools import partial
from itertools import compress, zip_longest
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from covary.data.limits import MAX_WORKBOOK_BYTES, MAX_WORKBOOK_CELLS, check_size
from covary.data.numerals import decimal_mark
from covary.data.readers.footer import FOOTER_ROWS, LABEL_COLUMNS, SUBTOTAL_LABEL, Body
from covary.data.readers.layout import find_layout
from covary.data.readers.stored import (
    SAMPLED_ROWS,
    Contents,
    StoredColumn,
    damaged,
    filled_rows,
    no_rows,
    stored_objects,
)
from covary.data.spelling import folded, written
from covary.errors import CovaryError, suggest
from covary.spec.dataset import Reading


class Reader:
    def __init__(self, path: Path, name: str, options: Reading) -> None:
        self.name = name
        try:
            if zipfile.is_zipfile(path):
                with zipfile.ZipFile(path) as archive:
                    unpacked = sum(part.file_size for part in archive.infolist())
                check_size(name, unpacked, MAX_WORKBOOK_BYTES, "bytes when unpacked")
            with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
                sheet = _chosen_sheet(book, name, options.sheet)
                height, width = sheet.end or (0, 0)
                check_size(name, height * width, MAX_WORKBOOK_CELLS, "cells in the used part of its sheet")
                self.grid: list[list[Any]] = sheet.to_python(skip_empty_area=False)
                merged = (sheet.merged_cell_ranges or []) if _tells_merges(name) else []
        except (CalamineError, zipfile.BadZipFile) as error:
            raise damaged(name, "a workbook", error) from None
        top = self.grid[: SAMPLED_ROWS + (options.header or 0)]
        self.layout = find_layout(
            [list(map(_spelled, row)) for row in top], name, range(1, len(top) + 1), options.header
        )
        self.headings = self.layout.headings
        for (first, column), (last, _) in merged:
            if self.layout.start <= first < len(self.grid) and column < len(self.headings):
                for row in self.grid[first : last + 1]:  # a value that is merged down a column holds for each row
                    row[column] = self.grid[first][column]
        columns = zip_longest(*top[self.layout.start :])
        self.decimal = options.decimal or decimal_mark([c for c in cells if isinstance(c, str)] for cells in columns)

    def read(self, indices: Sequence[int], verbatim: Collection[int]) -> Contents:
        body = self.grid[self.layout.start :]

        def column(index: int) -> StoredColumn:
            return stored_objects(list(map(itemgetter(index), body)), _spelled)

        kept = filled_rows(len(body), map(column, range(len(self.headings))))
        records = np.flatnonzero(kept)
        last = records[-FOOTER_ROWS:].tolist()
        tail = [list(map(_spelled, body[i])) for i in last]
        table = Body(self.name, self.layout, ".", tail, last, len(records))
        footer = table.footer()
        kept[records[len(records) - footer.rows :]] = False
        lines = records + self.layout.start + 1
        cases = list(compress(body, kept.tolist()))
        spelled = ((int(line), list(map(_spelled, row))) for line, row in zip(lines, cases, strict=False))
        table.refuse_late_subtotals(_labelled_as_totals(cases), spelled)
        columns = {index: self.layout.labelled(column(index).only(kept), index) for index in indices}
        return Contents(self.name, len(cases), columns, self.decimal, None, footer, lines.item, self.layout.subheader)


def _labelled_as_totals(rows: Sequence[Sequence[Any]]) -> list[int]:
    texts = {cell for row in rows for cell in row[:LABEL_COLUMNS] if isinstance(cell, str)}
    labels = {text for text in texts if "total" in text.lower() and SUBTOTAL_LABEL.search(text)}
    return [i for i, row in enumerate(rows) if labels.intersection(row[:LABEL_COLUMNS])] if labels else []


def _chosen_sheet(book: CalamineWorkbook, file: str, wanted: str | None) -> CalamineSheet:
    load = partial(book.get_sheet_by_name, load_merged_cells=_tells_merges(file))
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if wanted:
        for sheet in sheets:
            if folded(sheet.name) == folded(wanted):
                return load(sheet.name)
        hint = suggest(wanted, [sheet.name for sheet in sheets])
        raise CovaryError(f'"{file}" has no sheet "{wanted}". {hint}', key=("sheet",))
    visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    if not visible:
        raise no_rows(file)
    first = load(visible[0])
    if len(visible) == 1 or _holds_table(first):
        return first
    tables = [sheet for sheet in map(load, visible[1:]) if _holds_table(sheet)]
    if len(tables) > 1:
        hint = suggest("", [sheet.name for sheet in tables])
        raise CovaryError(f'The first sheet of "{file}", "{first.name}", holds no table. Name the "sheet". {hint}')
    return tables[0] if tables else first


def _holds_table(sheet: CalamineSheet) -> bool:
    """False for an empty sheet, or a cover with a few lines of text."""
    if sheet.height < 2 or sheet.width > 1 or sheet.height > FOOTER_ROWS:
        return sheet.height > 1
    return any(isinstance(cell, int | float) for row in sheet.to_python() for cell in row)


def _tells_merges(file: str) -> bool:
    return file.lower().endswith((".xlsx", ".xlsm", ".xls"))


def _spelled(cell: Any) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    return written(cell) if isinstance(cell, float) else str(cell)
