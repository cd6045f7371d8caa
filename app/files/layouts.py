"""Finding the stocks in a table: wide, long, one stock's own, or with a field for each of several."""

import numpy as np

from app.files import limits
from app.files.cells import kind_of, plain_name
from app.files.columns import choose_column, choose_columns, wanted_fields
from app.files.dates import find_date_column, parse_dates, read_dates
from app.files.evidence import read_evidence
from app.files.fields import SIGNED_PRICES
from app.files.headings import LABEL_NAMES, SURE_TICKER_NAMES, TICKER_NAMES, Row, find_name
from app.files.long_tables import check_one_kind, find_ticker_column, price_rows, read_tickers, surer_column
from app.files.numbers import holds_numbers, is_row_counter, read_numbers
from app.files.options import ReadOptions
from app.files.table import Table
from app.files.unheaded import with_headings
from app.files.workbook import cell_text
from marketdim.arrays import Days, Floats
from marketdim.data.limits import Limit
from marketdim.data.quotes import Quotes
from marketdim.data.tickers import canonical_ticker
from marketdim.errors import MarketdimError
from marketdim.wording import quoted


def row_limit(names: Row) -> Limit:
    """A long table has a row for each date and stock, and any other only for each date."""
    headings = TICKER_NAMES + LABEL_NAMES if len(names) < 100 else SURE_TICKER_NAMES
    return limits.DATED_ROWS if find_name(names, headings) is None else limits.LONG_ROWS


def read_quotes(table: Table, options: ReadOptions) -> Quotes:
    if (date_column := find_date_column(table)) is None:
        return _read_sideways(table, options)
    days = read_dates(table, date_column, options.date_order)
    if not any(table.names):
        if (headed := with_headings(table, date_column, days, options.decimal)) is None:
            raise MarketdimError(f"{table.source} has no header. Add a first line that names the columns.")
        table = headed
    others = [column for column in range(len(table.columns)) if column != date_column]
    numeric = [column for column in others if holds_numbers(table, column) and not is_row_counter(table, column)]
    if not numeric:
        raise MarketdimError(f"{table.source} has no column of numbers beside its dates.")
    if (ticker_column := find_ticker_column(table, others, numeric, days)) is not None:
        return _read_long(table, surer_column(table, ticker_column, days), others, numeric, days, options)

    choice = choose_columns(table, date_column, others, numeric, options)
    if len(choice.tickers) > 1:
        _check_one_calendar(table, date_column, sorted({*others} - {*numeric}))
    columns, headings = list(choice.tickers), list(choice.tickers.values())
    return Quotes(
        table.source,
        choice.field,
        [canonical_ticker(name) for name in headings],
        table.lines,
        days,
        np.arange(len(columns))[None, :],
        _read_values(table, columns, options, choice.field),
        {} if options.returns else read_evidence(table, [choice.beside.get(it, {}) for it in headings]),
        headings=() if choice.is_one_stock else headings,
        is_named_by_sheet=choice.is_one_stock and headings == [table.sheet],
    )


def _read_long(
    table: Table, ticker_column: int, others: list[int], numeric: list[int], days: Days, options: ReadOptions
) -> Quotes:
    texts = sorted({*others} - {*numeric} - {ticker_column})
    column = choose_column(table, [column for column in numeric if column != ticker_column], options)
    tickers, stocks = read_tickers(table, ticker_column)
    if (rows := price_rows(table, texts, days, stocks[:, 0], wanted_fields(options))) is not None:
        table, days = table.only(rows), days[rows]
        tickers, stocks = read_tickers(table, ticker_column)
    field = table.names[column]
    values = _read_values(table, [column], options, field)
    check_one_kind(table, texts, days, stocks[:, 0], values[:, 0])
    beside = {} if options.returns else read_evidence(table, [{each: table.names[each] for each in others}])
    return Quotes(table.source, field, tickers, table.lines, days, stocks, values, beside)


def _read_sideways(table: Table, options: ReadOptions) -> Quotes:
    """A row for each stock, with the dates as headings."""
    columns = [column for column, name in enumerate(table.names) if kind_of(name) == "date"]
    if len(columns) * 2 <= len(table.names) or not columns[0]:
        raise MarketdimError(f"{table.source} has no column of dates. Call it 'date', and write them as YYYY-MM-DD.")
    texts = [table.names[column] for column in columns]

    def fault(index: int, problem: str) -> MarketdimError:
        return MarketdimError(f"{table.source}, header: {quoted(texts[index])} {problem}")

    days = np.array(parse_dates(texts, options.date_order, fault), "datetime64[D]")
    tickers, stocks = read_tickers(table, find_name(table.names, TICKER_NAMES) or 0)
    lines = np.full(len(days), table.lines[0] - 1)
    return Quotes(table.source, None, tickers, lines, days, stocks.T, _read_values(table, columns, options).T)


def _read_values(table: Table, columns: list[int], options: ReadOptions, field: str | None = None) -> Floats:
    percent = {None: None, "percent": 1.0}.get(options.returns, 0.01)
    values = read_numbers(table, columns, options.decimal, percent, not options.returns, bool(options.returns))
    return np.abs(values) if field and plain_name(field) in SIGNED_PRICES else values


def _check_one_calendar(table: Table, date_column: int, others: list[int]) -> None:
    """Where each stock has its own column of dates, a row need not be one day."""
    for column in others:
        cells = table.columns[column]
        if kind_of(cell_text(cells[0].as_py())) == "date" and not cells.equals(table.columns[date_column]):
            raise MarketdimError(
                f"{table.source} has different dates in columns {date_column + 1} and {column + 1}. "
                "Keep one column of dates, or save each stock in its own file."
            )
