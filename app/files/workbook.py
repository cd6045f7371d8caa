"""Spreadsheets: Excel's formats and OpenDocument."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from app.files import limits
from app.files.cells import kind_of
from app.files.headings import TOP_ROWS, Row, find_top
from app.files.sections import find_sections
from app.files.stacking import stacked_tables
from app.files.table import NoTableError, RowLimit, Table, text_table
from marketdim.errors import MarketdimError
from marketdim.wording import quoted


def read_workbook_tables(path: Path, title: str, sheet: str | None, row_limit: RowLimit) -> list[Table]:
    """Those of each sheet that holds numbers."""
    found = {}
    for name, rows in read_sheets(path, sheet):
        read = partial(_table, f"{path}, sheet {quoted(name)}", title, rows, row_limit)
        if tables := stacked_tables(find_sections(rows), read):
            found[name] = tables
    if not found:
        raise NoTableError(path)
    return [replace(it, sheet=name) if len(found) > 1 else it for name, tables in found.items() for it in tables]


def _table(source: str, title: str, sheet: list[Row], row_limit: RowLimit, part: range) -> Table | None:
    rows = sheet[part.start : part.stop]
    width = len(rows[0]) if rows else 0
    while width and not any(row[width - 1] for row in rows):  # a sheet is as wide as its widest table
        width -= 1
    if not (top := find_top([row[:width] for row in rows[:TOP_ROWS]])):
        return None
    row_limit(top.names).check(len(rows) - top.start, source)
    cells = islice(zip(*rows[top.start :], strict=True), width)
    columns = [pa.chunked_array([[cell or None for cell in column]], pa.string()) for column in cells]
    return text_table(source, title, top, columns, np.arange(part.start + top.start, part.stop) + 1)


def read_sheets(path: Path, wanted: str | None) -> Iterator[tuple[str, list[Row]]]:
    """The name and cells of the wanted sheet, or else of each visible one."""
    try:
        _check_size(path)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
            names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
            if wanted is not None:
                names = [sheet.name for sheet in sheets if sheet.name.casefold() == wanted.casefold()]
                if not names:
                    choices = ", ".join(quoted(sheet.name) for sheet in sheets)
                    raise MarketdimError(f"{path} has no sheet {quoted(wanted)}. Choose from: {choices}.")
            for name in names:
                yield name, _read_sheet(workbook, name, may_merge=path.suffix.lower() != ".ods")
    except (CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise MarketdimError(f"{path} cannot be read as a workbook: {error}.") from None


def _read_sheet(workbook: CalamineWorkbook, name: str, may_merge: bool) -> list[Row]:
    """A label that is merged downwards stands for each of its rows."""
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=may_merge)
    rows = [[cell_text(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False)]
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if may_merge else ():
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row) and kind_of(rows[top][left]) != "number":
                row[left] = rows[top][left]
    return rows


def cell_text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return "" if cell is None else str(cell).strip()


def _check_size(path: Path) -> None:
    """From what the archive declares, because a sheet is loaded whole, with every empty cell in its range."""
    limits.UNPACKED_BYTES.check(path.stat().st_size, path)
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        limits.UNPACKED_BYTES.check(sum(entry.file_size for entry in archive.infolist()), path)
        for name in archive.namelist():
            with archive.open(name) as part:
                if corner := re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', part.read(4096)):
                    width = sum((letter - ord("@")) * 26**place for place, letter in enumerate(corner[1][::-1]))
                    limits.WORKBOOK_CELLS.check(width * int(corner[2]), path)
