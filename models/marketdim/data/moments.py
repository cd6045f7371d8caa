"""Each stock's mean and spread in many windows, which share one table of returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from marketdim.arrays import Floats, Ints, Mask

_RETURN_ROUNDING = 1e-6  # returns are float32
_NO_RETURN = 50  # a table of points may hold anything, and exp must not overflow
_ROWS_AHEAD = 8
_MOST_SHARED = 4  # rows in a partial sum


@dataclass(eq=False)
class Moments:
    """What depends on a day alone is done once. The statistics are (windows, stocks).

    Each window adds up its own rows in a fixed order. A running sum would round by where it began, and so by the chunk.
    """

    returns: Floats  # (rows, stocks) NaN where one is missing
    windows: Sequence[slice]  # equally many rows each
    _picked: tuple[Ints, int, Floats] | None = None  # the stocks last asked for, a first row, and their returns

    @classmethod
    def of_one(cls, returns: Floats) -> "Moments":
        return cls(returns, [slice(0, len(returns))])

    @property
    def length(self) -> int:
        return self.windows[0].stop - self.windows[0].start

    @cached_property
    def gaps(self) -> Ints:
        return self.count(self._missing)

    @cached_property
    def means(self) -> Floats:
        return self._totals(self._filled) / np.maximum(self.length - self.gaps, 1)

    @cached_property
    def lengths(self) -> Floats:
        """The norms of the centred returns; zero where a stock is constant."""
        squares, of_means = self._totals(np.square(self._filled)), np.square(self.means)
        of_means *= self.length - self.gaps
        squares -= of_means
        squares[squares <= _RETURN_ROUNDING**2 * of_means] = 0
        return np.sqrt(squares, out=squares)

    @cached_property
    def spreads(self) -> Floats:
        """Standard deviations."""
        return self.lengths / np.sqrt(np.maximum(self.length - self.gaps - 1, 1))

    @cached_property
    def simple(self) -> "Moments":
        """The same for simple returns, where these are log returns."""
        return Moments(np.expm1(self.returns.clip(max=_NO_RETURN), dtype=np.float64), self.windows)

    def count(self, flags: Mask) -> Ints:
        """How many of each window's rows are set in `flags` (rows, stocks)."""
        if not flags.any():
            return np.zeros((len(self.windows), flags.shape[1]), np.int32)
        return self._totals(flags.astype(np.min_scalar_type(self.length))).astype(np.int32)

    def filled(self, window: int, stocks: Ints) -> Floats:
        """(days, stocks) A copy of the returns, with zeros where they are missing."""
        return self._shared_rows(window, stocks).copy()

    def centred(self, window: int, stocks: Ints) -> Floats:
        """(days, stocks) Each stock less its mean, with zeros where it is missing or constant."""
        table = self._shared_rows(window, stocks) - self.means[window][stocks]
        if len(columns := self._needs_zeros[window][stocks].nonzero()[0]):
            few = stocks[columns]
            cells = np.flatnonzero(
                self._missing[self.windows[window]].take(few, axis=1) | (self.lengths[window][few] == 0)
            )
            table[cells // len(few), columns[cells % len(few)]] = 0
        return table

    @cached_property
    def _missing(self) -> Mask:
        return np.isnan(self.returns)

    @cached_property
    def _filled(self) -> Floats:
        filled = self.returns.astype(np.float64, order="C")
        filled[self._missing] = 0
        return filled

    @cached_property
    def _needs_zeros(self) -> Mask:
        return (self.gaps > 0) | (self.lengths == 0)

    def _shared_rows(self, window: int, stocks: Ints) -> Floats:
        """A view. Picking columns is slow, so it picks a few more rows, for the next windows with these `stocks`."""
        rows = self.windows[window]
        if len(stocks) == self.returns.shape[1]:
            return self._filled[rows]
        if self._picked and self._picked[0] is stocks:
            _, first, picked = self._picked
            if first <= rows.start and rows.stop <= first + len(picked):
                return picked[rows.start - first : rows.stop - first]
        self._picked = stocks, rows.start, self._filled[rows.start : rows.stop + _ROWS_AHEAD].take(stocks, axis=1)
        return self._picked[2][: self.length]

    def _totals(self, values: NDArray[Any]) -> NDArray[Any]:
        """Neighbours share the sums of two rows, and of four, where those divide a window."""
        step = 1
        while step < _MOST_SHARED and self.length % (2 * step) == 0:
            values, step = values[:-step] + values[step:], 2 * step
        totals = np.empty((len(self.windows), values.shape[1]), values.dtype)
        for rows, total in zip(self.windows, totals, strict=True):
            np.add.reduce(values[rows.start : rows.stop : step], axis=0, out=total)
        return totals


def sum_in_order(values: Floats) -> Floats:
    """Along the last axis. Unlike `sum`, it rounds alike however many zeros a chunk's other windows have added."""
    return np.cumsum(values, axis=-1)[..., -1] if values.shape[-1] else values.sum(axis=-1)
