"""The prices at which stocks really traded. Most files hold back-adjusted ones, which give right returns only."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date, timedelta
from functools import partial
from pathlib import Path

import numpy as np

from app.files.cells import plain_name
from app.files.fields import ADJUSTED, AS_TRADED
from app.files.options import ReadOptions
from app.files.prices import read_all_quotes
from marketdim.arrays import Days, Floats, Ints
from marketdim.data.exchanges import LONGEST_CLOSURE
from marketdim.data.grid import merge_quotes
from marketdim.data.screen import MIN_STOCKS
from marketdim.data.tickers import other_spellings
from marketdim.errors import MarketdimError
from marketdim.wording import quoted

# For each ticker and date, the last close up to that date, or the latest if there is no date.
TradedPrices = Callable[[Sequence[tuple[str, date | None]]], Sequence[float]]

_TICK_DAYS = 40  # that show whether a stock's closes are whole ticks
_RECENT = timedelta(days=5)  # too short a time for many splits or dividends to have followed
_SPLIT = 0.35  # in the log of a ratio of prices: 3 for 2, or more


class NoTradedPriceError(MarketdimError):
    """Its message is a sentence that names the cause."""


def traded_in(paths: Sequence[Path], options: ReadOptions) -> TradedPrices:
    """The files are read only if a price is asked for."""
    return partial(_traded, paths, options)


def _traded(paths: Sequence[Path], options: ReadOptions, wanted: Sequence[tuple[str, date | None]]) -> list[float]:
    if options.returns:
        raise NoTradedPriceError("The other files hold returns, and no prices either.")
    usual, plain = (read_all_quotes(paths, replace(options, unadjusted=each)) for each in (False, True))
    fields = {
        ticker: (plain_name(one.field or ""), plain_name(other.field or ""), bool(other.beside.keys() - {"returns"}))
        for one, other in zip(usual, plain, strict=True)
        for ticker in other.tickers
    }
    days, tickers, closes = merge_quotes(plain, "The input")
    twins = merge_quotes(usual, "The input")[2]
    is_trusted = twins.shape == closes.shape and (_shows_splits(twins, closes) or not _has_ticks(closes))
    columns = {ticker: place for place, ticker in enumerate(tickers)}
    spellings = other_spellings({ticker for ticker, _ in wanted}, set(tickers))

    def price(ticker: str, day: date | None) -> float:
        own = closes[:, columns[ticker]] if ticker in columns else np.full(len(days), np.nan)
        known, prices = days[own > 0], own[own > 0]
        last = _last_up_to(known, np.datetime64(day or days[-1]), ticker)
        adjusted, field, has_splits = fields[ticker]
        if field in AS_TRADED or known[last] >= np.datetime64(date.today() - _RECENT):
            return float(prices[last])
        if field in ADJUSTED or (adjusted == field and not has_splits):
            cause = "has no unadjusted close beside the adjusted one"
        elif not (is_trusted and adjusted != field) and not _are_as_traded(prices, last):
            cause = "has closes that are no whole ticks, so a later split or dividend has changed them"
        else:
            return float(prices[last])
        raise NoTradedPriceError(
            f"In the price files, {quoted(ticker)} {cause}, and a back-adjusted price for {known[last]} would give a "
            "wrong weight."
        )

    return [price(spellings.get(ticker, ticker), day) for ticker, day in wanted]


def _last_up_to(known: Days, day: np.datetime64, ticker: str) -> int:
    last = int(known.searchsorted(day, "right")) - 1
    if last < 0 or (day - known[last]).astype(int) > LONGEST_CLOSURE:
        raise NoTradedPriceError(f"The price files have no price of {quoted(ticker)} for {day}.")
    return last


def _shows_splits(adjusted: Floats, closes: Floats) -> bool:
    """Whether some close jumps by a split's ratio where its adjusted twin does not. Many vendors adjust both."""
    with np.errstate(divide="ignore", invalid="ignore"):
        jumps = np.abs(np.diff(np.log(adjusted / closes), axis=0))
    halves = 2 * np.exp(jumps[jumps > _SPLIT])
    return bool(np.isclose(halves, halves.round(), rtol=1e-3).any())


def _has_ticks(closes: Floats) -> bool:
    """Whether ticks can tell anything: prices that were converted have none, with or without a split."""
    recent = (own[own > 0][-_TICK_DAYS:] for own in closes.T)
    return closes.shape[1] < MIN_STOCKS or any(_are_whole(own * split) for own in recent for split in range(1, 101))


def _are_as_traded(prices: Floats, last: int) -> bool:
    """A later split leaves fractions of a tick, and a reverse one leaves only multiples of several."""
    before, around = (prices[:end][-_TICK_DAYS:] for end in (last + 1, max(last + 1, _TICK_DAYS // 4)))
    step_then, step_now = (np.gcd.reduce(_cents(each)) for each in (around, prices[-_TICK_DAYS:]))
    return _are_whole(before) and _are_whole(around) and step_then <= max(step_now, 1)


def _are_whole(prices: Floats) -> bool:
    return len(_cents(prices)) > 0.8 * len(prices)


def _cents(prices: Floats) -> Ints:
    """Those that are whole. Below a dollar, a tick is a hundredth of a cent."""
    ticks = prices * np.where(prices < 1, 10_000, 100)
    is_whole = np.abs(ticks - ticks.round()) <= np.clip(2e-7 * ticks, 1e-3, 0.1)  # prices are often in single precision
    return ticks.round()[is_whole].astype(np.int64)
