"""Taking a change back, as a new change."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from typing import Any

import numpy as np
import sqlalchemy as sa

from app.sources import source_of
from app.storage.changes import Change, LoggedChange, changes_of, find_change
from app.storage.facts import Fact, FactKey, FactKind, facts_of_change, load_facts, store_facts
from app.storage.members import set_facts
from app.storage.returns import Cells, cells_of_change, load_panel, store_cells
from app.storage.stocks import load_tickers
from app.storage.universes import PriceSet, ask_for_review, get_price_set, universe_by_id, universes_on
from marketdim.arrays import Ints, Mask
from marketdim.errors import MarketdimError
from marketdim.wording import some_of


def undo(connection: sa.Connection, number: int, reason: str | None) -> list[str]:
    """Returns the names of the universes that it bears on."""
    if (logged := find_change(connection, number)) is None:
        raise MarketdimError(f"There is no change {number}. `marketdim changes` lists them.")
    if not logged.can_undo:
        raise MarketdimError(
            f"Change {number} cannot be undone: it holds a universe's first inputs, or what a feed would bring again. "
            "`marketdim override` settles one return, and `marketdim universe remove` takes a whole universe away."
        )
    change = Change(connection, f"undo {number}", reason, undoes=number)
    touched = _restore_facts(change, logged, facts_of_change(connection, number))
    if days := cells_of_change(connection, number):
        touched.add(prices := get_price_set(connection, days[0].price_set_id))
        if stocks := _built_on(connection, prices, days, number):
            raise _superseded(connection, logged, f"the returns of {some_of(stocks)}")
        store_cells(change, prices, [day._replace(old=day.new, new=day.old) for day in days])
    changed = [each for prices in touched for each in universes_on(connection, prices) if each.review_from]
    return [each.name for each in changed if each.last_day or not source_of(each).is_remote]


def _restore_facts(change: Change, logged: LoggedChange, facts: Sequence[Fact]) -> set[PriceSet]:
    """Returns the price sets of the facts' owners."""
    connection, touched = change.connection, set()
    by_owner: dict[tuple[FactKind, int], dict[FactKey, Fact]] = defaultdict(dict)
    for fact in facts:
        by_owner[fact.kind, fact.owner][fact.ticker, fact.date] = fact
    for (kind, owner), own in by_owner.items():
        stored = load_facts(connection, kind, owner)
        # Members are a list, to which a later change may have added.
        then = load_facts(connection, kind, owner, logged.id)
        keys = stored.keys() | then.keys() if kind == "member" else own
        replaced = {key for key in keys if stored.get(key) != then.get(key)}
        if replaced:
            stocks = some_of({ticker or "every stock" for ticker, _ in replaced})
            raise _superseded(connection, logged, f"the {kind} entries of {stocks}")
        old: dict[FactKey, Any] = {key: fact.old for key, fact in own.items()}
        if kind == "confirmed":
            touched.add(prices := get_price_set(connection, owner))
            store_facts(change, kind, owner, old)
            ask_for_review(connection, prices, min(day or date.min for _, day in old))
        else:
            touched.add((universe := universe_by_id(connection, owner)).prices)
            set_facts(change, kind, universe, old)
    return touched


def _built_on(connection: sa.Connection, prices: PriceSet, days: Sequence[Cells], number: int) -> list[str]:
    """The stocks for which a later change has replaced one of these returns, or bears on a price next to one."""
    tickers, now = load_tickers(connection, prices), load_panel(connection, prices)
    then = load_panel(connection, prices, through=number)
    dates = np.unique(np.concatenate([now.days, then.days, np.array([day.date for day in days], "datetime64[D]")]))
    now, then = now.aligned(dates, tickers), then.aligned(dates, tickers)
    written, was_priced = np.zeros((2, *now.moves.shape), dtype=bool)
    for day in days:
        cells = dates.searchsorted(np.datetime64(day.date)), day.positions
        written[cells], was_priced[cells] = True, ~np.isnan(day.old)
    replaced = written & (now.moves != then.moves) & (now.priced | then.priced)
    # Each return runs from the price before it, and must still do so afterwards.
    before, after = (np.where(written, was_priced, panel.priced) for panel in (then, now))
    meant = np.where(written, _previous(before), _previous(now.priced))
    orphaned = after & ~(now.priced & then.priced) & (_previous(after) != meant)
    return [tickers[stock] for stock in np.flatnonzero((replaced | orphaned).any(axis=0))]


def _previous(priced: Mask) -> Ints:
    """For each cell, the row of its stock's price before, or -1."""
    last = np.maximum.accumulate(np.where(priced, np.arange(len(priced), dtype=np.int32)[:, None], -1), axis=0)
    return np.vstack([np.full_like(last[:1], -1), last[:-1]])


def _superseded(connection: sa.Connection, logged: LoggedChange, what: str) -> MarketdimError:
    later = changes_of(connection, None, (), logged.id)
    taken_back: set[int | None] = set()
    for each in later:  # newest first, and an undoing that was itself undone does not count
        if each.id not in taken_back:
            taken_back.add(each.undoes)
            if each.undoes == logged.id:
                return MarketdimError(f"Change {logged.id} has been undone already, by change {each.id}.")
    return MarketdimError(
        f"Change {logged.id} cannot be undone, because a later change has replaced or built on {what}. "
        "Undo that one first; `marketdim changes` lists them."
    )
