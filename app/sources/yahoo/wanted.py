"""Which prices to ask Yahoo for."""

import random
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from app import calendar
from app.runs.scope import Scope
from app.sources.yahoo.client import Request
from app.storage.days import Standing
from app.storage.stocks import Stock
from marketdim.data.membership import Spell

RECHECKED_DAYS = 10
SPARE_DAYS = 30  # fetched before the first window, in case holes make it reach further back
OVERLAP = timedelta(days=10)  # so that a download's first return has an earlier price in the same download
OUTAGE_PROBES = 5
PATIENCE = timedelta(days=30)  # after that, only `update --full` asks for a hole or a doubtful day again


class Need(NamedTuple):
    """What universes need of one stock."""

    through: date  # its last day as a member. A stock that has left is not kept up to date
    is_current: bool
    hole: date  # the first recent hole that it may fill, or `date.max`


def needs_of(
    spells: Iterable[Spell], start: date, end: date, window: int, listed_through: date, open_days: Sequence[Standing]
) -> dict[str, Need]:
    """For the stocks that one universe's windows between two dates draw on."""
    holes = [day.date for day in open_days if day.state == "hole" and calendar.now() - day.state_since < PATIENCE]
    first_row = calendar.session_before(start, window)  # those days' members decide which of them are holes
    needs, current = [], set()
    for ticker, joined, left, _ in spells:
        if (left or date.max) > listed_through:
            current.add(ticker)
        if (joined or date.min) <= end and (left or date.max) > first_row:
            last = calendar.session_before(left) if left and left <= end else end
            first = calendar.session_before(max(joined or start, start), window + SPARE_DAYS) if holes else last
            needs.append((ticker, last, min((hole for hole in holes if first <= hole <= last), default=date.max)))
    return combined({ticker: Need(last, ticker in current, hole)} for ticker, last, hole in needs)


def combined(parts: Iterable[Mapping[str, Need]]) -> dict[str, Need]:
    needs: dict[str, Need] = {}
    for part in parts:
        for ticker, need in part.items():
            other = needs.get(ticker, need)
            through, hole = max(need.through, other.through), min(need.hole, other.hole)
            needs[ticker] = Need(through, need.is_current or other.is_current, hole)
    return needs


def open_doubt(stock: Stock) -> date | None:
    return stock.doubt_from if stock.doubted_at and calendar.now() - stock.doubted_at < PATIENCE else None


def requests(
    needs: Mapping[str, Need], stocks: Mapping[str, Stock], start: date, end: date, window: int, scope: Scope
) -> list[Request]:
    """What is missing, recent holes and doubts, and the last ten days, in the order in which to ask.

    A stock's history is asked for whole, whenever it was a member, since that costs no further request.
    """
    first, recent = (
        calendar.session_before(start, window + SPARE_DAYS),
        calendar.session_before(end, RECHECKED_DAYS - 1),
    )
    wanted = []
    for ticker, need in needs.items():
        stock = stocks[ticker]
        whole = scope.full or stock.answer == "empty" or (stock.answer == "absent" and need.is_current)
        if not stock.known_from or not stock.known_through:
            wanted.append(Request(ticker, first, end))
        elif whole or first < stock.known_from:  # what is known stays one unbroken range
            wanted.append(Request(ticker, min(first, stock.known_through), max(end, stock.known_from)))
        else:
            again = [need.hole] if need.hole < date.max and stock.answer != "absent" else []
            if (doubt := open_doubt(stock)) and doubt <= need.through:
                again.append(doubt)
            if stock.known_through < need.through:
                again += [stock.known_through, recent]
            elif scope.recheck and recent <= need.through:
                again.append(recent)
            if again:
                wanted.append(Request(ticker, min(again) - OVERLAP, end))
    # Mixed, and with last time's failures last, so that stocks that always fail cannot end every download.
    wanted.sort(key=lambda each: (stocks[each.ticker].answer == "failed", random.random()))
    # A few stocks that Yahoo is known to have tell an outage from the 404s of delisted ones.
    unasked = {ticker for ticker, need in needs.items() if need.is_current} - {each.ticker for each in wanted}
    outage_probes = [Request(ticker, recent - OVERLAP, end) for ticker in sorted(unasked)[:OUTAGE_PROBES]]
    return outage_probes + wanted if wanted else []
