"""The headline's outlook, and how the earlier ones turned out."""

from collections.abc import Collection, Sequence
from datetime import date, datetime
from math import sqrt
from statistics import fmean

import sqlalchemy as sa
from pydantic import BaseModel, Field

from app import calendar
from app.queries.lookup import NoValueError
from app.queries.snapshots import Snapshot
from app.queries.spacing import Spacing, spacing_of
from app.sources import source_of
from app.storage.forecasts import Forecast, load_forecasts
from app.storage.universes import SourceName
from marketdim.forecasting.headline import COVERAGE, MIN_HISTORY
from marketdim.registry import HEADLINE


class Outlook(BaseModel):
    horizon: int = Field(description="Dates with a value after the origin.")
    date: date
    value: float
    low: float
    high: float
    actual: int | None = Field(description="The published value, once there is one.")


class TrackRecord(BaseModel):
    horizon: int
    forecasts: int = Field(description="Earlier forecasts whose outcome was known at the origin.")
    live: int = Field(description="Those made before the next close; the others were made in a backfill.")
    rmse: float | None
    no_change_rmse: float | None = Field(description="The error of forecasting the origin's own value.")
    coverage: float | None = Field(description="The fraction of outcomes inside the interval.")
    stressed_forecasts: int = Field(description="Those of `forecasts` whose origin was `stressed`.")
    stressed_coverage: float | None = Field(description="The `coverage` of those alone.")


class ForecastAnswer(BaseModel):
    universe: str
    source: SourceName
    series: str
    origin: date = Field(description="The last date that the forecast knew.")
    dimension: int = Field(description="The headline on that date.")
    stressed: bool = Field(description="Whether the regime on that date is `stressed`.")
    made_at: datetime
    live: bool = Field(description="Whether it was made before the next close.")
    stale: bool
    interval: float = Field(description="The fraction of outcomes that should lie between `low` and `high`.")
    outlooks: list[Outlook]
    track_record: list[TrackRecord]


def scored_forecast(connection: sa.Connection, snapshot: Snapshot, origin: date | None) -> ForecastAnswer:
    stored = load_forecasts(connection, snapshot.universe)
    values = {day: each.dimension for day, each in snapshot.history.by_date.items() if each.dimension is not None}
    made = [each for each in stored if each.origin in values and each.origin <= (origin or date.max)]
    if not made or origin not in (None, made[-1].origin):
        raise _absence(snapshot, sum(day <= (origin or date.max) for day in values), origin)
    chosen, dates = made[-1], list(values)
    position = dates.index(chosen.origin)
    spacing = spacing_of(snapshot.history.dates) if source_of(snapshot.universe).has_own_calendar else Spacing()
    live = {each.origin for each in made if _is_live(each, spacing)}
    outlooks = []
    for outlook in chosen.outlooks:
        horizon = int(outlook["horizon"])
        beyond = position + horizon - (len(dates) - 1)
        target = spacing.after(dates[-1], beyond) if beyond > 0 else dates[position + horizon]
        fan = {name: round(outlook[name], 3) for name in ("value", "low", "high")}
        outlooks.append(Outlook(horizon=horizon, date=target, actual=values.get(target), **fan))
    known = {day: values[day] for day in dates[: position + 1]}
    stressed = {day for day, context in snapshot.history.contexts.items() if context["regime"] == "stressed"}
    return ForecastAnswer(
        universe=snapshot.universe.name,
        source=snapshot.universe.source,
        series=HEADLINE,
        origin=chosen.origin,
        dimension=values[chosen.origin],
        stressed=chosen.origin in stressed,
        made_at=chosen.made_at,
        live=chosen.origin in live,
        stale=snapshot.stale_reason is not None,
        interval=COVERAGE,
        outlooks=outlooks,
        track_record=[_track_record(made, live, stressed, known, outlook.horizon) for outlook in outlooks],
    )


def _track_record(
    made: Sequence[Forecast], live: set[date], stressed: set[date], values: dict[date, int], horizon: int
) -> TrackRecord:
    outcomes = dict(zip(values, list(values.values())[horizon:], strict=False))  # by origin
    checked = [
        (each, outlook, outcomes[each.origin])
        for each in made
        for outlook in each.outlooks
        if outlook["horizon"] == horizon and each.origin in outcomes
    ]
    inside = {each.origin: outlook["low"] <= actual <= outlook["high"] for each, outlook, actual in checked}
    inside_under_stress = [held for origin, held in inside.items() if origin in stressed]
    return TrackRecord(
        horizon=horizon,
        forecasts=len(checked),
        live=sum(each.origin in live for each, _, _ in checked),
        rmse=_rmse([outlook["value"] - actual for _, outlook, actual in checked]),
        no_change_rmse=_rmse([values[each.origin] - actual for each, _, actual in checked]),
        coverage=_share(inside.values()),
        stressed_forecasts=len(inside_under_stress),
        stressed_coverage=_share(inside_under_stress),
    )


def _share(held: Collection[bool]) -> float | None:
    return round(fmean(held), 3) if held else None


def _rmse(errors: Sequence[float]) -> float | None:
    return round(sqrt(fmean(error * error for error in errors)), 3) if errors else None


def _is_live(forecast: Forecast, spacing: Spacing) -> bool:
    return forecast.made_at < datetime.combine(spacing.after(forecast.origin), calendar.FINISHED_AT, calendar.NEW_YORK)


def _absence(snapshot: Snapshot, count: int, origin: date | None) -> NoValueError:
    if snapshot.history.unsettled_from:
        return NoValueError("pending", "Forecasts are made once the earlier dates have their values.")
    if count < MIN_HISTORY:
        return NoValueError("insufficient_data", f"A forecast needs {MIN_HISTORY} values, and there are {count}.")
    if origin and snapshot.last_origin and origin < snapshot.last_origin:
        return NoValueError("out_of_range", f"No forecast was made from {origin}.")
    return NoValueError("pending", "The forecast is made at the end of the update run.")
