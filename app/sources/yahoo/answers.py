"""What Yahoo's answers say about each stock, and what they say about Yahoo."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta

import numpy as np

from app import calendar
from app.sources.yahoo.client import Reply, Request
from app.sources.yahoo.wanted import RECHECKED_DAYS, open_doubt
from app.storage.stocks import Answer, Stock
from marketdim.data.evidence import with_evidence
from marketdim.data.exchanges import HOME, LONGEST_CLOSURE, by_exchange
from marketdim.data.holes import MANY, RECENT_DAYS, between_prices, first_gaps, frozen_cells, seen_within, too_many
from marketdim.data.merge import Merged
from marketdim.data.panel import Panel

JUMP_ACCEPTED_AFTER = timedelta(days=14)  # Yahoo has lost splits for four days

Replies = Mapping[Request, Reply]
LastStored = Mapping[str, date]  # the last stored price of each stock whose reply has no move; date.min for none


def is_whole(request: Request, reply: Reply) -> bool:
    return last_move(reply) == request.end


def vanished(current: Replies, members: int, last_stored: LastStored) -> list[str]:
    """The current members that got a 404, if so many went at once that it is an outage."""
    absent = [request.ticker for request, reply in current.items() if reply.answer == "absent"]
    wave = _largest_wave({it: last_stored[it] for it in absent}) if len(absent) * 10 > members else []
    return wave if len(wave) * 10 > members and len(wave) >= min(MANY, members) else []


def behind(current: Replies, members: int, last_stored: LastStored) -> dict[str, date]:
    """The current members that lack the newest day, with their last, if too many stopped at once to do without.

    The rule for holes forgets a stock after five days, and would then let a part of the market pass for the whole.
    """
    priced = [request for request, reply in current.items() if reply.answer == "priced"]
    is_frozen = sum(not is_whole(request, current[request]) for request in priced) * 10 >= len(priced) * 9
    last = {
        request: last_move(reply) if is_frozen or reply.answer != "priced" else reply.days[-1].item()
        for request, reply in current.items()
        if not reply.unlisted
    }
    late = {request.ticker: day for request, day in last.items() if day < request.end}
    if not too_many(len(late), members):
        return {}
    if len(late) * 2 < members:
        resting = _on_holiday(last)
        late = {ticker: day for ticker, day in late.items() if ticker not in resting}
    stops = late | {ticker: last_stored[ticker] for ticker, day in late.items() if day == date.min}
    wave = _largest_wave(stops)
    return {ticker: late[ticker] for ticker in wave} if too_many(len(wave), members) else {}


def _largest_wave(stops: Mapping[str, date]) -> list[str]:
    """The most stocks whose prices end within a week of each other. Delistings come one by one."""
    waves = ([ticker for ticker, day in stops.items() if 0 <= (day - first).days <= 7] for first in set(stops.values()))
    return max(waves, key=len, default=[])


def _on_holiday(last: Mapping[Request, date]) -> set[str]:
    """The stocks of other exchanges, where all stopped a few days ago."""
    requests, resting = list(last), set[str]()
    for exchange, stocks in by_exchange([request.ticker for request in requests]).items():
        waits = {requests[stock].ticker: (requests[stock].end - last[requests[stock]]).days for stock in stocks}
        if exchange != HOME and min(waits.values()) > 0:
            resting.update(ticker for ticker, days in waits.items() if days < LONGEST_CLOSURE)
    return resting


def last_move(reply: Reply) -> date:
    """The last day whose price is not a repeat of the one before."""
    return reply.days[np.diff(reply.closes, prepend=0) != 0][-1].item() if len(reply.days) else date.min


def as_panel(replies: Replies, many_unheard: bool = False) -> Panel:
    """On the exchange's own days: a row for any other day is dropped, and of two rows for a day the last stands."""
    priced = {request.ticker: reply for request, reply in replies.items() if reply.answer == "priced"}
    days = np.unique(np.concatenate([np.array([], "datetime64[D]"), *(reply.days for reply in priced.values())]))
    closes, splits = np.full((2, len(days), len(priced)), np.nan)
    for column, ticker in enumerate(tickers := sorted(priced)):
        rows = days.searchsorted(priced[ticker].days)
        closes[rows, column], splits[rows, column] = priced[ticker].closes, priced[ticker].splits
    traded = calendar.are_sessions(days)
    # Yahoo has lost a split's event and its adjustment together, so the lack of an event confirms no fall.
    panel = with_evidence(Panel.of_prices(days[traded], tickers, closes[traded]), splits[traded], None)
    # Stored, a frozen day's prices would pass for real once some other stocks had healed. A few may repeat by chance,
    # but only the answers of the others can show that.
    frozen = frozen_cells(panel)
    panel.moves[frozen & (frozen.sum(axis=1, keepdims=True) >= (1 if many_unheard else MANY))] = np.nan
    return panel


def gaps_in(download: Panel) -> dict[str, date]:
    if not len(download.days):
        return {}
    sessions = calendar.sessions(download.days[0].item(), download.days[-1].item())
    return first_gaps(download.aligned(sessions, download.tickers))


def left_in_a_break(stored: Panel, unheard: Collection[str]) -> dict[str, date]:
    """For the `unheard` stocks that lack a long stretch of days which others have, their last day before it.

    Yahoo may have filled it for all, and the rule for holes would let those that answered pass for the whole market.
    """
    traded = stored.priced.any(axis=1)
    own = stored.aligned(stored.days[traded], sorted(unheard))
    forgotten = between_prices(own.priced) & ~seen_within(own.priced, RECENT_DAYS + 1)
    return {
        own.tickers[stock]: own.days[forgotten[:, stock].argmax() - RECENT_DAYS - 1].item()
        for stock in np.flatnonzero(forgotten.any(axis=0))
    }


def jump_has_lasted(stock: Stock) -> bool:
    """Whether Yahoo has brought a jump for so long that it is accepted."""
    return stock.held_since is not None and calendar.now() - stock.held_since > JUMP_ACCEPTED_AFTER


def learned(
    stocks: Mapping[str, Stock],
    replies: Replies,
    merged: Merged,
    gaps: Mapping[str, date],
    current: set[str],
    waits_after: Mapping[str, date],
) -> list[Stock]:
    """The stocks as the replies leave them. One in `waits_after` stays unknown after that day."""
    result = []
    for request, reply in replies.items():
        ticker, stock = request.ticker, stocks[request.ticker]
        through = waits_after.get(ticker, request.end)
        if reply.answer == "failed":  # an earlier absence must still be doubted next time
            stock = stock if stock.answer in ("absent", "empty") else replace(stock, answer="failed")
        elif through >= request.start:
            stock = replace(
                stock,
                known_from=min(request.start, stock.known_from or date.max),
                known_through=max(through, stock.known_through or date.min),
                answer="absent" if ticker in merged.other_securities else _answer(request, reply, ticker in current),
                held_since=(stock.held_since or calendar.now()) if ticker in merged.jumps else None,
            )
        odd_day = min(gaps.get(ticker, date.max), merged.jumps.get(ticker, date.max))
        result.append(_doubting(stock, odd_day, merged.restated.get(ticker)))
    return result


def _answer(request: Request, reply: Reply, is_current: bool) -> Answer:
    recent = np.datetime64(calendar.session_before(request.end, RECHECKED_DAYS - 1))
    return "empty" if is_current and reply.answer == "priced" and reply.days[-1] < recent else reply.answer


def _doubting(stock: Stock, odd_day: date, restated: date | None) -> Stock:
    """Yahoo may fill a gap, or take a change back, after the day has left the last ten."""
    doubt = open_doubt(stock) or date.max
    if restated is None and odd_day >= doubt:  # a gap that never fills must not renew the doubt
        return stock
    return replace(stock, doubt_from=min(doubt, odd_day, restated or date.max), doubted_at=calendar.now())


def first_newly_known(before: Mapping[str, Stock], after: Sequence[Stock]) -> date | None:
    days = [
        new.known_from if new.known_from != old.known_from else old.known_through
        for new in after
        if (old := before[new.ticker]).known_through != new.known_through or old.known_from != new.known_from
    ]
    return min(filter(None, days), default=None)
