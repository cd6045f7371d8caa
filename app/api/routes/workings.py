"""What stands behind a date's values: the spectra, the reasons for the move, and the earlier versions."""

import datetime

import sqlalchemy as sa
from fastapi import Request
from pydantic import BaseModel, Field

from app.api.method import MethodOptions
from app.api.parameters import AsOf, DateInPath, Fallback, UniverseName
from app.api.replay import repeat_while_unchanged
from app.api.replies import Reply
from app.api.routing import new_router
from app.api.service import Shared
from app.queries.explanation import Explanation, explain
from app.queries.revisions import Revision, revisions_of
from app.storage.publications import load_workings
from app.storage.universes import SourceName

router = new_router(prefix="/v1/dimension/{date}", tag="Workings")


class Spectra(BaseModel):
    date: datetime.date
    universe: str
    source: SourceName
    revision: int
    spectra: dict[str, list[float]] = Field(description="By estimator, largest first.")
    method: MethodOptions
    versions: dict[str, int] = Field(description="Of each estimator.")
    device: str
    stocks: list[str] = Field(description="The tickers used.")


@router.get("/spectrum", response_model=Spectra)
async def spectrum(
    request: Request,
    service: Shared,
    date: DateInPath,
    universe: UniverseName = None,
    fallback: Fallback = None,
    as_of: AsOf = None,
) -> Reply:
    """The values that the counts were read from, and how they were computed."""
    snapshot = await service.snapshot(universe, as_of)
    day = (await service.find(snapshot, date, bool(fallback))).date

    def answer(connection: sa.Connection) -> Spectra:
        publication, workings = load_workings(connection, snapshot.universe, day, day, as_of)[day]
        name, source = snapshot.universe.name, snapshot.universe.source
        return Spectra(date=day, universe=name, source=source, revision=publication.revision, **vars(workings))

    repeat_while_unchanged(request, snapshot)
    return Reply.of(await service.read(answer))


@router.get("/explain", response_model=Explanation)
async def explanation(
    request: Request,
    service: Shared,
    date: DateInPath,
    universe: UniverseName = None,
    fallback: Fallback = None,
    as_of: AsOf = None,
) -> Reply:
    """Why the headline moved, what leads the window, and which stocks were left out."""
    snapshot = await service.snapshot(universe, as_of)
    day = (await service.find(snapshot, date, bool(fallback))).date
    repeat_while_unchanged(request, snapshot)
    return Reply.of(
        await service.read(lambda connection: explain(connection, snapshot.universe, day, as_of), slow=True)
    )


@router.get("/revisions", response_model=list[Revision])
async def revisions(
    service: Shared, date: DateInPath, universe: UniverseName = None, fallback: Fallback = None, as_of: AsOf = None
) -> Reply:
    """Every version of a date's answer, oldest first, those since withdrawn included."""
    snapshot = await service.snapshot(universe, as_of)

    async def stored(day: datetime.date) -> list[Revision]:
        return await service.read(lambda connection: revisions_of(connection, snapshot.universe, day, as_of), slow=True)

    found = await stored(date) if date else []
    return Reply.of(found or await stored((await service.find(snapshot, date, bool(fallback))).date))
