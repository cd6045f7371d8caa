"""What a run tells its watchers: a bar on the terminal, and each universe's row in `runs`."""

import logging
import time
from collections.abc import Container, Sequence
from typing import Any, NoReturn, Self

from tqdm import tqdm

from app import calendar
from app.storage.database import Database
from app.storage.runs import RunState, change_runs, start_run
from app.storage.universes import Universe
from marketdim.data.merge import Merged
from marketdim.wording import some_of

log = logging.getLogger(__name__)

SAVE_EVERY = 0.5  # seconds


class Report:
    """One universe's run."""

    def __init__(self, database: Database, universe: Universe) -> None:
        self._database, self.universe = database, universe
        self.published = self.revised = 0
        self._messages: list[str] = []
        self.state: RunState = "running"
        self.has_trouble = False
        with database.write() as connection:
            self.run_id = start_run(connection, universe)

    def note(self, message: str) -> None:
        self._messages.append(message)
        _say(self.universe.name, message)
        self.save()

    def trouble(self, message: str) -> None:
        """Something is still missing, and a later run should try again."""
        self.has_trouble = True
        self.note(message)

    def merged(self, merged: Merged, own: Container[str]) -> None:
        """What a download did to the universe's `own` stocks."""
        if restated := {ticker: day for ticker, day in merged.restated.items() if ticker in own}:
            self.note(f"Stored returns of {some_of(restated)} changed, from {min(restated.values())} on.")
        if jumps := [ticker for ticker in merged.jumps if ticker in own]:
            self.note(f"Held back a change of a split's size to settled returns of {some_of(jumps)}.")
        if strangers := [ticker for ticker in merged.other_securities if ticker in own]:
            self.note(f"Held back prices that look like another security's for {some_of(strangers)}.")

    def finish(self, state: RunState, error: str | None = None) -> None:
        self._messages += [error] if error else []
        self.state = state
        self.save(state=state, activity=None, finished_at=calendar.now())

    def save(self, **columns: Any) -> None:
        outcome = {"published": self.published, "revised": self.revised, "message": " ".join(self._messages) or None}
        with self._database.write() as connection:
            change_runs(connection, [self.run_id], **outcome | columns)


class Progress:
    """Of work that one or more universes wait for."""

    def __init__(self, database: Database, reports: Sequence[Report], activity: str, total: int, unit: str) -> None:
        self._database, self._run_ids = database, [report.run_id for report in reports]
        self._name = reports[0].universe.name if len(reports) == 1 else f"{len(reports)} universes"
        self._activity, self._done, self._total = activity, 0, total
        self._save(activity)
        self._bar: tqdm[NoReturn] = tqdm(
            desc=f"{self._name}: {activity}", total=total, unit=unit, disable=None, leave=False
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *exception: object) -> None:
        self._bar.close()
        if kind is None:
            self._save(self._activity)

    def advance(self, count: int = 1) -> None:
        self._done += count
        self._bar.update(count)
        if time.monotonic() - self._saved_at > SAVE_EVERY:
            self._save(self._activity)

    def wait(self, reason: str | None) -> None:
        """Show why no progress is being made, or with None that work goes on."""
        if reason:
            _say(self._name, reason)
        self._save(reason or self._activity)

    def _save(self, activity: str) -> None:
        with self._database.write() as connection:
            change_runs(connection, self._run_ids, activity=activity, done=self._done, total=self._total)
        self._saved_at = time.monotonic()


def _say(name: str, message: str) -> None:
    with tqdm.external_write_mode():
        log.warning("%s: %s", name, message)
