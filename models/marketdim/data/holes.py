"""Days on which the feed, or the market, was not there."""

from datetime import date
from typing import Any

import numpy as np

from marketdim.arrays import Floats, Mask
from marketdim.data.exchanges import by_exchange
from marketdim.data.panel import Panel

RECENT_DAYS = 5
MANY = 5  # fewer stocks than this may lack a price together by chance
WEEKEND_MEMORY = 14  # rows within which an asset that trades at weekends shows it


def seen_within(flags: Mask, rows: int) -> Mask:
    """True where a flag is set in that row or the `rows - 1` before it."""
    seen, reach = flags.copy(), 1
    while reach < rows:
        step = min(reach, rows - reach)
        seen[step:] |= seen[:-step]
        reach += step
    return seen


def live_rows(panel: Panel, members: Mask) -> Mask:
    """(days,) False where there is no price, or the feed is frozen."""
    return panel.priced.any(axis=1) & ~mostly_repeated(panel.moves, np.isfinite(panel.moves) & members)


def find_holes(panel: Panel, members: Mask, closed: Mask, live: Mask) -> Mask:
    """(days,) True where too many of the members that were priced lately lack a price, or repeat their last.

    The stocks of a `closed` exchange count only if they are half of them. Only `live` rows make a stock's last price
    older, so that none is forgotten during a break of the whole market.
    """
    priced, repeats = panel.priced, panel.moves == 0
    moved, expected = priced & ~repeats, _seen_before(priced, live) & members
    shut = _shut(panel, moved, expected)

    def lacks_many(among: Mask) -> Mask:
        total = among.sum(axis=1)
        half_shut = (among & (shut | ~priced)).sum(axis=1) * 2 >= np.maximum(total, 1)
        return half_shut | too_many((among & ~priced & ~closed).sum(axis=1), total)

    holes = lacks_many(expected) | mostly_repeated(panel.moves, expected) | ~priced.any(axis=1)
    if (weekends := ~np.is_busday(panel.days)).any():
        # However many assets trade every day, a day on which the others are shut is no trading day.
        others = expected & ~seen_within(moved & np.isfinite(panel.moves) & weekends[:, None], WEEKEND_MEMORY)
        active = others & _seen_before(moved)
        holes |= lacks_many(others) | (mostly_repeated(panel.moves, active) & (weekends | (active.sum(axis=1) > 1)))
    return holes


def _seen_before(flags: Mask, counted: Mask | None = None) -> Mask:
    """True where a flag is set in one of the last few earlier rows, of those that are `counted`."""
    if counted is None or counted.all():
        seen = np.zeros_like(flags)
        seen[1:] = seen_within(flags, RECENT_DAYS)[:-1]
        return seen
    one_more = np.vstack([flags[counted], flags[:1]])  # for the rows after the last counted one
    return _seen_before(one_more)[counted.cumsum() - counted]


def _shut(panel: Panel, moved: Mask, expected: Mask) -> Mask:
    """(days, stocks) True where all of an exchange's several stocks stand still, as on a holiday filled forward."""
    shut = np.zeros_like(moved)
    if len(exchanges := by_exchange(panel.tickers)) > 1:
        for stocks in exchanges.values():
            active = expected[:, stocks] & _seen_before(moved[:, stocks])
            shut[:, stocks] = active & ((active.sum(axis=1) > 1) & ~moved[:, stocks].any(axis=1))[:, None]
    return shut


def between_prices(priced: Mask) -> Mask:
    """(days, stocks) True from each stock's first price to its last."""
    return np.logical_or.accumulate(priced) & np.logical_or.accumulate(priced[::-1])[::-1]


def first_gaps(panel: Panel) -> dict[str, date]:
    """For each stock that has one, the first day that it lacks between two prices, or repeats on a frozen day."""
    gaps = (between_prices(panel.priced) & ~panel.priced) | frozen_cells(panel)
    stocks = np.flatnonzero(gaps.any(axis=0))
    return {panel.tickers[stock]: panel.days[gaps[:, stock].argmax()].item() for stock in stocks}


def frozen_cells(panel: Panel) -> Mask:
    """(days, stocks) The repeated prices of the days on which nearly all of one download's prices repeat."""
    return (panel.moves == 0) & mostly_repeated(panel.moves, np.isfinite(panel.moves))[:, None]


def mostly_repeated(moves: Floats, among: Mask) -> Mask:
    """(days,) True where nine tenths of the stocks that have a price repeat their last, as in a frozen feed."""
    among = among & ~np.isnan(moves)
    return ((moves == 0) & among).sum(axis=1) * 10 >= np.maximum(among.sum(axis=1) * 9, 1)


def too_many(lacking: Any, total: Any) -> Any:
    """Half, or over a tenth and at least five; of counts, or of arrays of them."""
    return (lacking > 0) & ((lacking * 2 >= total) | ((lacking * 10 > total) & (lacking >= MANY)))
