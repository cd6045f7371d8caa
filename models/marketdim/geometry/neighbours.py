"""What the neighbour methods have in common: one cloud per table, and one way to be undefined."""

from collections.abc import Callable
from weakref import WeakKeyDictionary

import numpy as np

from marketdim.arrays import Floats
from marketdim.geometry.cloud import MAX_MATRIX, Cloud, Nearest, cloud_of, reduced_cloud
from marketdim.geometry.stack import Stack
from marketdim.results import Estimate

TIE = 1e-9  # distances that differ by less than this share are equal
_NEAR_DUPLICATE = 1e-5

_CLOUDS: WeakKeyDictionary[Stack, list[Cloud]] = WeakKeyDictionary()


class UndefinedError(Exception):
    """These points have no such estimate, for the reason in the message."""


def clouds(stack: Stack) -> list[Cloud]:
    """One cloud per table, kept as long as the stack, so that distances are computed and sorted once."""
    if stack not in _CLOUDS:
        _CLOUDS[stack] = [_cloud(stack, index) for index in range(len(stack.tables))]
    return _CLOUDS[stack]


def _cloud(stack: Stack, index: int) -> Cloud:
    table = stack.tables[index]
    is_wide = len(table) <= min(table.shape[1], MAX_MATRIX)
    return (is_wide and reduced_cloud(stack.scores[index])) or cloud_of(table)


def each_cloud(series: str, stack: Stack, measure: Callable[[Cloud], float]) -> list[Estimate]:
    """`measure` of each table's cloud, as the only value of an estimate."""
    estimates = []
    for cloud in clouds(stack):
        try:
            estimates.append(Estimate({series: float(measure(cloud))}))
        except UndefinedError as error:
            estimates.append(Estimate({series: None}, reason=str(error)))
    return estimates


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
