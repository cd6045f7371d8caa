"""Amounts in different currencies give wrong weights, so they are refused unless the file has rates."""

import re
from collections.abc import Sequence

import numpy as np

from app.files.books import Book, stated
from app.files.cells import CURRENCY, kind_of
from app.files.headings import find_name
from app.files.size_headings import Measure, is_in_one_currency
from marketdim.arrays import Floats
from marketdim.data.exchanges import HOME, by_exchange
from marketdim.errors import MarketdimError
from marketdim.wording import quoted

_NAMES = (
    *("currency", "ccy", "crncy", "curr", "currencycode", "currencyprimary", "pricecurrency", "tradingcurrency"),
    *("localcurrency", "marketcurrency", "wahrung", "devise", "valuta", "divisa"),
)
_SIGNS = {"$": "USD", "US$": "USD", "€": "EUR", "£": "GBP", "¥": "JPY", "GBp": "GBX"}
_OF_EXCHANGES = {HOME: "USD", "XLON": "GBX"} | dict.fromkeys(("XETR", "XPAR", "XMIL", "XMAD", "XHEL"), "EUR")


def rates_for_values(books: Sequence[Book]) -> Floats:
    """(positions,) What turns each value into one currency. One that is not quantity times price has been turned."""
    is_converted = all(is_in_one_currency(book.names[book.columns("value")[0]]) for book in books)
    if not is_converted and (rates := stated(books, "rate")) is not None:
        return rates
    _refuse_mixed(books, [each for book in books for each in _written(book, "value")], "values")
    if (
        len({each for book in books for each in _named(book)})
        == len({it for book in books for it in _listed(book)})
        == 1
    ):
        return np.ones(sum(len(book.lines) for book in books))
    ratios = np.concatenate([_values_over_products(book) for book in books])
    named = np.array([each for book in books for each in _named(book)], object)
    if not named.any() and np.isfinite(ratios).any():
        named = np.array([each for book in books for each in _listed(book)], object)
    is_local = np.isnan(ratios) | np.isclose(ratios, 1, rtol=0.005) | np.isclose(ratios, 0.01, rtol=0.005)  # pence
    local = {each for each in {*named} if not is_converted and is_local[named == each].mean() >= 0.5}
    pounds = {"GBX": "GBP"} if not np.isclose(ratios[named == "GBX"], 1).any() else {}
    _refuse_mixed(books, [pounds.get(each, str(each)) if each in local else "" for each in named], "values")
    return np.ones(len(named))


def rates_for_prices(books: Sequence[Book]) -> Floats:
    is_converted = all(is_in_one_currency(book.names[book.columns("price")[0]]) for book in books)
    if not is_converted and (rates := stated(books, "rate")) is not None:
        return rates
    written = [each for book in books for each in _written(book, "price")]
    _refuse_mixed(books, written, "prices")
    if not is_converted:
        named = [each for book in books for each in _named(book)]
        is_known = any(named) or all(written)
        _refuse_mixed(books, named if is_known else [each for book in books for each in _listed(book)], "prices")
    return np.ones(len(written))


def check_listings(books: Sequence[Book]) -> None:
    """For prices from elsewhere, which are each in the currency of the stock's exchange."""
    for currencies_of in (_named, _listed):
        _refuse_mixed(books, [each for book in books for each in currencies_of(book)], "prices")


def _values_over_products(book: Book) -> Floats:
    values, quantities, prices = book.numbers("value"), book.numbers("quantity"), book.numbers("price")
    if values is None or quantities is None or prices is None:
        return np.full(len(book.lines), np.nan)
    products = quantities * prices
    return np.abs(values / np.where(products == 0, np.nan, products))


def _written(book: Book, measure: Measure) -> list[str]:
    """In the cells themselves."""
    found = (re.search(CURRENCY, cell) for cell in book.cells(book.columns(measure)[0]))
    return [_SIGNS.get(each[0], each[0]) if each else "" for each in found]


def _named(book: Book) -> list[str]:
    if (column := find_name(book.names, _NAMES)) is None:
        return [""] * len(book.lines)
    return [_SIGNS.get(cell, cell.upper()) if kind_of(cell) == "text" else "" for cell in book.cells(column)]


def _listed(book: Book) -> list[str]:
    exchanges = {row: exchange for exchange, rows in by_exchange(book.tickers).items() for row in rows.tolist()}
    return [_OF_EXCHANGES.get(exchanges[row], f"that of exchange {exchanges[row]}") for row in sorted(exchanges)]


def _refuse_mixed(books: Sequence[Book], currencies: list[str], what: str) -> None:
    rows = [(book, row) for book in books for row in range(len(book.lines))]
    firsts = {currency: row for currency, row in reversed([*zip(currencies, rows, strict=True)]) if currency}
    if len(firsts) > 1:
        named = [
            f"{quoted(book.tickers[row])} on line {book.lines[row][0]} is in {it}" for it, (book, row) in firsts.items()
        ]
        raise MarketdimError(
            f"{books[0].path} has {what} in mixed currencies, which would give wrong weights: {named[-1]}, and "
            f"{named[0]}. Add a column of weights, or of values in one currency with a heading such as 'Value (USD)'."
        )
