"""Curvilinear component analysis (Demartines and Hérault) and its variant with curvilinear distances.

With input distances X and output distances Y, it lowers Σ (Xᵢⱼ − Yᵢⱼ)² F(Yᵢⱼ), where F = exp(−Y / radius). Pairs that
end up far apart cost nothing, so the map may unroll a sheet, and tear a closed one. As in Verleysen (2002).
"""

import numpy as np
from scipy.sparse import csgraph, csr_array

from marketdim.arrays import Floats
from marketdim.geometry.cloud import Cloud
from marketdim.projection import pca
from marketdim.projection.points import Map, blockwise, centroids, distances, sample

CENTROIDS = 500
LINKS = 6  # from each point to its nearest others
EPOCHS = 25
FIRST_RATE, LAST_RATE = 0.5, 0.005
_LINKING_POINTS = 5000
_PLACING_STEPS = 12
_TINY = 1e-12


def fit(points: Floats, dimensions: int, linked: bool = False, size: int = CENTROIDS) -> Map:
    """Lay out up to `size` centroids. `linked` measures long distances along links between neighbouring centroids."""
    anchors = centroids(points, size)
    straight = distances(anchors, anchors)
    np.fill_diagonal(straight, 0)
    if linked:
        curved = _curvilinear_distances(sample(points, _LINKING_POINTS), anchors, straight)
        start = _classical_scaling(curved, dimensions)
    else:
        curved, start = straight, pca.fit(anchors, dimensions)(anchors)
    # This radius holds enough neighbours to fix a point in every direction.
    radius = float(np.median(np.sort(straight, axis=1)[:, min(2 * dimensions, len(anchors) - 1)]))
    radius = max(radius, 1e-6 * float(straight.mean()))
    layout = _unfold(start, straight, curved, radius / 2)
    return blockwise(lambda new: _place(new, anchors, layout, radius))


def _curvilinear_distances(points: Floats, anchors: Floats, straight: Floats) -> Floats:
    """(anchors, anchors) Shortest paths over links between anchors whose cells hold neighbouring points.

    The points lie closer together than the anchors, so their links are less likely to jump from fold to fold.
    """
    cells = distances(points, anchors).argmin(axis=1)
    lengths = np.maximum(straight, _TINY * straight.max())  # to SciPy, a length of zero is no link
    linked = csgraph.minimum_spanning_tree(csr_array(lengths)).toarray() > 0  # which joins a graph in pieces
    linked[cells[:, None], cells[Cloud(points).nearest(min(LINKS, len(points) - 1)).indices]] = True
    return csgraph.dijkstra(csr_array(lengths * linked), directed=False)


def _classical_scaling(apart: Floats, dimensions: int) -> Floats:
    """(points, dimensions) The flat layout whose inner products best match the distances (points, points)."""
    squared = np.square(apart)
    means = squared.mean(axis=0)
    values, vectors = np.linalg.eigh((means + means[:, None] - means.mean() - squared) / 2)
    layout = (vectors * np.sqrt(np.maximum(values, 0)))[:, ::-1][:, :dimensions]
    return pca.fit(layout, dimensions)(layout)


def _unfold(start: Floats, straight: Floats, curved: Floats, last_radius: float) -> Floats:
    """Hold one point i at a time, and move each other by α F(Yᵢⱼ) (Xᵢⱼ − Yᵢⱼ) (yⱼ − yᵢ) / Yᵢⱼ.

    X passes from `curved` to `straight` as the radius shrinks: paths zigzag, which matters at short range only.
    """
    random = np.random.default_rng(0)
    # Points that start in one spot, or on one line, would have no direction in which to part.
    layout = (start + 1e-3 * last_radius * random.standard_normal(start.shape)).T.copy()
    first_radius = max(float(curved.mean()), last_radius)
    rates, radii = np.linspace(FIRST_RATE, LAST_RATE, EPOCHS), np.geomspace(first_radius, last_radius, EPOCHS)
    for rate, radius, blend in zip(rates.tolist(), radii.tolist(), np.linspace(1, 0, EPOCHS) ** 0.5, strict=True):
        wanted = straight + blend * (curved - straight)
        for held in random.permutation(len(start)).tolist():
            offsets = layout - layout[:, held, None]
            apart = np.sqrt(np.einsum("ij,ij->j", offsets, offsets)) + _TINY * last_radius
            offsets *= (wanted[held] / apart - 1) * (rate * np.exp(apart / -radius))
            layout += offsets
    return layout.T - layout.mean(axis=1)


def _place(points: Floats, anchors: Floats, layout: Floats, radius: float) -> Floats:
    """Each point by itself against the frozen map: from its nearest anchor, to where its near anchors want it.

    Noise lifts a point off the anchors' surface. That height is taken out of its distances, or they would push it away.
    """
    apart = distances(points, anchors)
    count = min(4 * layout.shape[1] + 4, len(anchors))
    near = np.argpartition(apart, count - 1, axis=1)[:, :count]
    squared, around = np.square(np.take_along_axis(apart, near, axis=1)), layout[near]
    placed, nearest = layout[apart.argmin(axis=1)], squared.min(axis=1, keepdims=True)
    for _ in range(_PLACING_STEPS):
        offsets = placed[:, None] - around
        actual = np.sqrt(np.einsum("ijk,ijk->ij", offsets, offsets)) + _TINY * radius
        weights = np.exp((actual.min(axis=1, keepdims=True) - actual) / radius)
        weights /= weights.sum(axis=1, keepdims=True)
        squared_height = np.clip((weights * (squared - np.square(actual))).sum(axis=1, keepdims=True), 0, nearest)
        pulls = weights * (np.sqrt(squared - squared_height) / actual - 1)
        placed = placed + np.einsum("ij,ijk->ik", pulls, offsets)
    return placed
