"""The published values: one date, or a range of them."""

import re
from datetime import date, datetime
from typing import Annotated, Literal

from fastapi import Query, Request
from pydantic import BaseModel, Field

from app.api.parameters import (
    AsOf,
    DateInPath,
    DateInQuery,
    Fallback,
    UniverseName,
    date_query,
    text_schema,
)
from app.api.problems import ProblemError
from app.api.ranges import Format
from app.api.replay import repeat_while_unchanged
from app.api.replies import Reply
from app.api.routing import new_router
from app.api.service import Shared
from app.queries.revisions import Assets
from app.queries.snapshots import Snapshot
from app.sources import source_of
from app.storage.publications import Publication
from app.storage.universes import SourceName
from marketdim.analysis import context
from marketdim.errors import MarketdimError
from marketdim.registry import nightly_series, parse_stored_series

router = new_router(prefix="/v1/dimension", tag="Values")


class Context(BaseModel):
    percentile: float = Field(description="Of the headline among its last 1,260 values; ties count half.")
    z_score: float | None
    change_1d: int | None
    change_5d: int | None
    change_20d: int | None
    regime: Literal["stressed", "normal", "calm"] | None = Field(description="It follows `fast_percentile`.")
    fast_percentile: float | None
    residual_percentile: float | None
    bets_percentile: float | None
    history_days: int | None = Field(description="How many values those three were judged against.")


class Value(BaseModel):
    date: date
    universe: str
    source: SourceName
    window: int = Field(description="Daily returns in the window.")
    dimension: int | None = Field(description="The headline, `pca_variance`.")
    estimates: dict[str, int | float | None]
    assets: Assets
    context: Context | None = Field(description="Null until the earlier dates are settled.")
    stale: bool = Field(description="Whether the universe's newest value is behind the calendar.")
    stale_reason: str | None
    revision: int
    computed_at: datetime


_NAME = "|".join((*nightly_series(), *context.COLUMNS))
_ROW = {
    "type": "object",
    "required": ["date"],
    "properties": {"date": {"type": "string", "format": "date"}, "regime": {"type": ["string", "null"]}},
    "additionalProperties": {"type": ["number", "null"]},
}
_TABLE = {"application/json": {"schema": {"type": "array", "items": _ROW}}, "text/csv": {"schema": {"type": "string"}}}
SeriesNames = Annotated[
    str,
    Query(
        description=f"Any of these, separated by commas; by default, all the series: {_NAME.replace('|', ', ')}.",
        json_schema_extra=text_schema("", {"pattern": f"^({_NAME})(,({_NAME}))*$"}),
    ),
]


@router.get("/latest", response_model=Value)
async def latest(
    request: Request, service: Shared, universe: UniverseName = None, fallback: Fallback = None, as_of: AsOf = None
) -> Reply:
    """The newest date that has a value."""
    return await one_date(request, service, None, universe, fallback, as_of)


@router.get("/{date}", response_model=Value)
async def one_date(
    request: Request,
    service: Shared,
    date: DateInPath,
    universe: UniverseName = None,
    fallback: Fallback = None,
    as_of: AsOf = None,
) -> Reply:
    """Every series for one date, and whether the headline is unusual."""
    snapshot = await service.snapshot(universe, as_of)
    publication = await service.find(snapshot, date, bool(fallback))
    repeat_while_unchanged(request, snapshot)
    return Reply.of(_value(snapshot, publication))


@router.get("", responses={200: {"content": _TABLE}})
async def date_range(
    request: Request,
    service: Shared,
    start: Annotated[DateInQuery, date_query("The first date.")] = None,
    end: Annotated[DateInQuery, date_query("The last date, included.")] = None,
    series: SeriesNames = "",
    format: Format = "json",
    universe: UniverseName = None,
    as_of: AsOf = None,
) -> Reply:
    """A flat array of rows, oldest first."""
    if start and end and start > end:
        raise ProblemError("invalid_parameter", f"start, {start}, is after end, {end}.")
    series = ",".join(request.query_params.getlist("series"))  # HTTP clients send a list as a repeated parameter
    try:
        names = parse_stored_series(series, also=context.COLUMNS) if series else nightly_series()
    except MarketdimError as error:
        raise ProblemError("unknown_series", str(error)) from None
    snapshot = await service.snapshot(universe, as_of)
    repeat_while_unchanged(request, snapshot)
    return _table(snapshot, (await service.cache.table(snapshot, names, format)).between(start, end), format)


def _value(snapshot: Snapshot, publication: Publication) -> Value:
    known = snapshot.history.contexts.get(publication.date)
    return Value(
        date=publication.date,
        universe=snapshot.universe.name,
        source=snapshot.universe.source,
        window=snapshot.universe.method.window,
        dimension=publication.dimension,
        estimates=publication.estimates,
        assets=Assets.of(publication),
        context=Context.model_validate(known) if known else None,
        stale=snapshot.stale_reason is not None,
        stale_reason=snapshot.stale_reason,
        revision=publication.revision,
        computed_at=publication.computed_at,
    )


def _table(snapshot: Snapshot, body: bytes, format: Format) -> Reply:
    universe = snapshot.universe
    headers = {"Marketdim-Source": universe.source, "Marketdim-Stale": "true" if snapshot.stale_reason else "false"}
    if format == "json":
        return Reply(body, headers=headers)
    name = re.sub(r"[^A-Za-z0-9]+", "-", f"marketdim {universe.name}").strip("-")
    if not source_of(universe).is_real and "simulated" not in name:
        name += "-simulated"
    headers["Content-Disposition"] = f'attachment; filename="{name}.csv"'
    return Reply(body, "text/csv", headers)
