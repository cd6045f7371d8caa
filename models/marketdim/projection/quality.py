"""How well a map keeps neighbourhoods: Venna and Kaski's two measures, which are 1 at best and about 0.5 by chance."""

from dataclasses import dataclass

import numpy as np

from marketdim.arrays import Floats, Ints
from marketdim.projection.points import distances

NEIGHBOURS = 10
_MAX_CELLS = 10_000_000  # pairs compared: every point is scored up to 3,162, and a sample beyond
_MIN_SCORED = 200
_BLOCK_CELLS = 500_000
_TIE = 1e-7


@dataclass(frozen=True)
class Quality:
    trustworthiness: float  # falls when neighbours on the map are strangers in the data
    continuity: float  # falls when neighbours in the data are parted on the map
    neighbours: int
    scored: int  # points


def quality(points: Floats, placed: Floats, scored: Ints | None = None) -> Quality:
    """Of three or more points and their places. The `scored` rows' neighbours are ranked among all rows."""
    total = len(points)
    neighbours = min(NEIGHBOURS, (total - 1) // 2)
    if scored is None:
        scored = np.random.default_rng(0).permutation(total)[: max(_MAX_CELLS // total, _MIN_SCORED)]
    points, excess = points - points.mean(axis=0), np.zeros(2)
    for rows in np.array_split(scored, -(-len(scored) // max(_BLOCK_CELLS // total, 20))):
        before, after = distances(points[rows], points), distances(placed[rows], placed)
        before[np.arange(len(rows)), rows] = after[np.arange(len(rows)), rows] = np.inf
        excess += _excess_rank(after, before, neighbours), _excess_rank(before, after, neighbours)
    trustworthiness, continuity = 1 - 2 * excess / (len(scored) * neighbours * (2 * total - 3 * neighbours - 1))
    return Quality(float(trustworthiness), float(continuity), neighbours, len(scored))


def _excess_rank(choosing: Floats, ranking: Floats, neighbours: int) -> int:
    """How far beyond `neighbours` the nearest by one set of distances rank by the other, summed. Ties rank first."""
    chosen = np.argpartition(choosing, neighbours - 1, axis=1)[:, :neighbours]
    limits = np.take_along_axis(ranking, chosen, axis=1) * (1 - _TIE)
    ranks = [np.sort(row[row < own.max()]).searchsorted(own) + 1 for row, own in zip(ranking, limits, strict=True)]
    return int(np.maximum(np.array(ranks) - neighbours, 0).sum())
