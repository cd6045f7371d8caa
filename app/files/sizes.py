"""How large each position is: its weight, else its market value, else its quantity times a price."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from datetime import date

import numpy as np

from app.files.books import Book, stated
from app.files.currencies import check_listings, rates_for_prices, rates_for_values
from app.files.size_headings import Measure, states_size
from app.files.traded import NoTradedPriceError, TradedPrices
from marketdim.arrays import Floats
from marketdim.errors import MarketdimError
from marketdim.wording import listed, quoted

log = logging.getLogger(__name__)

_SIGNED: tuple[Measure, ...] = ("weight", "value", "quantity")
_FIX = "Add a column of weights or market values."


def read_sizes(books: Sequence[Book], days: Sequence[date | None], traded_prices: TradedPrices | None) -> Floats:
    """(positions,) Of all the books in a row, negative where short. `days` are those on which they were valued."""
    has_values, has_quantities = (all(book.columns(measure) for book in books) for measure in _SIGNED[1:])
    weights, shorts = stated(books, "weight"), _shorts(books)
    doubt = None if weights is None else _doubt_about(weights, books, days, shorts, has_values)
    if weights is not None and not (doubt and (has_values or has_quantities)):
        if doubt:
            raise MarketdimError(doubt)
        sizes, how = weights, _heading(books, "weight")
    elif (values := stated(books, "value")) is not None:
        sizes, how = _filled(values, books) * rates_for_values(books), _heading(books, "value")
    elif (quantities := stated(books, "quantity")) is not None:
        prices, whose = _prices(books, quantities, days, traded_prices, doubt)
        sizes, how = np.where(quantities == 0, 0, quantities * prices), f"{_heading(books, 'quantity')} times {whose}"
    elif any(map(states_size, books[0].names)) and len(books) == 1:
        raise MarketdimError(f"{books[0].place(0)} and those after it: no size is a number.")
    else:
        raise MarketdimError(
            f"{books[0].path} does not say how large each position is: it has {listed([*filter(None, books[0].names)])}"
            ". Call a column 'weight', 'market value' or 'quantity', and fill it in every table."
        )
    if doubt:
        log.info("%s", doubt)
    log.info("%s: sized the positions by %s.", books[0].path, how)
    return np.where(shorts, -1, 1) * np.abs(sizes)


def _heading(books: Sequence[Book], measure: Measure) -> str:
    return listed([books[0].names[column] for column in books[0].columns(measure)])


def _row(books: Sequence[Book], index: int) -> tuple[str, str]:
    """Its place and its quoted ticker."""
    book, row = [(book, row) for book in books for row in range(len(book.lines))][index]
    return book.place(row), quoted(book.tickers[row])


def _shorts(books: Sequence[Book]) -> list[bool]:
    """An export may sign only one of its columns."""
    sides = [side for book in books for side in book.shorts]
    negative = [any(signs) for book in books for signs in zip(*map(book.negatives, _SIGNED), strict=True)]
    for index, side in enumerate(sides):
        if side is False and negative[index]:
            place, ticker = _row(books, index)
            raise MarketdimError(f"{place}: {ticker} is called long, and its size is negative.")
    return [bool(side) or is_negative for side, is_negative in zip(sides, negative, strict=True)]


def _doubt_about(
    weights: Floats, books: Sequence[Book], days: Sequence[date | None], shorts: list[bool], has_values: bool
) -> str | None:
    """Weights cannot be compared where one is missing, or where each account or side has its own hundred percent."""
    if np.isnan(weights).any():
        place, ticker = _row(books, int(np.isnan(weights).argmax()))
        return f"{place}: the weight of {ticker} is missing or not a number."
    parts: dict[date | None, dict[tuple[object, bool], float]] = defaultdict(lambda: defaultdict(float))
    accounts = [(number, account) for number, book in enumerate(books) for account in book.accounts]
    for day, account, is_short, weight in zip(days, accounts, shorts, np.abs(weights), strict=True):
        parts[day][account, is_short and has_values] += weight
    is_of_account = "acc" in _heading(books, "weight").lower()
    for totals in parts.values():
        several = len({account for account, _ in totals}) > 1
        wholes = sum(0.9 < total < 1.02 or 90 < total < 102 for total in totals.values())
        if (several and (has_values or is_of_account)) or (wholes > 1 and wholes == len(totals)):
            return f"{books[0].path}: its weights may be shares of each account or side, and only values can be added."
    return None


def _filled(values: Floats, books: Sequence[Book]) -> Floats:
    """A closed position may have no value, and another only its quantity and price."""
    if not np.isnan(values).any() or (quantities := stated(books, "quantity")) is None:
        return values
    values = np.where(np.isnan(values) & (quantities == 0), 0, values)
    if (prices := stated(books, "price")) is None:
        return values
    known = np.isfinite(values * quantities * prices)
    is_alike = np.allclose(np.abs(values[known]), np.abs(quantities * prices)[known], rtol=0.01, atol=0.01)
    return np.where(np.isnan(values) & is_alike, quantities * prices, values)


def _prices(
    books: Sequence[Book],
    quantities: Floats,
    days: Sequence[date | None],
    traded_prices: TradedPrices | None,
    doubt: str | None,
) -> tuple[Floats, str]:
    if (prices := stated(books, "price")) is not None:
        if (lacking := ~(prices > 0) & (np.abs(quantities) > 0)).any():
            place, ticker = _row(books, int(lacking.argmax()))
            raise MarketdimError(f"{place}: {ticker} has a quantity, and no price above zero.")
        return prices * rates_for_prices(books), _heading(books, "price")
    if doubt:
        raise MarketdimError(doubt)
    check_listings(books)
    start = f"{books[0].path} has quantities and no prices"
    if traded_prices is None:
        raise MarketdimError(f"{start}, and back-adjusted ones would give wrong weights. {_FIX}")
    tickers, held = [ticker for book in books for ticker in book.tickers], np.flatnonzero(np.abs(quantities) > 0)
    prices = np.zeros(len(tickers))
    try:
        prices[held] = traded_prices([(tickers[index], days[index]) for index in held.tolist()])
    except NoTradedPriceError as error:
        raise MarketdimError(f"{start}. {error} {_FIX}") from None
    return prices, "the traded closes"
