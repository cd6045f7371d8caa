"""The headline's outlook."""

from typing import Annotated

from fastapi import Request

from app.api.parameters import DateInQuery, UniverseName, date_query
from app.api.replay import repeat_while_unchanged
from app.api.replies import Reply
from app.api.routing import new_router
from app.api.service import Shared
from app.queries.forecast import ForecastAnswer, scored_forecast

router = new_router(prefix="/v1", tag="Forecast")


@router.get("/forecast", response_model=ForecastAnswer)
async def forecast(
    request: Request,
    service: Shared,
    universe: UniverseName = None,
    origin: Annotated[DateInQuery, date_query("The date of a past forecast; by default, the newest.")] = None,
) -> Reply:
    """The headline 1, 5, 10 and 20 of the universe's dates ahead, with 80% intervals and the track record."""
    snapshot = await service.snapshot(universe)
    await service.find(snapshot, origin)
    answer = await service.read(lambda connection: scored_forecast(connection, snapshot, origin), slow=True)
    repeat_while_unchanged(request, snapshot)
    return Reply.of(answer)
