"""Users' prices or returns, from any number of files."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from app.files.cells import listed, quoted
from app.files.choice import adds_to, named_by_file, price_tables
from app.files.corroboration import corroborated
from app.files.formats import enough_memory, list_files, read_tables
from app.files.layouts import read_quotes, row_limit
from app.files.merging import merge_quotes
from app.files.options import ReadOptions
from app.files.plausibility import check_prices, check_returns
from app.files.quotes import Quotes
from app.files.table import NoTableError, Table
from marketdim.data.panel import Panel
from marketdim.errors import MarketdimError

log = logging.getLogger(__name__)

_FRENCH_MISSING = (-99.99, -999.0)  # in Kenneth French's library


def read_panel(paths: Sequence[Path], options: ReadOptions) -> Panel:
    """Files and folders that are read together count as one download."""
    with enough_memory():
        quotes = named_by_file(list(_read_files(paths, options)))
        _report_fields(quotes)
        source = quotes[0].source if len(quotes) == 1 else "The input"
        days, tickers, values = merge_quotes(quotes, source)
        quotes = [each for each in quotes if each.beside]  # the others' memory is freed
        if options.returns is None:
            check_prices(values, tickers, source)
            return corroborated(Panel.of_prices(days, tickers, values), quotes)
        values[np.isin(values, _FRENCH_MISSING)] = np.nan
        check_returns(values, tickers, options.returns, source)
        if options.returns == "percent":
            values /= 100
        if options.returns != "log":
            with np.errstate(divide="ignore", invalid="ignore"):  # a loss of everything has no logarithm
                np.log1p(values, out=values)
        return Panel.of_returns(days, tickers, values)


def _read_files(paths: Sequence[Path], options: ReadOptions) -> Iterator[tuple[str, list[Quotes]]]:
    """In a folder, a file without numbers is passed over: a list of members, or what a failed download left."""
    files, empty = list_files(paths), []
    for file in files:
        try:
            tables = read_tables(file, options, row_limit)
            yield tables[0].title, _read_tables(tables, options)
        except NoTableError:
            empty.append(file.name)
            if file in paths or len(empty) == len(files):
                raise
    if empty:
        log.warning("Left out files that hold no numbers: %s.", listed(empty))


def _read_tables(tables: list[Table], options: ReadOptions) -> list[Quotes]:
    """Each sheet's first table of prices, and the later ones that hold more of the same."""
    sheets: dict[str, list[Quotes]] = defaultdict(list)
    for table in price_tables(tables, bool(options.returns)):
        earlier = sheets[table.sheet]
        try:
            quotes = read_quotes(table, options)
        except MarketdimError as error:
            if not earlier or any(table.names == each.names for each in tables if each.part < table.part):
                raise
            log.info("Left out a later table, as no prices. %s", error)
            continue
        if not earlier or adds_to(quotes, earlier):
            earlier.append(quotes)
        else:
            log.info("Left out %s, and took the table from line %d.", table.source, earlier[0].lines[0])
    return [each for quotes in sheets.values() for each in quotes]


def _report_fields(quotes: list[Quotes]) -> None:
    sources = defaultdict(list)
    for each in quotes:
        if each.field:
            sources[each.field].append(each.source)
    for field, (first, *others) in sources.items():
        log.info("Took the column %s of %s%s.", quoted(field), first, f" and {len(others)} more" if others else "")
