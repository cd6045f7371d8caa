"""Kohonen's self-organising map, from MiniSom: a line or a sheet of prototypes, bent to fit the points."""

import numpy as np
from minisom import MiniSom

from marketdim.arrays import Floats
from marketdim.errors import MarketdimError
from marketdim.projection import pca
from marketdim.projection.points import Map, blockwise, distances, sample
from marketdim.wording import option

MAX_DIMENSIONS = 2
STEPS = 10_000
_MAX_UNITS = 400
_MAX_COLUMNS = 50  # principal components; each step costs in proportion


def fit(points: Floats, dimensions: int) -> Map:
    """Coordinates count steps on the grid: the winning prototype's, plus up to half a step towards the point."""
    if dimensions > MAX_DIMENSIONS:
        raise MarketdimError(f"A Kohonen map is a line or a sheet: {option('dim')} must be 1 or 2, not {dimensions}.")
    points = sample(points, STEPS)
    rotate = pca.fit(points, min(points.shape[1], _MAX_COLUMNS))
    scores = rotate(points)
    side = max(round(min(5 * len(points) ** 0.5, _MAX_UNITS) ** (1 / dimensions)), 2)
    shape = (side, side if dimensions == 2 else 1)
    grid = np.indices(shape).reshape(2, -1).T[:, :dimensions] - (side - 1) / 2
    som = MiniSom(
        *shape,
        scores.shape[1],
        sigma=max(side / 4, 1),
        sigma_decay_function="inverse_decay_to_one",
        decay_function="linear_decay_to_zero",
        random_seed=0,
    )
    prototypes = som.get_weights().reshape(len(grid), -1)  # a view, which training updates
    prototypes[:] = 0
    prototypes[:, :dimensions] = grid / grid.std(axis=0) * scores[:, :dimensions].std(axis=0)
    som.train(scores, STEPS)
    tangents = np.stack([np.gradient(som.get_weights(), axis=axis) for axis in range(dimensions)], axis=-1)
    inverses = np.linalg.pinv(tangents.reshape(len(grid), -1, dimensions))

    def place(new: Floats) -> Floats:
        new = rotate(new)
        winners = distances(new, prototypes).argmin(axis=1)
        steps = np.einsum("ijk,ik->ij", inverses[winners], new - prototypes[winners])
        return grid[winners] + np.tanh(2 * steps) / 2

    return blockwise(place)
