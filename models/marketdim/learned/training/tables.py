"""Whole tables of known dimension: manifolds as they are measured, and markets. Noise adds no dimension."""

import math

import numpy as np
from scipy.signal import lfilter

from marketdim.arrays import Floats
from marketdim.learned.training.draws import Draws, unit_sized
from marketdim.learned.training.shapes import manifold


def measured(draw: Draws, rows: int, dimension: int, most_columns: int) -> Floats:
    """A manifold, which chance then mixes into other columns, and blurs with noise, rounding, strays or repeats."""
    table = manifold(draw, rows, dimension)
    own, is_noisy = table.shape[1], draw.chance(0.42)
    columns = own if draw.chance(0.3) else draw.count(own, max(most_columns, own))
    is_mixed = draw.chance(0.25)
    if is_mixed:
        table = unit_sized(table @ draw.normal(size=(own, columns if is_noisy else min(columns, 3 * own))))
    if draw.chance(0.08):
        table = unit_sized(table * draw.factors(table.shape[1], draw.uniform(0.2, 1.5)))
    if is_noisy:
        loudest = min(1.1, 0.35 * math.sqrt(columns / own))  # so that it does not bury each direction of the signal
        level = draw.scale(0.03, loudest) if draw.chance(0.75) else draw.scale(1e-5, 0.03)
        noise = draw.tails((rows, columns), draw.chance(0.15)) * level * math.sqrt(table.shape[1] / columns)
        if draw.chance(0.2):
            noise *= draw.factors(columns, draw.uniform(0, 0.5))
        noise[:, : table.shape[1]] += table
        table = noise
    if draw.chance(0.02):
        step = draw.scale(1e-4, 0.2)
        table = np.rint(table / step) * step
    if draw.chance(0.03):
        strays = draw.count(1, rows / 20)
        table[:strays] += draw.normal(size=table[:strays].shape) * draw.scale(0.3, 10)
    if draw.chance(0.02):
        repeats = draw.count(1, rows / 2 - 1)
        table[:repeats] = table[-repeats:] + draw.normal(size=table[:repeats].shape) * draw.scale(1e-5, 1e-2)
    return table


def market(draw: Draws, days: int, factors: int, most_columns: int) -> Floats:
    """Returns of stocks that load on `factors` factors, and have noise of their own."""
    fewest = 2 * factors + 2 if draw.chance(0.25) else max(4 * factors, 40)
    stocks = draw.count(fewest, max(most_columns, fewest))
    loadings = draw.tails((factors, stocks), draw.chance(0.15))
    if draw.chance(0.15):  # sectors
        loadings = 0.2 * loadings + (np.arange(stocks) % factors == np.arange(factors)[:, None]) * math.sqrt(factors)
    if draw.chance(0.55):
        ranks = np.arange(1, factors + 1)[:, None]
        loadings *= (
            ranks ** -draw.uniform(0, 0.7) if draw.chance(0.6) else draw.factors(ranks.shape, draw.uniform(0, 0.6))
        )
    is_heavy = draw.chance(0.5)
    returns = draw.tails((days, factors), is_heavy)
    signal = returns @ loadings / math.sqrt(np.vdot(loadings, loadings) / stocks)
    loudest = min(2.5, 0.7 * math.sqrt(stocks / factors))
    level = draw.uniform(0.3, loudest) if draw.chance(0.7) else draw.scale(0.03, 1)
    noise = level * draw.tails((days, stocks), is_heavy if draw.chance(0.8) else not is_heavy)
    if draw.chance(0.4):  # the first factor dominates, and moves nearly all stocks one way
        signal += returns[:, :1] * draw.normal(1, 0.35, stocks) * draw.scale(0.7, 4)
    if draw.chance(0.45):
        volatility = _volatility(draw, days)
        signal *= volatility
        noise *= volatility ** draw.pick({0: 1, 0.5: 2, 1: 2}) * _volatility(draw, days) ** draw.pick(
            {0: 2, 0.3: 2, 0.8: 1}
        )
    if draw.chance(0.5):
        sizes = draw.factors(stocks, draw.uniform(0.1, 0.6))
        signal *= sizes ** draw.random()
        noise *= sizes
    if draw.chance(0.15):  # a firm's own news
        jumps = draw.count(1, days * stocks / 60 + 1)
        noise[draw.integers(days, size=jumps), draw.integers(stocks, size=jumps)] *= draw.uniform(3, 9)
    return signal + noise


def _volatility(draw: Draws, days: int) -> Floats:
    """(days, 1) Calm and wild spells, or single wild days."""
    if draw.chance(0.35):
        freedom = draw.scale(2.5, 10)
        return np.sqrt((freedom - 1) / draw.chisquare(freedom, (days, 1)))
    memory = draw.uniform(0.7, 0.98)
    logs = lfilter([math.sqrt(1 - memory**2)], [1, -memory], draw.standard_normal(days))
    return np.exp(draw.uniform(0.1, 0.7) * logs)[:, None]
