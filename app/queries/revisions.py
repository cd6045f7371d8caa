"""A date's revisions, and which inputs set each apart from the one before."""

import datetime as dt
from datetime import date, datetime
from typing import Self

import numpy as np
import sqlalchemy as sa
from pydantic import BaseModel, Field

from app.queries.timeline import Vintage, load_window
from app.storage.members import load_overrides
from app.storage.publications import Cause, Publication, PublicationState, Workings, load_revisions
from app.storage.returns import load_panel
from app.storage.universes import Universe
from marketdim.data.merge import SAME_RETURN
from marketdim.data.windows import Windows


class Assets(BaseModel):
    members: int
    used: int = Field(description="The members that passed the screen.")
    coverage: float = Field(description="`used` as a fraction of `members`.")

    @classmethod
    def of(cls, publication: Publication) -> Self:
        members, used = publication.members, publication.used
        return cls(members=members, used=used, coverage=round(used / max(members, 1), 4))


class Revision(BaseModel):
    date: date
    revision: int
    cause: Cause = Field(description="What had changed since the revision before.")
    computed_at: datetime
    state: PublicationState
    reason: str | None = Field(description="Why a revision that is not `published` has no values.")
    dimension: int | None
    estimates: dict[str, int | float | None]
    assets: Assets
    last_change: int = Field(description="It was computed from the inputs as they stood after this change.")
    inputs_kept: bool = Field(description="False where the first release overwrote them, so it cannot be recomputed.")
    changed_stocks: list[str] = Field(default=[], description="Whose returns, membership or weight had changed.")
    changed_dates: list[dt.date] = Field(default=[], description="The dates of those returns.")


def revisions_of(connection: sa.Connection, universe: Universe, day: date, as_of: datetime | None) -> list[Revision]:
    found, earlier = [], None
    for summary, workings in load_revisions(connection, universe, day, as_of):
        found.append(revision := Revision(**vars(summary) | vars(workings), assets=Assets.of(summary)))
        if earlier:
            stocks, dates = _differences(connection, universe, day, earlier, workings)
            revision.changed_stocks, revision.changed_dates = sorted(stocks), sorted(dates)
        earlier = workings
    return found


def _differences(
    connection: sa.Connection, universe: Universe, day: date, *both: Workings
) -> tuple[set[str], set[date]]:
    members = [{*each.stocks, *each.excluded} for each in both]
    stocks = members[0] ^ members[1] if all(members) else set()
    if not all(each.inputs_kept for each in both):
        return stocks, set()
    vintages = [Vintage.behind(universe, each) for each in both]
    if not (windows := [it for each in vintages if len(it := load_window(connection, universe, each, day))]):
        return stocks, set()
    old, new = map(_weights, (windows[0], windows[-1]))
    stocks.update(ticker for ticker, _ in old.items() ^ new.items())

    first, tickers = min(each.rows[0].item() for each in windows), {*old, *new}
    panels = [load_panel(connection, prices, first, day, through, tickers) for prices, through in vintages]
    days = np.union1d(panels[0].days, panels[1].days)
    before, after = (panel.aligned(days, panel.tickers).moves for panel in panels)
    differs = ~np.isclose(before, after, rtol=0, atol=SAME_RETURN, equal_nan=True)
    stocks.update(panels[0].tickers[stock] for stock in np.flatnonzero(differs.any(axis=0)))
    dates = set(days[differs.any(axis=1)].tolist())

    rulings = [load_overrides(connection, universe, through).items() for _, through in vintages]
    for (ticker, when), _ in (rulings[0] ^ rulings[1]) | (panels[0].confirmed.items() ^ panels[1].confirmed.items()):
        if ticker in tickers and first <= when <= day:
            stocks.add(ticker)
            dates.add(when)
    return stocks, dates


def _weights(window: Windows) -> dict[str, float | None]:
    weights, members = window.weights_of(0), window.members_of(0)
    return dict.fromkeys(members) if weights is None else dict(zip(members, weights.tolist(), strict=True))
