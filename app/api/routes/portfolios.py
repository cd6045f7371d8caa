"""The parts of a universe, and portfolios that are not stored."""

from bisect import bisect_left, bisect_right
from datetime import date
from typing import Annotated

from fastapi import Request, Response
from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, StringConstraints, ValidationError
from pydantic_core import to_json

from app.api.parameters import AsOf, DateInQuery, Fallback, UniverseName, date_query
from app.api.problems import ProblemError
from app.api.replay import repeat_while_unchanged
from app.api.replies import Reply
from app.api.routing import new_router
from app.api.service import Shared
from app.queries.portfolio import CoverageError, Portfolio, try_portfolio
from app.queries.positions import positions_on
from app.queries.sectors import Sector, sector_history, sectors_on
from app.storage.database import DatabaseError
from marketdim.analysis.positions import Position
from marketdim.errors import MarketdimError

MAX_POSITIONS, MAX_BYTES = 500, 64_000

router = new_router(prefix="/v1", tag="Portfolios and sectors")

OneDate = Annotated[DateInQuery, date_query("By default, the newest that has a value.")]
Ticker = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=64)]


class Weights(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    weights: dict[Ticker, FiniteFloat] = Field(
        min_length=1,
        max_length=MAX_POSITIONS,
        description="By ticker, in any one unit; a short position's is negative.",
        examples=[{"AAPL": 40, "JPM": 25, "XOM": 20, "KO": 15, "PFE": -10}],
    )


class SectorHistory(BaseModel):
    date: list[date]
    fast_dimension: dict[str, list[float | None]] = Field(description="By sector, a value for each date.")
    fast_percentile: dict[str, list[float | None]]
    regime: dict[str, list[str | None]]


@router.get("/sectors", response_model=list[Sector])
async def sectors(
    request: Request,
    service: Shared,
    date: OneDate = None,
    universe: UniverseName = None,
    fallback: Fallback = None,
    as_of: AsOf = None,
) -> Reply:
    """Each sector's standing. The array is empty where no member's sector is known."""
    snapshot = await service.snapshot(universe, as_of)
    day = (await service.find(snapshot, date, bool(fallback))).date
    repeat_while_unchanged(request, snapshot)
    return Reply.of(await service.read(lambda it: sectors_on(it, snapshot.universe, day, as_of), slow=True))


@router.get("/sectors/history", response_model=SectorHistory)
async def sectors_through_time(
    request: Request,
    service: Shared,
    start: Annotated[DateInQuery, date_query("The first date.")] = None,
    end: Annotated[DateInQuery, date_query("The last date, included.")] = None,
    universe: UniverseName = None,
    as_of: AsOf = None,
) -> Reply:
    """The sectors through time, oldest date first."""
    if start and end and start > end:
        raise ProblemError("invalid_parameter", f"start, {start}, is after end, {end}.")
    snapshot = await service.snapshot(universe, as_of)
    valued = snapshot.history.valued
    days = valued[bisect_left(valued, start or date.min) : bisect_right(valued, end or date.max)]
    repeat_while_unchanged(request, snapshot)
    return Reply.of(await service.read(lambda it: sector_history(it, snapshot.universe, days, as_of), slow=True))


@router.get("/positions", response_model=list[Position])
async def positions(
    request: Request,
    service: Shared,
    date: OneDate = None,
    universe: UniverseName = None,
    fallback: Fallback = None,
    as_of: AsOf = None,
) -> Reply:
    """Each position's share of the risk, and which are the same bet. Without holdings, the members weigh equally."""
    snapshot = await service.snapshot(universe, as_of)
    day = (await service.find(snapshot, date, bool(fallback))).date
    repeat_while_unchanged(request, snapshot)
    try:
        return Reply.of(await service.read(lambda it: positions_on(it, snapshot.universe, day, as_of), slow=True))
    except DatabaseError:
        raise
    except MarketdimError as error:
        raise ProblemError("insufficient_data", str(error)) from None


_BODY = {"required": True, "content": {"application/json": {"schema": Weights.model_json_schema()}}}


@router.post("/portfolio", response_model=Portfolio, openapi_extra={"requestBody": _BODY})
async def portfolio(request: Request, service: Shared, universe: UniverseName = None) -> Response:
    """The last five years of any weights, on a universe's stored prices. The weights are not stored or logged."""
    weights = _weights(await _bounded_body(request))
    snapshot = await service.snapshot(universe)
    try:
        answer = await service.try_out(lambda connection: try_portfolio(connection, snapshot.universe, weights))
    except CoverageError as error:
        raise ProblemError("insufficient_coverage", str(error)) from None
    except DatabaseError:
        raise
    except MarketdimError as error:
        raise ProblemError("invalid_parameter", str(error)) from None
    return Response(to_json(answer), media_type="application/json")


async def _bounded_body(request: Request) -> bytes:
    body = b""
    async for part in request.stream():
        if len(body := body + part) > MAX_BYTES:
            raise ProblemError("too_large", f"The body may have {MAX_BYTES:,} bytes.")
    return body


def _weights(body: bytes) -> dict[str, float]:
    try:
        return Weights.model_validate_json(body).weights
    except ValidationError as error:
        faults = (
            f"{'.'.join(map(str, each['loc']))[:80] or 'The body'}: {each['msg']}." for each in error.errors()[:5]
        )
        raise ProblemError("invalid_parameter", " ".join(faults)) from None
