"""Manifolds and time series whose nature is known, for the benchmarks and tests of projection and forecasting."""

import numpy as np

from marketdim.arrays import Floats


def swiss_roll(count: int, seed: int = 0) -> tuple[Floats, Floats]:
    """Centred points (count, 3), and where they lie on the unrolled sheet (count, 2)."""
    random = np.random.default_rng(seed)
    angle, height = random.uniform(1.5 * np.pi, 4.5 * np.pi, count), random.uniform(0, 21, count)
    points = np.column_stack([angle * np.cos(angle), height, angle * np.sin(angle)])
    along = (angle * np.hypot(angle, 1) + np.arcsinh(angle)) / 2
    return points - points.mean(axis=0), np.column_stack([along, height])


def sphere(count: int, seed: int = 0) -> Floats:
    points = np.random.default_rng(seed).standard_normal((count, 3))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def henon(count: int, seed: int = 0) -> Floats:
    values = np.random.default_rng(seed).uniform(0, 0.1, 2).tolist()
    for _ in range(count + 100):
        values.append(1 - 1.4 * values[-1] ** 2 + 0.3 * values[-2])
    return np.array(values[-count:])


def mackey_glass(count: int, seed: int = 0) -> Floats:
    """Delay 17, by Euler steps of a tenth of a time unit, read at every sixth unit."""
    values = np.random.default_rng(seed).uniform(1.1, 1.3, 171).tolist()
    for _ in range((count + 100) * 60):
        delayed = values[-171]
        values.append(values[-1] + 0.1 * (0.2 * delayed / (1 + delayed**10) - 0.1 * values[-1]))
    return np.array(values[::60][-count:])


def quadratic(count: int, seed: int = 0) -> Floats | None:
    """x(t+1) = x(t)² − 0.9 x(t−2) + noise of 0.1, the artificial series of Verleysen (2002); None if it escapes."""
    values = [0.0] * 3
    for noise in np.random.default_rng(seed).normal(0, 0.1, count).tolist():
        values.append(values[-1] ** 2 - 0.9 * values[-3] + noise)
        if abs(values[-1]) > 10:
            return None
    return np.array(values[3:])


def random_walk(count: int, seed: int = 0) -> Floats:
    return np.random.default_rng(seed).standard_normal(count).cumsum()


def sierpinski(count: int, seed: int = 0) -> Floats:
    """Each point is the sum of random corners at ever finer scales."""
    corners = np.array([[0, 0], [1, 0], [0.5, np.sqrt(3) / 2]])
    return 0.5 ** np.arange(1, 41) @ corners[np.random.default_rng(seed).integers(3, size=(count, 40))]


def flat(dimension: int, count: int, seed: int = 0) -> Floats:
    """A uniform cube, turned at random in 3 columns or in as many as it needs."""
    random = np.random.default_rng(seed)
    axes = np.linalg.qr(random.normal(size=(max(dimension, 3), dimension)))[0]
    return random.random((count, dimension)) @ axes.T
