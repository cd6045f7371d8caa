"""Which of a table's columns hold prices, and whose."""

import logging
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate

import pyarrow as pa

from app.files.cells import plain_name
from app.files.fields import (
    ADJUSTED,
    AS_TRADED,
    BESIDE_PRICES,
    CLOSES,
    OTHER_PRICES,
    OTHER_RETURNS,
    RETURNS,
    first_word,
    names_other_measure,
    other_fields,
    split_headings,
)
from app.files.headings import TICKER_NAMES, Row, find_name
from app.files.options import ReadOptions
from app.files.table import Table, matches
from marketdim.errors import MarketdimError
from marketdim.wording import listed, quoted

log = logging.getLogger(__name__)

Fields = dict[int, str]  # by column
_FIELDS_BESIDE_TICKERS = ("last", "nav", "px", "prc")  # where they cannot be tickers themselves


@dataclass(frozen=True)
class Choice:
    field: str | None  # the heading that was taken, if there was a choice
    tickers: dict[int, str]  # of each column to read
    beside: Mapping[str, Fields]  # all the columns of each of those tickers
    is_one_stock: bool = False


def wanted_fields(options: ReadOptions) -> tuple[str, ...]:
    if options.unadjusted:
        return AS_TRADED + CLOSES[len(ADJUSTED) :] + ADJUSTED
    return (RETURNS + CLOSES) if options.returns else CLOSES


def choose_columns(
    table: Table, date_column: int, others: list[int], numeric: list[int], options: ReadOptions
) -> Choice:
    """Of a table without a column of tickers."""
    wanted = wanted_fields(options)
    return (
        _stacked_headings(table, date_column, others, numeric, wanted)
        or _joined_headings(table, others, numeric, wanted)
        or _one_stock(table, others, numeric, options)
        or _wide(table, others, numeric, bool(options.returns))
    )


def choose_column(table: Table, numeric: list[int], options: ReadOptions) -> int:
    wanted = RETURNS + OTHER_RETURNS + CLOSES if options.returns else wanted_fields(options) + OTHER_PRICES
    names = [table.names[column] for column in numeric]
    if (found := find_name(names, wanted)) is not None:
        return numeric[found]
    if len(numeric) == 1 and find_name(names, BESIDE_PRICES) is None:
        return numeric[0]
    heading = "return" if options.returns else "close"
    choices = listed(names) or "no numbers"
    raise MarketdimError(f"{table.source} has no column called {heading!r}; it has {choices}. Rename the one to use.")


def _stacked_headings(
    table: Table, date_column: int, others: list[int], numeric: list[int], wanted: tuple[str, ...]
) -> Choice | None:
    """One row of fields and one of tickers, as yfinance and Bloomberg write. Merged cells fill to the right."""
    rows = [_filled_rightwards(row) for row in table.head[-3:]]
    for fields in rows if len(rows) > 1 else ():
        names = [fields[column] for column in numeric]
        are_repeated = len({*names}) * 2 <= len(names) and not all(map(str.isupper, names))
        if (found := find_name(names, wanted + (_FIELDS_BESIDE_TICKERS if are_repeated else ()))) is None:
            continue
        field = names[found]
        columns = [column for column in numeric if fields[column] == field]
        for row, written in reversed(list(zip(rows, table.head[-3:], strict=True))):
            is_labelled = plain_name(written[date_column]) in TICKER_NAMES
            is_distinct = len({row[column] for column in columns}) == len(columns)
            has_fields = find_name([row[column] for column in numeric], wanted) is not None
            if not has_fields and is_distinct and (is_labelled or len(columns) > 1):
                beside = _by_ticker({column: (fields[column], row[column]) for column in others})
                return Choice(field, {column: row[column] for column in columns}, beside)
    return None


def _filled_rightwards(row: Row) -> Row:
    return list(accumulate(row, lambda left, cell: cell or left, initial=""))[1:]


def _by_ticker(parts: Mapping[int, tuple[str, str]]) -> dict[str, Fields]:
    fields: dict[str, Fields] = defaultdict(dict)
    for column, (field, ticker) in parts.items():
        fields[ticker][column] = field
    return fields


def _joined_headings(table: Table, others: list[int], numeric: list[int], wanted: tuple[str, ...]) -> Choice | None:
    """Each ticker's best field, where most columns are those tickers'."""
    if find_name([table.names[column] for column in numeric], wanted) is not None:
        return None
    parts = split_headings({column: table.names[column] for column in others})
    beside, tickers, has_numbers = _by_ticker(parts), {}, {*numeric}
    for ticker, fields in beside.items():
        columns = [column for column in fields if column in has_numbers]
        if (
            found := find_name([fields[column] for column in columns], (*wanted, *_FIELDS_BESIDE_TICKERS, "ri", "p"))
        ) is not None:
            tickers[columns[found]] = ticker
    stocks = {first_word(ticker) for ticker in tickers.values()}
    unsplit = {column: table.names[column] for column in numeric if column not in parts} if stocks else {}
    if {*unsplit.values()} & {*tickers.values()}:  # `AAPL` beside `AAPL Return`
        return None
    strangers = [column for column, name in unsplit.items() if first_word(name) not in stocks]
    strangers += [column for column in has_numbers & parts.keys() if first_word(parts[column][1]) not in stocks]
    if not tickers or len(strangers) * 2 >= len(numeric):
        return None
    if strangers:
        log.info("%s: left out as no stock's price: %s.", table.source, listed([table.label(it) for it in strangers]))
    return Choice(parts[next(iter(tickers))][0], tickers, beside)


def _one_stock(table: Table, others: list[int], numeric: list[int], options: ReadOptions) -> Choice | None:
    names = [table.names[column] for column in numeric]
    plain = {plain_name(name) for name in names}
    is_bar = len(plain) < 10 and ({"open", "high"} <= plain or {"o", "h", "l", "c"} <= plain)
    is_crsp = {"prc", "ret"} <= plain
    if not (plain & {*CLOSES, *RETURNS} or is_bar or is_crsp or plain in ({"value"}, {"last"}, {"nav"}, {"ret"})):
        return None
    column = choose_column(table, numeric, options)
    if names.count(table.names[column]) > 1:
        raise MarketdimError(f"{table.source} has several columns called {quoted(table.names[column])}.")
    ticker = table.sheet or table.title
    return Choice(table.names[column], {column: ticker}, {ticker: {each: table.names[each] for each in others}}, True)


def _wide(table: Table, others: list[int], numeric: list[int], of_returns: bool) -> Choice:
    if workings := _workings_beside(table, others, numeric):
        log.info("%s: left out the workings from column %d on.", table.source, workings[0] + 1)
        others, numeric = ([column for column in each if column < workings[0]] for each in (others, numeric))
    if not of_returns and (repeats := _repeated_for_other_measures(table, numeric)):
        log.info("%s: left out the tickers repeated from column %d on, as no prices.", table.source, min(repeats) + 1)
        others, numeric = ([column for column in each if column not in repeats] for each in (others, numeric))
    for column in numeric:
        if not table.names[column]:
            raise MarketdimError(f"{table.source}: column {column + 1} has numbers, but no ticker in the header.")
    if aside := [table.names[column] for column in sorted({*others} - {*numeric}) if table.names[column]]:
        log.info("%s: left out for lack of numbers: %s.", table.source, listed(aside))
    fields = other_fields({column: table.names[column] for column in numeric})
    if fields:
        log.info("%s: left out as no prices: %s.", table.source, listed([table.names[it] for it in sorted(fields)]))
    tickers = {column: table.names[column] for column in numeric if column not in fields}
    fields |= split_headings({column: table.names[column] for column in {*others} - {*numeric}})  # as 2:1 is no number
    by_word = _by_ticker({column: (field, first_word(ticker)) for column, (field, ticker) in fields.items()})
    return Choice(None, tickers, {name: by_word[first_word(name)] for name in tickers.values()} if fields else {})


def _repeated_for_other_measures(table: Table, numeric: list[int]) -> set[int]:
    """A block of returns beside the prices has their tickers again, and a title above it or negative numbers."""
    counts = Counter(table.names[column] for column in numeric)
    if min(counts.values()) < 2:
        return set()
    titles = [_filled_rightwards(row) for row in table.head[-3:] if row != table.names]

    def is_other(column: int) -> bool:
        is_titled = any(names_other_measure(row[column], of_returns=False) for row in titles)
        return is_titled or matches(table.columns[column].cast(pa.string()), r"^\s*[-−(].*\d").mean() > 0.1

    found = set(filter(is_other, numeric))
    return found if {table.names[column] for column in numeric if column not in found} == counts.keys() else set()


def _workings_beside(table: Table, others: list[int], numeric: list[int]) -> list[int]:
    """The columns beyond an empty one, if they are mostly empty and begin with labels or have no heading."""
    for gap in others:
        if not table.names[gap] and numeric[0] < gap < numeric[-1] and table.columns[gap].null_count == len(table):
            beyond = [it for it in others if it > gap and table.columns[it].null_count < len(table)]
            is_labelled = beyond[0] not in numeric or not table.names[beyond[0]]
            if is_labelled and all(table.columns[column].null_count * 2 > len(table) for column in beyond):
                return beyond
    return []
