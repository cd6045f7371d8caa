"""One window after the screen, and the tables that the estimators take from it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from marketdim.arrays import Floats, Ints
from marketdim.data.moments import Moments


@dataclass(eq=False)
class Screened:
    """Its tables are built each time they are asked for, which is quicker than keeping many in memory."""

    moments: Moments  # of the log returns that are believed, in this window and its neighbours
    index: int  # among those windows
    stocks: Ints  # (kept stocks,) among their stocks
    verdicts: Ints  # (members,) an index into the screen's REASONS
    is_centred: bool
    insufficient: str | None = None  # why the window has no value
    judged: Ints | None = None  # (days, members) in a portfolio, the verdict on each return
    scales: Floats | None = None  # (kept stocks,) what each column of `table` is multiplied by
    weights: Floats | None = None  # (kept stocks,) of holdings: signed, with a gross of 1

    @classmethod
    def whole(cls, points: Floats, scales: Floats | None = None) -> Self:
        """All of `points`, with no screen."""
        columns = np.arange(points.shape[1])
        return cls(Moments.of_one(points), 0, columns, np.zeros_like(columns), is_centred=False, scales=scales)

    @property
    def table(self) -> Floats:
        """(days, kept stocks) float64, as the estimators take it."""
        table = self.moments.centred(self.index, self.stocks) if self.is_centred else self.filled_returns
        if self.scales is not None:
            table *= self.scales
        return table

    @property
    def shape(self) -> tuple[int, int]:
        return self.moments.length, len(self.stocks)

    @property
    def sizes(self) -> Floats:
        """(kept stocks,) The weights; without holdings, equal ones."""
        return np.full(len(self.stocks), 1 / len(self.stocks)) if self.weights is None else self.weights

    @property
    def returns(self) -> Floats:
        """(days, kept stocks) Neither centred nor scaled, with NaN where one is missing or set aside."""
        return self.moments.returns[self.moments.windows[self.index]].take(self.stocks, axis=1).astype(np.float64)

    @property
    def filled_returns(self) -> Floats:
        """The same with zeros for NaN."""
        return self.moments.filled(self.index, self.stocks)

    @property
    def simple_returns(self) -> Floats:
        """(days, kept stocks) Centred. Money adds up in these, and not in log returns."""
        return self.moments.simple.centred(self.index, self.stocks)

    @property
    def simple_lengths(self) -> Floats:
        """(kept stocks,) The norms of those columns."""
        return self.moments.simple.lengths[self.index][self.stocks]

    @cached_property
    def joint_returns(self) -> Floats:
        """(days,) The centred simple returns of all the kept stocks together, at their `sizes`."""
        return self.simple_returns @ self.sizes
