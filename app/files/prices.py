"""Users' prices or returns, from any number of files."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from app.files.cells import listed, quoted
from app.files.dates import find_date_column
from app.files.formats import enough_memory, list_files, read_tables
from app.files.layouts import Quotes, read_quotes, row_limit
from app.files.merging import merge_quotes
from app.files.options import ReadOptions
from app.files.plausibility import check_prices, check_returns
from app.files.table import NoTableError, Table
from models.panel import Panel

log = logging.getLogger(__name__)

_FRENCH_MISSING = (-99.99, -999.0)  # in Kenneth French's library


def read_panel(paths: Sequence[Path], options: ReadOptions) -> Panel:
    """Files and folders that are read together count as one download."""
    with enough_memory():
        quotes = [read_quotes(table, options) for table in _tables(paths, options)]
        _report_fields(quotes)
        source = quotes[0].source if len(quotes) == 1 else "The input"
        days, tickers, values = merge_quotes(quotes, source)
        del quotes
        if options.returns is None:
            check_prices(values, tickers, source)
            return Panel.of_prices(days, tickers, values)
        values[np.isin(values, _FRENCH_MISSING)] = np.nan
        check_returns(values, tickers, options.returns, source)
        if options.returns == "percent":
            values /= 100
        if options.returns != "log":
            with np.errstate(divide="ignore", invalid="ignore"):  # a loss of everything has no logarithm
                np.log1p(values, out=values)
        return Panel.of_returns(days, tickers, values)


def _tables(paths: Sequence[Path], options: ReadOptions) -> Iterator[Table]:
    """In a folder, a file without numbers is passed over: a list of members, or what a failed download left."""
    files, empty = list_files(paths), []
    for file in files:
        try:
            yield from _price_sheets(read_tables(file, options, row_limit))
        except NoTableError:
            empty.append(file.name)
            if file in paths or len(empty) == len(files):
                raise
    if empty:
        log.warning("Left out files that hold no numbers: %s.", listed(empty))


def _price_sheets(tables: list[Table]) -> list[Table]:
    """Of a workbook, the sheets with dates; and of those, only the ones named for prices, if any is."""
    if len(tables) == 1:
        return tables
    chosen = [table for table in tables if find_date_column(table) is not None] or tables
    for word in ("adj", "price", "close"):
        chosen = [table for table in chosen if word in table.title.lower()] or chosen
    for table in tables:
        if not any(table is each for each in chosen):
            log.info("Left out %s; --sheet chooses it.", table.source)
    return chosen


def _report_fields(quotes: list[Quotes]) -> None:
    sources = defaultdict(list)
    for each in quotes:
        if each.field:
            sources[each.field].append(each.source)
    for field, (first, *others) in sources.items():
        log.info("Took the column %s of %s%s.", quoted(field), first, f" and {len(others)} more" if others else "")
