"""Local PCA: the mean `variance` count of each point's centred neighbours. As in Verleysen (2002)."""

from dataclasses import dataclass

import numpy as np

from marketdim.estimators.base import Series
from marketdim.estimators.on_clouds import CloudEstimator, Neighbours
from marketdim.estimators.rules import VARIANCE, VarianceThreshold, cumulative_count
from marketdim.geometry.cloud import NEIGHBOURS, Cloud
from marketdim.geometry.neighbours import nearest

_BLOCK_CELLS = 2**20


@dataclass(eq=False)
class LocalPCA(CloudEstimator):
    name = "local_pca"
    series = (
        Series(name, "How many principal components explain {variance_threshold} of the variance near a typical day."),
    )

    neighbours: Neighbours = NEIGHBOURS
    variance_threshold: VarianceThreshold = VARIANCE

    def dimension_of(self, cloud: Cloud) -> float:
        indices = nearest(cloud, self.neighbours).indices
        columns = cloud.points.shape[1]
        step = max(_BLOCK_CELLS // (self.neighbours * columns), 1)
        total = 0
        for start in range(0, len(indices), step):
            patches = cloud.points[indices[start : start + step]]  # (anchors, neighbours, columns)
            patches -= patches.mean(axis=1, keepdims=True)
            products = patches.mT @ patches if columns < self.neighbours else patches @ patches.mT
            total += int(cumulative_count(np.linalg.eigvalsh(products)[:, ::-1], self.variance_threshold).sum())
        return total / len(indices)
