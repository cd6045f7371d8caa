"""Judging forecasts made at consecutive origins. Those of a long horizon overlap, and count for less."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, stdtrit

from marketdim.arrays import Floats

CONFIDENCE = 0.95  # two-sided
_MAX_BLOCKS = 30


@dataclass(frozen=True)
class Signs:
    """The share of moves whose direction was called right, with Wilson's interval."""

    share: float
    low: float
    high: float
    calls: int


def rmse(errors: Floats) -> float:
    return math.hypot(*errors.tolist()) / math.sqrt(len(errors))


def beats(errors: Floats, rival: Floats, horizon: int) -> bool:
    """Whether `errors` are smaller by more than chance: a paired t-test over blocks that span the overlap.

    It compares root mean squares, as one huge miss among plain squares would hide even a perfect forecast's lead.
    """
    count = min(len(errors) // (2 * horizon - 1), _MAX_BLOCKS)
    if count < 2 or rmse(errors) >= rmse(rival):
        return False
    blocks = np.array_split(np.arange(len(errors)), count)
    gains = np.array([rmse(rival[block]) - rmse(errors[block]) for block in blocks])
    return bool(gains.mean() * math.sqrt(count) > stdtrit(count - 1, (1 + CONFIDENCE) / 2) * gains.std(ddof=1))


def signs(forecast_moves: Floats, moves: Floats, horizon: int) -> Signs | None:
    """Over the origins where a move was both forecast and seen; None if there are none."""
    called = (forecast_moves != 0) & (moves != 0)
    if not called.any():
        return None
    share = float(((forecast_moves > 0) == (moves > 0))[called].mean())
    weight = float(ndtri((1 + CONFIDENCE) / 2) ** 2 / max(called.sum() / horizon, 1))
    middle, reach = share + weight / 2, math.sqrt(weight * share * (1 - share) + weight**2 / 4)
    return Signs(
        share, max((middle - reach) / (1 + weight), 0), min((middle + reach) / (1 + weight), 1), int(called.sum())
    )
