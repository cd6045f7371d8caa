"""Telling a missed split, or a bad quote, from a real collapse. A move is believed unless there is evidence."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal, Self

import numpy as np

from marketdim.arrays import Floats, Ints, Mask
from marketdim.data.moments import Moments
from marketdim.data.windows import Windows

LARGE = 0.35  # a log return that is worth naming: a fall of 30%, so that a 3-for-2 split is one
JUMP = 0.5  # a smaller log return is never set aside
WRONG_UNIT = np.log(60)  # cents for dollars, less any real move of that day
UNREAL_RISE = np.log(7)  # it is failing firms that make reverse splits, so these need no quiet stock
UNDONE_DAYS, UNDONE_WITHIN, UNDONE_SPREADS = 5, 0.08, 8
MOST_BAD_QUOTES = 6  # beyond it the feed mixes two securities, and none of the stock's jumps is believed

RATIOS = np.array([2, 3, 4, 5, 6, 7, 8, 10, 15, 20, 25, 30, 40, 50])
TOLERANCES = np.select([RATIOS == 2, RATIOS < 10], [0.032, 0.04], 0.16)  # tighter where bad news can do the same
RESTLESS = 0.1  # a stock with such a standard deviation can really fall by any ratio

Verdict = Literal["believed", "split", "bad_quote"]
VERDICTS: tuple[Verdict, ...] = ("believed", "split", "bad_quote")
ORDINARY, BELIEVED, SPLIT, BAD_QUOTE = range(-1, 3)
_MEANINGS = {
    "believed": "kept, though a missed split would look alike",
    "split": "set aside as a missed split",
    "bad_quote": "set aside as a bad quote",
}


@dataclass(frozen=True)
class Doubt:
    """A large return that was set aside, or kept with nothing but the prices to speak for it."""

    ticker: str
    date: date
    log_return: float
    verdict: Verdict

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Self:
        return cls(fields["ticker"], date.fromisoformat(fields["date"]), fields["log_return"], fields["verdict"])

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"date": self.date.isoformat()}

    def __str__(self) -> str:
        return f"{self.ticker} {np.expm1(self.log_return):+.0%} on {self.date} ({_MEANINGS[self.verdict]})"


def about_doubts(doubts: Collection[Doubt], most: int = 20) -> str:
    """Those that were set aside come first, and then the newest."""
    ordered = sorted(doubts, key=lambda doubt: (doubt.verdict == "believed", -doubt.date.toordinal(), doubt.ticker))
    more = f"; and {len(ordered) - most} more" if len(ordered) > most else ""
    return f"Large returns in doubt: {'; '.join(map(str, ordered[:most]))}{more}."


def judge_windows(windows: Windows, in_question: Moments) -> dict[int, Ints]:
    """By window, for those that hold a large return: (days, members) the verdict on each return."""
    has_large = (in_question.count(np.abs(in_question.returns) >= LARGE) * windows.members).any(axis=1)
    confirmed, found = windows.marked(windows.confirmed) if has_large.any() else None, {}
    for index in np.flatnonzero(has_large).tolist():
        cells = windows.rows_of(index), windows.members[index]
        judged = judge_returns(in_question.returns[cells], None if confirmed is None else confirmed[cells])
        if judged is not None:
            found[index] = judged
    return found


def doubts_in(windows: Windows, index: int, judged: Ints) -> list[Doubt]:
    raw, days, stocks = windows.raw(index), windows.dates_in(index), np.flatnonzero(windows.members[index])
    return [
        Doubt(windows.tickers[stocks[at]], days[row].item(), round(float(raw[row, at]), 4), VERDICTS[judged[row, at]])
        for row, at in np.argwhere(judged != ORDINARY)
    ]


def judge_returns(returns: Floats, confirmed: Mask | None = None) -> Ints | None:
    """(days, stocks) An index into VERDICTS for each of a window's log returns that is in doubt, or else ORDINARY.

    None if no return is large. NaN is missing. One that the source has `confirmed` is in doubt only if it is undone.
    """
    large = np.abs(returns) >= LARGE
    if not large.any():
        return None
    verdicts = np.full(returns.shape, ORDINARY, dtype=np.int8)
    for stock in np.flatnonzero(large.any(axis=0)).tolist():
        unconfirmed = large[:, stock] if confirmed is None else large[:, stock] & ~confirmed[:, stock]
        verdicts[:, stock] = _judge_stock(returns[:, stock], unconfirmed)
    return verdicts


def _judge_stock(returns: Floats, unconfirmed: Mask) -> Ints:
    verdicts = np.where(unconfirmed, BELIEVED, ORDINARY)
    if not (jumps := np.abs(returns) > JUMP).any():
        return verdicts
    ordinary = returns[np.abs(returns) <= JUMP]
    spread = float(ordinary.std()) if len(ordinary) > 1 else 0.0
    impossible = (np.abs(returns) >= WRONG_UNIT) | (returns >= UNREAL_RISE)
    bad = _undone(returns, jumps, spread) | (impossible & unconfirmed)
    if (bad & unconfirmed).sum() > MOST_BAD_QUOTES:
        bad |= jumps & unconfirmed
    others = jumps & ~bad
    # One jump that looks real speaks for the stock's others.
    are_splits = 0 < others.sum() < len(ordinary) and unconfirmed[others].all() and _fit_splits(returns[others], spread)
    verdicts[others & are_splits], verdicts[bad] = SPLIT, BAD_QUOTE
    return verdicts


def _undone(returns: Floats, jumps: Mask, spread: float) -> Mask:
    """(days,) The pairs of jumps that cancel. A stock that swings wildly can do that by chance."""
    days = np.flatnonzero(jumps & (np.abs(returns) >= UNDONE_SPREADS * spread))
    pairs = (np.diff(days) <= UNDONE_DAYS) & (np.abs(returns[days[:-1]] + returns[days[1:]]) <= UNDONE_WITHIN)
    undone = np.zeros(len(returns), dtype=bool)
    undone[days[:-1][pairs]] = undone[days[1:][pairs]] = True
    return undone


def _fit_splits(jumps: Floats, spread: float) -> bool:
    """A firm that collapses is restless, while a split comes to a quiet stock and at a whole ratio."""
    misfit = np.abs(jumps[:, None]) - np.log(RATIOS)  # (jumps, ratios) the day's own move, had there been a split
    return spread <= RESTLESS and bool((np.hypot(misfit, spread) <= TOLERANCES).any(axis=1).all())
