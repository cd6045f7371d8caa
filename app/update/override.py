"""The user's ruling on one return."""

from datetime import date

import numpy as np
import sqlalchemy as sa

from app.storage.changes import Change
from app.storage.members import load_spells, named_stocks, set_facts
from app.storage.returns import load_panel
from app.storage.stocks import load_tickers
from app.storage.universes import Universe
from marketdim.data.tickers import canonical_ticker, other_spellings
from marketdim.errors import MarketdimError


def override(
    connection: sa.Connection, universe: Universe, ticker: str, day: date, ruling: str, reason: str
) -> int | None:
    """Returns the number of the change, or None if that is the ruling already."""
    if not reason.strip():
        raise MarketdimError("--reason must say why, for the log of changes.")
    known = named_stocks(load_spells(connection, universe)) or set(load_tickers(connection, universe.prices))
    stock = ticker if ticker in known else canonical_ticker(ticker)
    if (stock := other_spellings({stock}, known).get(stock, stock)) not in known:
        raise MarketdimError(f"{universe.name} has no stock {ticker!r}.")
    if not np.isfinite(load_panel(connection, universe.prices, day, day, tickers=[stock]).moves).any():
        raise MarketdimError(f"{universe.name} has no return of {stock} on {day}.")
    change = Change(connection, "override", reason)
    set_facts(change, "override", universe, {(stock, day): ruling})
    return change.id
