"""What there is to ask for: the series and the universes."""

from datetime import date
from functools import cache, partial

import sqlalchemy as sa
from pydantic import BaseModel, Field

from app.api.method import MethodOptions
from app.api.parameters import OnlyUniverse, UniverseName
from app.api.replies import Reply
from app.api.routing import new_router
from app.api.service import Shared
from app.queries.spacing import Step, spacing_of
from app.sources import SOURCES, source_of
from app.storage.days import day_range
from app.storage.members import load_spells
from app.storage.publications import newest_value
from app.storage.returns import stored_days
from app.storage.universes import (
    PriceSet,
    SourceName,
    Universe,
    all_universes,
    chosen_universes,
    default_name,
    find_universe,
    get_universe,
)
from marketdim.data.holdings import has_weights
from marketdim.data.screen import Kind
from marketdim.method import Method
from marketdim.registry import ESTIMATORS, HEADLINE

router = new_router(prefix="/v1", tag="Catalogue")


class SeriesEntry(BaseModel):
    name: str
    description: str
    unit: str
    is_count: bool
    estimator: str
    version: int
    nightly: bool = Field(description="Whether updates compute and store it.")
    headline: bool


class UniverseEntry(BaseModel):
    name: str
    source: SourceName
    default: bool = Field(description="Whether it answers when `universe` is left out.")
    live: bool = Field(description="Whether a new value is expected after every trading day.")
    window: int
    step: Step = Field(description="The time from one date to the next, in which windows and horizons count.")
    preset: str
    kind: Kind = Field(description="A market's screen may leave out an outlier; a portfolio's drops no real move.")
    has_holdings: bool = Field(description="Whether its members have weights.")
    method: MethodOptions = Field(description="Every parameter, under its option's name.")
    prices_from: str | None = Field(description="The universe whose prices it takes.")
    sector: str | None = Field(description="The sector to which its members are confined.")
    first_date: date | None = Field(description="The first date that has, or will get, a value.")
    latest_date: date | None = Field(description="The newest date that has a value.")


@router.get("/series", response_model=list[SeriesEntry])
async def series(service: Shared, universe: UniverseName = None) -> Reply:
    """Every series, with its meaning under the universe's parameters. All universes have the same series."""

    def method_of(connection: sa.Connection) -> Method:
        default = default_name(connection, service.usual_universe)
        found = get_universe(connection, universe) if universe else find_universe(connection, default)
        return found.method if found else Method()

    method = await service.read(method_of)
    entries = [
        SeriesEntry(
            name=each.name,
            description=method.describe(each),
            unit=each.unit,
            is_count=each.is_count,
            estimator=estimator.name,
            version=estimator.version,
            nightly=estimator.nightly,
            headline=each.name == HEADLINE,
        )
        for estimator in ESTIMATORS.values()
        for each in estimator.series
    ]
    return Reply.of(entries)


@router.get("/universes", response_model=list[UniverseEntry])
async def universes(service: Shared, universe: OnlyUniverse = None) -> Reply:
    """The stored universes."""

    def entries(connection: sa.Connection) -> list[UniverseEntry]:
        default = default_name(connection, service.usual_universe)
        names = {each.id: each.name for each in all_universes(connection)}
        step_of = cache(partial(_step, connection))
        return [
            _entry(connection, each, default, names, step_of(each.prices))
            for each in chosen_universes(connection, universe or None)
        ]

    return Reply.of(await service.read(entries))


def _step(connection: sa.Connection, prices: PriceSet) -> Step:
    return spacing_of(stored_days(connection, prices) if SOURCES[prices.source].has_own_calendar else []).step


def _entry(
    connection: sa.Connection, universe: Universe, default: str, names: dict[int, str], step: Step
) -> UniverseEntry:
    span, newest = day_range(connection, universe), newest_value(connection, universe)
    return UniverseEntry(
        name=universe.name,
        source=universe.source,
        default=universe.name == default,
        live=source_of(universe).is_live(universe),
        window=universe.method.window,
        step=step,
        preset=universe.method.preset,
        kind=universe.method.kind or "market",
        has_holdings=has_weights(load_spells(connection, universe) or ()),
        method=universe.method.options(),
        prices_from=names[universe.parent_id] if universe.parent_id else None,
        sector=universe.sector,
        first_date=span[0] if span else None,
        latest_date=newest.date if newest else None,
    )
