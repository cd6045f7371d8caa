"""What the morning note says."""

import math
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import Any, NamedTuple

import sqlalchemy as sa

from app import calendar
from app.queries.alerts import plain_text
from app.queries.explanation import Explanation, explain
from app.queries.freshness import freshness
from app.queries.history import History, load_history
from app.queries.lookup import NoValueError
from app.queries.positions import positions_on
from app.queries.sectors import Sector, are_stored, sectors_on
from app.queries.spacing import Step, spacing_of
from app.queries.status import universes_in_use
from app.report.chart import Chart, chart_of
from app.report.standing import Standing, dates_up_to, standing_of
from app.storage.alerts import alerts_about
from app.storage.database import DatabaseError
from app.storage.universes import Universe
from marketdim.analysis.positions import Position
from marketdim.errors import MarketdimError

IN_FULL = 8  # universes; the others get a line each
ALERT_DAYS, MAX_ALERTS = 7, 5
CHART_DATES = 252
TOP_RISKS = 5


@dataclass(frozen=True)
class Detail:
    standing: Standing
    explanation: Explanation
    chart: Chart | None
    step: Step
    risks: list[Position]  # a portfolio's largest
    sectors: list[Sector]  # a market's that have a regime, the lowest percentile first


class Mention(NamedTuple):
    universe: str
    news: str


@dataclass(frozen=True)
class Note:
    day: date | None  # of the newest value in it
    asked: date | None
    made_at: datetime
    standings: list[Standing]  # the leading universe, and then by urgency
    in_full: int  # how many of those come first, with their details
    details: list[Detail]
    alerts_from: date | None
    alerts: list[Mention]
    more_alerts: int
    left_out: list[Universe]
    stale_left_out: int


def write_note(
    connection: sa.Connection, asked: date | None, update_at: time, leading: str, most_dates: float = math.inf
) -> Note:
    """A regime is judged from a whole history, so `most_dates`, of all universes together, bounds the work."""
    now = calendar.now()
    if asked and asked > calendar.latest_date():
        raise NoValueError("out_of_range", f"{asked} lies in the future.")
    universes = universes_in_use(connection)
    universes.sort(key=lambda each: (each.name != leading, each.method.kind == "portfolio"))
    by_id = {each.id: each for each in universes}
    history_of = lru_cache(IN_FULL)(lambda number: load_history(connection, by_id[number]))
    standings: list[Standing] = []
    firsts = []
    for universe in universes:
        if most_dates <= 0:
            break
        history = history_of(universe.id)
        standings.append(standing_of(connection, universe, history, asked, update_at))
        most_dates -= len(history.dates)
        firsts += history.valued[:1]
    left_out = universes[len(standings) :]
    day = max((each.day for each in standings if each.day), default=None)
    if asked and firsts and not day and not left_out:
        raise NoValueError("out_of_range", f"No universe has a value by {asked}; the first is for {min(firsts)}.")
    standings.sort(key=lambda each: (each.universe.name != leading, each.urgency))
    alerts_from = day and day - timedelta(days=ALERT_DAYS - 1)
    alerts = alerts_about(connection, alerts_from, day) if alerts_from and day else []
    return Note(
        day=day,
        asked=asked,
        made_at=now,
        standings=standings,
        in_full=IN_FULL,
        alerts_from=alerts_from,
        details=[_detail(connection, it, history_of(it.universe.id), it.day) for it in standings[:IN_FULL] if it.day],
        alerts=[_mention(each) for each in alerts[:MAX_ALERTS]],
        more_alerts=len(alerts[MAX_ALERTS:]),
        left_out=left_out,
        stale_left_out=0 if asked else sum(freshness(connection, each, update_at).stale for each in left_out),
    )


def _mention(alert: dict[str, Any]) -> Mention:
    """Without the reason, which would push the universes off the first page."""
    text = plain_text(alert).removeprefix(f"marketdim, {alert['universe']}: ")
    return Mention(alert["universe"], text.removesuffix(alert.get("why", "")))


def _detail(connection: sa.Connection, standing: Standing, history: History, day: date) -> Detail:
    universe = standing.universe
    days = dates_up_to(history, day)[-CHART_DATES:]
    table = history.table(["fast_dimension", "regime"], days[0], day)
    return Detail(
        standing,
        explain(connection, universe, day, None),
        chart_of(table["date"], table["fast_dimension"], [each == "stressed" for each in table["regime"]]),
        spacing_of(days).step,
        _top_risks(connection, universe, day) if universe.method.kind == "portfolio" else [],
        _judged_sectors(connection, universe, day) if are_stored(universe) else [],
    )


def _top_risks(connection: sa.Connection, universe: Universe, day: date) -> list[Position]:
    try:
        positions = positions_on(connection, universe, day)
    except DatabaseError:
        raise
    except MarketdimError:  # its inputs are gone, as the explanation says
        return []
    return [each for each in positions[:TOP_RISKS] if (each.risk_share or 0) > 0]


def _judged_sectors(connection: sa.Connection, universe: Universe, day: date) -> list[Sector]:
    judged = [each for each in sectors_on(connection, universe, day) if each.regime]
    return sorted(judged, key=lambda each: each.fast_percentile or 0)
