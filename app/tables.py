"""Tables on their way out, as CSV, JSON or Parquet."""

import csv
import io
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import orjson

from app.atomic import replacing
from marketdim.errors import MarketdimError

Columns = Mapping[str, Sequence[Any]]

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def as_csv(columns: Columns) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(_inert, columns))
    writer.writerows(zip(*(map(_inert, cells) for cells in columns.values()), strict=True))
    return text.getvalue().encode()


def as_json(columns: Columns) -> bytes:
    """A flat array of rows."""
    rows = [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
    return orjson.dumps(rows, option=orjson.OPT_SERIALIZE_NUMPY)


def as_parquet(columns: Columns) -> bytes:
    import pyarrow as pa
    import pyarrow.parquet as pq

    file = io.BytesIO()
    pq.write_table(pa.table(dict(columns)), file)
    return file.getvalue()


_FORMATS = {".csv": as_csv, ".json": as_json, ".parquet": as_parquet}


def check_table_name(path: Path) -> None:
    if path.suffix.lower() not in _FORMATS:
        raise MarketdimError(f"Cannot write {path}: the name must end in {', '.join(_FORMATS)}.")


def write_table(columns: Columns, path: Path | None) -> None:
    """To stdout as CSV, or to a file that is replaced whole, so that no reader sees half of it."""
    if path is None:
        sys.stdout.buffer.write(as_csv(columns))
        sys.stdout.buffer.flush()
        return
    with replacing(path) as draft:
        draft.write_bytes(_FORMATS[path.suffix.lower()](columns))


def _inert(cell: Any) -> Any:
    """Keep a spreadsheet from running text as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
