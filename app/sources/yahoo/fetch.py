"""Bringing the Yahoo universes' members and returns up to date, with one request for each symbol."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

import sqlalchemy as sa

from app import calendar
from app.runs.report import Progress, Report
from app.runs.scope import Scope
from app.settings import Settings
from app.sources import sp500_history
from app.sources.downloads import store_download
from app.sources.yahoo import answers, client
from app.sources.yahoo.answers import LastStored, Replies
from app.sources.yahoo.client import Reply, Request
from app.sources.yahoo.index import refresh_members
from app.sources.yahoo.sharing import unite_prices
from app.sources.yahoo.wanted import Need, combined, needs_of, requests
from app.storage.changes import Change
from app.storage.database import Database
from app.storage.days import days_without_window
from app.storage.members import load_spells, members_owner
from app.storage.returns import last_priced_days, load_panel
from app.storage.stocks import Stock, add_stocks, change_stocks, load_stocks
from app.storage.universes import BUILT_IN, PriceSet, ask_for_review, change_universe, find_universe, universes_on
from marketdim.data.holes import too_many
from marketdim.errors import MarketdimError
from marketdim.wording import some_of

SAVE_EVERY = 30  # seconds; a download that is cut short resumes from what was saved


@dataclass(frozen=True)
class Holder:
    """A universe that waits for prices."""

    report: Report
    needs: Mapping[str, Need]
    follows_index: bool

    @property
    def current(self) -> set[str]:
        return {ticker for ticker, need in self.needs.items() if need.is_current}


def fetch(settings: Settings, database: Database, reports: Sequence[Report], scope: Scope) -> None:
    end = min(calendar.last_finished_session(calendar.now()), scope.end or date.max)
    starts = {each: scope.start or min(settings.start, each.universe.first_day or date.max) for each in reports}
    if (start := min(starts.values())) < calendar.FIRST_DAY or not len(days := calendar.sessions(start, end)):
        raise MarketdimError(f"There is no finished trading day from {start} to {end}, counting from 1970.")
    end = days[-1].item()
    with database.write() as connection:
        prices = unite_prices(connection)
        index = find_universe(connection, BUILT_IN)
        followers = {each for each in reports if members_owner(connection, each.universe).name == BUILT_IN}
    if index and followers and (problem := refresh_members(settings, database, index)):
        for report in followers:
            report.note(problem)
    with database.write() as connection:
        holders = [_holder(connection, each, starts[each], end, each in followers) for each in reports]
        needs = combined(holder.needs for holder in holders)
        stocks = add_stocks(connection, prices, needs)
        longest = max(universe.method.window for universe in universes_on(connection, prices))
    if wanted := requests(needs, stocks, start, end, longest, scope):
        _download(settings, database, prices, wanted, stocks, holders)


def _holder(connection: sa.Connection, report: Report, start: date, end: date, follows_index: bool) -> Holder:
    universe = report.universe
    first, last = min(start, universe.first_day or start), max(end, universe.last_day or end)
    if (first, last) != (universe.first_day, universe.last_day):
        change_universe(connection, universe, first_day=first, last_day=last)
        only_later_days = universe.last_day if first == universe.first_day else None
        ask_for_review(connection, universe, only_later_days or date.min)
    # The index's newest list is its open spells; a user's file may write "still a member" as a future date.
    listed_through = date.max - timedelta(days=1) if follows_index else calendar.now().date()
    spells, open_days = load_spells(connection, universe) or [], days_without_window(connection, universe)
    needs = needs_of(spells, start, end, universe.method.window, listed_through, open_days)
    return Holder(report, needs, follows_index)


def _download(
    settings: Settings,
    database: Database,
    prices: PriceSet,
    wanted: list[Request],
    stocks: Mapping[str, Stock],
    holders: Sequence[Holder],
) -> None:
    def save(replies: Replies, waits_after: Mapping[str, date], many_unheard: bool = False) -> None:
        download = answers.as_panel(replies, many_unheard)
        accept_jumps_of = {each.ticker for each in replies if answers.jump_has_lasted(stocks[each.ticker])}
        with database.write() as connection:
            merged = store_download(Change(connection, "yahoo", can_undo=False), prices, download, accept_jumps_of)
            learned = answers.learned(stocks, replies, merged, answers.gaps_in(download), current, waits_after)
            change_stocks(connection, prices, learned)
            if since := answers.first_newly_known(stocks, learned):
                ask_for_review(connection, prices, since)
        for holder in holders:
            holder.report.merged(merged, holder.needs)

    current = {ticker for holder in holders for ticker in holder.current}
    replies = {request: Reply("absent") for request in wanted if sp500_history.is_retired(request.ticker)}
    asked = [request for request in wanted if request not in replies]
    saved: set[Request] = set()
    saved_at = time.monotonic()
    with Progress(database, [each.report for each in holders], "downloading prices", len(asked), "stock") as progress:
        for request, reply in client.download(asked, settings.yahoo_rate):
            progress.advance(request not in replies)
            replies[request] = reply
            if time.monotonic() - saved_at > SAVE_EVERY:  # the others' meaning depends on how many are like them
                whole = {each: it for each, it in replies.items() if each not in saved and answers.is_whole(each, it)}
                save(whole, {})
                saved.update(whole)
                saved_at = time.monotonic()

    missing = {each.ticker for each in wanted if each not in replies or replies[each].answer == "failed"}
    with database.read() as connection:
        unmoved = {each.ticker for each, it in replies.items() if answers.last_move(it) == date.min}
        last_stored = last_priced_days(connection, prices, unmoved & current - missing)
    unheard, behind, many_unheard = set(missing), dict[str, date](), False
    for holder in holders:  # what is an outage for a portfolio may be lost in the index
        own = {request: reply for request, reply in replies.items() if request.ticker in holder.needs}
        vanished, late = _outage(holder, own, missing, last_stored)
        if vanished:
            saved.update(request for request, reply in own.items() if reply.answer in ("absent", "empty"))
        unheard.update(vanished)
        behind |= late
        own_wanted = {request.ticker for request in wanted} & holder.needs.keys()
        many_unheard |= too_many(len(own_wanted & {*missing, *vanished}), len(own_wanted))
    save({request: reply for request, reply in replies.items() if request not in saved}, behind, many_unheard)
    if unheard:
        _reopen_breaks(database, prices, [request for request in wanted if request.ticker in unheard])
    if errors := Counter(reply.error for reply in replies.values() if reply.error):
        reached = any(replies[each].answer != "failed" for each in asked if each in replies)
        advice = "" if reached else " `make demo` shows marketdim without Yahoo."
        for holder in holders:
            if lacking := missing & holder.needs.keys():
                holder.report.trouble(f"{errors.most_common(1)[0][0]}: no prices yet for {some_of(lacking)}.{advice}")


def _outage(
    holder: Holder, replies: Replies, missing: set[str], last_stored: LastStored
) -> tuple[list[str], dict[str, date]]:
    """Its members that have vanished, and those that are behind, if they are too many."""
    heard_of = holder.current - missing  # in this run, or up to date from an earlier one
    answered = {request: reply for request, reply in replies.items() if request.ticker in heard_of}
    vanished = answers.vanished(answered, len(heard_of), last_stored)
    behind = answers.behind(answered, len(heard_of), last_stored)
    report = holder.report
    if vanished:
        advice = "" if holder.follows_index else " If they are, give them an end_date in the members file."
        report.trouble(f"Yahoo has no prices for {some_of(vanished)}: too many at once to be delistings.{advice}")
    elif behind:
        report.trouble(
            f"Yahoo has no new price for {some_of(behind)}, so {max(each.end for each in answered)} has no value yet."
        )
    elif lacking := [each.ticker for each, reply in answered.items() if reply.answer in ("absent", "empty")]:
        report.note(f"Yahoo has no prices for {some_of(lacking)}.")
    return vanished, behind


def _reopen_breaks(database: Database, prices: PriceSet, unheard: list[Request]) -> None:
    """Make stocks unknown again from a break on, until Yahoo says whether it has those days for them too."""
    with database.write() as connection:
        stored = load_panel(connection, prices, min(each.start for each in unheard))
        if ends := answers.left_in_a_break(stored, {each.ticker for each in unheard}):
            stocks = load_stocks(connection, prices)
            reopened = [
                replace(stocks[ticker], known_through=min(day, stocks[ticker].known_through or day))
                for ticker, day in ends.items()
            ]
            change_stocks(connection, prices, reopened)
            ask_for_review(connection, prices, min(ends.values()))
