"""From a path to its tables, by the file's extension."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from app.files import limits
from app.files.headings import Row
from app.files.options import ReadOptions
from app.files.table import NoTableError, RowLimit, Table, report_notes
from app.files.text import COMPRESSIONS, read_text_rows, read_text_tables
from app.files.workbook import cell_text, read_sheets, read_workbook_tables
from marketdim.data.limits import CELLS, Limit
from marketdim.errors import MarketdimError

log = logging.getLogger(__name__)

TEXT = (".csv", ".tsv", ".txt")
PARQUET = (".parquet", ".pq")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def list_files(paths: Sequence[Path]) -> list[Path]:
    """The files themselves, and the tables in each folder and below it, but no hidden or lock files."""
    files: list[Path] = []
    for path in paths:
        if not path.is_dir():
            files.append(path)
            continue
        found = [
            file
            for file in sorted(path.rglob("*"))
            if _unpacked(file).suffix.lower() in TEXT + PARQUET + WORKBOOKS
            and not any(part.startswith((".", "~$", "__MACOSX")) for part in file.relative_to(path).parts)
            and file.stem.lower() not in ("readme", "license")
            and file.is_file()
        ]
        if not found:
            raise MarketdimError(f"The folder {path} holds no CSV, Parquet or Excel files.")
        files += found
    files = list(dict.fromkeys(files))
    for file in files:
        _check_file(file)
    return files


def read_tables(path: Path, options: ReadOptions, row_limit: RowLimit) -> list[Table]:
    """Those of a file, or of each of a workbook's sheets."""
    _check_file(path)
    title = _unpacked(path).stem
    if path.suffix.lower() in WORKBOOKS:
        tables = read_workbook_tables(path, title, options.sheet, row_limit)
    elif path.suffix.lower() in PARQUET:
        tables = [_read_parquet(path, title, row_limit)]
    else:
        tables = read_text_tables(path, title, options, row_limit)
    for table in tables:
        if table.notes:
            report_notes(table.source, table.notes)
    return tables


def read_table(path: Path, options: ReadOptions, rows: Limit) -> Table:
    """A file's largest table. Workings may be wider than their data, so on one sheet it is the longest."""
    tables = read_tables(path, options, lambda names: rows)
    longest = [max(each, key=len) for _, each in groupby(tables, lambda table: table.sheet)]
    table = max(longest, key=lambda each: len(each) * len(each.columns))
    if len(tables) > 1:
        log.info("Took %s, the largest table%s.", table.source, "; --sheet chooses another" if table.sheet else "")
    return table


def read_rows(path: Path, options: ReadOptions) -> list[list[Row]]:
    """Every row of a small file as text, for each of its sheets."""
    _check_file(path)
    limits.MEMBERS_BYTES.check(path.stat().st_size, path)
    if path.suffix.lower() in WORKBOOKS:
        return [rows for _, rows in read_sheets(path, options.sheet)]
    if path.suffix.lower() in PARQUET:
        table = _read_parquet(path, path.stem, lambda names: limits.POINT_ROWS)
        rows = zip(*(column.to_pylist() for column in table.columns), strict=True)
        return [[table.names, *([cell_text(cell) for cell in row] for row in rows)]]
    return [read_text_rows(path, options.encoding)]


@contextmanager
def enough_memory() -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise MarketdimError("There is not enough memory to read this input.") from None


def _unpacked(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in COMPRESSIONS else path


def _check_file(path: Path) -> None:
    if not path.is_file():
        raise MarketdimError(f"{path} is not a regular file." if path.exists() else f"{path} does not exist.")
    if path.suffix.lower() in (".zip", ".json", ".pdf", ".xz", ".7z"):
        raise MarketdimError(f"{path} is not a CSV, Parquet or Excel file. Unpack or convert it first.")
    limits.FILE_BYTES.check(path.stat().st_size, path)


def _read_parquet(path: Path, title: str, row_limit: RowLimit) -> Table:
    try:
        with parquet.ParquetFile(path) as file:
            names = ["" if name.startswith("__index_level_") else name.strip() for name in file.schema_arrow.names]
            limits.COLUMNS.check(len(names), path)
            row_limit(names).check(file.metadata.num_rows, path)
            CELLS.check(file.metadata.num_rows * len(names), path)
            content = file.read(use_threads=False)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError, OSError) as error:
        raise MarketdimError(f"{path} cannot be read as Parquet: {error}") from None
    if not len(content):
        raise NoTableError(path)
    columns = [_plain(column) for column in content.columns]
    return Table(str(path), title, [names], names, columns, np.arange(1, len(content) + 1, dtype=np.int32))


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """As numbers, dates or text."""
    kind = column.type
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        return column
    try:
        return column.cast(pa.string())
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):  # lists and bytes
        return pa.chunked_array([pa.nulls(len(column), pa.string())])
