"""Points (rows, dimension) that fill their space, evenly or not."""

import math

import numpy as np

from marketdim.arrays import Floats
from marketdim.learned.training.draws import Draws, unit_sized


def filling(draw: Draws, rows: int, dimension: int) -> Floats:
    """A plain density, which chance then gives a shared scale, a squeeze, clusters or unequal axes."""
    plain = draw.pick({_normal: 3, _box: 4, _round: 1, _skewed: 2, _heavy: 0.7, _lattice: 1.0 * (4**dimension <= rows)})
    points = plain(draw, rows, dimension)
    if draw.chance(0.2):
        points = points * draw.factors((rows, 1), draw.uniform(0.2, 1.3))
    if draw.chance(0.15):
        points = np.arctan(unit_sized(points) * draw.scale(0.5, 6) + draw.normal())
    if draw.chance(0.15):
        points = _clustered(draw, unit_sized(points))
    if draw.chance(0.25):
        points = points * draw.factors(dimension, draw.uniform(0.1, 0.8))
    return unit_sized(points)


def closed(draw: Draws, rows: int, dimension: int) -> Floats:
    """(rows, dimension + 1) The boundary of a random body: pointed, round or boxy, and a little dented."""
    rays = draw.pick({_normal: 2, _box: 1})(draw, rows, dimension + 1)
    if draw.chance(0.3):
        rays = rays + draw.normal(size=dimension + 1) * draw.uniform(0, 1)
    power = draw.scale(1.6, 2.5) if draw.chance(0.5) else draw.scale(1, 30)
    points = rays / np.linalg.norm(rays, ord=power, axis=1, keepdims=True)
    dents = np.sin(unit_sized(points) @ draw.normal(size=(dimension + 1, 3)) / math.sqrt(dimension) + draw.random(3))
    points = points * np.exp(draw.scale(0.002, 0.3) * dents.mean(axis=1, keepdims=True))
    return unit_sized(points * draw.factors(dimension + 1, draw.scale(0.005, 0.5)))


def _normal(draw: Draws, rows: int, dimension: int) -> Floats:
    return draw.standard_normal((rows, dimension))


def _heavy(draw: Draws, rows: int, dimension: int) -> Floats:
    return draw.tails((rows, dimension), heavy=True)


def _box(draw: Draws, rows: int, dimension: int) -> Floats:
    points = draw.uniform(-1, 1, (rows, dimension))
    return np.sign(points) * np.abs(points) ** draw.scale(0.4, 2) if draw.chance(0.25) else points


def _round(draw: Draws, rows: int, dimension: int) -> Floats:
    """A ball, or a thick shell."""
    rays = _normal(draw, rows, dimension)
    inner = draw.uniform(0, 0.6) ** dimension * draw.chance(0.3)
    return rays * draw.uniform(inner, 1, (rows, 1)) ** (1 / dimension) / np.linalg.norm(rays, axis=1, keepdims=True)


def _skewed(draw: Draws, rows: int, dimension: int) -> Floats:
    positive = draw.random((rows, dimension)) if draw.chance(0.4) else draw.standard_exponential((rows, dimension))
    return positive ** draw.scale(0.5, 2.5)


def _lattice(draw: Draws, rows: int, dimension: int) -> Floats:
    side = math.ceil(rows ** (1 / dimension) * draw.pick({1: 3, 1.3: 1}))
    cells = draw.permutation(side**dimension)[:rows] if draw.chance(0.3) else np.arange(rows)
    points = np.column_stack(np.unravel_index(cells, (side,) * dimension))
    return points + draw.normal(size=points.shape) * draw.scale(1e-3, 0.3) * draw.chance(0.4)


def _clustered(draw: Draws, points: Floats) -> Floats:
    count = draw.count(2, min(12, len(points) // 8))
    labels = draw.choice(count, len(points), p=draw.dirichlet(np.full(count, 3)))
    sizes = draw.factors((count, 1), draw.uniform(0, 0.8)) * draw.factors(
        (count, points.shape[1]), draw.uniform(0, 0.3)
    )
    return points * sizes[labels] + draw.normal(size=sizes.shape)[labels] * draw.scale(0.5, 8)
