"""Simulated windows whose dimension is known."""

import numpy as np

from marketdim.arrays import Floats

# Each draws a table (days, columns) of unit variance. The heavy tails are Student's, with 3 degrees of freedom.
TAILS = {
    "Gaussian": lambda random, shape: random.normal(size=shape),
    "Heavy cells": lambda random, shape: random.standard_t(3, shape) / np.sqrt(3),
    "Heavy days": lambda random, shape: random.normal(size=shape) / np.sqrt(random.chisquare(3, (shape[0], 1))),
}


def planted(
    factors: int, noise: float, days: int = 60, stocks: int = 500, seed: int = 0, tails: str = "Gaussian"
) -> Floats:
    """(days, stocks) Centred returns of equally strong factors, plus `noise` times the signal's standard deviation."""
    random = np.random.default_rng(seed)
    signal = TAILS[tails](random, (days, factors)) @ random.normal(size=(factors, stocks)) / np.sqrt(factors)
    table = 0.01 * (signal + noise * TAILS[tails](random, signal.shape))
    return table - table.mean(axis=0)
