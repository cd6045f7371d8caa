"""From a table to its map: check it, choose the dimension, fit a method, place every row and score the result."""

import math
from dataclasses import dataclass

import numpy as np

from marketdim.arrays import Floats
from marketdim.errors import MarketdimError
from marketdim.estimators.correlation_dimension import correlation_dimension
from marketdim.estimators.learned import Learned
from marketdim.learned.features import FEWEST_ROWS
from marketdim.method import Method
from marketdim.network import require_torch
from marketdim.projection import curvilinear, pca, scaling
from marketdim.projection.points import Map, sample
from marketdim.projection.quality import Quality, quality
from marketdim.wording import option

MIN_ROWS = 3
_RANKED_ROWS = 1000
_ESTIMATE_ERROR = 0.1  # a plane reads 2.03 as easily as 1.97


@dataclass(frozen=True)
class Projection:
    coordinates: Floats  # (rows, dimensions)
    estimate: float | None  # of the table's dimension, if that chose the map's
    quality: Quality  # over the distinct rows

    @property
    def columns(self) -> dict[str, list[float]]:
        return {f"x{index}": column.tolist() for index, column in enumerate(self.coordinates.T, 1)}


def project(table: Floats, name: str, dimensions: int | None, method: Method) -> Projection:
    """Map the rows of a finite `table` (rows, columns) by the method called `name`. Equal rows get equal places."""
    columns = table.shape[1]
    if dimensions is not None and not 1 <= dimensions <= columns:
        raise MarketdimError(
            f"{option('dim')} must be between 1 and the number of columns, {columns}, not {dimensions}."
        )
    points, unit = _normalised(table, method, centred=name != "pca" or method.centres)
    _, first, copies = np.unique(points.view(f"V{points.strides[0]}")[:, 0], return_index=True, return_inverse=True)
    distinct = points[first]
    needed = max(MIN_ROWS, (dimensions or 0) + 1)
    if len(distinct) < needed:
        raise MarketdimError(f"This map needs at least {needed} different rows, and the table has {len(distinct)}.")
    estimate = None
    if dimensions is None:
        estimate = _estimated_dimension(distinct, method)
        few = sample(distinct, _RANKED_ROWS)
        whole = rounded_up(estimate) if len(distinct) < FEWEST_ROWS else round(estimate)
        dimensions = min(whole, max(int(np.linalg.matrix_rank(few - few[0])), 1))
        if name == "kohonen":
            dimensions = min(dimensions, 2)
    placed = fit(points, name, dimensions, method)(distinct)
    coordinates = placed[copies] * (1 if name == "kohonen" else unit)
    return Projection(coordinates, estimate, quality(distinct, placed))


def rounded_up(estimate: float) -> int:
    """The whole dimension that holds an estimated one."""
    return max(math.ceil(estimate - _ESTIMATE_ERROR), 1)


def fit(points: Floats, name: str, dimensions: int, method: Method) -> Map:
    """`points` lie around the origin. The libraries behind some methods are slow to import, so they load on use."""
    if name == "pca":
        return pca.fit(points, dimensions, centred=method.centres)
    if name == "isomap":
        from marketdim.projection import isomap

        return isomap.fit(points, dimensions, method.parameters["isomap_neighbours"])
    if name == "kohonen":
        from marketdim.projection import kohonen

        return kohonen.fit(points, dimensions)
    if dimensions == points.shape[1] and name != "cda":  # a rotation keeps every distance
        return pca.fit(points, dimensions)
    if name == "autoencoder":
        require_torch()
        from marketdim.projection import autoencoder

        return autoencoder.fit(points, dimensions)
    if name in ("cca", "cda"):
        return curvilinear.fit(points, dimensions, linked=name == "cda")
    return {"mds": scaling.fit_mds, "sammon": scaling.fit_sammon}[name](points, dimensions)


def _normalised(table: Floats, method: Method, centred: bool) -> tuple[Floats, float]:
    """The table scaled into ±1, so that no square overflows, and the unit that scales it back."""
    points = np.array(table, dtype=np.float64, order="C")
    varying = points.max(axis=0) > points.min(axis=0)
    if centred:
        points -= points.mean(axis=0)
        points[:, ~varying] = 0
    if method.standardize:
        points /= np.where(varying, np.abs(points).max(axis=0), 1)
        points /= np.where(varying, points.std(axis=0), 1)
    unit = float(max(points.max(), -points.min())) or 1.0
    points /= unit
    points += 0.0  # −0.0 becomes 0.0, as rows are compared by their bytes
    return points, unit


def _estimated_dimension(points: Floats, method: Method) -> float:
    """The learned dimension. Below its fewest rows it is the correlation dimension, which reads low."""
    if points.shape[1] == 1:
        return 1.0
    if len(points) >= FEWEST_ROWS:
        learned = Learned().fit(points)
        if learned.reason_:
            raise MarketdimError(f"The dimension has no estimate, since {learned.reason_}: give {option('dim')}.")
        return learned.dimension_
    estimate = correlation_dimension(points, min(method.parameters["neighbours"], len(points) - 1))
    if estimate is None:
        raise MarketdimError(
            f"The rows are too few or too evenly spaced to estimate their dimension: give {option('dim')}."
        )
    return estimate
