"""Who was in a universe, and when."""

from collections.abc import Iterable, Sequence
from datetime import date
from typing import NamedTuple

import numpy as np

from models.arrays import Days, Mask


class Spell(NamedTuple):
    """One stay in a universe. `end` is exclusive, and None leaves a side open."""

    ticker: str
    start: date | None = None
    end: date | None = None


def member_mask(spells: Iterable[Spell], days: Days, tickers: Sequence[str]) -> Mask:
    """(days, tickers) True where the stock was a member. Every spell's ticker must be among `tickers`."""
    column = {ticker: index for index, ticker in enumerate(tickers)}
    mask = np.zeros((len(days), len(tickers)), dtype=bool)
    for ticker, start, end in spells:
        first = None if start is None else days.searchsorted(np.datetime64(start))
        last = None if end is None else days.searchsorted(np.datetime64(end))
        mask[first:last, column[ticker]] = True
    return mask
