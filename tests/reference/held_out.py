"""Families of known dimension that the learned estimator's generator cannot make.

Each takes a random generator and a number of rows, and gives a table with its dimension. TUNING guided the design of
the generator and the network. UNTOUCHED guided nothing.
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import ndtr, softmax

from marketdim.arrays import Floats

ROWS = (30, 60, 250, 1000, 2500)


def frames(random, rows):
    """Orthonormal frames: the Stiefel manifolds."""
    space = random.integers(3, 10)
    axes = random.integers(2, space)
    bases, triangles = np.linalg.qr(random.normal(size=(rows, space, axes)))
    signed = bases * np.sign(np.einsum("rii->ri", triangles))[:, None]
    return signed.reshape(rows, -1), space * axes - axes * (axes + 1) // 2


def low_rank_matrices(random, rows):
    height, width, rank = *random.integers(3, 11, 2), random.integers(1, 3)
    matrices = random.normal(size=(rows, height, rank)) @ random.normal(size=(rows, rank, width))
    return matrices.reshape(rows, -1), rank * (height + width - rank)


def robot_arms(random, rows):
    """The places of a flat arm's joints."""
    joints = random.integers(1, 13)
    angles = np.cumsum(random.uniform(-1, 1, (rows, joints)) * random.uniform(0.7, 3), axis=1)
    return np.hstack([np.cos(angles).cumsum(axis=1), np.sin(angles).cumsum(axis=1)]), joints


def shares(random, rows):
    """A softmax of a few causes."""
    causes = random.integers(1, 25)
    scores = random.normal(size=(rows, causes)) @ random.normal(size=(causes, 4 * causes + 6))
    return softmax(scores * random.uniform(0.5, 1.5) / np.sqrt(causes), axis=1), causes


def molecules(random, rows):
    """The distances between atoms that shake in space."""
    atoms = random.integers(4, 15)
    places = random.normal(size=(atoms, 3)) + random.uniform(0.1, 0.6) * random.normal(size=(rows, atoms, 3))
    first, second = np.triu_indices(atoms, 1)
    return np.linalg.norm(places[:, first] - places[:, second], axis=2), 3 * atoms - 6


def tones(random, rows):
    """Delayed copies of a sum of tones, which wind around a torus."""
    count = random.integers(1, 7)
    times = np.arange(rows)[:, None, None] + 1.7 * np.arange(6 * count + 4)[:, None]
    return np.sin(times * random.uniform(0.3, 3, count)) @ random.uniform(0.6, 1, count), count


def decoders(random, rows):
    """A random network of three rectified layers."""
    codes = random.integers(2, 50)
    table = random.normal(size=(rows, codes))
    for _ in range(3):
        table = table @ random.normal(size=(table.shape[1], 3 * codes + 20)) / np.sqrt(table.shape[1])
        table = np.maximum(table, 0.2 * table)
    return table, codes


def switching_markets(random, rows):
    """A crisis of a few weeks triples the factors and doubles the noise, which is Laplace's."""
    factors, stocks = random.integers(1, 16), random.integers(80, 400)
    crisis = np.convolve(random.random(rows) < 0.015, np.ones(15), "same")[:, None] > 0
    signal = random.laplace(size=(rows, factors)) @ random.uniform(-1, 2, (factors, stocks)) / np.sqrt(factors)
    noise = random.laplace(size=(rows, stocks)) * random.uniform(0.4, 1.4, stocks)
    return signal * (1 + 2 * crisis) + noise * (1 + crisis), factors


def projectors(random, rows):
    """Subspaces, each as its projection matrix: the Grassmannians."""
    space = random.integers(3, 12)
    axes = random.integers(1, space // 2 + 1)
    bases = np.linalg.qr(random.normal(size=(rows, space, axes)))[0]
    return (bases @ bases.swapaxes(1, 2)).reshape(rows, -1), axes * (space - axes)


def spectral_lines(random, rows):
    """Peaks that each vary in place and height."""
    peaks = random.integers(1, 10)
    places = np.arange(peaks) + random.uniform(0.2, 0.8, (rows, 1, peaks))
    profiles = np.exp(-np.square((np.linspace(0, peaks, 16 * peaks)[:, None] - places) / random.uniform(0.15, 0.5)))
    return (profiles * random.uniform(0.5, 1.5, (rows, 1, peaks))).sum(axis=2), 2 * peaks


def option_prices(random, rows):
    """Black and Scholes's calls at nine strikes on a few stocks, each with a price and a volatility."""
    stocks = random.integers(1, 8)
    prices, spreads = random.uniform(0.85, 1.15, (rows, stocks, 1)), random.uniform(0.1, 0.6, (rows, stocks, 1))
    strikes = np.linspace(0.7, 1.3, 9)
    upper = np.log(prices / strikes) / spreads + spreads / 2
    return (prices * ndtr(upper) - strikes * ndtr(upper - spreads)).reshape(rows, -1), 2 * stocks


def inverses(random, rows):
    """The inverses of tridiagonal matrices whose diagonals vary."""
    size = random.integers(2, 16)
    matrices = np.eye(size) * random.uniform(2.1, 4, (rows, size, 1)) - np.eye(size, k=1) - np.eye(size, k=-1)
    return np.linalg.inv(matrices).reshape(rows, -1), size


def rankings(random, rows):
    """Sorted samples, which fill a thin cone."""
    size = random.integers(2, 60)
    return np.sort(random.logistic(size=(rows, size)), axis=1), size


def ranges(random, rows):
    """The logarithms of a point's distances to beacons."""
    space = random.integers(1, 20)
    offsets = random.triangular(-1, 0, 1, (rows, 1, space)) - random.normal(size=(3 * space + 4, space))
    return np.log(0.2 + np.linalg.norm(offsets, axis=2)), space


def fourier_sizes(random, rows):
    """The power spectra of short pulses, which keep as many numbers as a pulse has."""
    length = random.integers(2, 30)
    return np.abs(np.fft.rfft(1 + random.normal(size=(rows, length)), 4 * length)), length


def garch_markets(random, rows):
    """Every factor and every stock's noise follows a GARCH process of its own."""
    factors, stocks = random.integers(1, 16), random.integers(80, 400)
    shocks, variances = random.normal(size=(rows, factors + stocks)), 1
    for day in shocks:
        day *= np.sqrt(variances)
        variances = 0.03 + 0.12 * day**2 + 0.85 * variances
    loadings = random.normal(0.3, 1, (factors, stocks)) * np.linspace(1, 0.5, factors)[:, None]
    return shocks[:, :factors] @ loadings / np.sqrt(factors) + 0.8 * shocks[:, factors:], factors


TUNING = (frames, low_rank_matrices, robot_arms, shares, molecules, tones, decoders, switching_markets)
UNTOUCHED = (projectors, spectral_lines, option_prices, inverses, rankings, ranges, fourier_sizes, garch_markets)


def tables(family, rows: int, count: int) -> Iterator[tuple[Floats, int]]:
    """Every third has 60 more columns, and noise in all of a tenth of the signal's size."""
    for seed in range(count):
        random = np.random.default_rng([seed, rows])
        table, dimension = family(random, rows)
        if seed % 3 == 2:
            table = np.hstack([table, np.zeros((rows, 60))])
            table += 0.1 * np.sqrt(table.var(axis=0).mean()) * random.normal(size=table.shape)
        yield table, int(dimension)
