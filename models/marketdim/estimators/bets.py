"""The squared diversification ratio (Σ|wᵢ|σᵢ / σₚ)² of Choueifaty and Coignard (2008), on simple returns."""

import math
from dataclasses import dataclass

import numpy as np

from marketdim.data.screened import Screened
from marketdim.estimators.base import Estimator, Series
from marketdim.geometry.stack import Stack
from marketdim.results import Estimate

PERFECT_HEDGE = 1e-6  # of the risk that the positions have apart; below it, what is left is rounding


@dataclass(eq=False)
class Bets(Estimator):
    """Without holdings the stocks weigh equally. Hedges can lift it above their number."""

    name = "bets"
    series = (Series(name, "How many independent positions of equal risk would diversify as well.", "bets"),)
    needs_days = True

    def measure(self, stack: Stack) -> list[Estimate]:
        return [_estimate(window) for window in stack.screened]


def _estimate(window: Screened) -> Estimate:
    apart, together = window.simple_lengths @ np.abs(window.sizes), window.joint_returns
    if (risk := math.sqrt(together @ together)) <= PERFECT_HEDGE * apart:
        return Estimate({"bets": None}, reason="the positions hedge each other perfectly")
    return Estimate({"bets": float(apart / risk) ** 2})
