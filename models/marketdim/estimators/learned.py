"""The dimension that a network reads from a table, having learned on simulated tables whose dimension is known."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from marketdim.arrays import Floats
from marketdim.estimators.base import Estimator, Series
from marketdim.geometry.cloud import Cloud
from marketdim.geometry.stack import Stack
from marketdim.learned.features import FEWEST_ROWS, MOST_ROWS, features_of
from marketdim.learned.network import quantiles, shipped_weights
from marketdim.learned.spectra import CANDIDATES
from marketdim.results import Estimate

LEVELS = (0.5, 0.1, 0.9)
_HIGHEST = 1.1 * CANDIDATES  # so that a true 100 may read a little high
_MOST_AXES = 1000  # a table with more columns keeps this many rows, as its cost grows with their cube
_CENTRED = 1e-9
_BATCH_CELLS = 2**15  # of scores; a batch that fits the processor's cache is quickest


@dataclass(eq=False)
class Learned(Estimator):
    """After `fit`, `values_` holds the 80% interval too."""

    name = "learned"
    series = (
        Series("learned_dimension", "The dimension of the signal beneath the noise, as a trained network reads it."),
        Series("learned_dimension_low", "The lower end of its 80% interval."),
        Series("learned_dimension_high", "The upper end of its 80% interval."),
    )

    def measure(self, stack: Stack) -> list[Estimate]:
        estimates: dict[int, Estimate] = {}
        alike: dict[tuple[int, ...], list[tuple[int, Floats]]] = defaultdict(list)
        for index, cloud in enumerate(stack.clouds):
            if len(cloud) < FEWEST_ROWS:
                estimates[index] = self._null(f"it needs {FEWEST_ROWS} distinct points, and there are {len(cloud)}")
            else:
                scores = _scores(stack, index)
                alike[scores.shape].append((index, scores))
        for (rows, axes), tables in alike.items():
            step = max(_BATCH_CELLS // (rows * max(rows, axes)), 1)
            for start in range(0, len(tables), step):
                indices, batch = zip(*tables[start : start + step], strict=True)
                found = quantiles(shipped_weights(), features_of(np.stack(batch)), LEVELS)
                estimates.update(zip(indices, map(self._estimate, found.round(2).tolist()), strict=True))
        return [estimates[index] for index in range(len(estimates))]

    def _estimate(self, values: list[float]) -> Estimate:
        if values[0] > _HIGHEST:
            return self._null(f"the table looks like noise alone, or has over {CANDIDATES} dimensions")
        return Estimate({each.name: value for each, value in zip(self.series, values, strict=True)})

    def _null(self, reason: str) -> Estimate:
        return Estimate({each.name: None for each in self.series}, reason=reason)


def _scores(stack: Stack, index: int) -> Floats:
    """Of the table's distinct rows, centred. A usual window's are those that the stack holds already."""
    cloud, table = stack.clouds[index], stack.tables[index]
    most_rows = MOST_ROWS if table.shape[1] <= _MOST_AXES else _MOST_AXES
    if len(cloud) == len(table) <= most_rows:
        scores = stack.scores[index, :, : stack.axes[index]]
        if np.abs(scores.mean(axis=0)).max() <= _CENTRED * np.abs(scores[:, 0]).max():
            return scores
    points = _sample(cloud, most_rows)
    return Stack([points - points.mean(axis=0)], [points.shape[1]]).scores[0]


def _sample(cloud: Cloud, size: int) -> Floats:
    """Chosen by the rank of their distance from the centre, which neither a rotation nor the rows' order changes."""
    centred = cloud.points - cloud.points.mean(axis=0)
    outwards = np.einsum("ij,ij->i", centred, centred).argsort()
    return centred[outwards[np.random.default_rng(0).permutation(len(cloud))[:size]]]
