"""Which prices to ask Yahoo for."""

import random
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, timedelta

from app import calendar
from app.runs.scope import Scope
from app.sources.yahoo.client import Request
from app.storage.days import Standing
from app.storage.stocks import Stock
from marketdim.data.membership import Spell

RECHECKED_DAYS = 10
SPARE_DAYS = 30  # fetched before a stock's first window, in case holes make it reach further back
OVERLAP = timedelta(days=10)  # so that a download's first return has an earlier price in the same download
OUTAGE_PROBES = 5
PATIENCE = timedelta(days=30)  # after that, only `update --full` asks for a hole or a doubtful day again


def needed_ranges(spells: Iterable[Spell], start: date, end: date, window: int) -> dict[str, Request]:
    """For each stock, the days that its windows between two dates draw on."""
    needed: dict[str, Request] = {}
    first_row = calendar.session_before(start, window)  # those days' members decide which of them are holes
    for ticker, joined, left, _ in spells:
        if (joined or date.min) > end or (left or date.max) <= first_row:
            continue
        first = calendar.session_before(max(joined or start, start), window + SPARE_DAYS)
        last = calendar.session_before(left) if left and left <= end else end
        other = needed.get(ticker, Request(ticker, first, last))
        needed[ticker] = Request(ticker, min(first, other.start), max(last, other.end))
    return needed


def open_doubt(stock: Stock) -> date | None:
    return stock.doubt_from if stock.doubted_at and calendar.now() - stock.doubted_at < PATIENCE else None


def requests(
    needed: Mapping[str, Request],
    stocks: Mapping[str, Stock],
    current: set[str],
    open_days: Sequence[Standing],
    scope: Scope,
) -> list[Request]:
    """What is missing, recent holes and doubts, and the last ten days, in the order in which to ask."""
    end = max((need.end for need in needed.values()), default=calendar.FIRST_DAY)
    recent = calendar.session_before(end, RECHECKED_DAYS - 1)
    holes = [day.date for day in open_days if day.state == "hole" and calendar.now() - day.state_since < PATIENCE]
    wanted = []
    for ticker, need in needed.items():
        stock = stocks[ticker]
        whole = scope.full or stock.answer == "empty" or (stock.answer == "absent" and ticker in current)
        if not stock.known_from or not stock.known_through:
            wanted.append(need)
        elif whole or need.start < stock.known_from:  # what is known stays one unbroken range
            wanted.append(Request(ticker, min(need.start, stock.known_through), max(need.end, stock.known_from)))
        else:
            again = [hole for hole in holes if need.start <= hole <= need.end and stock.answer != "absent"]
            if (doubt := open_doubt(stock)) and doubt <= need.end:
                again.append(doubt)
            if stock.known_through < need.end:
                again += [stock.known_through, recent]
            elif scope.recheck and recent <= need.end:
                again.append(recent)
            if again:
                wanted.append(Request(ticker, min(again) - OVERLAP, need.end))
    # Mixed, and with last time's failures last, so that stocks that always fail cannot end every download.
    wanted.sort(key=lambda each: (stocks[each.ticker].answer == "failed", random.random()))
    # A few stocks that Yahoo is known to have tell an outage from the 404s of delisted ones.
    unasked = (needed.keys() & current) - {each.ticker for each in wanted}
    outage_probes = [Request(ticker, recent - OVERLAP, end) for ticker in sorted(unasked)[:OUTAGE_PROBES]]
    return outage_probes + wanted if wanted else []
