"""What the neighbour methods have in common: one cloud per table, and one way to be undefined."""

from collections.abc import Callable
from weakref import WeakKeyDictionary

from models.cloud import MAX_MATRIX, Cloud, Nearest, cloud_of, reduced_cloud
from models.method import Method
from models.results import Estimate
from models.stack import Stack

TIE = 1e-9  # distances that differ by less than this share are equal

_CLOUDS: WeakKeyDictionary[Stack, dict[int, list[Cloud]]] = WeakKeyDictionary()


class UndefinedError(Exception):
    """These points have no such estimate, for the reason in the message."""


def clouds(stack: Stack, method: Method) -> list[Cloud]:
    """One cloud per table, kept as long as the stack, so that distances are computed and sorted once."""
    depth = max(method.neighbours, method.isomap_neighbours)
    by_depth = _CLOUDS.setdefault(stack, {})
    if depth not in by_depth:
        by_depth[depth] = [_cloud(stack, index, depth) for index in range(len(stack.tables))]
    return by_depth[depth]


def _cloud(stack: Stack, index: int, depth: int) -> Cloud:
    table = stack.tables[index]
    is_wide = len(table) <= min(table.shape[1], MAX_MATRIX)
    return (is_wide and reduced_cloud(stack.scores[index], depth)) or cloud_of(table, depth)


def each_cloud(series: str, stack: Stack, method: Method, measure: Callable[[Cloud], float]) -> list[Estimate]:
    """`measure` of each table's cloud, as the only value of an estimate."""
    estimates = []
    for cloud in clouds(stack, method):
        try:
            estimates.append(Estimate({series: float(measure(cloud))}))
        except UndefinedError as error:
            estimates.append(Estimate({series: None}, reason=str(error)))
    return estimates


def nearest(cloud: Cloud, count: int) -> Nearest:
    """Each anchor's `count` nearest neighbours."""
    if len(cloud) <= count:
        raise UndefinedError(f"{count} neighbours need {count + 1} distinct points, and there are {len(cloud)}")
    return Nearest(cloud.nearest.indices[:, :count], cloud.nearest.distances[:, :count])


def distance_concentration(cloud: Cloud) -> float | None:
    """The pairwise distances' standard deviation over their mean. Near 0, no neighbour is nearer than another."""
    if len(cloud) < 3:
        return None
    squared = cloud.thinned(MAX_MATRIX).squared
    distances = squared[squared < float("inf")] ** 0.5
    return float(distances.std() / distances.mean())
