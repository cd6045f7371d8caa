"""A user's own files, imported once or followed."""

from collections.abc import Sequence
from datetime import date

from app.files.member_file import MemberFile
from app.files.options import ReadOptions
from app.runs.report import Report
from app.runs.scope import Scope
from app.settings import Settings
from app.sources.protocol import Source
from app.storage.changes import Change
from app.storage.database import Database
from app.storage.universes import Universe


class OwnFiles(Source):
    has_own_calendar = True

    def fetch(self, settings: Settings, database: Database, reports: Sequence[Report], scope: Scope) -> None:
        if reports[0].universe.follow:
            from app.sources.files.importing import follow

            follow(database, reports)

    def is_live(self, universe: Universe) -> bool:
        return universe.follow is not None

    def hole_advice(self, first: date) -> str:
        return f" If those stocks have left, say so with --members and --from {first}."

    def set_members(
        self, change: Change, universe: Universe, file: MemberFile, reading: ReadOptions, since: date | None
    ) -> str | None:
        from app.sources.files.members import change_members, read_priced_members

        return change_members(change, universe, read_priced_members(change.connection, universe, file, reading), since)
