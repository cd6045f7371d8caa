"""Users' lists of members: a history, a plain list, or a sheet of holdings."""

import logging
from itertools import compress
from pathlib import Path

from app.files.cells import kind_of
from app.files.formats import read_rows
from app.files.headings import Row, find_name
from app.files.member_dates import Line, one_ticker_a_line, read_spells
from app.files.member_tables import find_member_tables
from app.files.options import ReadOptions
from app.files.stock_rows import are_stocks, states_sizes
from marketdim.data.limits import STOCKS
from marketdim.data.membership import Members, Spell
from marketdim.data.tickers import canonical_ticker
from marketdim.errors import MarketdimError
from marketdim.wording import listed, option, quoted

log = logging.getLogger(__name__)

_SECTORS = ("sector", "gicssector", "sectorname", "sektor", "industry")


def read_members(path: Path, options: ReadOptions) -> Members:
    spells: list[Spell] = []
    sectors: dict[str, str] = {}
    tables = find_member_tables(path, read_rows(path, options))
    for table in tables:
        names, column = table.names, table.ticker_column
        snapshots = one_ticker_a_line(names, table.lines, column)
        lines = snapshots or stock_lines(path, names, table.lines, column, len(tables) == 1)
        tickers = [canonical_ticker(row[column]) for _, row in lines]
        spells += read_spells(path, names, lines, tickers, options.date_order, are_snapshots=bool(snapshots))
        sectors |= read_sectors(names, lines, tickers)
    if not spells:
        raise MarketdimError(f"{path} lists no members.")
    STOCKS.check(len({spell.ticker for spell in spells}), path)
    if any(states_sizes(table.names) for table in tables):
        log.warning("%s: its weights or sizes are ignored. To use them, pass it as %s.", path, option("holdings"))
    return Members(list(dict.fromkeys(spells)), sectors)


def read_sectors(names: Row, lines: list[Line], tickers: list[str]) -> dict[str, str]:
    if (column := find_name(names, _SECTORS)) is None:
        return {}
    cells = zip(tickers, (" ".join(row[column].split()) for _, row in lines), strict=True)
    return {ticker: sector for ticker, sector in cells if kind_of(sector) != "missing"}


def stock_lines(path: Path, names: Row, lines: list[Line], column: int, is_only_table: bool) -> list[Line]:
    keep = are_stocks(names, [row for _, row in lines], column, is_only_table)
    for number, row in compress(lines, keep):
        if "," in row[column]:
            raise MarketdimError(f"{path}, line {number}: {quoted(row[column])} should be one ticker.")
    if aside := [line for line, is_stock in zip(lines, keep, strict=True) if not is_stock]:
        labels = list(dict.fromkeys(row[column] or next(filter(None, row)) for _, row in aside))
        log.info("%s: left out as no stocks, first on line %d: %s.", path, aside[0][0], listed(labels))
    return list(compress(lines, keep))
