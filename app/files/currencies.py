"""Amounts in different currencies give wrong weights, so they are refused."""

import re
from collections.abc import Sequence
from statistics import median

import numpy as np

from app.files.books import Book
from app.files.cells import CURRENCY, kind_of
from app.files.headings import find_name
from app.files.size_headings import Measure, is_in_one_currency
from marketdim.data.exchanges import HOME, by_exchange
from marketdim.errors import MarketdimError
from marketdim.wording import quoted

_NAMES = (
    *("currency", "ccy", "crncy", "curr", "currencycode", "currencyprimary", "pricecurrency", "tradingcurrency"),
    *("localcurrency", "marketcurrency", "wahrung", "devise", "valuta", "divisa"),
)
_SIGNS = {"$": "USD", "US$": "USD", "€": "EUR", "£": "GBP", "¥": "JPY", "GBp": "GBX"}
_OF_EXCHANGES = {HOME: "USD", "XLON": "GBX"} | dict.fromkeys(("XETR", "XPAR", "XMIL", "XMAD", "XHEL"), "EUR")


def check_values(books: Sequence[Book]) -> None:
    """Values may have been converted, whatever their stocks trade in. Then they are not quantity times price."""
    if all(is_in_one_currency(book.names[book.columns("value")[0]]) for book in books):
        return _refuse_mixed(books, [each for book in books for each in _written(book, "value")], "values")
    ratios = np.concatenate([_values_over_products(book) for book in books])
    is_local = np.isclose(ratios, 1, rtol=0.005) | np.isclose(ratios, 0.01, rtol=0.005)  # or in pence
    written = [each for book in books for each in _written(book, "value")]
    stated = [each for book in books for each in _stated(book)]
    if not any(stated) and np.isfinite(ratios).any():
        stated = [each for book in books for each in _listed(book)]
    unconverted = {
        currency
        for currency in {*stated}
        if median((is_local | np.isnan(ratios))[[each == currency for each in stated]].tolist())
    }
    currencies = written if any(written) else [each if each in unconverted else "" for each in stated]
    return _refuse_mixed(books, ["GBP" if each == "GBX" else each for each in currencies], "values")


def check_prices(books: Sequence[Book]) -> None:
    def currencies(book: Book) -> list[str]:
        if is_in_one_currency(book.names[book.columns("price")[0]]):
            return _written(book, "price")
        return next((each for each in (_stated(book), _written(book, "price")) if any(each)), _listed(book))

    _refuse_mixed(books, [each for book in books for each in currencies(book)], "prices")


def check_listings(books: Sequence[Book]) -> None:
    """For prices from elsewhere, which are each in the currency of the stock's exchange."""
    for currencies_of in (_stated, _listed):
        _refuse_mixed(books, [each for book in books for each in currencies_of(book)], "prices")


def _values_over_products(book: Book) -> np.ndarray:
    values, quantities, prices = book.numbers("value"), book.numbers("quantity"), book.numbers("price")
    if values is None or quantities is None or prices is None:
        return np.full(len(book.lines), np.nan)
    products = quantities * prices
    return np.abs(values / np.where(products == 0, np.nan, products))


def _written(book: Book, measure: Measure) -> list[str]:
    """In the cells themselves."""
    found = (re.search(CURRENCY, cell) for cell in book.cells(book.columns(measure)[0]))
    return [_SIGNS.get(each[0], each[0]) if each else "" for each in found]


def _stated(book: Book) -> list[str]:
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
