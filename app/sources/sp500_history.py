"""The built-in history of the S&P 500's members, and how it corrects the members that an install has stored."""

import csv
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import NamedTuple

from marketdim.data.membership import Spell

MEMBERS_FILE = Path(__file__).with_name("sp500_data") / "members.csv"

Priced = Callable[[Collection[str]], Collection[str]]  # those of some tickers that have stored returns


class Listed(NamedTuple):
    """What the public list says of a member."""

    added: date | None
    sector: str | None = None
    cik: int | None = None  # the SEC's number for the company


@dataclass(frozen=True)
class History:
    spells: list[Spell]
    listed: dict[str, Listed]  # the members on `through`
    renames: dict[str, str]  # old symbol -> today's, under which `spells` has the stock
    through: date  # the last change of members


def built_in_history() -> History:
    rows = list(csv.DictReader(MEMBERS_FILE.read_text(encoding="utf-8").splitlines()))
    spells = [Spell(row["symbol"], date_or_none(row["start"]), date_or_none(row["end"])) for row in rows]
    return History(
        spells,
        {row["symbol"]: Listed(date_or_none(row["added"]), cik=int(row["cik"])) for row in rows if row["cik"]},
        {old: row["symbol"] for row in rows for old in row["formerly"].split()},
        max(day for it in spells for day in (it.start, it.end) if day),
    )


def corrected(stored: Sequence[Spell], history: History, priced: Priced) -> list[Spell]:
    """The built-in history, followed by the later changes that the stored members hold."""
    outdated = {
        it.ticker: it.end or date.max
        for it in joined_up(stored)
        if it.ticker in history.renames and not _joined_after(it, history.through)
    }
    kept = priced(outdated)  # Yahoo may no longer serve what is stored under an old symbol
    spells = history.spells
    for old, until in sorted(outdated.items(), key=lambda item: item[1]):
        if old in kept:
            spells = renamed(spells, history.renames[old], old, before=until)
        else:
            stored = renamed(stored, old, history.renames[old])
    for old, new in _renamed_since(spells, stored, history.through):
        spells = taking_over(spells, old, new)

    known, standing = {it.ticker for it in spells}, {it.ticker for it in stored if it.end is None}
    left = [(it.end, it.ticker) for it in stored if it.end and (it.end > history.through or it.ticker not in standing)]
    joined = [
        (it.start or date.min, it.ticker)
        for it in stored
        if _joined_after(it, history.through) or (it.end is None and it.ticker not in known)
    ]
    return with_changes(spells, left, joined)


def _renamed_since(spells: Sequence[Spell], stored: Sequence[Spell], through: date) -> Iterable[tuple[str, str]]:
    """A rename that the list showed has left a stored stay with a built-in one's start, under another symbol."""
    stays, tickers = {(it.ticker, it.start) for it in spells}, {it.ticker for it in stored}
    current = {it.ticker for it in spells if it.end is None}
    unexplained = [
        it
        for it in stored
        if (it.end or date.max) > through and it.ticker not in current and (it.ticker, it.start) not in stays
    ]
    for old in spells:
        if old.end is None and old.ticker not in tickers:
            new = next((it for it in unexplained if it.start == old.start), None)
            if new:
                unexplained.remove(new)
                yield old.ticker, new.ticker


def _joined_after(spell: Spell, day: date) -> bool:
    return (spell.start or date.min) > day


def with_changes(
    spells: Sequence[Spell], left: Iterable[tuple[date, str]], joined: Iterable[tuple[date, str]]
) -> list[Spell]:
    """The spells, continued by those changes that they do not hold already."""
    ended, current = [it for it in spells if it.end], {it.ticker: it for it in spells if it.end is None}
    for day, joins, ticker in sorted([(d, False, t) for d, t in left] + [(d, True, t) for d, t in joined]):
        if joins:
            current.setdefault(ticker, Spell(ticker, day))
        elif ticker in current and not _joined_after(current[ticker], day):
            ended.append(current.pop(ticker)._replace(end=day))
    return joined_up([*ended, *current.values()])


def renamed(spells: Iterable[Spell], old: str, new: str, before: date = date.max) -> list[Spell]:
    result = []
    for spell in spells:
        if spell.ticker != old or (spell.start or date.min) >= before:
            result.append(spell)
        elif (spell.end or date.max) <= before:
            result.append(spell._replace(ticker=new))
        else:
            result += [Spell(new, spell.start, before), spell._replace(start=before)]
    return joined_up(result)


def taking_over(spells: Sequence[Spell], old: str, new: str) -> list[Spell]:
    """A rename, to a symbol that a former member may have had."""
    ends = [it.end for it in spells if it.ticker == new and it.end]
    return renamed(retired(spells, new, max(ends)) if ends else spells, old, new)


def retired(spells: Sequence[Spell], symbol: str, before: date) -> list[Spell]:
    """Gives a former member a name that no security has: its symbol, and the year in which it left."""
    return renamed(spells, symbol, f"{symbol}_{before.year}", before)


def is_retired(ticker: str) -> bool:
    """Whether this names a former member whose symbol another security now has. Yahoo is never asked for one."""
    return re.fullmatch(r".+_\d{4}", ticker) is not None


def joined_up(spells: Iterable[Spell]) -> list[Spell]:
    """In order, without empty stays, and with a stock's stays that touch or overlap made one."""
    result: list[Spell] = []
    for spell in sorted(spells, key=lambda it: (it.ticker, it.start or date.min)):
        start, end = spell.start or date.min, spell.end or date.max
        if start >= end:
            continue
        if not result or result[-1].ticker != spell.ticker or (result[-1].end or date.max) < start:
            result.append(spell)
        elif (result[-1].end or date.max) < end:
            result[-1] = result[-1]._replace(end=spell.end)
    return result


def date_or_none(text: str | None) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat((text or "").strip()[:10])
    return None
