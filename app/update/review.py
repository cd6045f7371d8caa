"""Working out, after inputs have changed, where each date stands."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

import numpy as np
import sqlalchemy as sa

from app import calendar
from app.queries.timeline import Timelines
from app.sources import source_of
from app.storage.days import DayState, Standing, load_days, save_days
from app.storage.publications import load_workings, publish
from app.storage.universes import Universe, change_universe
from app.update.revisions import withdrawal
from marketdim.data.timeline import Timeline, about_resumptions
from marketdim.wording import some_of

HOLE = "too many members lack a price for that day, or repeat their last"
TOO_EARLY = "too few earlier days are left for a window"
FUTURE = "it lies in the future"
UNPRICED = "its prices were taken back"

Finding = tuple[DayState, str | None, str | None]  # with its reason, and the digest of its inputs


def review(connection: sa.Connection, universe: Universe, timelines: Timelines) -> list[str]:
    """Bring `days` in line with the stored returns and members. Returns notes on the holes and breaks that are new."""
    if (since := universe.review_from) is None:
        return []
    timeline = timelines.load(connection, universe, since)
    findings = _findings(connection, universe, timeline, since)
    stored = {day.date: day for day in load_days(connection, universe, since)}
    now, changed = calendar.now(), []
    for when, (state, reason, inputs) in findings.items():
        old = stored.get(when) or Standing(when, state, None, now, None)
        new = replace(old, state=state, reason=reason, inputs=inputs)
        if state != old.state:
            new = replace(new, state_since=now)
        if state == "hole":
            new = replace(new, computed_inputs=None, computed_versions="")
        if new != stored.get(when):
            changed.append(new)
    gone = sorted(stored.keys() - findings.keys())
    for when in gone + [day.date for day in changed if day.state == "hole"]:
        if when in stored and stored[when].computed_inputs:
            reason = _why_gone(when, timeline) if when in gone else HOLE
            previous = load_workings(connection, universe, when, when)[when]
            publish(connection, universe, [withdrawal(previous, reason, timelines.vintage(universe))])
    save_days(connection, universe, changed, gone)
    change_universe(connection, universe, review_from=None)
    return list(_notes(universe, changed, timeline))


def _why_gone(day: date, timeline: Timeline) -> str:
    if day > calendar.latest_date():
        return FUTURE
    return TOO_EARLY if np.datetime64(day) in timeline.windows.rows else UNPRICED


def _notes(universe: Universe, changed: list[Standing], timeline: Timeline) -> Iterator[str]:
    if holes := [day.date for day in changed if day.state == "hole"]:
        advice = source_of(universe).hole_advice(holes[-5:][0])
        yield f"No value for {some_of(holes)}: many stocks have no new price.{advice}"
    if resumptions := set(timeline.resumptions.tolist()) & {day.date for day in changed}:
        yield about_resumptions(resumptions)


def _findings(connection: sa.Connection, universe: Universe, timeline: Timeline, since: date) -> dict[date, Finding]:
    first = max(since, universe.first_day or since)
    windows = timeline.windows.select(timeline.windows.days >= np.datetime64(first))
    findings: dict[date, Finding] = {day: ("hole", HOLE, None) for day in timeline.holes.tolist() if day >= since}
    for day, inputs in zip(windows.days.tolist(), windows.digests(), strict=True):
        findings[day] = "window", None, inputs
    for day, why in source_of(universe).unknown_days(connection, universe, first).items():
        findings[day] = "unknown", why, None
    return findings
