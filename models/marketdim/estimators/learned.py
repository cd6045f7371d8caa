"""The dimension that a network reads from a table, having learned on simulated tables whose dimension is known."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from marketdim.arrays import Floats, Ints
from marketdim.estimators.base import Estimator, Series
from marketdim.geometry.stack import Stack
from marketdim.learned.features import FEWEST_ROWS, MOST_ROWS, features_of
from marketdim.learned.network import answers, shipped_weights
from marketdim.learned.spectra import CANDIDATES
from marketdim.results import Estimate

_MOST_AXES = 1000  # a table with more columns keeps this many rows, as its cost grows with their cube
_STRAY = 10  # times the distance within which nine rows in ten lie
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
            points = _without_strays(cloud.points)
            if len(points) < FEWEST_ROWS:
                estimates[index] = self._null(f"it needs {FEWEST_ROWS} distinct points, and there are {len(points)}")
            else:
                scores = _scores(stack, index, points)
                alike[scores.shape].append((index, scores))
        for (rows, axes), tables in alike.items():
            step = max(_BATCH_CELLS // (rows * max(rows, axes)), 1)
            for start in range(0, len(tables), step):
                indices, batch = zip(*tables[start : start + step], strict=True)
                found = answers(shipped_weights(), features_of(np.stack(batch)))
                estimates.update(zip(indices, map(self._estimate, found.round(2).tolist()), strict=True))
        return [estimates[index] for index in range(len(estimates))]

    def _estimate(self, values: list[float]) -> Estimate:
        if np.isnan(values[0]):
            return self._null(f"the table looks like noise alone, or has over {CANDIDATES} dimensions")
        return Estimate({each.name: value for each, value in zip(self.series, values, strict=True)})

    def _null(self, reason: str) -> Estimate:
        return Estimate({each.name: None for each in self.series}, reason=reason)


def _without_strays(points: Floats) -> Floats:
    """A few rows far from all others, such as typing errors, would flatten the rest into one direction."""
    offsets = points - points[_outwards(points)[len(points) // 2]]
    squared = np.einsum("ij,ij->i", offsets, offsets)
    kept = squared <= _STRAY**2 * np.sort(squared)[len(points) * 9 // 10]
    return points if kept.all() else points[kept]


def _scores(stack: Stack, index: int, points: Floats) -> Floats:
    """Of `points`, the usable rows of a table, centred. A usual window's are those that the stack holds already."""
    rows, columns = stack.tables[index].shape
    most_rows = MOST_ROWS if columns <= _MOST_AXES else _MOST_AXES
    if len(points) == rows <= most_rows:
        scores = stack.scores[index, :, : stack.axes[index]]
        if np.abs(scores.mean(axis=0)).max() <= _CENTRED * np.abs(scores[:, 0]).max():
            return scores
    sample = points[_outwards(points)[np.random.default_rng(0).permutation(len(points))[:most_rows]]]
    return Stack([sample - sample.mean(axis=0)], [columns]).scores[0]


def _outwards(points: Floats) -> Ints:
    """The rows by their distance from the centre, which neither a rotation nor their own order changes."""
    centred = points - points.mean(axis=0)
    return np.einsum("ij,ij->i", centred, centred).argsort()
