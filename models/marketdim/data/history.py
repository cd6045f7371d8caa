"""Whether a user's history can give any value."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from itertools import compress

import numpy as np

from marketdim.data.membership import Spell
from marketdim.data.panel import Panel
from marketdim.data.screen import MIN_STOCKS
from marketdim.errors import MarketdimError
from marketdim.wording import listed, option, some_of

log = logging.getLogger(__name__)

LEAP_DAYS = 300  # about what a mistyped year adds


def until(panel: Panel, latest: date) -> Panel:
    """Without the dates in the future. A mistyped year would stand as the newest value, and hide any staleness."""
    future = panel.days > np.datetime64(latest)
    if future.all():
        raise MarketdimError(f"All the dates lie in the future, from {panel.days[0]} on.")
    if not future.any():
        return panel
    log.warning("Left out dates that lie in the future: %s.", some_of(panel.days[future].tolist()))
    confirmed = {cell: size for cell, size in panel.confirmed.items() if cell[1] <= latest}
    return replace(panel, confirmed=confirmed).aligned(panel.days[~future], panel.tickers)


def without_strays(panel: Panel, latest: date) -> Panel:
    """Like `until`, but a scenario may lie in the future or run on into it: only dates after a leap are left out."""
    leaps = (np.diff(panel.days).astype(int) > LEAP_DAYS) & (panel.days[1:] > np.datetime64(latest))
    is_mistake = leaps.any() and leaps.sum() * 2 < len(leaps)
    return until(panel, max(latest, panel.days[leaps.argmax()].item())) if is_mistake else panel


def check_history(panel: Panel, spells: Sequence[Spell] | None, window: int) -> None:
    """Refuse a whole history that has too few stocks or days, or that never moves."""
    stocks = np.asarray(panel.priced.any(axis=0))
    if spells is not None:
        members = {spell.ticker for spell in spells}
        priced = set(compress(panel.tickers, stocks))
        if not members & priced:
            named, found = listed(sorted(members), 5), listed(sorted(priced), 5)
            raise MarketdimError(f"None of the members ({named}) matches a ticker with prices ({found}).")
        if absent := members - priced:
            log.info("%d of %d members have no prices: %s.", len(absent), len(members), listed(sorted(absent)))
        stocks &= [ticker in members for ticker in panel.tickers]
    if (count := int(stocks.sum())) < MIN_STOCKS:
        names = listed(list(compress(panel.tickers, stocks)))
        raise MarketdimError(f"At least {MIN_STOCKS} stocks are needed, and there are values for {count} ({names}).")
    days = int((panel.priced & stocks).any(axis=1).sum())
    if days < (needed := window + panel.from_prices):
        raise MarketdimError(
            f"The history is too short: a window of {window} returns needs {needed} dates, and there are "
            f"{days}. Add earlier dates, or pass a smaller {option('window')}."
        )
    known = np.isfinite(panel.moves)
    lowest = panel.moves.min(axis=0, where=known, initial=np.inf)
    highest = panel.moves.max(axis=0, where=known, initial=-np.inf)
    if not (highest > lowest)[stocks].any():
        raise MarketdimError(f"The {'prices' if panel.from_prices else 'returns'} are constant: no stock ever moves.")
