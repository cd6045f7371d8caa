"""Adding a download to a stored history, without losing a day or taking a return across two downloads."""

from collections.abc import Container
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from marketdim.arrays import Days, Floats, Mask
from marketdim.data.holes import MANY, frozen_cells, mostly_repeated
from marketdim.data.panel import ROUNDED_RETURN, UNLINKED, Panel

SAME_RETURN = 1e-5  # identical requests differ in their last digits
SPLIT_SIZED = 0.2  # a 5-for-4 split is 0.22


@dataclass(frozen=True)
class Merged:
    panel: Panel
    changed_days: Days
    restated: dict[str, date]  # each stock's first stored return that has changed
    jumps: dict[str, date]  # each stock's first settled return that would have changed by a split's size
    other_securities: list[str]  # stocks for which the download looks like another security's
    corrected_days: dict[str, int]  # how many of each stock's stored returns changed by more than rounding


def merge(stored: Panel, download: Panel, keep_settled: bool, accept_jumps_of: Container[str] = ()) -> Merged:
    """`stored` must hold every day from the download's first on.

    With `keep_settled`, for feeds that nobody watches, settled returns stay wherever the download looks broken. The
    stocks in `accept_jumps_of` get their jumps all the same.
    """
    days = np.union1d(stored.days, download.days)
    tickers = sorted({*stored.tickers, *download.tickers})
    before, fresh = stored.aligned(days, tickers), download.aligned(days, tickers)
    if keep_settled:
        fresh = replace(fresh, moves=np.where(frozen_cells(fresh) & before.priced, np.nan, fresh.moves))
    after = np.where(before.priced, before.moves, fresh.moves)
    frozen = mostly_repeated(before.moves, before.priced)
    settled = ~frozen & ~np.r_[False, frozen[:-1]]
    restated, jumps, other_securities, corrected_days = {}, {}, [], {}
    for stock in np.flatnonzero(before.priced.any(axis=0) & fresh.priced.any(axis=0)):
        ticker, old, new = tickers[stock], before.moves[:, stock], fresh.moves[:, stock]
        moves = _spliced(old, new) if stored.from_prices else np.where(np.isnan(new), old, new)
        comparable = np.isfinite(old) & np.isfinite(moves) & _same_span(old, moves, stored.from_prices)
        change = np.subtract(moves, old, out=np.zeros_like(old), where=comparable)
        accepted = np.abs(change) > SAME_RETURN
        if keep_settled and accepted.any():
            trusted = comparable & settled & (old != 0) & ~np.isnan(new)  # a zero may be a price that came late
            if _is_other_security(change[trusted], old[trusted]):
                other_securities.append(ticker)
                after[:, stock] = old
                continue
            if trusted.sum() >= MANY and accepted[trusted].mean() > 0.5:  # a dividend has rounded every price anew
                accepted = np.abs(change) > ROUNDED_RETURN
            # A correction that takes a jump away is welcome, unless it does so by repeating the day before.
            jumped = trusted & (np.abs(change) >= SPLIT_SIZED) & ((np.abs(moves) > np.abs(old)) | (moves == 0))
            if jumped.any() and ticker not in accept_jumps_of:
                jumps[ticker] = days[jumped.argmax()].item()
                accepted &= ~jumped
                _undo_rebound(moves, change, jumped, np.isnan(old))
        if accepted.any():
            restated[ticker] = days[accepted.argmax()].item()
            corrected_days[ticker] = int((accepted & (np.abs(change) > ROUNDED_RETURN)).sum())
        after[:, stock] = np.where(comparable & ~accepted, old, moves)
    changed = ((after != before.moves) & ~np.isnan(after)).any(axis=1)
    return Merged(replace(before, moves=after), days[changed], restated, jumps, other_securities, corrected_days)


def _spliced(old: Floats, new: Floats) -> Floats:
    """One stock's moves over the days priced in either, each from the download if that has both its prices."""
    in_old, in_new = ~np.isnan(old), ~np.isnan(new)
    rows = np.flatnonzero(in_old | in_new)
    from_new = in_new[rows] & np.r_[False, in_new[rows[:-1]]]
    from_old = in_old[rows] & np.r_[True, in_old[rows[:-1]]]
    moves = np.full_like(old, np.nan)
    moves[rows] = np.where(from_new, new[rows], old[rows])
    for index in np.flatnonzero(~from_new & ~from_old):
        moves[rows[index]] = _bridged(old, new, rows[index - 1] if index else -1, rows[index])
    return moves


def _bridged(old: Floats, new: Floats, start: int, end: int) -> float:
    """The move between two days that no one source prices, as two returns by way of a day that both do.

    A `start` of -1 is the last stored price before these days.
    """
    common = np.flatnonzero(~np.isnan(old) & ~np.isnan(new))
    if not len(common):
        return float(UNLINKED)
    shared = common[np.abs(common - end).argmin()]
    first, second = (new, old) if np.isnan(new[end]) else (old, new)
    move = _between(first, start, shared) + _between(second, shared, end)
    return move if np.isfinite(move) else float(UNLINKED)


def _between(moves: Floats, start: int, end: int) -> float:
    if start > end:
        return -_between(moves, end, start)
    return float(np.nansum(moves[start + 1 : end + 1], dtype=np.float64))


def _same_span(old: Floats, moves: Floats, from_prices: bool) -> Mask:
    """False where a price has been filled in just before, so that the move now covers fewer days."""
    same = np.ones(len(old), dtype=bool)
    if from_prices:
        rows = np.flatnonzero(~np.isnan(moves))
        same[rows[1:]] = ~np.isnan(old[rows[:-1]])
    return same


def _is_other_security(changes: Floats, old: Floats) -> bool:
    if len(changes) < MANY or np.mean(np.abs(changes) > ROUNDED_RETURN) <= 0.8:
        return False
    return bool(np.median(np.abs(changes)) > np.median(np.abs(old)) / 2)


def _undo_rebound(moves: Floats, change: Floats, jumped: Mask, is_new: Mask) -> None:
    """If the newest stored price came back wrong, the first new move jumps back, and is as wrong."""
    last = np.flatnonzero(jumped)[-1]
    for row in last + 1 + np.flatnonzero(~np.isnan(moves[last + 1 :]))[:1]:
        if is_new[row] and abs(moves[row] + change[last]) < abs(moves[row]) - SPLIT_SIZED / 2:
            moves[row] += change[last]
