"""TwoNN: the ratio μ of the second to the first neighbour's distance has P(μ > x) = x⁻ᵈ. Facco et al. (2017)."""

from dataclasses import dataclass

import numpy as np

from marketdim.arrays import Floats
from marketdim.estimators.base import Series
from marketdim.estimators.on_clouds import CloudEstimator
from marketdim.geometry.cloud import Cloud
from marketdim.geometry.neighbours import TIE, UndefinedError, distances_for_ratios

MIN_POINTS = 10


@dataclass(eq=False)
class TwoNN(CloudEstimator):
    name = "twonn"
    series = (Series(name, "The dimension implied by how much farther each day's second neighbour is than its first."),)

    def dimension_of(self, cloud: Cloud) -> float:
        ratios, tails, fitted = curve(cloud)
        if ratios[len(ratios) // 4] < TIE:
            raise UndefinedError("over a quarter of the points have two equally near neighbours, as on a grid")
        return float(ratios[:fitted] @ tails[:fitted] / (ratios[:fitted] @ ratios[:fitted]))


def curve(cloud: Cloud) -> tuple[Floats, Floats, int]:
    """Sorted ln μ and −ln(1 − i/T) for i < T, and how many of them are fitted: the top tenth is dropped."""
    if len(cloud) < MIN_POINTS:
        raise UndefinedError(f"it needs {MIN_POINTS} distinct points, and there are {len(cloud)}")
    first, second = distances_for_ratios(cloud, 2).T
    total = len(first)
    return np.log(np.sort(second / first)[:-1]), -np.log1p(-np.arange(1, total) / total), total * 9 // 10
