"""A table's distinct rows as points, with the distances that the neighbour methods share."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from marketdim.arrays import Floats, Ints

NEIGHBOURS = 20  # by default
MAX_MATRIX = 2500  # points whose distances are held all at once
MAX_ANCHORS = 10_000  # points whose neighbours are sought by brute force
TREE_COLUMNS, TREE_POINTS = 10, 300  # a k-d tree pays with few columns and many points
_BLOCK_CELLS, _GROUP = 2**19, 12
_RESOLUTION = 1e-12  # of a column's largest value: rows that differ by less are duplicates
_SINGLE_RESOLUTION = 2e-6  # the same for rows that passed through single precision, and were centred since
_MOST_ROUNDINGS = 4  # of one row; more rows that close together are a tight cluster
_CANCELLATION = 1e-6  # a squared distance below this share of a squared norm has lost too many digits


class Nearest(NamedTuple):
    """(anchors, neighbours) Each anchor's neighbours, nearest first and itself left out."""

    indices: Ints
    distances: Floats


@dataclass(frozen=True, eq=False)
class Cloud:
    """Memory grows with the number of points, and never with its square beyond MAX_MATRIX."""

    points: Floats  # (points, columns) all different
    _found: list[Nearest] = field(default_factory=list, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.points)

    def thinned(self, size: int) -> "Cloud":
        """This cloud, or a fixed sample of `size` of its points."""
        return self if len(self) <= size else Cloud(self.points[_sample(len(self), size)])

    @cached_property
    def anchors(self) -> Ints:
        """The points whose neighbours are sought, among all points. Only brute force takes a sample."""
        return _sample(len(self), len(self) if self._has_tree else MAX_ANCHORS)

    @cached_property
    def squared(self) -> Floats:
        """(points, points) Squared distances, with infinity on the diagonal."""
        return self._squared_from(np.arange(len(self)))

    def nearest(self, count: int) -> Nearest:
        """Each anchor's `count` nearest neighbours, of which it must have that many."""
        if not self._found or self._found[-1].indices.shape[1] < count:
            self._found.append(self._search_tree(count) if self._has_tree else self._search_blocks(count))
        return Nearest(self._found[-1].indices[:, :count], self._found[-1].distances[:, :count])

    def pairs_within(self, radii: Floats) -> Ints:
        """(radii,) How many pairs of an anchor and another point are at most that far apart."""
        if self._has_tree:
            return self._tree.count_neighbors(self._tree, radii) - len(self)
        limits = np.square(radii)
        counts = np.zeros(len(radii), dtype=np.int64)
        for block in self._blocks():
            counts += np.sort(block[block <= limits.max()]).searchsorted(limits, side="right")
        return counts

    @property
    def _has_tree(self) -> bool:
        return self.points.shape[1] <= TREE_COLUMNS and len(self) > TREE_POINTS

    @cached_property
    def _tree(self) -> Any:
        from scipy.spatial import KDTree  # slow to import, and windows do without it

        return KDTree(self.points, balanced_tree=False)

    def _search_tree(self, count: int) -> Nearest:
        order = self._tree.indices  # leaf by leaf, which keeps the search in the processor's cache
        distances, indices = self._tree.query(self.points[order], range(2, count + 2))
        back = order.argsort()
        return Nearest(indices[back], distances[back])

    def _search_blocks(self, count: int) -> Nearest:
        count = min(max(count, NEIGHBOURS), len(self) - 1)  # so that one search serves every method
        indices, squared = zip(*(_smallest(block, count) for block in self._blocks()), strict=True)
        return Nearest(np.concatenate(indices), np.sqrt(np.concatenate(squared)))

    def _blocks(self) -> Iterator[Floats]:
        """The anchors' rows of `squared`, a few at a time."""
        if len(self) <= MAX_MATRIX:
            yield self.squared
            return
        step = max(_BLOCK_CELLS // len(self), 32)
        for start in range(0, len(self.anchors), step):
            yield self._squared_from(self.anchors[start : start + step])

    @cached_property
    def _lifted(self) -> Floats:
        """(points, columns + 2) Rows (y, 1, |y|²), whose product with (−2x, |x|², 1) is |x − y|²."""
        lifted = np.ones((len(self), self.points.shape[1] + 2))
        centred = np.subtract(self.points, self.points.mean(axis=0), out=lifted[:, :-2])
        lifted[:, -1] = np.einsum("ij,ij->i", centred, centred)
        return lifted

    def _squared_from(self, rows: Ints) -> Floats:
        left = -2 * self._lifted[rows]
        left[:, -2], left[:, -1] = self._lifted[rows, -1], 1
        squared = left @ self._lifted.T
        squared[np.arange(len(rows)), rows] = np.inf
        floors = _CANCELLATION * left[:, -2]
        for row in np.flatnonzero(squared.min(axis=1) < floors):
            close = np.flatnonzero(squared[row] < floors[row])
            squared[row, close] = np.square(self.points[close] - self.points[rows[row]]).sum(axis=1)
        return squared


def cloud_of(table: Floats) -> Cloud:
    """The distinct rows of `table` (points, columns), in an order that does not depend on the table's."""
    sizes = np.maximum(table.max(axis=0), -table.min(axis=0))
    sizes = np.where(sizes > 0, sizes, 1)
    cells = table / (_RESOLUTION * sizes)
    points = table[one_per_cell(np.rint(cells, out=cells).astype(np.int64))]
    repeats = _rounded_repeats(points, _SINGLE_RESOLUTION * sizes)
    return Cloud(np.delete(points, repeats, axis=0) if len(repeats) else points)


def _rounded_repeats(points: Floats, steps: Floats) -> Ints:
    """The rows within `steps` (columns,) of another. None where points are that dense all over, as on a long curve."""
    direction = np.random.default_rng(0).normal(size=len(steps))
    places = points @ (direction / steps)
    order = places.argsort()
    pairs = np.flatnonzero(np.diff(places[order]) <= 10 * np.abs(direction).sum())  # repeats lie side by side
    gaps = (np.abs(points[order[pairs + 1]] - points[order[pairs]]) / steps).max(axis=1)
    close = pairs[gaps <= 1]
    is_cluster = (close[_MOST_ROUNDINGS - 1 :] - close[: 1 - _MOST_ROUNDINGS] == _MOST_ROUNDINGS - 1).any()
    return close[:0] if is_cluster or np.count_nonzero(gaps <= 10) >= 1.5 * len(close) else order[close + 1]


def reduced_cloud(scores: Floats) -> Cloud | None:
    """The cloud of a wide table's principal scores; None where rows are too close for their precision."""
    cloud = Cloud(scores)
    return cloud if cloud.squared.min() > _CANCELLATION * np.square(scores).sum(axis=1).max() else None


def one_per_cell(cells: Ints) -> Ints:
    """The first index of each distinct row of `cells` (points, columns), told apart by a 64-bit hash."""
    multipliers = np.random.default_rng(0).integers(2**63, size=cells.shape[1]) | 1
    return np.unique(cells @ multipliers, return_index=True)[1]


def _sample(total: int, size: int) -> Ints:
    return np.arange(total) if total <= size else np.sort(np.random.default_rng(0).choice(total, size, replace=False))


def _smallest(block: Floats, count: int) -> tuple[Ints, Floats]:
    """The columns and values of each row's `count` smallest entries, ascending."""
    rows = np.arange(len(block))[:, None]
    groups = block.shape[1] // _GROUP
    if groups <= count:
        columns = block.argsort(axis=1)[:, :count]
    else:  # they lie in the `count` groups with the smallest minima, or in the columns left over
        minima = block[:, : groups * _GROUP].reshape(len(block), _GROUP, groups).min(axis=1)
        chosen = minima.argpartition(count, axis=1)[:, :count, None] + groups * np.arange(_GROUP)
        left_over = np.tile(np.arange(groups * _GROUP, block.shape[1]), (len(block), 1))
        candidates = np.hstack([chosen.reshape(len(block), -1), left_over])
        columns = candidates[rows, block[rows, candidates].argsort(axis=1)[:, :count]]
    return columns, block[rows, columns]
