"""The forecasting chain of Verleysen (2002): inputs → PCA → intrinsic dimension → CCA → radial basis network."""

import math
from dataclasses import dataclass

import numpy as np

from marketdim.arrays import Floats
from marketdim.estimators.correlation_dimension import correlation_dimension
from marketdim.forecasting import rbf
from marketdim.geometry.cloud import NEIGHBOURS
from marketdim.projection import curvilinear, pca
from marketdim.projection.points import Map

MAX_COMPONENTS = 25
KEPT_VARIANCE = 0.9999
CENTROIDS = 200


@dataclass(frozen=True)
class Chain:
    principal: Map
    unfold: Map | None  # None where the dimension leaves nothing to reduce
    network: rbf.Network

    def __call__(self, inputs: Floats) -> Floats:
        """(rows, columns) -> (rows,)"""
        scores = self.principal(inputs)
        return self.network(self.unfold(scores) if self.unfold else scores)


def fit(inputs: Floats, outcomes: Floats, dimension: int, gap: int = 0) -> Chain:
    """`inputs` (rows, columns) must not be all alike. `gap` is that of `rbf.fit`."""
    principal = principal_map(inputs)
    scores = principal(inputs)
    unfold = curvilinear.fit(scores, dimension, size=CENTROIDS) if dimension < scores.shape[1] else None
    return Chain(principal, unfold, rbf.fit(unfold(scores) if unfold else scores, outcomes, gap))


def principal_map(inputs: Floats) -> Map:
    """Standardise, and keep the principal components that matter."""
    spreads = inputs.std(axis=0)
    scales = np.where(spreads > 1e-12 * np.abs(inputs).max(axis=0), spreads, np.inf)
    found = pca.components(inputs / scales)
    count = int((np.cumsum(found.variances) < KEPT_VARIANCE * found.variances.sum()).sum()) + 1
    leading = found.leading(min(count, MAX_COMPONENTS))
    return lambda rows: leading(rows / scales)


def intrinsic_dimension(inputs: Floats) -> tuple[float | None, int]:
    """The correlation dimension of the principal scores, and it rounded up. Where undefined, their number stands in."""
    scores = principal_map(inputs)(inputs)
    estimate = correlation_dimension(scores, min(NEIGHBOURS, len(scores) // 2))
    return estimate, min(max(math.ceil(estimate or scores.shape[1]), 1), scores.shape[1])
