"""Users' prices or returns, from any number of files."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from app.files.choice import adds_to, named_by_file, price_tables
from app.files.formats import enough_memory, list_files, read_tables
from app.files.layouts import read_quotes, row_limit
from app.files.options import ReadOptions
from app.files.table import NoTableError, Table
from marketdim.data.intake import panel_of
from marketdim.data.panel import Panel
from marketdim.data.quotes import Quotes
from marketdim.errors import MarketdimError
from marketdim.wording import listed, quoted

log = logging.getLogger(__name__)


def read_panel(paths: Sequence[Path], options: ReadOptions) -> Panel:
    """Files and folders that are read together count as one download."""
    with enough_memory():
        quotes = read_all_quotes(paths, options)
        _report_fields(quotes)
        return panel_of(quotes, options.returns)


def read_all_quotes(paths: Sequence[Path], options: ReadOptions) -> list[Quotes]:
    return named_by_file(list(_read_files(paths, options)))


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
