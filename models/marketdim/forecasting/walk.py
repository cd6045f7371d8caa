"""Walk-forward forecasts: each origin in the last third of a series is forecast from the rows up to it."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from marketdim.arrays import Floats, Ints
from marketdim.errors import MarketdimError
from marketdim.forecasting.frame import Frame, frame_of
from marketdim.forecasting.linear import linear_moves
from marketdim.forecasting.scores import Signs, rmse, signs
from marketdim.forecasting.selection import CHAIN, LINEAR, NO_CHANGE, Choice, chain_moves, choose
from marketdim.wording import option

MODEL = "model"
GROWTH = 1.25  # of the history, from one fit to the next
MAX_HISTORY = 5000  # rows in a fit
MAX_HORIZON = 500
MIN_SCORED = 20


@dataclass(frozen=True)
class Fit:
    origin: int  # the last row that it saw
    choice: Choice
    others: tuple[int, ...]
    in_logs: bool
    reverts: bool


@dataclass(frozen=True)
class Walk:
    horizon: int
    origins: Ints  # consecutive, up to the last row
    forecasts: dict[str, Floats]  # model, no_change, linear and chain, each (origins,); the model is the one chosen
    forecasters: list[str]  # (origins,) which that was
    outcomes: Floats  # (origins − horizon,) the last forecasts have none yet
    fits: list[Fit]

    def rmse(self) -> dict[str, float]:
        return {name: rmse(each[: -self.horizon] - self.outcomes) for name, each in self.forecasts.items()}

    def signs(self) -> dict[str, Signs | None]:
        """Of the move from the origin, beside always calling a rise."""
        last = self.forecasts[NO_CHANGE][: -self.horizon]
        calls = {name: self.forecasts[name][: -self.horizon] - last for name in (MODEL, LINEAR, CHAIN)}
        calls["always_up"] = np.ones(len(last))
        return {name: signs(each, self.outcomes - last, self.horizon) for name, each in calls.items()}


def walk_forward(
    target: Floats, others: Floats, horizon: int, progress: Callable[[list[int]], Iterable[int]] = iter
) -> Walk:
    """`target` (rows,) is finite; `others` (rows, columns) may hold NaN. `progress` wraps the list of fits to make.

    The fits fall on rows that the horizon alone decides, so neither later values nor later rows change a forecast.
    """
    _check(target, horizon)
    origins = np.arange(max(len(target) * 2 // 3, _first_fit(horizon) - 1), len(target))
    forecasts: dict[str, Floats] = {name: target[origins].astype(float) for name in (MODEL, NO_CHANGE, LINEAR, CHAIN)}
    fits, forecasters = [], []
    for known in progress(_schedule(horizon, int(origins[0]), len(target))):
        start, stop = max(known - MAX_HISTORY, 0), min(_next_fit(known) - 1, len(target))
        served = origins[(origins >= known - 1) & (origins < stop)]
        frame = frame_of(target[start:stop], others[start:stop], known - start, horizon)
        choice = choose(frame)
        for name, moves in _moves(frame, choice, served - start).items():
            forecasts[name][served - origins[0]] = frame.moved(target[served], moves)
        forecasts[MODEL][served - origins[0]] = forecasts[choice.forecaster][served - origins[0]]
        fits.append(Fit(known - 1, choice, frame.others, frame.in_logs, frame.reverts))
        forecasters += [choice.forecaster] * len(served)
    return Walk(horizon, origins, forecasts, forecasters, target[origins[0] + horizon :], fits)


def _moves(frame: Frame, choice: Choice, origins: Ints) -> dict[str, Floats]:
    """Refitted on all the known outcomes."""
    design = choice.design
    return {
        LINEAR: linear_moves(frame, frame.rows, origins),
        CHAIN: chain_moves(frame, design.inputs, design.lags, design.used_dimension, frame.rows, origins),
    }


def _check(target: Floats, horizon: int) -> None:
    if not 1 <= horizon <= MAX_HORIZON:
        raise MarketdimError(f"{option('horizon')} must be between 1 and {MAX_HORIZON}, not {horizon}.")
    needed = _first_fit(horizon) - 1 + horizon + MIN_SCORED
    if len(target) < needed:
        raise MarketdimError(
            f"The series is too short: a horizon of {horizon} needs {needed} values, and it has {len(target)}."
        )
    if target.min() == target.max():
        raise MarketdimError(f"The series is constant, at {target[0]:g}: there is nothing to forecast.")


def _first_fit(horizon: int) -> int:
    return 55 + 5 * horizon


def _next_fit(known: int) -> int:
    return math.ceil(known * GROWTH)


def _schedule(horizon: int, first_origin: int, rows: int) -> list[int]:
    """How many rows each fit knows: the last fit by `first_origin`, and all later ones."""
    knowns = [_first_fit(horizon)]
    while (following := _next_fit(knowns[-1])) <= rows:
        knowns = [following] if following <= first_origin + 1 else [*knowns, following]
    return knowns
