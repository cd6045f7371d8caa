"""Which stocks share an exchange, and the days on which it was closed while others traded."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from marketdim.arrays import Days, Ints, Mask
from marketdim.data.panel import Panel

LONGEST_CLOSURE = 10  # calendar days that a daily return may span
HABIT_ROWS = 60  # over which stocks show that they keep the same holidays

HOME = "XNYS"  # for tickers that name no exchange
# The codes of Yahoo, Reuters, Stooq, Bloomberg and Google, for the exchanges whose holidays the library knows.
_CODES = {
    HOME: "A B C N O OQ K US UN UQ UW NYSE NASDAQ",
    "XLON": "L UK LN LON LSE",
    "XJPX": "T JP JT TYO",
    "XETR": "DE F GR GY ETR FRA",
    "XPAR": "PA FP EPA AS NA AMS BR BB LS PL",
    "XMIL": "MI IM BIT",
    "XMAD": "MC SM",
    "XSWX": "SW S SE",
    "XSTO": "ST",
    "XCSE": "CO DC",
    "XHEL": "HE FH",
    "XOSL": "OL NO",
    "XTSE": "TO V CN CT",
    "XASX": "AX AU ASX",
    "XHKG": "HK HKG",
    "XSHG": "SS SZ CH",
    "XKRX": "KS KQ",
    "XTAI": "TW TT",
    "XSES": "SI SP",
    "XNSE": "NS BO IN NSE",
    "BVMF": "SA BZ",
    "XSAU": "SR AB",
}
_CALENDARS = {code: calendar for calendar, codes in _CODES.items() for code in codes.split()}
_CODE = re.compile(r"[.=]([A-Z]{1,3})$|-(USDT?|EUR)$|^\S+ ([A-Z]{2})(?: EQUITY)?$|^([A-Z]+):")


def by_exchange(tickers: Sequence[str]) -> dict[str, Ints]:
    """The positions of each exchange's tickers, as `VOD.L`, `7203 JT Equity` and `LON:VOD` name it."""
    found = defaultdict(list)
    for position, ticker in enumerate(tickers):
        code = match[match.lastindex or 0] if (match := _CODE.search(ticker)) else HOME
        found[_CALENDARS.get(code, code)].append(position)
    return {exchange: np.array(positions) for exchange, positions in found.items()}


def closures(panel: Panel, live: Mask) -> Mask:
    """(days, stocks) True where no stock of an exchange has a price, though some had one on a `live` row lately.

    One stock alone cannot show that, so its exchange's calendar is asked, where there is one.
    """
    closed = np.zeros(panel.moves.shape, dtype=bool)
    if len(exchanges := by_exchange(panel.tickers)) == 1:
        return closed
    for exchange, stocks in exchanges.items():
        priced = ~np.isnan(panel.moves[:, stocks])
        absent = _lately_priced(panel.days, priced & live[:, None]) & ~priced.any(axis=1, keepdims=True)
        alone = np.flatnonzero(absent.sum(axis=1) == 1)
        absent[alone[_is_open(exchange, panel.days[alone])]] = False
        closed[:, stocks] = absent
    return closed


def shared_absences(days: Days, priced: Mask) -> Mask:
    """(days, stocks) True where stocks lack a price together, as they did before and on no other days.

    That shows an exchange's holidays where the tickers do not name it.
    """
    shared = np.zeros_like(priced)
    resumes = priced[1:] & ~priced[:-1]
    stocks = np.flatnonzero(resumes.any(axis=0))
    priced = priced[:, stocks]
    absent = _lately_priced(days, priced) & ~priced
    for row in np.flatnonzero(absent.sum(axis=1) > 1):
        habits = defaultdict(list)
        for stock in np.flatnonzero(absent[row]):
            habits[priced[max(row - HABIT_ROWS, 0) : row, stock].tobytes()].append(stock)
        for habit, alike in habits.items():
            if len(alike) > 1 and b"\0\1" in habit.lstrip(b"\0"):  # they have come back from an absence before
                shared[row, stocks[alike]] = True
    return shared


def days_since(days: Days, flags: Mask) -> Ints:
    """(days, stocks) Calendar days since the last row, this one included, in which a flag is set; huge before any."""
    numbers = days.view(np.int64).astype(np.int32)[:, None]
    return numbers - np.maximum.accumulate(np.where(flags, numbers, np.int32(-(2**30))), axis=0)


def _lately_priced(days: Days, priced: Mask) -> Mask:
    return days_since(days, priced) < LONGEST_CLOSURE


def _is_open(exchange: str, days: Days) -> Mask:
    if exchange not in _CODES or not len(days):
        return np.zeros(len(days), dtype=bool)
    from holidays import financial_holidays  # slow to import, and seldom needed

    calendar = financial_holidays(exchange)
    return np.array([calendar.is_working_day(day) for day in days.tolist()])
