"""A members file that is read at every update, and may be caught half written."""

from dataclasses import asdict, dataclass, replace
from datetime import date, timedelta

import sqlalchemy as sa

from app import calendar
from app.sources.files.members import applies_from
from app.sources.members import store_members
from app.storage.changes import Change
from app.storage.members import load_spells, set_sectors
from app.storage.returns import stored_days
from app.storage.universes import Universe, change_universe
from marketdim.data.holdings import has_weights
from marketdim.data.membership import Members, is_plain_list

PASSING = timedelta(days=14)  # a shorter list that has stood for longer was meant

Rows = list[str]  # in the file's order


@dataclass(frozen=True)
class Looks:
    """What the file has shown. Dates are ISO text, as this is stored as JSON."""

    applied: Rows
    applied_from: str
    replaced: Rows  # those that were applied before
    held: Rows | None = None  # fewer rows, seen once
    held_from: str | None = None


def start_following(connection: sa.Connection, universe: Universe, members: Members) -> None:
    change_universe(connection, universe, members_file=asdict(Looks(_rows(members), str(date.min), [])))


def follow_members(change: Change, universe: Universe, members: Members) -> bool:
    """False if the file has lost rows since the last look. A changed plain list leaves the stored days alone."""
    connection = change.connection
    rows, next_day = _rows(members), str(stored_days(connection, universe.prices)[-1] + timedelta(1))
    looks = Looks(**universe.members_file) if universe.members_file else _as_stored(connection, universe, members)
    since = looks.held_from or next_day
    if len(rows) < len(looks.applied) and rows != looks.held:
        change_universe(connection, universe, members_file=asdict(replace(looks, held=rows, held_from=since)))
        return False
    if set(rows) != set(looks.applied):
        completes = _completes(looks, rows)
        since = looks.applied_from if completes else since
        looks = Looks(rows, since, looks.replaced if completes else looks.applied)
        store_members(change, universe, members, applies_from(members, date.fromisoformat(since)))
    elif has_weights(members.spells):
        store_members(change, universe, members, applies_from(members, date.fromisoformat(since)))
    else:
        set_sectors(change, universe, members.sectors)
    change_universe(connection, universe, members_file=asdict(replace(looks, applied=rows, held=None, held_from=None)))
    return True


def _completes(looks: Looks, rows: Rows) -> bool:
    """Whether what was applied lately turns out to be the beginning of this file, cut off above other members."""
    whole_rows = looks.applied[:-1]  # the last may have been cut in the middle
    returning = (set(looks.replaced) - set(looks.applied)) & set(rows)
    is_recent = calendar.now().date() - date.fromisoformat(looks.applied_from) <= PASSING
    return is_recent and rows[: len(whole_rows)] == whole_rows and (len(returning) > 1 or rows == looks.replaced)


def _as_stored(connection: sa.Connection, universe: Universe, members: Members) -> Looks:
    """For a file that was followed before its looks were recorded."""
    spells = load_spells(connection, universe) or []
    if is_plain_list(members.spells):
        spells = [spell._replace(start=None) for spell in spells if spell.end is None]
    return Looks(_rows(replace(members, spells=spells)), str(date.min), [])


def _rows(members: Members) -> Rows:
    return [f"{ticker},{start or ''},{end or ''}" for ticker, start, end, _ in members.spells]
