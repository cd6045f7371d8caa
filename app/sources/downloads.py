"""Joining a download, from any source, to a price set."""

from collections.abc import Container
from dataclasses import replace

import numpy as np
import sqlalchemy as sa

from app.storage.changes import Change
from app.storage.facts import FactKey, store_facts
from app.storage.returns import load_panel, restored_cells, store_panel
from app.storage.stocks import load_tickers
from app.storage.universes import PriceSet, ask_for_review
from marketdim.data.merge import SAME_RETURN, Merged, merge
from marketdim.data.panel import ROUNDED_RETURN, Panel


def store_import(change: Change, prices: PriceSet, download: Panel) -> Merged:
    """What the user hands over replaces what is stored, as one change."""
    stored = _stored_for(change.connection, prices, download)
    merged = merge(stored, download, keep_settled=False)
    store_panel(change, prices, stored, merged.panel)
    store_confirmed(change, prices, stored, download)
    return merged


def store_download(change: Change, prices: PriceSet, download: Panel, accept_jumps_of: Container[str] = ()) -> Merged:
    """For feeds that nobody watches. Corrections are a change of their own, which can be undone while new days stay."""
    connection = change.connection
    stored = _stored_for(connection, prices, download)
    merged = merge(stored, _without_undone(connection, prices, stored, download), True, accept_jumps_of)
    extended = _uncorrected(stored, merged)
    store_panel(change, prices, stored, extended)
    store_confirmed(change, prices, stored, download)
    if merged.restated:
        store_panel(Change(connection, change.source, "Corrected by the source"), prices, extended, merged.panel)
    return merged


def store_confirmed(change: Change, prices: PriceSet, stored: Panel, download: Panel) -> None:
    new = {
        cell: size
        for cell, size in download.confirmed.items()
        if abs(stored.confirmed.get(cell, 0) - size) > SAME_RETURN
    }
    if store_facts(change, "confirmed", prices.id, dict[FactKey, float](new.items())):
        ask_for_review(change.connection, prices, min(day for _, day in new))


def _stored_for(connection: sa.Connection, prices: PriceSet, download: Panel) -> Panel:
    if not len(download.days):
        return download
    return load_panel(connection, prices, start=download.days[0].item())


def _uncorrected(stored: Panel, merged: Merged) -> Panel:
    """With the new prices, and the returns that change only because the price before them is new."""
    after = merged.panel
    old, moves = stored.aligned(after.days, after.tickers).moves, after.moves.copy()
    for ticker in merged.restated:
        stock = after.tickers.index(ticker)
        rows = np.flatnonzero(~np.isnan(moves[:, stock]))
        follows_stored = np.r_[True, ~np.isnan(old[rows[:-1], stock])] | (not after.from_prices)
        corrected = rows[follows_stored & np.isfinite(old[rows, stock])]
        moves[corrected, stock] = old[corrected, stock]
    return replace(after, moves=moves)


def _without_undone(connection: sa.Connection, prices: PriceSet, stored: Panel, download: Panel) -> Panel:
    """A feed goes on bringing the correction that the user took back, and must not make it again."""
    if not len(download.days) or not (undone := list(restored_cells(connection, prices, download.days[0].item()))):
        return download
    tickers, moves = load_tickers(connection, prices), download.moves.copy()
    kept = stored.aligned(download.days, download.tickers).moves
    rows, columns = ({key: index for index, key in enumerate(it)} for it in (download.days.tolist(), download.tickers))
    for cells in undone:
        for position, refused, restored in zip(cells.positions, cells.old.tolist(), cells.new.tolist(), strict=True):
            if cells.date in rows and tickers[position] in columns:
                cell = rows[cells.date], columns[tickers[position]]
                if kept[cell] == restored and abs(float(moves[cell]) - refused) <= ROUNDED_RETURN:
                    moves[cell] = restored
    return replace(download, moves=moves)
