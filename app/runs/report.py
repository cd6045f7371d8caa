"""What a run tells its watchers: a bar on the terminal, and its row in `runs`."""

import logging
import time
from typing import Any, NoReturn

from tqdm import tqdm

from app import calendar
from app.storage.database import Database
from app.storage.runs import RunState, change_run, start_run
from app.storage.universes import Universe
from marketdim.data.merge import Merged
from marketdim.wording import some_of

log = logging.getLogger(__name__)

SAVE_EVERY = 0.5  # seconds


class Report:
    """One universe's run."""

    def __init__(self, database: Database, universe: Universe) -> None:
        self._database, self._name = database, universe.name
        self._bar: tqdm[NoReturn] | None = None
        self._activity: str | None = None
        self._done = self._total = self.published = self.revised = 0
        self._saved_at = 0.0
        self._messages: list[str] = []
        self.state: RunState = "running"
        self.has_trouble = False
        with database.write() as connection:
            self._run_id = start_run(connection, universe)

    def begin(self, activity: str, total: int, unit: str) -> None:
        self.end_bar()
        self._activity, self._done, self._total = activity, 0, total
        self._bar = tqdm(desc=f"{self._name}: {activity}", total=total, unit=unit, disable=None, leave=False)
        self._save()

    def advance(self, count: int = 1) -> None:
        self._done += count
        if self._bar is not None:
            self._bar.update(count)
        if time.monotonic() - self._saved_at > SAVE_EVERY:
            self._save()

    def wait(self, reason: str | None) -> None:
        """Show why no progress is being made, or with None that work goes on."""
        if reason:
            self._say(reason)
        self._save(activity=reason or self._activity)

    def note(self, message: str) -> None:
        self._messages.append(message)
        self._say(message)
        self._save()

    def trouble(self, message: str) -> None:
        """Something is still missing, and a later run should try again."""
        self.has_trouble = True
        self.note(message)

    def merged(self, merged: Merged) -> None:
        if merged.restated:
            self.note(f"Stored returns of {some_of(merged.restated)} changed, from {min(merged.restated.values())} on.")
        if merged.jumps:
            self.note(f"Held back a change of a split's size to settled returns of {some_of(merged.jumps)}.")
        if merged.other_securities:
            self.note(f"Held back prices that look like another security's for {some_of(merged.other_securities)}.")

    def end_bar(self) -> None:
        if self._bar is not None:
            self._bar.close()

    def finish(self, state: RunState, error: str | None = None) -> None:
        self.end_bar()
        self._messages += [error] if error else []
        self.state = state
        self._save(state=state, activity=None, finished_at=calendar.now())

    def _say(self, message: str) -> None:
        with tqdm.external_write_mode():
            log.warning("%s: %s", self._name, message)

    def _save(self, **columns: Any) -> None:
        progress = {"activity": self._activity, "done": self._done, "total": self._total}
        outcome = {"published": self.published, "revised": self.revised, "message": " ".join(self._messages) or None}
        with self._database.write() as connection:
            change_run(connection, self._run_id, **progress | outcome | columns)
        self._saved_at = time.monotonic()
