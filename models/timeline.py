"""From a history to the windows that it holds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from models.arrays import Days, Floats, Mask
from models.holes import find_holes, seen_within
from models.membership import Spell, member_mask
from models.panel import Panel
from models.windows import Windows


@dataclass(frozen=True)
class Timeline:
    windows: Windows  # one for each day that is no hole, from the first full window on
    holes: Days


def lay_out(panel: Panel, spells: Sequence[Spell] | None, length: int) -> Timeline:
    """Without `spells`, a stock is a member of each window in which it has a price."""
    members = None
    if spells is not None:
        panel = panel.aligned(panel.days, sorted({spell.ticker for spell in spells}))
        members = member_mask(spells, panel.days, panel.tickers)
    holes = find_holes(panel, members)
    rows = np.flatnonzero(~holes)
    returns = _returns_across(panel, holes)
    if panel.from_prices:  # the first price gives no return
        rows, returns = rows[1:], returns[1:]
    members = seen_within(panel.priced[rows], length) if members is None else members[rows]
    ends = np.arange(length - 1, len(rows))
    windows = Windows(returns, panel.tickers, length, ends, panel.days[rows], members[length - 1 :])
    return Timeline(windows, panel.days[holes])


def _returns_across(panel: Panel, holes: Mask) -> Floats:
    """(days that are no holes, stocks) The return since the previous such day, so that it spans any hole."""
    rows = np.flatnonzero(~holes)
    returns = panel.moves[rows]
    priced = ~np.isnan(returns)
    for row in np.flatnonzero(np.diff(rows) > 1) + 1:
        returns[row] += np.nansum(panel.moves[rows[row - 1] + 1 : rows[row]], axis=0)
    if panel.from_prices:
        returns[1:][~priced[:-1]] = np.nan
    returns[~np.isfinite(returns)] = np.nan  # one bit pattern too, as windows are compared by digest
    return returns
