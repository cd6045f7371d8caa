"""The public list of the S&P 500's current members, which carries the built-in history forward."""

import csv
from collections.abc import Mapping, Sequence
from datetime import UTC, date, datetime, time
from itertools import product

import httpx2

from app.sources.sp500_history import History, Listed, Priced, date_or_none, taking_over, with_changes
from marketdim.data.membership import Spell
from marketdim.errors import MarketdimError


def current_members(url: str) -> dict[str, Listed]:
    try:
        response = httpx2.get(url, timeout=10, follow_redirects=True, headers={"User-Agent": "marketdim"})
        rows = list(csv.DictReader(response.raise_for_status().content.decode("utf-8-sig").splitlines()))
    except (httpx2.HTTPError, httpx2.InvalidURL, csv.Error, UnicodeError) as error:
        raise MarketdimError(f"The list of current members cannot be fetched ({type(error).__name__}).") from error
    return {
        ticker: Listed(
            date_or_none(row.get("Date added")),
            row.get("GICS Sector") or None,
            int(cik) if (cik := (row.get("CIK") or "").strip()).isdecimal() else None,
        )
        for row in rows
        if (ticker := (row.get("Symbol") or "").strip().upper().replace("-", "."))
    }


def contents_time(listed: Mapping[str, Listed], history: History, now: datetime) -> datetime:
    """The list has no date of its own, and has stood still for months. Its newest member shows how far it reaches."""
    newest = max((it.added for it in listed.values() if it.added and it.added <= now.date()), default=history.through)
    return min(datetime.combine(newest, time(12), UTC), now)


def under_known_symbols(listed: Mapping[str, Listed], spells: Sequence[Spell], history: History) -> dict[str, Listed]:
    """A list that is older than the built-in history has some members under their former symbols."""
    current = {spell.ticker for spell in spells if spell.end is None}
    unlisted = current - listed.keys()
    newer = {old: new for old, new in history.renames.items() if new in unlisted and old not in current}
    return {newer.get(ticker, ticker): entry for ticker, entry in listed.items()}


def carried_forward(
    spells: Sequence[Spell], listed: Mapping[str, Listed], history: History, today: date, priced: Priced
) -> list[Spell]:
    """The spells, with those who left the list ended today, those who joined it begun, and renames followed."""
    current = {spell.ticker: spell for spell in spells if spell.end is None}
    if len(listed) < 0.97 * len(current) or 2 * len(listed.keys() & current.keys()) < len(current):
        raise MarketdimError(f"The list of current members names {len(listed)} stocks, and looks broken.")
    list_date = max((entry.added for entry in listed.values() if entry.added), default=today)

    def list_missed(change: date | None) -> bool:
        """The list may be older than the built-in history, and must not undo its last changes."""
        return change is not None and list_date < change <= history.through

    last_end = {spell.ticker: spell.end for spell in sorted(spells, key=lambda spell: spell.end or date.min)}
    leavers = [ticker for ticker, spell in current.items() if ticker not in listed and not list_missed(spell.start)]
    joiners = [ticker for ticker in listed if ticker not in current and not list_missed(last_end.get(ticker))]
    gone = [current[ticker]._replace(end=today) for ticker in leavers]
    gone += [it for it in spells if it.end and it.end > history.through and it.ticker not in {*listed, *current}]
    arrived = [Spell(ticker, today) for ticker in joiners]
    arrived += [it for it in current.values() if it.start and it.start > history.through and it.ticker in listed]
    renames = _renames(gone, arrived, listed, history)

    def start(ticker: str) -> date:
        added = listed[ticker].added or date.min
        # A renamed stock keeps its date of joining; taking that date would count it twice.
        was_member = ticker in renames.values() or any(added == it.start for it in gone)
        return added if added > max(history.through, last_end.get(ticker) or date.min) and not was_member else today

    spells = with_changes(spells, [(today, it) for it in leavers], [(start(it), it) for it in joiners])
    # Yahoo moves a renamed stock's whole history to the new symbol. Returns that are stored stay in use.
    kept = priced(renames.keys() | (last_end.keys() - current.keys()) & set(renames.values()))
    for old, new in renames.items():
        if old not in kept and new not in kept:
            spells = taking_over(spells, old, new)
    return spells


def _renames(
    gone: Sequence[Spell], arrived: Sequence[Spell], listed: Mapping[str, Listed], history: History
) -> dict[str, str]:
    """Old symbol -> new, where one took over from the other with the same CIK or the same date of joining.

    Share classes have one CIK and a new holding company gets another, so a pair must be each other's best match.
    """
    evidence = {}
    for old, new in product(gone, arrived):
        was = history.listed.get(history.renames.get(old.ticker, old.ticker), Listed(old.start))
        now = listed[new.ticker]
        weight = 2 * bool(now.cik and now.cik == was.cik) + bool(now.added and now.added in (was.added, old.start))
        if weight and old.end == new.start:
            evidence[old.ticker, new.ticker] = weight
    return {
        old: new
        for (old, new), weight in evidence.items()
        if sum(rival >= weight for pair, rival in evidence.items() if old in pair or new in pair) == 1
    }
