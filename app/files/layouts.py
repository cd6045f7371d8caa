"""Finding the stocks in a table: wide, long, one stock's own, or with a field for each of several."""

import logging
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
import pyarrow as pa

from app.files import limits
from app.files.cells import kind_of, listed, plain_name, quoted
from app.files.dates import find_date_column, parse_dates, read_dates
from app.files.fields import BESIDE_PRICES, CLOSES, OTHER_PRICES, OTHER_RETURNS, RETURNS, split_headings
from app.files.headings import LABEL_NAMES, TICKER_NAMES, Row, find_name
from app.files.numbers import holds_numbers, is_row_counter, read_numbers
from app.files.options import ReadOptions
from app.files.table import Table
from app.files.tickers import canonical_ticker
from app.files.workbook import cell_text
from models.arrays import Days, Floats, Ints
from models.errors import MarketdimError

log = logging.getLogger(__name__)

_SURE_TICKER_NAMES = tuple(name for name in TICKER_NAMES if len(name) > 3)  # SYM and TIC are also tickers


@dataclass(frozen=True)
class Quotes:
    """One table's prices or returns, in the order written. Days and tickers may repeat."""

    source: str
    field: str | None  # the heading of the column that was taken, if there was a choice
    tickers: list[str]
    lines: Ints  # (rows,)
    days: Days  # (rows,)
    stocks: Ints  # indices into `tickers`: (1, columns) of a wide table, or (rows, 1) of a long one
    values: Floats  # (rows, columns)


def row_limit(names: Row) -> limits.Limit:
    """A long table has a row for each date and stock, and any other only for each date."""
    headings = TICKER_NAMES + LABEL_NAMES if len(names) < 100 else _SURE_TICKER_NAMES
    return limits.DATED_ROWS if find_name(names, headings) is None else limits.LONG_ROWS


def read_quotes(table: Table, options: ReadOptions) -> Quotes:
    if (date_column := find_date_column(table)) is None:
        return _read_sideways(table, options)
    if not any(table.names):
        raise MarketdimError(f"{table.source} has no header. Add a first line that names the columns.")
    days = read_dates(table, date_column, options.date_order)
    others = [column for column in range(len(table.columns)) if column != date_column]
    numeric = [column for column in others if holds_numbers(table, column) and not is_row_counter(table, column)]
    if not numeric:
        raise MarketdimError(f"{table.source} has no column of numbers beside its dates.")
    wanted = (RETURNS + CLOSES) if options.returns else CLOSES

    field: str | None
    if (ticker_column := _find_ticker_column(table, others, numeric, days)) is not None:
        numeric = [column for column in numeric if column != ticker_column]
        columns = [_choose_column(table, numeric, options)]
        field = table.names[columns[0]]
        tickers, stocks = _read_tickers(table, ticker_column)
    else:
        field, named = (
            _stacked_headings(table, date_column, numeric, wanted)
            or _joined_headings(table, numeric, wanted)
            or _one_stock(table, numeric, options)
            or _wide(table, others, numeric)
        )
        if len(named) > 1:
            _check_one_calendar(table, date_column, sorted({*others} - {*numeric}))
        columns, tickers = list(named), [canonical_ticker(name) for name in named.values()]
        stocks = np.arange(len(tickers))[None, :]
    return Quotes(table.source, field, tickers, table.lines, days, stocks, _read_values(table, columns, options))


def _read_sideways(table: Table, options: ReadOptions) -> Quotes:
    """A row for each stock, with the dates as headings."""
    columns = [column for column, name in enumerate(table.names) if kind_of(name) == "date"]
    if len(columns) * 2 <= len(table.names) or not columns[0]:
        raise MarketdimError(f"{table.source} has no column of dates. Call it 'date', and write them as YYYY-MM-DD.")
    texts = [table.names[column] for column in columns]

    def fault(index: int, problem: str) -> MarketdimError:
        return MarketdimError(f"{table.source}, header: {quoted(texts[index])} {problem}")

    days = np.array(parse_dates(texts, options.date_order, fault), "datetime64[D]")
    tickers, stocks = _read_tickers(table, find_name(table.names, TICKER_NAMES) or 0)
    lines = np.full(len(days), table.lines[0] - 1)
    return Quotes(table.source, None, tickers, lines, days, stocks.T, _read_values(table, columns, options).T)


def _read_values(table: Table, columns: list[int], options: ReadOptions) -> Floats:
    percent = {None: None, "percent": 1.0}.get(options.returns, 0.01)
    return read_numbers(table, columns, options.decimal, percent, any_scale=not options.returns)


def _find_ticker_column(table: Table, others: list[int], numeric: list[int], days: Days) -> int | None:
    """By its heading, or else as the labels beside a column of prices in a table whose dates repeat."""

    def called(columns: list[int], wanted: tuple[str, ...]) -> int | None:
        found = find_name([table.names[column] for column in columns], wanted)
        return None if found is None else columns[found]

    texts = [each for each in sorted({*others} - {*numeric}) if table.columns[each].null_count < len(table)]
    for found in (called(others, _SURE_TICKER_NAMES), called(texts, TICKER_NAMES)):
        if found is not None:
            return found
    if called(numeric, CLOSES + RETURNS + OTHER_PRICES) is None and len(numeric) > 1:
        return None
    if np.diff(np.sort(days.view(np.int64))).all():  # one stock's file, or one day's row of a wide table
        return called([column for column in texts if len(table.columns[column].unique()) == 1], LABEL_NAMES)
    if (found := called(others, TICKER_NAMES + LABEL_NAMES)) is not None:
        return found
    labels = [column for column in texts if kind_of(cell_text(table.columns[column][0].as_py())) == "text"]
    return max(labels, key=lambda column: len(table.columns[column].unique()), default=None)


def _check_one_calendar(table: Table, date_column: int, others: list[int]) -> None:
    """Where each stock has its own column of dates, a row need not be one day."""
    for column in others:
        cells = table.columns[column]
        if kind_of(cell_text(cells[0].as_py())) == "date" and not cells.equals(table.columns[date_column]):
            raise MarketdimError(
                f"{table.source} has different dates in columns {date_column + 1} and {column + 1}. "
                "Keep one column of dates, or save each stock in its own file."
            )


def _read_tickers(table: Table, column: int) -> tuple[list[str], Ints]:
    cells = table.columns[column]
    encoded = (cells.fill_null("") if pa.types.is_string(cells.type) else cells).dictionary_encode("encode")
    encoded = encoded.combine_chunks()
    limits.STOCKS.check(len(encoded.dictionary), table.source)
    names, codes = [cell_text(name) for name in encoded.dictionary.to_pylist()], encoded.indices.to_numpy()
    if "" in names:
        raise table.fault(int((codes == names.index("")).argmax()), column, "should hold a ticker.")
    return [canonical_ticker(name) for name in names], codes[:, None]


def _choose_column(table: Table, numeric: list[int], options: ReadOptions) -> int:
    wanted = RETURNS + OTHER_RETURNS + CLOSES if options.returns else CLOSES + OTHER_PRICES
    names = [table.names[column] for column in numeric]
    if (found := find_name(names, wanted)) is not None:
        return numeric[found]
    if len(numeric) == 1 and find_name(names, BESIDE_PRICES) is None:
        return numeric[0]
    heading = "return" if options.returns else "close"
    choices = listed(names) or "no numbers"
    raise MarketdimError(f"{table.source} has no column called {heading!r}; it has {choices}. Rename the one to use.")


Choice = tuple[str | None, dict[int, str]]  # the field's heading, and the ticker of each column to read


def _stacked_headings(table: Table, date_column: int, numeric: list[int], wanted: tuple[str, ...]) -> Choice | None:
    """One row of fields and one of tickers, as yfinance and Bloomberg write. Merged cells fill to the right."""
    rows = [_filled_rightwards(row) for row in table.head[-3:]]
    for fields in rows if len(rows) > 1 else ():
        if (found := find_name([fields[column] for column in numeric], wanted)) is None:
            continue
        field = fields[numeric[found]]
        columns = [column for column in numeric if fields[column] == field]
        for row, written in reversed(list(zip(rows, table.head[-3:], strict=True))):
            is_labelled = plain_name(written[date_column]) in TICKER_NAMES
            is_distinct = len({row[column] for column in columns}) == len(columns)
            has_fields = find_name([row[column] for column in numeric], wanted) is not None
            if not has_fields and is_distinct and (is_labelled or len(columns) > 1):
                return field, {column: row[column] for column in columns}
    return None


def _filled_rightwards(row: Row) -> Row:
    return list(accumulate(row, lambda left, cell: cell or left, initial=""))[1:]


def _joined_headings(table: Table, numeric: list[int], wanted: tuple[str, ...]) -> Choice | None:
    if find_name([table.names[column] for column in numeric], wanted) is not None:
        return None
    parts = split_headings({column: table.names[column] for column in numeric})
    fields = [field for field, _ in parts.values()]
    if len(parts) * 2 <= len(numeric) or (found := find_name(fields, wanted)) is None:
        return None
    best = plain_name(fields[found])
    return fields[found], {column: ticker for column, (field, ticker) in parts.items() if plain_name(field) == best}


def _one_stock(table: Table, numeric: list[int], options: ReadOptions) -> Choice | None:
    names = [table.names[column] for column in numeric]
    plain = {plain_name(name) for name in names}
    is_bar = len(plain) < 10 and ({"open", "high"} <= plain or {"o", "h", "l", "c"} <= plain)
    if not (plain & {*CLOSES, *RETURNS} or is_bar or plain in ({"value"}, {"last"}, {"nav"}, {"ret"})):
        return None
    column = _choose_column(table, numeric, options)
    if names.count(table.names[column]) > 1:
        raise MarketdimError(f"{table.source} has several columns called {quoted(table.names[column])}.")
    return table.names[column], {column: table.title}


def _wide(table: Table, others: list[int], numeric: list[int]) -> Choice:
    for column in numeric:
        if not table.names[column]:
            raise MarketdimError(f"{table.source}: column {column + 1} has numbers, but no ticker in the header.")
    if aside := [table.names[column] for column in sorted({*others} - {*numeric}) if table.names[column]]:
        log.info("%s: left out for lack of numbers: %s.", table.source, listed(aside))
    return None, {column: table.names[column] for column in numeric}
