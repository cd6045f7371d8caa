"""Writes the built-in history of the S&P 500's members anew.

    pip install --upgrade pitindex index-constitution
    python -m app.sources.sp500_renewal

pitindex has every member since 2005, under the symbols of the time. index-constitution, whose past has gaps, adds the
changes since pitindex's last, and earlier dates of joining. symbols.csv corrects both: a stay under `symbol`, as far
as it lies `before` a date, belongs under `today`, or is retired if that is empty.
"""

import csv
import re
from collections.abc import Sequence
from datetime import date
from importlib.metadata import distribution
from pathlib import Path

import index_constitution

from app.sources.sp500_history import MEMBERS_FILE, date_or_none, renamed, retired, with_changes
from marketdim.data.membership import Spell

FIRST_COMPLETE_DAY = date(2005, 1, 3)
UNKNOWN_START = "1976-07-01"  # index-constitution's placeholder

Row = dict[str, str]
Rename = tuple[str, str, date]


def renew() -> None:
    seed, changes, current = (
        _rows(Path(str(distribution("pitindex").locate_file(f"pitindex/data/sp500_{name}.csv"))))
        for name in ("seed", "changes", "current")
    )
    left, joined = (
        [(date.fromisoformat(row["date"]), row["ticker"]) for row in changes if row["action"] == action]
        for action in ("removed", "added")
    )
    last_change = max(left + joined)[0]
    spells = with_changes([Spell(row["ticker"]) for row in seed], left, joined)
    spells, former = _under_todays_symbols(spells, _renames(changes, last_change))

    stays = index_constitution.history("sp500").astype(str).fillna("")
    stays["symbol"] = stays["symbol"].replace(former)
    ends, starts = (
        [(day, symbol) for symbol, text in stays[["symbol", side]].to_numpy() if (day := date_or_none(text))]
        for side in ("opt-out", "opt-in")
    )
    spells = with_changes(spells, *([it for it in side if it[0] > last_change] for side in (ends, starts)))
    early = {symbol: day for day, symbol in starts if day < FIRST_COMPLETE_DAY and str(day) != UNKNOWN_START}
    spells = [it._replace(start=it.start or early.get(it.ticker)) for it in spells]
    _write(spells, {former.get(row["ticker"], row["ticker"]): row for row in current}, former)


def _renames(changes: Sequence[Row], last_change: date) -> list[Rename]:
    """In order of time."""
    events = index_constitution.events("sp500").query("event_type == 'ticker_change'")
    return [
        (row["ticker"], found[1], date.fromisoformat(row["date"]))
        for row in changes
        if (found := re.match(r"rename → (\S+):", row["reason"]))
    ] + [
        (old, new, day)
        for old, new, moment in events[["old_symbol", "new_symbol", "event_date"]].to_numpy()
        if (day := date.fromisoformat(str(moment)[:10])) > last_change
    ]


def _under_todays_symbols(spells: list[Spell], renames: Sequence[Rename]) -> tuple[list[Spell], dict[str, str]]:
    """With the symbols that no member has any more, and what they became."""
    former: dict[str, str] = {}
    table = _rows(MEMBERS_FILE.with_name("symbols.csv"))
    overruled = {row["symbol"] for row in table if row["symbol"] == row["today"]}
    for row in table:
        before = date_or_none(row["before"]) or date.max
        if not row["today"]:
            spells = retired(spells, row["symbol"], before)
        elif before != date.max:
            spells = renamed(spells, row["symbol"], row["today"], before)
    for old, new, day in [*renames, *((it["symbol"], it["today"], date.max) for it in table if not it["before"])]:
        if old not in overruled:
            is_reused = any(it.ticker == old and (it.start or date.min) >= day for it in spells)
            spells = renamed(spells, old, new, day if is_reused else date.max)
            former = {symbol: new if today == old else today for symbol, today in former.items()} | {old: new}
    symbols = {spell.ticker for spell in spells}
    return spells, {old: new for old, new in former.items() if old not in symbols}


def _write(spells: Sequence[Spell], current: dict[str, Row], former: dict[str, str]) -> None:
    with MEMBERS_FILE.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["symbol", "start", "end", "cik", "added", "formerly"])
        for symbol, start, end, *_ in spells:
            listed = {} if end else current.get(symbol, {})
            formerly = " ".join(old for old, new in former.items() if new == symbol)
            writer.writerow([symbol, start, end, listed.get("cik", "").lstrip("0"), listed.get("date_added"), formerly])


def _rows(path: Path) -> list[Row]:
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


if __name__ == "__main__":
    renew()
