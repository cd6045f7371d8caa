"""The one price set of all Yahoo universes."""

from dataclasses import replace

import sqlalchemy as sa

from app.sources.downloads import store_confirmed
from app.storage.changes import Change
from app.storage.returns import load_panel, store_panel
from app.storage.stocks import Stock, add_stocks, change_stocks, load_stocks
from app.storage.universes import PriceSet, add_price_set, move_universes, price_sets_in_use
from marketdim.data.merge import merge


def yahoo_prices(connection: sa.Connection) -> PriceSet:
    return next(iter(price_sets_in_use(connection, "yahoo")), None) or add_price_set(connection, "yahoo")


def unite_prices(connection: sa.Connection) -> PriceSet:
    """An upgrade leaves each universe on prices of its own. Those stay, for the sake of what was published."""
    shared, *others = price_sets_in_use(connection, "yahoo")
    for other in others:
        change = Change(connection, "upgrade", "Taken over from another universe's prices", can_undo=False)
        ours, theirs = load_panel(connection, shared), load_panel(connection, other)
        store_panel(change, shared, ours, merge(theirs, ours, keep_settled=False).panel)
        store_confirmed(change, shared, ours, replace(theirs, confirmed={**theirs.confirmed, **ours.confirmed}))
        known = load_stocks(connection, other)
        stocks = add_stocks(connection, shared, known)
        change_stocks(connection, shared, [_joined(stocks[ticker], stock) for ticker, stock in known.items()])
        move_universes(connection, other, shared)
    return shared


def _joined(ours: Stock, theirs: Stock) -> Stock:
    """What is known stays one unbroken range."""
    if not (ours.known_from and ours.known_through):
        return replace(theirs, position=ours.position)
    first, last = theirs.known_from, theirs.known_through
    if not (first and last) or first > ours.known_through or last < ours.known_from:
        return ours
    newer = theirs if last > ours.known_through else ours
    return replace(newer, position=ours.position, known_from=min(first, ours.known_from))
