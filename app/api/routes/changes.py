"""The log of changes to inputs."""

from itertools import islice
from typing import Annotated

import sqlalchemy as sa
from fastapi import Query

from app.api.parameters import OnlyUniverse
from app.api.replies import Reply
from app.api.routing import new_router
from app.api.service import Shared
from app.queries.changes import ChangeRow, change_rows
from app.storage.universes import get_universe

router = new_router(prefix="/v1", tag="Workings")


@router.get("/changes", response_model=list[ChangeRow])
async def changes(
    service: Shared,
    universe: OnlyUniverse = None,
    limit: Annotated[int, Query(ge=1, le=100_000)] = 10_000,
    offset: Annotated[int, Query(ge=0, le=10**9, description="Rows to skip.")] = 0,
) -> Reply:
    """Every change to returns, members, sectors, weights and overrides, newest first."""

    def answer(connection: sa.Connection) -> Reply:
        rows = change_rows(connection, get_universe(connection, universe) if universe else None)
        return Reply.of(list(islice(rows, offset, offset + limit)))

    return await service.read(answer, slow=True)
