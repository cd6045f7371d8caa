"""Bringing a Yahoo universe's members and returns up to date."""

import time
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from datetime import date, timedelta

import numpy as np

from app import calendar
from app.feeds import sp500, yahoo
from app.feeds.yahoo import Reply, Request
from app.settings import Settings
from app.storage.database import Database
from app.storage.days import days_without_window
from app.storage.returns import store_download
from app.storage.stocks import Stock, add_stocks, change_stocks, set_sectors
from app.storage.universes import Universe, ask_for_review, change_universe, load_spells, replace_spells
from app.update.report import Report, some_of
from app.update.scope import Scope
from app.update.wanted import RECHECKED_DAYS, needed_ranges, open_doubt, requests
from models.errors import MarketdimError
from models.holes import MANY, first_gaps
from models.panel import Panel

SAVE_EVERY = 30  # seconds; a download that is cut short resumes from what was saved

Replies = Mapping[Request, Reply]


def fetch(settings: Settings, database: Database, universe: Universe, scope: Scope, report: Report) -> None:
    end = min(calendar.last_finished_session(calendar.now()), scope.end or date.max)
    start = scope.start or min(settings.start, universe.first_day or date.max)
    if start < calendar.FIRST_DAY or not len(days := calendar.sessions(start, end)):
        raise MarketdimError(f"There is no finished trading day from {start} to {end}, counting from 1970.")
    end = days[-1].item()
    if universe.has_public_members:
        _refresh_members(settings, database, universe, report)
    with database.write() as connection:
        first, last = min(start, universe.first_day or start), max(end, universe.last_day or end)
        if (first, last) != (universe.first_day, universe.last_day):
            change_universe(connection, universe, first_day=first, last_day=last)
            only_later_days = universe.last_day if first == universe.first_day else None
            ask_for_review(connection, universe, only_later_days or date.min)
        spells = load_spells(connection, universe) or []
        needed = needed_ranges(spells, start, end, universe.method.window)
        stocks = add_stocks(connection, universe, needed)
        open_days = days_without_window(connection, universe)
    # The index's newest list is its open spells; a user's file may write "still a member" as a future date.
    listed_through = date.max - timedelta(days=1) if universe.has_public_members else calendar.now().date()
    current = {spell.ticker for spell in spells if (spell.end or date.max) > listed_through}
    if wanted := requests(needed, stocks, current, open_days, scope):
        _download(settings, database, universe, wanted, stocks, current, report)


def _refresh_members(settings: Settings, database: Database, universe: Universe, report: Report) -> None:
    packaged = sp500.packaged_history()
    with database.write() as connection:
        spells = load_spells(connection, universe) or packaged.spells
        replace_spells(connection, universe, spells)
    try:
        listed = sp500.current_members(settings.members_url)
        spells = sp500.carried_forward(spells, listed, packaged, calendar.now().astimezone(calendar.NEW_YORK).date())
    except MarketdimError as error:
        report.note(f"{error} Going on with the stored members.")
        return
    with database.write() as connection:
        replace_spells(connection, universe, spells)
        set_sectors(connection, universe, {ticker: entry.sector for ticker, entry in listed.items() if entry.sector})
        change_universe(connection, universe, members_checked_at=calendar.now())


def _download(
    settings: Settings,
    database: Database,
    universe: Universe,
    wanted: list[Request],
    stocks: Mapping[str, Stock],
    current: set[str],
    report: Report,
) -> None:
    recycled = sp500.RECYCLED - current if universe.has_public_members else set()
    replies = {request: Reply("absent") for request in wanted if request.ticker in recycled}
    unsaved: dict[Request, Reply] = {}
    saved_at = time.monotonic()
    report.begin("downloading prices", len(wanted) - len(replies), "stock")
    for request, reply in yahoo.download([each for each in wanted if each not in replies], settings.yahoo_rate):
        report.advance(request not in replies)
        replies[request] = reply
        if reply.answer == "priced":
            unsaved[request] = reply
        if time.monotonic() - saved_at > SAVE_EVERY:
            _save(database, universe, unsaved, stocks, current, report)
            unsaved, saved_at = {}, time.monotonic()

    lacking = {request: reply for request, reply in replies.items() if reply.answer in ("absent", "empty")}
    if vanished := _wave_of_absences(replies, stocks, current):
        advice = "" if universe.has_public_members else " If they are, give them an end_date in the members file."
        report.trouble(f"Yahoo has no prices for {some_of(vanished)}: too many at once to be delistings.{advice}")
        lacking = {}
    failed = {request: reply for request, reply in replies.items() if reply.answer == "failed"}
    _save(database, universe, unsaved | lacking | failed, stocks, current, report)
    if failed:
        error = Counter(reply.error for reply in failed.values()).most_common(1)[0][0]
        missing = [each.ticker for each in wanted if each in failed or each not in replies]
        advice = "" if len(failed) < len(replies) - len(recycled) else " `make demo` shows marketdim without Yahoo."
        report.trouble(f"{error}: no prices yet for {some_of(missing)}.{advice}")


def _wave_of_absences(replies: Replies, stocks: Mapping[str, Stock], current: set[str]) -> list[str]:
    """The current members that Yahoo newly lacks, if they are so many that it is an outage."""
    answers = {request.ticker: reply.answer for request, reply in replies.items() if request.ticker in current}
    vanished = [
        ticker
        for ticker, answer in answers.items()
        if answer in ("absent", "empty") and stocks[ticker].answer not in ("absent", "empty")
    ]
    is_wave = len(vanished) * 10 > len(answers) and len(vanished) >= min(MANY, len(current))
    return vanished if is_wave else []


def _save(
    database: Database,
    universe: Universe,
    replies: Replies,
    stocks: Mapping[str, Stock],
    current: set[str],
    report: Report,
) -> None:
    download = _as_panel({request: reply for request, reply in replies.items() if reply.answer == "priced"})
    with database.write() as connection:
        merged = store_download(connection, universe, download, wary=True)
        gaps = first_gaps(_on_every_session(download))
        learned, newly_known = [], []
        for request, reply in replies.items():
            old = stocks[request.ticker]
            reply = Reply("absent") if request.ticker in merged.strangers else reply
            new = _learned(old, request, reply, request.ticker in current)
            learned.append(_doubting(new, gaps.get(request.ticker), merged.restated.get(request.ticker)))
            if new.known_from != old.known_from:
                newly_known.append(new.known_from)
            elif new.known_through != old.known_through:
                newly_known.append(old.known_through)
        change_stocks(connection, universe, learned)
        if since := min(filter(None, newly_known), default=None):
            ask_for_review(connection, universe, since)
    report.held_back(merged)


def _learned(stock: Stock, request: Request, reply: Reply, is_current: bool) -> Stock:
    if reply.answer == "failed":  # an earlier absence must still be doubted next time
        return stock if stock.answer in ("absent", "empty") else replace(stock, answer="failed")
    recent = np.datetime64(calendar.session_before(request.end, RECHECKED_DAYS - 1))
    cut_short = is_current and reply.answer == "priced" and reply.days[-1] < recent
    return replace(
        stock,
        known_from=min(request.start, stock.known_from or date.max),
        known_through=max(request.end, stock.known_through or date.min),
        answer="empty" if cut_short else reply.answer,
    )


def _doubting(stock: Stock, gap: date | None, restated: date | None) -> Stock:
    """Yahoo may fill a gap, or take a change back, after the day has left the last ten."""
    doubt = open_doubt(stock) or date.max
    if restated is None and (gap or date.max) >= doubt:  # a gap that never fills must not renew the doubt
        return stock
    return replace(stock, doubt_from=min(doubt, gap or date.max, restated or date.max), doubted_at=calendar.now())


def _on_every_session(panel: Panel) -> Panel:
    days = calendar.sessions(panel.days[0].item(), panel.days[-1].item()) if len(panel.days) else panel.days
    return panel.aligned(days, panel.tickers)


def _as_panel(replies: Replies) -> Panel:
    """On the exchange's own days: a row for any other day is dropped, and of two rows for a day the last stands."""
    days = np.unique(np.concatenate([np.array([], "datetime64[D]"), *(reply.days for reply in replies.values())]))
    closes = np.full((len(days), len(replies)), np.nan)
    for column, reply in zip(closes.T, replies.values(), strict=True):
        column[days.searchsorted(reply.days)] = reply.closes
    traded = calendar.are_sessions(days)
    return Panel.of_prices(days[traded], [request.ticker for request in replies], closes[traded])
