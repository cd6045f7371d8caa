"""Any numeric table whose rows are points."""

import logging
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from app.files import limits
from app.files.dates import find_date_column
from app.files.formats import enough_memory, read_table
from app.files.numbers import holds_numbers, is_row_counter, read_numbers
from app.files.options import ReadOptions
from app.files.table import Table
from marketdim.arrays import Floats
from marketdim.errors import MarketdimError
from marketdim.wording import listed

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class PointTable:
    values: Floats  # (rows, columns) float64, all finite
    columns: list[str]  # `column 1` and so on without a header


def read_points(path: Path, options: ReadOptions) -> PointTable:
    with enough_memory():
        table = read_table(path, options, limits.POINT_ROWS)
        columns = numeric_columns(table, find_date_column(table))
        others = sorted(set(range(len(table.columns))) - set(columns))
        if aside := [each for each in others if table.names[each] or table.columns[each].null_count < len(table)]:
            log.info("Set aside as labels: %s.", listed([table.label(column) for column in aside]))
        if all(table.names[column].isdecimal() for column in columns):
            log.info("Took the first row for a header: %s.", listed([table.names[column] for column in columns], 4))
        values = np.ascontiguousarray(read_numbers(table, columns, options.decimal))
    if not (finite := np.isfinite(values)).all():
        row, place = np.unravel_index(finite.argmin(), finite.shape)
        raise table.fault(int(row), columns[place], "is not a finite number. Fill it in or remove the row.")
    return PointTable(values, [table.label(column) for column in columns])


def numeric_columns(table: Table, date_column: int | None) -> list[int]:
    """At least one; neither dates, labels nor row numbers."""
    columns = [
        column
        for column in range(len(table.columns))
        if column != date_column and holds_numbers(table, column) and not is_row_counter(table, column)
    ]
    if not columns:
        raise MarketdimError(f"{table.source} has no column of numbers.")
    if any(table.names) and not table.names[columns[-1]]:
        raise MarketdimError(
            f"{table.source}: column {columns[-1] + 1} has numbers, but no name in the header. "
            "Name it; or, for one column with decimal commas, pass --decimal comma."
        )
    return columns
