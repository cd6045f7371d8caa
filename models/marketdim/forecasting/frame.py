"""A series made ready for one fit. Every choice here looks at the first `known` rows and at no later one."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from marketdim.arrays import Floats, Ints, Mask
from marketdim.forecasting.indicators import WARM_UP, changes, lagged

MAX_LAGS = 14
MAX_OTHERS = 5
_DICKEY_FULLER = -3.43  # the test's 1% point, with a constant
_SCREENED_LAGS = 3
_MAX_LOG_MOVE = 50


@dataclass(frozen=True)
class Frame:
    """Column 0 is the target."""

    levels: Floats  # (rows, columns) in logarithms where moves grow with the level
    states: Floats  # (rows, columns) the levels of a column that reverts to a mean, and the changes of any other
    others: tuple[int, ...]  # which of the other columns these are
    known: int  # rows, the origin included
    horizon: int
    unit: float  # of the target's levels
    in_logs: bool
    reverts: bool

    @property
    def has_indicators(self) -> bool:
        """Whether the past can spare their warm-up."""
        return self.known >= 5 * (WARM_UP + self.horizon)

    @property
    def rows(self) -> Ints:
        """The origins whose outcomes are known."""
        return np.arange(WARM_UP if self.has_indicators else MAX_LAGS, self.known - self.horizon)

    def moves(self, rows: Ints) -> Floats:
        """The target's change over the horizon after each of `rows`: what every model here forecasts."""
        return self.levels[rows + self.horizon, 0] - self.levels[rows, 0]

    def moved(self, values: Floats, moves: Floats) -> Floats:
        """The target's `values` after `moves`, in its own units. A wild input cannot make them overflow."""
        return values * np.exp(np.minimum(moves, _MAX_LOG_MOVE)) if self.in_logs else values + moves * self.unit

    def lags(self, count: int, of_others: int = 0) -> Floats:
        """(rows, count + others × of_others)"""
        return np.hstack([lagged(state, of_others if index else count) for index, state in enumerate(self.states.T)])


class _Column(NamedTuple):
    levels: Floats
    states: Floats
    unit: float
    in_logs: bool
    reverts: bool


def frame_of(target: Floats, others: Floats, known: int, horizon: int) -> Frame:
    """From `target` (rows,) and `others` (rows, columns). Of the others, those most in step with its moves stay."""
    own = _prepared(target, known)
    moves = own.levels[horizon:known] - own.levels[: known - horizon]
    relevance = {
        index: _relevance(_prepared(past, known).states[: known - horizon], moves)
        for index, past in enumerate(others[:known].T)
        if 2 * np.isfinite(past).sum() >= known and np.nanmax(past) > np.nanmin(past)
    }
    kept = sorted(sorted(relevance, key=lambda index: -relevance[index])[:MAX_OTHERS])
    columns = [own, *(_prepared(others[:, index], known) for index in kept)]
    levels, states = np.column_stack([it.levels for it in columns]), np.column_stack([it.states for it in columns])
    return Frame(levels, states, tuple(kept), known, horizon, own.unit, own.in_logs, own.reverts)


def _prepared(column: Floats, known: int) -> _Column:
    column = _filled(column, np.isfinite(column))
    # Dividing by a power of two loses nothing, and keeps squares in range.
    unit = math.ldexp(0.5, math.frexp(float(np.abs(column[:known]).max()))[1])
    column = column / unit
    in_logs = not _reverts(column[:known]) and _moves_in_proportion(column[:known])
    levels = np.log(_filled(column, column > 0)) if in_logs else column
    reverts = _reverts(levels[:known])
    return _Column(levels, levels if reverts else changes(levels), unit, in_logs, reverts)


def _filled(column: Floats, usable: Mask) -> Floats:
    """Each other row takes the last usable value, or the first if there is none yet."""
    return column[np.maximum.accumulate(np.where(usable, np.arange(len(column)), usable.argmax()))]


def _reverts(past: Floats) -> bool:
    """Dickey and Fuller's test: changes lean against the level by more than a random walk's would."""
    lean = _correlation(past[:-1], np.diff(past))
    return bool(lean * np.sqrt(len(past) - 3) < _DICKEY_FULLER * np.sqrt(max(1 - lean**2, 0)))


def _moves_in_proportion(past: Floats) -> bool:
    """Whether normal log returns are likelier than normal changes."""
    if past.min() <= 0:
        return False
    logs = np.log(past)
    return bool(np.diff(logs).std() * np.exp(logs[1:].mean()) < np.diff(past).std())


def _relevance(states: Floats, moves: Floats) -> float:
    return max(abs(_correlation(lag, moves)) for lag in lagged(states, _SCREENED_LAGS).T)


def _correlation(first: Floats, second: Floats) -> float:
    first, second = first - first.mean(), second - second.mean()
    scale = np.linalg.norm(first) * np.linalg.norm(second)
    return float(first @ second / scale) if scale else 0.0
