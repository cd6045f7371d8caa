"""Split events, split factors and returns that stand beside prices."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa

from app.files.cells import kind_of, plain_name
from app.files.fields import RETURNS
from app.files.numbers import holds_numbers, read_numbers
from app.files.table import Table
from app.files.workbook import cell_text
from marketdim.arrays import Floats
from marketdim.errors import MarketdimError

# Plain names by kind, each in order of preference. Splits are events, and factors accumulate them.
_KINDS = {
    "splits": ("stocksplits", "stocksplit", "splitratio", "splitfactor", "splitcoefficient", "splits", "split"),
    "factors": (
        "cfacpr",
        "dlycumfacpr",
        "mthcumfacpr",
        "ajexdi",
        "ajexm",
        "ajex",
        "cumulativesplitfactor",
        "adjfactor",
    ),
    "returns": (*RETURNS, "ret", "retx", "changepct", "pctchg", "changepercent", "percentchange"),
}
_RATIO = re.compile(r"(?i)(\d+(?:\.\d+)?)\W*(?::|/|for)\W*?(\d+(?:\.\d+)?)(?::00)?")  # Excel saves 2:1 as a time


def read_evidence(table: Table, stocks: Sequence[Mapping[int, str]]) -> dict[str, Floats]:
    """(rows, stocks) for each kind that is there, from the field of each of a stock's columns."""
    found: dict[str, Floats] = {}
    for place, fields in enumerate(stocks):
        columns = {_name(field): column for column, field in fields.items()}
        for kind, names in _KINDS.items() if columns else ():
            column = next((columns[name] for name in names if name in columns), None)
            if column is None:
                continue
            if (values := _read_splits(table, column) if kind == "splits" else _read_any(table, column)) is not None:
                if kind not in found:
                    found[kind] = np.full((len(table), len(stocks)), np.nan)
                found[kind][:, place] = values
    return found


def _name(field: str) -> str:
    name = plain_name(field)
    return "changepct" if "%" in field and name in ("change", "chg") else name


def _read_any(table: Table, column: int) -> Floats | None:
    """The prices stand without this column, so a fault in it only loses its evidence."""
    try:
        return read_numbers(table, [column], None, with_codes=True)[:, 0] if holds_numbers(table, column) else None
    except MarketdimError:
        return None


def _read_splits(table: Table, column: int) -> Floats | None:
    """New shares for each old one. Among events, an empty cell or 0 means none."""
    cells = table.columns[column]
    if cells.null_count == len(cells) or pa.types.is_temporal(cells.type):
        return None
    encoded = cells.dictionary_encode("encode").combine_chunks()
    return np.array([_ratio(cell_text(cell)) for cell in encoded.dictionary.to_pylist()])[encoded.indices.to_numpy()]


def _ratio(cell: str) -> float:
    if parts := _RATIO.match(cell):
        return float(parts[1]) / float(parts[2]) if float(parts[1]) and float(parts[2]) else 1.0
    if re.fullmatch(r"\d*[.,]?\d+", cell):
        return float(cell.replace(",", ".")) or 1.0
    return 1.0 if kind_of(cell) == "missing" else np.nan
