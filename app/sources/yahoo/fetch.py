"""Bringing a Yahoo universe's members and returns up to date."""

import time
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import date, timedelta
from functools import partial

from app import calendar
from app.runs.report import Report
from app.runs.scope import Scope
from app.settings import Settings
from app.sources import sp500, sp500_history
from app.sources.yahoo import answers, client
from app.sources.yahoo.answers import Replies
from app.sources.yahoo.client import Reply, Request
from app.sources.yahoo.wanted import needed_ranges, requests
from app.storage.database import Database
from app.storage.days import days_without_window
from app.storage.returns import last_priced_days, load_panel, store_download
from app.storage.stocks import Stock, add_stocks, change_stocks, load_stocks, set_sectors
from app.storage.universes import BUILT_IN, Universe, ask_for_review, change_universe, load_spells, replace_spells
from marketdim.data.holes import too_many
from marketdim.errors import MarketdimError
from marketdim.wording import some_of

SAVE_EVERY = 30  # seconds; a download that is cut short resumes from what was saved


def fetch(settings: Settings, database: Database, universe: Universe, scope: Scope, report: Report) -> None:
    end = min(calendar.last_finished_session(calendar.now()), scope.end or date.max)
    start = scope.start or min(settings.start, universe.first_day or date.max)
    if start < calendar.FIRST_DAY or not len(days := calendar.sessions(start, end)):
        raise MarketdimError(f"There is no finished trading day from {start} to {end}, counting from 1970.")
    end = days[-1].item()
    if universe.name == BUILT_IN:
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
    listed_through = date.max - timedelta(days=1) if universe.name == BUILT_IN else calendar.now().date()
    current = {spell.ticker for spell in spells if (spell.end or date.max) > listed_through} & set(needed)
    if wanted := requests(needed, stocks, current, open_days, scope):
        _download(settings, database, universe, wanted, stocks, current, report)


def _refresh_members(settings: Settings, database: Database, universe: Universe, report: Report) -> None:
    def priced(tickers: Collection[str]) -> set[str]:
        with database.read() as connection:
            return {each for each, day in last_priced_days(connection, universe, tickers).items() if day > date.min}

    history, now = sp500_history.built_in_history(), calendar.now().astimezone(calendar.NEW_YORK)
    with database.read() as connection:
        stored = load_spells(connection, universe) or []
    spells = sp500_history.corrected(stored, history, priced)
    with database.write() as connection:
        replace_spells(connection, universe, spells)
    try:
        listed = sp500.under_known_symbols(sp500.current_members(settings.members_url), spells, history)
        spells = sp500.carried_forward(spells, listed, history, now.date(), priced)
    except MarketdimError as error:
        report.note(f"{error} Going on with the stored members.")
        return
    with database.write() as connection:
        replace_spells(connection, universe, spells)
        set_sectors(connection, universe, {ticker: entry.sector for ticker, entry in listed.items() if entry.sector})
        change_universe(connection, universe, members_checked_at=sp500.contents_time(listed, history, calendar.now()))


def _download(
    settings: Settings,
    database: Database,
    universe: Universe,
    wanted: list[Request],
    stocks: Mapping[str, Stock],
    current: set[str],
    report: Report,
) -> None:
    def save(replies: Replies, waits_after: Mapping[str, date], many_unheard: bool = False) -> None:
        download = answers.as_panel(replies, many_unheard)
        accept_jumps_of = {each.ticker for each in replies if answers.jump_has_lasted(stocks[each.ticker])}
        with database.write() as connection:
            merged = store_download(connection, universe, download, keep_settled=True, accept_jumps_of=accept_jumps_of)
            learned = answers.learned(stocks, replies, merged, answers.gaps_in(download), current, waits_after)
            change_stocks(connection, universe, learned)
            if since := answers.first_newly_known(stocks, learned):
                ask_for_review(connection, universe, since)
        report.merged(merged)

    replies = {request: Reply("absent") for request in wanted if sp500_history.is_retired(request.ticker)}
    asked = [request for request in wanted if request not in replies]
    saved: set[Request] = set()
    saved_at = time.monotonic()
    report.begin("downloading prices", len(asked), "stock")
    for request, reply in client.download(asked, settings.yahoo_rate):
        report.advance(request not in replies)
        replies[request] = reply
        if time.monotonic() - saved_at > SAVE_EVERY:  # the others' meaning depends on how many are like them
            whole = {each: it for each, it in replies.items() if each not in saved and answers.is_whole(each, it)}
            save(whole, {})
            saved.update(whole)
            saved_at = time.monotonic()

    missing = {each.ticker for each in wanted if each not in replies or replies[each].answer == "failed"}
    heard_of = current - missing  # in this run, or up to date from an earlier one
    answered = {request: reply for request, reply in replies.items() if request.ticker in heard_of}
    with database.read() as connection:
        last_stored = partial(last_priced_days, connection, universe)
        vanished = answers.vanished(answered, len(heard_of), last_stored)
        behind = answers.behind(answered, len(heard_of), last_stored)
    if vanished:
        advice = "" if universe.name == BUILT_IN else " If they are, give them an end_date in the members file."
        report.trouble(f"Yahoo has no prices for {some_of(vanished)}: too many at once to be delistings.{advice}")
        saved.update(request for request, reply in replies.items() if reply.answer in ("absent", "empty"))
    elif behind:
        report.trouble(
            f"Yahoo has no new price for {some_of(behind)}, so {max(each.end for each in answered)} has no value yet."
        )
    elif lacking := [each.ticker for each, reply in answered.items() if reply.answer in ("absent", "empty")]:
        report.note(f"Yahoo has no prices for {some_of(lacking)}.")
    unheard = [each for each in wanted if each.ticker in missing or each.ticker in vanished]
    unsaved = {request: reply for request, reply in replies.items() if request not in saved}
    save(unsaved, behind, too_many(len(unheard), len(wanted)))
    if unheard:
        _reopen_breaks(database, universe, unheard)
    if errors := Counter(reply.error for reply in replies.values() if reply.error):
        reached = any(replies[each].answer != "failed" for each in asked if each in replies)
        advice = "" if reached else " `make demo` shows marketdim without Yahoo."
        report.trouble(f"{errors.most_common(1)[0][0]}: no prices yet for {some_of(missing)}.{advice}")


def _reopen_breaks(database: Database, universe: Universe, unheard: list[Request]) -> None:
    """Make stocks unknown again from a break on, until Yahoo says whether it has those days for them too."""
    with database.write() as connection:
        stored = load_panel(connection, universe, min(each.start for each in unheard))
        if ends := answers.left_in_a_break(stored, {each.ticker for each in unheard}):
            stocks = load_stocks(connection, universe)
            reopened = [
                replace(stocks[ticker], known_through=min(day, stocks[ticker].known_through or day))
                for ticker, day in ends.items()
            ]
            change_stocks(connection, universe, reopened)
            ask_for_review(connection, universe, min(ends.values()))
