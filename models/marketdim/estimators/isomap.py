"""Isomap: PCA's three counts, on distances measured along the data.

Tenenbaum, de Silva and Langford (2000); counted as in Bahadur and Paffenroth (2019).
"""

from dataclasses import dataclass
from itertools import groupby
from typing import Annotated

import numpy as np

from marketdim.arrays import Floats
from marketdim.estimators.base import Parameter
from marketdim.estimators.rules import Counting, count_series
from marketdim.geometry.cloud import MAX_MATRIX, Cloud
from marketdim.geometry.neighbours import UndefinedError, nearest
from marketdim.geometry.stack import Stack
from marketdim.results import Estimate

_BATCH_CELLS = 2**17
_DENSE_POINTS = 200  # beyond this, Dijkstra's algorithm on the sparse graph is quicker
_ROUNDING = 1e-12


@dataclass(eq=False)
class Isomap(Counting):
    name = "isomap"
    series = count_series(name, "axes of the distances measured along the data")

    neighbours: Annotated[
        int, Parameter(int, 1, 1000, "Links from each point in Isomap's graph.", option="isomap_neighbours")
    ] = 10

    def measure(self, stack: Stack) -> list[Estimate]:
        estimates = []
        for size, equally_large in groupby((cloud.thinned(MAX_MATRIX) for cloud in stack.clouds), key=len):
            run, step = list(equally_large), max(_BATCH_CELLS // size**2, 1)
            for start in range(0, len(run), step):
                estimates += self._counts(run[start : start + step])
        return estimates

    def _counts(self, batch: list[Cloud]) -> list[Estimate]:
        """The spectrum is the square roots of the positive eigenvalues of the double-centred squared geodesics."""
        try:
            eigenvalues = _eigenvalues(_geodesics(batch, self.neighbours))
        except UndefinedError as error:
            return [self.uncounted(str(error)) for _ in batch]
        positive = eigenvalues > _ROUNDING * eigenvalues[:, :1]
        return self.counted(np.sqrt(np.where(positive, eigenvalues, 0)), positive.sum(axis=1).tolist())


def _eigenvalues(geodesics: list[Floats]) -> Floats:
    products = np.array(geodesics, order="C")  # so that sums run in one order, whatever the batch
    products **= 2
    products -= products.mean(axis=1, keepdims=True)
    products -= products.mean(axis=2, keepdims=True)
    return np.linalg.eigvalsh(products) / -2


def _geodesics(batch: list[Cloud], neighbours: int) -> list[Floats]:
    """(points, points) for each of equally large clouds: shortest paths over the links that either end chose."""
    found = _shortest_paths(_links(batch, neighbours))
    for index, (cloud, paths) in enumerate(zip(batch, found, strict=True)):
        if np.isinf(paths[0]).any():
            joined = np.minimum(_links([cloud], neighbours), _bridges(cloud.squared, paths)[..., None])
            [found[index]] = _shortest_paths(joined)
    return found


def _links(batch: list[Cloud], neighbours: int) -> Floats:
    """(points, points, graphs) The links' lengths, and infinity elsewhere."""
    points = np.arange(len(batch[0]))[:, None]
    links = np.full((len(points), len(points), len(batch)), np.inf)
    for graph, cloud in enumerate(batch):
        chosen, distances = nearest(cloud, neighbours)
        links[points, chosen, graph] = links[chosen, points, graph] = distances
    return links


def _shortest_paths(links: Floats) -> list[Floats]:
    if len(links) <= _DENSE_POINTS:
        return list(_eliminate(links).transpose(2, 0, 1))
    from scipy.sparse import csgraph, csr_array  # slow to import, and windows do without it

    return [csgraph.dijkstra(csr_array(np.where(np.isinf(graph), 0, graph))) for graph in links.transpose(2, 0, 1)]


@np.errstate()  # restores the buffer size
def _eliminate(paths: Floats) -> Floats:
    """All shortest paths of (points, points, graphs), in place, with two thirds of Floyd-Warshall's work.

    Points leave one by one, and the detours through each become links. They then return in the opposite order, each
    reaching the others by its best first link.
    """
    np.setbufsize(1024)  # NumPy's buffers for broadcasting then fit the processor's first cache
    points = np.arange(len(paths))
    paths[points, points] = 0
    for last in range(len(paths) - 1, 0, -1):
        rest, links = paths[:last, :last], paths[last, :last]
        np.minimum(rest, links[:, None] + links, out=rest)
    for last in range(1, len(paths)):
        paths[last, :last] = paths[:last, last] = (paths[last, :last, None] + paths[:last, :last]).min(axis=0)
    return paths


def _bridges(squared: Floats, paths: Floats) -> Floats:
    """(points, points) The shortest link between each two pieces of the graph, and infinity elsewhere."""
    _, piece, sizes = np.unique(np.isfinite(paths).argmax(axis=1), return_inverse=True, return_counts=True)
    order, starts = piece.argsort(), sizes.cumsum() - sizes
    gaps = np.minimum.reduceat(np.minimum.reduceat(squared[order], starts)[:, order], starts, axis=1)
    bridges = np.where((squared == gaps[piece][:, piece]) & np.isinf(paths), np.sqrt(squared), np.inf)
    return np.minimum(bridges, bridges.T)
