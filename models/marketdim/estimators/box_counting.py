"""Box counting: the slope of log(occupied boxes) on log(boxes a side). As in Verleysen (2002)."""

from dataclasses import dataclass
from itertools import count

import numpy as np

from marketdim.arrays import Floats, Ints
from marketdim.estimators.base import Estimator, Series
from marketdim.geometry.cloud import cloud_of, one_per_cell
from marketdim.geometry.stack import Stack
from marketdim.results import Estimate

MIN_SCALES = 3
_FLAT = 0.1
_FINEST = 2**40  # distinct points may still share a box at every scale that floating point resolves


@dataclass(eq=False)
class BoxCounting(Estimator):
    name = "box_counting"
    series = (Series(name, "How fast the number of occupied boxes grows as a grid gets finer."),)
    nightly = False

    def measure(self, stack: Stack) -> list[Estimate]:
        return [_estimate(table) for table in stack.tables]


def _estimate(table: Floats) -> Estimate:
    sides, occupied = curve(table)
    if len(sides) < MIN_SCALES:
        reason = f"too few points for their dimension: it needs {MIN_SCALES} scales with 5 points to a box"
        return Estimate({"box_counting": None}, reason=reason)
    slope = float(np.polyfit(np.log(sides), np.log(occupied), 1)[0])
    if slope < _FLAT:
        return Estimate({"box_counting": None}, reason="the points form a few tight clusters at every scale counted")
    return Estimate({"box_counting": slope})


def curve(table: Floats) -> tuple[Ints, Ints]:
    """Boxes across the largest range, and how many are occupied, while those are at most a fifth of the points."""
    points = cloud_of(table).points
    points = (points - points.min(axis=0)) / (np.ptp(points, axis=0).max() or 1)
    sides, occupied = [], []
    for quarter_octave in count(8):
        side = round(2 ** (quarter_octave / 4))
        boxes = len(one_per_cell(np.minimum((points * side).astype(np.int64), side - 1)))
        if boxes * 5 > len(points) or side > _FINEST:
            break
        sides.append(side)
        occupied.append(boxes)
    return np.array(sides), np.array(occupied)
