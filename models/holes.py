"""Days on which the feed, or the market, was not there."""

import numpy as np

from models.arrays import Days, Floats, Mask
from models.panel import Panel

RECENT_DAYS = 5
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


def mostly_repeated(moves: Floats, among: Mask) -> Mask:
    """(days,) True where nine tenths of the stocks repeat their last price, as in a frozen feed."""
    return ((moves == 0) & among).sum(axis=1) * 10 >= np.maximum(among.sum(axis=1) * 9, 1)


def _many_lack(expected: Mask, priced: Mask) -> Mask:
    total, lacking = expected.sum(axis=1), (expected & ~priced).sum(axis=1)
    return (lacking > 0) & ((lacking * 2 >= total) | ((lacking * 10 > total) & (lacking >= 5)))


def _weekends(days: Days) -> Mask:
    return ~np.is_busday(days)
