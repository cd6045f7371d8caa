"""The correlation dimension: the slope of log(pairs closer than r) on log r. Grassberger and Procaccia (1983)."""

import math
from dataclasses import dataclass

import numpy as np

from marketdim.arrays import Floats
from marketdim.estimators.base import Series
from marketdim.estimators.on_clouds import CloudEstimator, Neighbours
from marketdim.geometry.cloud import NEIGHBOURS, Cloud, cloud_of
from marketdim.geometry.neighbours import TIE, UndefinedError, nearest


@dataclass(eq=False)
class CorrelationDimension(CloudEstimator):
    name = "correlation_dimension"
    series = (Series(name, "How fast the number of close pairs of days grows with their distance."),)

    neighbours: Neighbours = NEIGHBOURS

    def dimension_of(self, cloud: Cloud) -> float:
        return slope(cloud, self.neighbours)


def correlation_dimension(points: Floats, neighbours: int = NEIGHBOURS) -> float | None:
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
