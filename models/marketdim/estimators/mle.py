"""Maximum likelihood: 1 / mean of ln(r_k / r_j), over all points and j < k. Levina and Bickel (2005)."""

from dataclasses import dataclass

import numpy as np

from marketdim.estimators.base import Series
from marketdim.estimators.on_clouds import CloudEstimator, Neighbours
from marketdim.geometry.cloud import NEIGHBOURS, Cloud
from marketdim.geometry.neighbours import TIE, UndefinedError, distances_for_ratios


@dataclass(eq=False)
class MLE(CloudEstimator):
    name = "mle"
    series = (
        Series(name, "The most likely dimension, given each day's distances to its {neighbours} nearest neighbours."),
    )

    neighbours: Neighbours = NEIGHBOURS

    def dimension_of(self, cloud: Cloud) -> float:
        distances = distances_for_ratios(cloud, self.neighbours)
        ratios = np.log(distances[:, -1:] / distances[:, :-1])
        if np.count_nonzero(ratios < TIE) * 4 > ratios.size:
            raise UndefinedError("too many distances are equal, as on a grid")
        return ratios.size / ratios.sum()
