"""Metric scaling and Sammon's mapping: both lower Σ wᵢⱼ (Xᵢⱼ − Yᵢⱼ)² by majorisation, with w = 1 and w = 1 / X."""

from collections.abc import Callable

import numpy as np

from marketdim.arrays import Floats
from marketdim.projection import pca
from marketdim.projection.points import Map, blockwise, distances, sample

MAX_FITTED = 2000
_ANCHORS = 300  # of the fitted points, against which the others are placed
_MAX_STEPS, _PLACING_STEPS = 300, 15
_TOLERANCE = 1e-4  # a step that lowers the stress by less than this share is the last
_SAME = 1e-6  # of the mean distance

Weigh = Callable[[Floats], Floats]


def fit_mds(points: Floats, dimensions: int) -> Map:
    from sklearn.manifold import smacof  # slow to import, and Sammon's mapping does without it

    points = sample(points, MAX_FITTED)
    apart = distances(points, points)
    np.fill_diagonal(apart, 0)
    layout, _ = smacof(
        (apart + apart.T) / 2, n_components=dimensions, init=pca.fit(points, dimensions)(points), n_init=1
    )
    return _extended(points, layout, np.ones_like, _SAME * apart.mean())


def fit_sammon(points: Floats, dimensions: int) -> Map:
    points = sample(points, MAX_FITTED)
    apart = distances(points, points)
    same = _SAME * apart.mean()

    def weigh(lengths: Floats) -> Floats:
        return 1 / np.maximum(lengths, same)

    weights = weigh(apart)
    np.fill_diagonal(weights, 0)
    # The Laplacian is singular along the ones; adding a constant leaves it the same for centred layouts.
    inverse = np.linalg.inv(np.diag(weights.sum(axis=1)) - weights + weights.mean())
    layout, pull, stress = pca.fit(points, dimensions)(points), weights * apart, np.inf
    for _ in range(_MAX_STEPS):
        actual = distances(layout, layout)
        previous, stress = stress, float(np.vdot(weights, np.square(apart - actual)))
        if stress >= (1 - _TOLERANCE) * previous:
            break
        ratios = np.divide(pull, np.maximum(actual, same, out=actual), out=actual)
        layout = inverse @ (ratios.sum(axis=1)[:, None] * layout - ratios @ layout)
    return _extended(points, layout, weigh, same)


def _extended(fitted: Floats, layout: Floats, weigh: Weigh, same: float) -> Map:
    """A fitted point keeps its place. Another starts at the nearest one's, and lowers its own stress."""
    anchors = layout[:_ANCHORS]

    def place(points: Floats) -> Floats:
        apart = distances(points, fitted)
        placed = layout[apart.argmin(axis=1)]
        new = apart.min(axis=1) > same
        wanted, moving = apart[new, :_ANCHORS], placed[new]
        weights = weigh(wanted)
        weights /= weights.sum(axis=1, keepdims=True)
        pull, middle = weights * wanted, weights @ anchors
        for _ in range(_PLACING_STEPS):
            ratios = pull / np.maximum(distances(moving, anchors), same)
            moving = middle + ratios.sum(axis=1)[:, None] * moving - ratios @ anchors
        placed[new] = moving
        return placed

    return blockwise(place)
