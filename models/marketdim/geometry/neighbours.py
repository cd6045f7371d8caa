"""Distances between neighbours, for the methods that are built on them."""

import numpy as np

from marketdim.arrays import Floats
from marketdim.geometry.cloud import MAX_MATRIX, Cloud, Nearest

TIE = 1e-9  # distances that differ by less than this share are equal
_NEAR_DUPLICATE = 1e-5


class UndefinedError(Exception):
    """These points have no such estimate, for the reason in the message."""


def nearest(cloud: Cloud, count: int) -> Nearest:
    """Each anchor's `count` nearest neighbours."""
    if len(cloud) <= count:
        raise UndefinedError(f"{count} neighbours need {count + 1} distinct points, and there are {len(cloud)}")
    return cloud.nearest(count)


def distances_for_ratios(cloud: Cloud, count: int) -> Floats:
    """(anchors, count) For the methods that divide by the first, where a near duplicate would swamp the rest."""
    distances = nearest(cloud, count).distances
    if np.count_nonzero(distances[:, 0] < _NEAR_DUPLICATE * distances[:, -1]) * 100 > len(distances):
        raise UndefinedError("over 1% of the points nearly repeat another; round the values or remove those rows")
    return distances


def pairwise_distances(cloud: Cloud) -> Floats:
    """(pairs,) Of a sample, where the cloud is large."""
    squared = cloud.thinned(MAX_MATRIX).squared
    return np.sqrt(squared[np.tri(len(squared), k=-1, dtype=bool)])


def distance_concentration(cloud: Cloud) -> float | None:
    """The pairwise distances' standard deviation over their mean. Near 0, no neighbour is nearer than another."""
    if len(cloud) < 3:
        return None
    distances = pairwise_distances(cloud)
    return float(distances.std() / distances.mean())
