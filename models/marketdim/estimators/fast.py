"""Effective ranks of a window in which recent days weigh most, so that they react in a day and forget gradually."""

import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from marketdim.arrays import Floats
from marketdim.data.screened import Screened
from marketdim.estimators.base import Estimator, Parameter, Series
from marketdim.estimators.rules import effective_rank
from marketdim.geometry.stack import Stack, gram_of, variances_of
from marketdim.results import Estimate


@dataclass(eq=False)
class FastDimension(Estimator):
    """The rows are days, oldest first. They are not centred: a run of falls is a direction too."""

    name = "fast"
    series = (
        Series("fast_dimension", "The effective rank when a day's weight halves every {half_life:g} days."),
        Series("residual_dimension", "The same with each stock at equal size and the market's direction left out."),
    )
    needs_days = True

    half_life: Annotated[float, Parameter(float, 1, 1260, "Days in which a day's weight halves.")] = 10

    def measure(self, stack: Stack) -> list[Estimate]:
        ages = np.arange(stack.shapes[0][0])[::-1, None]
        fading = 0.5 ** (ages / (2 * self.half_life))
        fast, residual = zip(*(_grams(window, fading) for window in stack.screened), strict=True)
        ranks = effective_rank(variances_of(fast)).tolist(), effective_rank(variances_of(residual)[:, 1:]).tolist()
        return [_estimate(*pair) for pair in zip(*ranks, strict=True)]


def _grams(window: Screened, fading: Floats) -> tuple[Floats, Floats]:
    """Of the faded returns, and of the same with each stock at a length of 1."""
    table = window.filled_returns
    table *= fading
    fast = gram_of(table if window.scales is None else table * window.scales)
    lengths = np.sqrt(np.einsum("ij,ij->j", table, table))
    table *= 1 / np.where(lengths > 0, lengths, np.inf)
    return fast, gram_of(table)


def _estimate(fast: float, residual: float) -> Estimate:
    values = {"fast_dimension": fast, "residual_dimension": residual}
    reason = "the stocks move in one direction only" if math.isnan(residual) else None
    return Estimate({name: None if math.isnan(value) else value for name, value in values.items()}, reason=reason)
