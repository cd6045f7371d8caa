"""Local PCA: the mean `variance` count of each point's centred neighbours. As in Verleysen (2002)."""

import numpy as np

from marketdim.estimators.rules import cumulative_count
from marketdim.geometry.cloud import Cloud
from marketdim.geometry.neighbours import each_cloud, nearest
from marketdim.geometry.stack import Stack
from marketdim.method import Method
from marketdim.results import Estimate

_BLOCK_CELLS = 2**20


def estimate(stack: Stack, method: Method) -> list[Estimate]:
    return each_cloud("local_pca", stack, lambda cloud: _mean_count(cloud, method))


def _mean_count(cloud: Cloud, method: Method) -> float:
    indices = nearest(cloud, method.neighbours).indices
    columns = cloud.points.shape[1]
    step = max(_BLOCK_CELLS // (method.neighbours * columns), 1)
    total = 0
    for start in range(0, len(indices), step):
        patches = cloud.points[indices[start : start + step]]  # (anchors, neighbours, columns)
        patches -= patches.mean(axis=1, keepdims=True)
        products = patches.mT @ patches if columns < method.neighbours else patches @ patches.mT
        total += int(cumulative_count(np.linalg.eigvalsh(products)[:, ::-1], method.variance_threshold).sum())
    return total / len(indices)
