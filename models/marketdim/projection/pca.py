"""Principal component analysis: the flat map that keeps the most variance."""

from dataclasses import dataclass

import numpy as np

from marketdim.arrays import Floats
from marketdim.projection.points import Map, blockwise


@dataclass(frozen=True)
class Components:
    centre: Floats  # (columns,)
    axes: Floats  # (columns, components) each with its largest loading positive
    variances: Floats  # (components,) descending

    def leading(self, dimensions: int) -> Map:
        """Coordinates on the first axes; zeros for those that the points lack."""
        axes = np.pad(self.axes[:, :dimensions], ((0, 0), (0, max(dimensions - self.axes.shape[1], 0))))
        return blockwise(lambda points: (points - self.centre) @ axes)


def components(points: Floats, centred: bool = True) -> Components:
    centre = points.mean(axis=0) if centred else np.zeros(points.shape[1])
    table = points - centre
    _, values, axes = np.linalg.svd(np.linalg.qr(table, "r") if len(table) > table.shape[1] else table, False)
    signs = np.sign(axes[np.arange(len(axes)), np.abs(axes).argmax(axis=1)])
    return Components(centre, axes.T * signs, np.square(values) / len(points))


def fit(points: Floats, dimensions: int, centred: bool = True) -> Map:
    return components(points, centred).leading(dimensions)
