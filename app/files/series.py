"""One time series, and the columns beside it."""

import logging
from pathlib import Path

import numpy as np

from app.files import limits
from app.files.cells import plain_name
from app.files.dates import find_date_column, read_dates
from app.files.fields import CLOSES
from app.files.formats import enough_memory, read_table
from app.files.headings import DATE_NAMES, find_name
from app.files.numbers import read_numbers
from app.files.options import ReadOptions
from app.files.points import numeric_columns
from app.files.table import Table
from app.files.unheaded import with_headings
from marketdim.arrays import Days, Floats, Ints
from marketdim.errors import MarketdimError
from marketdim.forecasting.report import SeriesTable
from marketdim.wording import listed, quoted

log = logging.getLogger(__name__)

_CLOCK_NAMES = (*DATE_NAMES, "t", "step", "year", "week", "id")


def read_series(path: Path, options: ReadOptions, column: str | None) -> SeriesTable:
    """Without `column`, the target is the adjusted close, the close, or the first column that counts no time."""
    with enough_memory():
        table = read_table(path, options, limits.POINT_ROWS)
        date_column = find_date_column(table)
        days = None if date_column is None else read_dates(table, date_column, options.date_order)
        if date_column is not None and days is not None and column is None and not any(table.names):
            bars = with_headings(table, date_column, days, options.decimal)
            table = bars if bars and "high" in bars.names else table
        columns = numeric_columns(table, date_column)
        names = [table.label(each) for each in columns]
        values = read_numbers(table, columns, options.decimal)
    values[np.isinf(values)] = np.nan
    target = _find_target(table, names, values, column)
    rows: Ints = np.flatnonzero(~np.isnan(values[:, target]))
    if len(rows) < len(table):
        log.info("Left out %d rows without a value of %s.", len(table) - len(rows), quoted(names[target]))
    if date_column is not None and days is not None:
        rows = _by_date(table, days, rows, values[:, target], date_column)
    others = {name: values[rows, place] for place, name in enumerate(names) if name != names[target]}
    return SeriesTable(names[target], values[rows, target], others, None if days is None else days[rows])


def _find_target(table: Table, names: list[str], values: Floats, wanted: str | None) -> int:
    if wanted is None:
        if (target := find_name(names, CLOSES)) is None:
            is_clock = len(names) > 1 and find_name(names[:1], _CLOCK_NAMES) == 0 and (np.diff(values[:, 0]) > 0).all()
            target = int(is_clock)
        log.info("Took the column %s of %s.", quoted(names[target]), table.source)
        return target
    found = names.index(wanted) if wanted in names else find_name(names, [plain_name(wanted), f"column{wanted}"])
    if found is None:
        choices = listed(names, 30)
        raise MarketdimError(f"{table.source} has no numeric column {quoted(wanted)}. Choose from: {choices}.")
    return found


def _by_date(table: Table, days: Days, rows: Ints, target: Floats, date_column: int) -> Ints:
    """The rows in order of date, once each."""
    rows = rows[np.argsort(days[rows], kind="stable")]
    repeats = np.flatnonzero(days[rows[1:]] == days[rows[:-1]]) + 1
    for place in repeats[target[rows[repeats]] != target[rows[repeats - 1]]][:1]:
        problem = f"is also on line {table.lines[rows[place - 1]]}, with another value. Keep one row for each date."
        raise table.fault(rows[place], date_column, problem)
    return np.delete(rows, repeats)
