"""Simulated windows whose dimension is known."""

import numpy as np

from marketdim.arrays import Floats


def planted(factors: int, noise: float, days: int = 60, stocks: int = 500, seed: int = 0) -> Floats:
    """(days, stocks) Centred returns of equally strong factors, plus `noise` times the signal's standard deviation."""
    random = np.random.default_rng(seed)
    signal = random.normal(size=(days, factors)) @ random.normal(size=(factors, stocks)) / np.sqrt(factors)
    table = 0.01 * (signal + noise * random.normal(size=signal.shape))
    return table - table.mean(axis=0)
