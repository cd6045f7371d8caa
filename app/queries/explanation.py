"""A date's explanation, worked out from the inputs that its value was computed from."""

from datetime import date, datetime

import numpy as np
import sqlalchemy as sa
from pydantic import BaseModel, Field

from app.queries.timeline import Vintage, load_timeline, load_window, method_behind
from app.storage.changes import last_change
from app.storage.members import load_sectors
from app.storage.publications import Workings, load_workings
from app.storage.universes import SourceName, Universe
from marketdim.analysis import explain as why
from marketdim.analysis.explanation import explain_window
from marketdim.data.splits import Doubt

_STORED_PRECISION = 1e-4  # of the largest singular value; a restatement below this moves no part visibly
_MOVED_ON = "The stored returns are no longer those that {} was computed from, so {}."


class Exclusion(BaseModel):
    ticker: str
    reason: str = Field(description="`gaps`, `stale` or `outlier`.")


class Explanation(BaseModel):
    date: date
    universe: str
    source: SourceName
    revision: int
    dimension: int | None
    summary: str = Field(description="The main cause of the move, or why it cannot be given.")
    change: why.Change | None = None
    components: list[why.Component] = Field(default=[], description="The leading principal components.")
    jumps: list[why.Jump] = Field(default=[], description="Lone large returns, such as a spin-off's, largest first.")
    excluded: list[Exclusion]
    doubts: list[Doubt] = Field(description="In a portfolio, large returns that were set aside or may be splits.")


def explain(connection: sa.Connection, universe: Universe, day: date, as_of: datetime | None) -> Explanation:
    publication, workings = load_workings(connection, universe, day, day, as_of)[day]
    windows = load_timeline(connection, universe, Vintage.behind(universe, workings), day, day).windows
    dates, method = windows.days[-2:].tolist(), method_behind(universe, workings)
    answer = Explanation(
        date=day,
        universe=universe.name,
        source=universe.source,
        revision=publication.revision,
        dimension=publication.dimension,
        summary=_MOVED_ON.format("this value", "only its excluded stocks can be given"),
        excluded=[Exclusion(ticker=ticker, reason=reason) for ticker, reason in sorted(workings.excluded.items())],
        doubts=[Doubt.from_json(each) for each in workings.doubts],
    )
    today = why.window_at(windows, -1, method) if day in dates else None
    if today is None or not _is_behind(today, workings):
        return answer
    sectors = load_sectors(connection, universe, max(workings.last_change, last_change(connection, as_of)))
    yesterday = why.window_at(windows, -2, method) if len(dates) == 2 else None
    published = yesterday and _as_published(connection, universe, dates[0], yesterday, today, as_of)
    found = explain_window(windows, len(windows) - 1, method, sectors, published)
    answer.components, answer.jumps = found.components, found.jumps
    if found.change and not published:
        answer.summary = _MOVED_ON.format("the day before", "the change cannot be split")
    else:
        answer.summary, answer.change = found.summary, found.change
    return answer


def _as_published(
    connection: sa.Connection,
    universe: Universe,
    day: date,
    window: why.Window,
    following: why.Window,
    as_of: datetime | None,
) -> why.Window | None:
    """The day before, from its own inputs. A change to its oldest day revises it, and not the `following` one."""
    _, workings = load_workings(connection, universe, day, day, as_of).get(day, (None, None))
    if workings is None or _is_behind(window, workings):
        return window
    windows = load_window(connection, universe, Vintage.behind(universe, workings), day)
    own = why.window_at(windows, 0, method_behind(universe, workings)) if len(windows) else None
    return own if own and _is_behind(own, workings) and np.array_equal(own.days[1:], following.days[:-1]) else None


def _is_behind(window: why.Window, workings: Workings) -> bool:
    stored, values = np.array(workings.spectra.get("pca", ())), why.spectrum(window.table)
    same_shape = window.used == tuple(workings.stocks) and stored.shape == values.shape
    return same_shape and np.allclose(values, stored, rtol=0, atol=_STORED_PRECISION * values[0])
