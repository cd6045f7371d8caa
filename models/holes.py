"""Days on which the feed, or the market, was not there."""

from datetime import date
from typing import Any

import numpy as np

from models.arrays import Days, Floats, Mask
from models.panel import Panel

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


def find_holes(panel: Panel, members: Mask | None) -> Mask:
    """(days,) True where too many of the members that were priced lately lack a price, or repeat their last."""
    priced = panel.priced
    expected = np.zeros_like(priced)
    expected[1:] = seen_within(priced, RECENT_DAYS)[:-1]
    if members is not None:
        expected &= members
    holes = _many_lack(expected, priced) | mostly_repeated(panel.moves, expected) | ~priced.any(axis=1)
    if (weekends := _weekends(panel.days)).any():
        # However many assets trade every day, a day on which the others are shut is no trading day.
        holes |= _many_lack(expected & ~seen_within(priced & weekends[:, None], WEEKEND_MEMORY), priced)
    return holes


def first_gaps(panel: Panel) -> dict[str, date]:
    """For each stock that has one, the first day that it lacks between two prices, or repeats on a frozen day."""
    priced = panel.priced
    between = np.logical_or.accumulate(priced) & np.logical_or.accumulate(priced[::-1])[::-1]
    gaps = (between & ~priced) | frozen_cells(panel)
    stocks = np.flatnonzero(gaps.any(axis=0))
    return {panel.tickers[stock]: panel.days[gaps[:, stock].argmax()].item() for stock in stocks}


def frozen_cells(panel: Panel) -> Mask:
    """(days, stocks) The repeated prices of the days on which nearly all of one download's prices repeat."""
    return (panel.moves == 0) & mostly_repeated(panel.moves, np.isfinite(panel.moves))[:, None]


def mostly_repeated(moves: Floats, among: Mask) -> Mask:
    """(days,) True where nine tenths of the stocks repeat their last price, as in a frozen feed."""
    return ((moves == 0) & among).sum(axis=1) * 10 >= np.maximum(among.sum(axis=1) * 9, 1)


def _many_lack(expected: Mask, priced: Mask) -> Mask:
    return too_many((expected & ~priced).sum(axis=1), expected.sum(axis=1))


def too_many(lacking: Any, total: Any) -> Any:
    """Half, or over a tenth and at least five; of counts, or of arrays of them."""
    return (lacking > 0) & ((lacking * 2 >= total) | ((lacking * 10 > total) & (lacking >= MANY)))


def _weekends(days: Days) -> Mask:
    return ~np.is_busday(days)
