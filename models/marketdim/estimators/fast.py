"""Effective ranks of a window in which recent days weigh most, so that they react in a day and forget gradually."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from marketdim.arrays import Floats
from marketdim.data.screen import Screened
from marketdim.estimators.base import Estimator, Parameter, Series
from marketdim.estimators.rules import effective_rank
from marketdim.geometry.stack import Stack, variances_of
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
        ages = np.arange(len(stack.tables[0]))[::-1, None]
        fading = 0.5 ** (ages / (2 * self.half_life))
        return [_estimate(window, fading) for window in stack.screened]


def _estimate(window: Screened, fading: Floats) -> Estimate:
    table = window.returns * fading
    table[np.isnan(table)] = 0
    fast = effective_rank(variances_of(table if window.scales is None else table * window.scales))
    lengths = np.sqrt(np.einsum("ij,ij->j", table, table))
    residual = effective_rank(variances_of(table / np.where(lengths > 0, lengths, np.inf))[1:])
    reason = "the stocks move in one direction only" if residual is None else None
    return Estimate({"fast_dimension": fast, "residual_dimension": residual}, reason=reason)
