"""Operations on points (rows, columns) that the maps and the radial basis networks share."""

import warnings
from collections.abc import Callable

import numpy as np
from scipy.cluster.vq import kmeans2
from scipy.spatial.distance import cdist

from marketdim.arrays import Floats
from marketdim.geometry.cloud import cloud_of

Map = Callable[[Floats], Floats]  # (points, columns) -> (points, dimensions)

_BLOCK = 1000  # rows
_FEW_COLUMNS = 16
_POINTS_PER_CENTROID = 30  # more would move the centroids little
_LLOYD_STEPS = 8


def distances(points: Floats, others: Floats) -> Floats:
    """(points, others) Beyond a few columns a matrix product is quicker; it needs points around the origin."""
    if points.shape[1] <= _FEW_COLUMNS:
        return cdist(points, others)
    squared = (-2 * points) @ others.T
    squared += np.square(points).sum(axis=1)[:, None]
    squared += np.square(others).sum(axis=1)
    return np.sqrt(np.maximum(squared, 0, out=squared), out=squared)


def blockwise(place: Map) -> Map:
    """The same map, in memory that does not grow with the number of points."""
    return lambda points: np.concatenate([place(points[at : at + _BLOCK]) for at in range(0, len(points), _BLOCK)])


def sample(points: Floats, size: int) -> Floats:
    """Up to `size` distinct points, shuffled in a way that does not depend on their order."""
    distinct = cloud_of(points).points
    return distinct[np.random.default_rng(0).permutation(len(distinct))[:size]]


def centroids(points: Floats, count: int) -> Floats:
    """Vector quantisation by k-means. Up to `count` distinct points are their own centroids."""
    points = sample(points, count * _POINTS_PER_CENTROID)
    if len(points) <= count:
        return points
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # of empty cells, which are dropped
        found, cells = kmeans2(points, points[:count], iter=_LLOYD_STEPS, minit="matrix")
    return found[np.unique(cells)]
