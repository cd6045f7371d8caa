"""Isomap (Tenenbaum, de Silva and Langford, 2000), from scikit-learn."""

import warnings

import numpy as np
from sklearn.manifold import Isomap

from marketdim.arrays import Floats
from marketdim.errors import MarketdimError
from marketdim.projection.points import Map, blockwise, sample
from marketdim.wording import option

MAX_FITTED = 2000


def fit(points: Floats, dimensions: int, neighbours: int) -> Map:
    points = sample(points, MAX_FITTED)
    isomap = Isomap(n_neighbors=min(neighbours, len(points) - 1), n_components=dimensions, eigen_solver="dense")
    try:
        with warnings.catch_warnings(action="ignore"):  # of a graph in pieces, which it joins by the shortest links
            isomap.fit(points)
    except ValueError as error:  # an axis with a negative eigenvalue
        raise MarketdimError(
            f"Isomap finds fewer than {dimensions} axes in these rows: lower {option('dim')}."
        ) from error
    return blockwise(lambda new: np.asarray(isomap.transform(new)))
