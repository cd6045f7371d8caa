"""Isomap: PCA's three counts, on distances measured along the data.

Tenenbaum, de Silva and Langford (2000); counted as in Bahadur and Paffenroth (2019).
"""

import numpy as np

from models.arrays import Floats
from models.cloud import MAX_MATRIX, Cloud
from models.method import Method
from models.neighbours import UndefinedError, clouds, nearest
from models.results import Estimate
from models.rules import counted, uncounted
from models.stack import Stack

_FLOYD_POINTS = 200  # beyond this, Dijkstra's algorithm on the sparse graph is quicker
_ROUNDING = 1e-12


def estimate(stack: Stack, method: Method) -> list[Estimate]:
    estimates = []
    for cloud in clouds(stack, method):
        try:
            estimates += counted("isomap", spectrum(cloud.thinned(MAX_MATRIX), method.isomap_neighbours)[None], method)
        except UndefinedError as error:
            estimates.append(uncounted("isomap", str(error)))
    return estimates


def spectrum(cloud: Cloud, neighbours: int) -> Floats:
    """The square roots of the positive eigenvalues of the double-centred squared geodesics, descending."""
    squared = np.square(geodesics(cloud, neighbours))
    means = squared.mean(axis=0)
    eigenvalues = np.linalg.eigvalsh((means + (means - means.mean())[:, None] - squared) / 2)[::-1]
    return np.sqrt(eigenvalues[eigenvalues > _ROUNDING * eigenvalues[0]])


def geodesics(cloud: Cloud, neighbours: int) -> Floats:
    """(points, points) Shortest paths over the links that either end chose."""
    indices, distances = nearest(cloud, neighbours)
    links = np.full((len(cloud), len(cloud)), np.inf)
    links[np.arange(len(cloud))[:, None], indices] = distances
    paths = _shortest_paths(links)
    if np.isinf(paths[0]).any():
        paths = _shortest_paths(np.minimum(links, _bridges(cloud.squared, paths)))
    return paths


def _shortest_paths(links: Floats) -> Floats:
    """`links` (points, points) holds each link's length at one end or both, and infinity elsewhere."""
    paths = np.minimum(links, links.T)
    if len(paths) > _FLOYD_POINTS:
        from scipy.sparse import csgraph, csr_array  # slow to import, and windows do without it

        return csgraph.dijkstra(csr_array(np.where(np.isinf(paths), 0, paths)))
    np.fill_diagonal(paths, 0)
    detours = np.empty_like(paths)
    for via in paths:  # Floyd-Warshall
        np.minimum(paths, np.add(via[:, None], via, out=detours), out=paths)
    return paths


def _bridges(squared: Floats, paths: Floats) -> Floats:
    """(points, points) The shortest link between each two pieces of the graph, and infinity elsewhere."""
    _, piece, sizes = np.unique(np.isfinite(paths).argmax(axis=1), return_inverse=True, return_counts=True)
    order, starts = piece.argsort(), sizes.cumsum() - sizes
    gaps = np.minimum.reduceat(np.minimum.reduceat(squared[order], starts)[:, order], starts, axis=1)
    return np.where((squared == gaps[piece][:, piece]) & np.isinf(paths), np.sqrt(squared), np.inf)
