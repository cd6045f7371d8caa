"""The correlation dimension: the slope of log(pairs closer than r) on log r. Grassberger and Procaccia (1983)."""

import math

import numpy as np

from marketdim.arrays import Floats
from marketdim.geometry.cloud import Cloud, cloud_of
from marketdim.geometry.neighbours import TIE, UndefinedError, each_cloud, nearest
from marketdim.geometry.stack import Stack
from marketdim.method import Method
from marketdim.results import Estimate


def estimate(stack: Stack, method: Method) -> list[Estimate]:
    return each_cloud("correlation_dimension", stack, lambda cloud: slope(cloud, method.neighbours))


def correlation_dimension(points: Floats, neighbours: int = Method.neighbours) -> float | None:
    """Of one table (points, columns); None where it is undefined."""
    try:
        return slope(cloud_of(np.asarray(points, dtype=np.float64)), neighbours)
    except UndefinedError:
        return None


def fitted_radii(cloud: Cloud, neighbours: int) -> tuple[float, float]:
    """The median distances to the (neighbours / 2)-th and to the last neighbour."""
    distances = np.sort(nearest(cloud, neighbours).distances[:, [neighbours // 2 - 1, -1]], axis=0)
    inner, outer = ((distances[(len(distances) - 1) // 2] + distances[len(distances) // 2]) / 2).tolist()
    return inner, outer


def slope(cloud: Cloud, neighbours: int) -> float:
    inner, outer = fitted_radii(cloud, neighbours)
    # A median can be a pair's own distance, and rounding must not decide whether that pair is closer.
    radii = np.array([inner * (1 - TIE), inner * (1 + TIE), outer * (1 - TIE)])
    closer, tied_too, closer_than_outer = cloud.pairs_within(radii).tolist()
    if not closer or 2 * (tied_too - closer) >= closer_than_outer - closer:
        raise UndefinedError("too many distances are equal, as on a grid")
    return math.log(closer_than_outer / closer) / math.log(outer / inner)
