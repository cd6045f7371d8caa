"""What an import would change. It is made in full and then rolled back, so no check can differ."""

from collections.abc import Iterator

import sqlalchemy as sa

from app.queries.changes import ChangeRow, change_rows
from app.queries.timeline import Timelines
from app.sources.files.importing import Import, store_files
from app.storage.changes import Change
from app.storage.database import Database
from app.storage.days import load_days
from app.storage.universes import Universe, universes_on
from app.update.review import review


def preview(database: Database, name: str, order: Import) -> tuple[list[ChangeRow], list[str]]:
    """The rows that it would add to the log, and what it would do to each universe's dates."""
    panel, members = order.files.read()
    with database.exclusive() as locked, locked.write() as connection, connection.begin_nested() as trial:
        change = Change(connection, order.files.names, order.reason)
        universe, _ = store_files(change, name, order, panel, members)
        rows = list(change_rows(connection, None, after=change.id - 1)) if change.id else []
        effects = list(_effects(connection, universes_on(connection, universe.prices)))
        trial.rollback()
    return rows, effects


def _effects(connection: sa.Connection, universes: list[Universe]) -> Iterator[str]:
    timelines = Timelines(connection)
    for universe in universes:
        before = {day.date: day.computed_inputs for day in load_days(connection, universe) if day.computed_inputs}
        review(connection, universe, timelines)
        after = {day.date: day.inputs for day in load_days(connection, universe) if day.state == "window"}
        new, gone = len(after.keys() - before.keys()), len(before.keys() - after.keys())
        again = sum(inputs != before.get(day, inputs) for day, inputs in after.items())
        yield f"{universe.name}: {new} dates would be added, {again} computed again and {gone} withdrawn."
