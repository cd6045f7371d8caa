"""The S&P 500's members: a packaged history, carried forward by the public list of current members."""

import csv
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

import httpx2
import index_constitution
import pandas as pd

from marketdim.data.membership import Spell
from marketdim.errors import MarketdimError

# Former members under whose symbols Yahoo now serves other securities' prices, for their years in the index too.
RECYCLED = frozenset({"BBBY", "EP", "GENZ", "KG", "SII"})


class Listed(NamedTuple):
    added: date | None
    sector: str | None


@dataclass(frozen=True)
class PackagedHistory:
    spells: list[Spell]
    renames: dict[str, str]  # old symbol -> today's, under which `spells` lists it
    through: date  # its last change of members


def packaged_history() -> PackagedHistory:
    table, events = index_constitution.history("sp500"), index_constitution.events("sp500")
    spells = [
        Spell(ticker, start.date(), None if pd.isna(end) else end.date())
        for ticker, start, end in zip(table["symbol"], table["opt-in"], table["opt-out"], strict=True)
    ]
    changes = events[events["event_type"] == "ticker_change"]
    renames = dict(zip(changes["old_symbol"], changes["new_symbol"], strict=True))
    return PackagedHistory(spells, renames, table[["opt-in", "opt-out"]].max().max().date())


def current_members(url: str) -> dict[str, Listed]:
    try:
        response = httpx2.get(url, timeout=10, follow_redirects=True, headers={"User-Agent": "marketdim"})
        rows = list(csv.DictReader(response.raise_for_status().content.decode("utf-8-sig").splitlines()))
    except (httpx2.HTTPError, httpx2.InvalidURL, csv.Error, UnicodeError) as error:
        raise MarketdimError(f"The list of current members cannot be fetched ({type(error).__name__}).") from error
    return {
        ticker: Listed(_date_or_none(row.get("Date added")), row.get("GICS Sector") or None)
        for row in rows
        if (ticker := (row.get("Symbol") or "").strip().upper().replace("-", "."))
    }


def carried_forward(
    spells: Sequence[Spell], listed: Mapping[str, Listed], packaged: PackagedHistory, today: date
) -> list[Spell]:
    """The spells, with those who left the list ended today, and those who joined it begun."""
    current = {spell.ticker: spell for spell in spells if spell.end is None}
    listed = {_under_known_symbol(ticker, current, packaged): entry for ticker, entry in listed.items()}
    if len(listed) < 0.97 * len(current) or 2 * len(listed.keys() & current.keys()) < len(current):
        raise MarketdimError(f"The list of current members names {len(listed)} stocks, and looks broken.")
    list_date = max((entry.added for entry in listed.values() if entry.added), default=today)

    def list_missed(change: date | None) -> bool:
        """The list may be older than the packaged history, and must not undo its last changes."""
        return change is not None and list_date < change <= packaged.through

    leavers = {spell for ticker, spell in current.items() if ticker not in listed and not list_missed(spell.start)}
    last_end = {spell.ticker: spell.end for spell in sorted(spells, key=lambda spell: spell.end or date.min)}
    result = [spell._replace(end=today) if spell in leavers else spell for spell in spells]
    for ticker, (added, _) in listed.items():
        if ticker in current or list_missed(last_end.get(ticker)):
            continue
        # A renamed stock keeps its date of joining; taking that date would count it twice.
        renamed = any(added == leaver.start for leaver in leavers)
        is_news = added and added > max(packaged.through, last_end.get(ticker) or date.min) and not renamed
        result.append(Spell(ticker, added if is_news else today))
    return result


def _under_known_symbol(ticker: str, current: Mapping[str, Spell], packaged: PackagedHistory) -> str:
    renamed = packaged.renames.get(ticker)
    return renamed if renamed and renamed in current and ticker not in current else ticker


def _date_or_none(text: str | None) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat((text or "").strip()[:10])
    return None
