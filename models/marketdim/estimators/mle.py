"""Maximum likelihood: 1 / mean of ln(r_k / r_j), over all points and j < k. Levina and Bickel (2005)."""

import numpy as np

from marketdim.geometry.cloud import Cloud
from marketdim.geometry.neighbours import TIE, UndefinedError, distances_for_ratios, each_cloud
from marketdim.geometry.stack import Stack
from marketdim.method import Method
from marketdim.results import Estimate


def estimate(stack: Stack, method: Method) -> list[Estimate]:
    return each_cloud("mle", stack, lambda cloud: _dimension(cloud, method.neighbours))


def _dimension(cloud: Cloud, neighbours: int) -> float:
    distances = distances_for_ratios(cloud, neighbours)
    ratios = np.log(distances[:, -1:] / distances[:, :-1])
    if np.count_nonzero(ratios < TIE) * 4 > ratios.size:
        raise UndefinedError("too many distances are equal, as on a grid")
    return ratios.size / ratios.sum()
