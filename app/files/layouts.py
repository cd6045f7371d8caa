"""Finding the stocks in a table: wide, long, one stock's own, or with a field for each of several."""

import logging
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
import pyarrow as pa

from app.files import limits
from app.files.cells import plain_name, quoted
from app.files.dates import find_date_column, read_dates
from app.files.fields import BESIDE_PRICES, CLOSES, OTHER_PRICES, OTHER_RETURNS, RETURNS, split_heading
from app.files.headings import DATE_NAMES, LABEL_NAMES, TICKER_NAMES, Row, find_name
from app.files.numbers import holds_numbers, is_row_counter, read_numbers
from app.files.options import ReadOptions
from app.files.table import Table
from app.files.tickers import canonical_ticker
from app.files.workbook import cell_text
from models.arrays import Days, Floats, Ints
from models.errors import MarketdimError

log = logging.getLogger(__name__)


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
    is_long = find_name(names, TICKER_NAMES) is not None or (
        len(names) < 100 and find_name(names, LABEL_NAMES) is not None
    )
    if not is_long and find_name(names, CLOSES) is None:
        limits.STOCKS.check(len(set(names)) - 1, "The table")
    return limits.LONG_ROWS if is_long else limits.DATED_ROWS


def read_quotes(table: Table, options: ReadOptions) -> Quotes:
    if (date_column := find_date_column(table)) is None:
        raise MarketdimError(f"{table.source} has no column of dates. It needs one row for each date.")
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
        columns, tickers = list(named), [canonical_ticker(name) for name in named.values()]
        stocks = np.arange(len(tickers))[None, :]
    percent = {None: None, "percent": 1.0}.get(options.returns, 0.01)
    values = read_numbers(table, columns, options.decimal, percent, any_scale=not options.returns)
    return Quotes(table.source, field, tickers, table.lines, days, stocks, values)


def _find_ticker_column(table: Table, others: list[int], numeric: list[int], days: Days) -> int | None:
    names = [table.names[column] for column in others]
    is_numeric = set(numeric)
    texts = [each for each in others if each not in is_numeric and table.columns[each].null_count < len(table)]
    # SYM and TIC are also tickers, so numbers under such a heading are prices unless another column is.
    has_field = find_name(names, CLOSES + RETURNS) is not None or len(others) == 2
    candidates = others if has_field else texts
    if (found := find_name([table.names[column] for column in candidates], TICKER_NAMES)) is not None:
        return candidates[found]
    if len(np.unique(days[:100_000])) * 1.5 > len(days[:100_000]) and len(days) <= limits.DATED_ROWS.most:
        # With a row for each date, a column of names is that of one stock, or is no ticker at all.
        candidates = [column for column in texts if has_field and len(table.columns[column].unique()) < len(table)]
        found = find_name([table.names[column] for column in candidates], LABEL_NAMES)
        return None if found is None else candidates[found]
    if (found := find_name([table.names[column] for column in candidates], LABEL_NAMES)) is not None:
        return candidates[found]
    return max(texts, key=lambda column: len(table.columns[column].unique())) if texts and has_field else None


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
    choices = ", ".join(map(quoted, names[:10])) or "no numbers"
    raise MarketdimError(f"{table.source} has no column called {heading!r}; it has {choices}. Rename the one to use.")


Choice = tuple[str | None, dict[int, str]]  # the field's heading, and the ticker of each column to read


def _stacked_headings(table: Table, date_column: int, numeric: list[int], wanted: tuple[str, ...]) -> Choice | None:
    """One row of fields and one of tickers, as yfinance and Bloomberg write. Merged cells fill to the right."""
    rows = [list(accumulate(row, lambda left, cell: cell or left)) for row in table.head[-3:]]
    for index, fields in enumerate(rows if len(rows) > 1 else ()):
        if (found := find_name([fields[column] for column in numeric], wanted)) is None:
            continue
        field = fields[numeric[found]]
        columns = [column for column in numeric if fields[column] == field]
        for row, written in reversed(list(zip(rows, table.head[-3:], strict=True))):
            is_labelled = plain_name(written[date_column]) in TICKER_NAMES
            is_distinct = len({row[column] for column in columns}) == len(columns)
            if row is not rows[index] and is_distinct and (is_labelled or len(columns) > 1):
                return field, {column: row[column] for column in columns}
    return None


def _joined_headings(table: Table, numeric: list[int], wanted: tuple[str, ...]) -> Choice | None:
    if find_name([table.names[column] for column in numeric], wanted) is not None:
        return None
    parts = {column: split for column in numeric if (split := split_heading(table.names[column]))}
    fields = [field for field, _ in parts.values()]
    if len(parts) * 2 <= len(numeric) or (found := find_name(fields, wanted)) is None:
        return None
    best = plain_name(fields[found])
    return fields[found], {column: ticker for column, (field, ticker) in parts.items() if plain_name(field) == best}


def _one_stock(table: Table, numeric: list[int], options: ReadOptions) -> Choice | None:
    names = [table.names[column] for column in numeric]
    plain = {plain_name(name) for name in names}
    is_quote = bool(plain & {*CLOSES, *RETURNS}) or {"open", "high"} <= plain or {"o", "h", "l", "c"} == plain - {"v"}
    if not is_quote and plain not in ({"value"}, {"last"}, {"nav"}, {"ret"}):
        return None
    column = _choose_column(table, numeric, options)
    if names.count(table.names[column]) > 1:
        raise MarketdimError(f"{table.source} has several columns called {quoted(table.names[column])}.")
    return table.names[column], {column: table.title}


def _wide(table: Table, others: list[int], numeric: list[int]) -> Choice:
    for column in numeric:
        if not table.names[column]:
            raise MarketdimError(f"{table.source}: column {column + 1} has numbers, but no ticker in the header.")
    is_numeric = set(numeric)
    aside = [table.names[column] for column in others if column not in is_numeric and table.names[column]]
    if aside := [name for name in aside if plain_name(name) not in DATE_NAMES]:
        more = f" and {len(aside) - 10} more" if len(aside) > 10 else ""
        log.info("%s: left out for lack of numbers: %s%s.", table.source, ", ".join(map(quoted, aside[:10])), more)
    return None, {column: table.names[column] for column in numeric}
