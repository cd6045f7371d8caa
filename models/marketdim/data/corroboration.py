"""From the columns beside the prices to the splits and returns that the models take as evidence."""

import logging
from collections.abc import Sequence

import numpy as np

from marketdim.arrays import Floats, Mask
from marketdim.data.evidence import with_evidence
from marketdim.data.grid import merge_beside
from marketdim.data.panel import Panel
from marketdim.data.quotes import Quotes

log = logging.getLogger(__name__)

_CLOSE = 0.1  # of a day's move; a return within this agrees with the prices
_ROUNDING = 1e-4


def corroborated(panel: Panel, quotes: Sequence[Quotes]) -> Panel:
    events, factors, given = (
        merge_beside(quotes, kind, panel.days, panel.tickers) for kind in ("splits", "factors", "returns")
    )
    if events is None and factors is None and given is None:
        return panel
    splits = None if factors is None else _changes(factors)
    if events is not None:
        is_cumulative = ((events[1:] == events[:-1]) & (events[1:] != 1)).sum(axis=0) > 2  # whatever its heading
        events[:, is_cumulative] = _changes(events[:, is_cumulative])
        splits = events if splits is None else np.where(np.isnan(events), splits, events)
    return with_evidence(panel, splits, None if given is None else _log_returns(given, panel.moves))


def _changes(factors: Floats) -> Floats:
    """(days, stocks) The last factor before each day over that day's."""
    factors = np.where(factors > 0, factors, np.nan)
    last = np.maximum.accumulate(np.arange(len(factors))[:, None] * np.isfinite(factors), axis=0)
    changes = np.full(factors.shape, np.nan)
    changes[1:] = np.take_along_axis(factors, last, axis=0)[:-1] / factors[1:]
    return np.where(np.abs(changes - 1) < 1e-6, 1, changes)


def _log_returns(given: Floats, moves: Floats) -> Floats:
    """(days, stocks) In the unit in which each stock's agree with its prices on most days; NaN if in none."""
    given[1:][np.isfinite(given[:-1]) & np.isnan(moves[:-1])] = np.nan  # the price's move spans more than this return
    both = np.isfinite(given) & np.isfinite(moves) & (moves != 0)
    returns = np.full(given.shape, np.nan)
    for unit in (1, 100):
        with np.errstate(divide="ignore", invalid="ignore"):
            as_log, as_simple = given / unit, np.log1p(given / unit)
        is_log = _error(as_log, moves, both) * 2 < _error(as_simple, moves, both)
        readings = np.where(is_log, as_log, as_simple)
        with np.errstate(invalid="ignore"):
            is_close = both & (np.abs(readings - moves) <= _CLOSE * np.abs(moves) + _ROUNDING)
        agrees = is_close.sum(axis=0) > 0.6 * both.sum(axis=0)
        returns[:, agrees] = readings[:, agrees]
    if unused := int((both.any(axis=0) & np.isnan(returns).all(axis=0)).sum()):
        log.info("The returns of %d stocks are not used, as they disagree with their prices on most days.", unused)
    return np.where(np.isfinite(returns), returns, np.nan)


def _error(returns: Floats, moves: Floats, both: Mask) -> Floats:
    """(stocks,) A split or a dividend counts for little."""
    with np.errstate(invalid="ignore"):
        return np.fmin(np.abs(returns - moves), 10 * _ROUNDING).sum(axis=0, where=both)
