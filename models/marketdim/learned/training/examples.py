"""The training set: simulated tables' features, with their dimensions."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from marketdim.arrays import Floats, Ints
from marketdim.geometry.stack import Stack
from marketdim.learned.features import FEWEST_ROWS, MOST_ROWS, Features, features_of
from marketdim.learned.spectra import padded
from marketdim.learned.training.draws import Draws
from marketdim.learned.training.tables import market, measured

# Rows -> (odds, tables in a lot, most columns). Large tables cost more, so there are fewer.
_SIZES = {
    (FEWEST_ROWS, 45): (10, 16, 1000),
    (45, 90): (28, 16, 1000),
    (90, 300): (16, 8, 600),
    (300, 1300): (17, 4, 200),
    (1300, MOST_ROWS): (25, 4, 120),
}
_WIDE = 0.03  # the chance that a lot may have five times the columns


class Examples(NamedTuple):
    features: Features
    dimensions: Ints


def lot(seed: int, number: int) -> Examples:
    """A few tables with equally many rows. They depend on these two numbers alone."""
    draw = Draws(np.random.PCG64([seed, number]))
    sizes = draw.pick({sizes: odds for sizes, (odds, _, _) in _SIZES.items()})
    rows, (_, count, most_columns) = draw.count(*sizes), _SIZES[sizes]
    most_columns *= 5 if draw.chance(_WIDE) else 1
    dimensions, scores = zip(*(_example(draw, rows, most_columns) for _ in range(count)), strict=True)
    if rows <= 90:
        axes = max(each.shape[1] for each in scores)
        parts = [features_of(np.stack([padded(each, axes) for each in scores]))]
    else:
        parts = [features_of(each[None]) for each in scores]
    features = _joined(parts)
    compact = features._replace(by_candidate=features.by_candidate.astype(np.float16))
    return Examples(compact, np.minimum(dimensions, features.ceiling).astype(np.int64))


def gathered(lots: Iterable[Examples]) -> Examples:
    features, dimensions = zip(*lots, strict=True)
    return Examples(_joined(features), np.concatenate(dimensions))


def _joined(parts: Iterable[Features]) -> Features:
    return Features(*(np.concatenate(each) for each in zip(*parts, strict=True)))


def _example(draw: Draws, rows: int, most_columns: int) -> tuple[int, Floats]:
    """A dimension, and the principal scores of a table that has it."""
    while True:
        if draw.chance(0.27 if rows <= 300 else 0.1):
            dimension = draw.count(2, max(min(rows // 2, most_columns // 4, 110), 30) + 1) - 1
            table = market(draw, rows, dimension, most_columns)
        else:
            beyond = draw.chance(0.04 if rows <= 300 else 0.01)
            dimension = draw.count(111, 999 if rows <= 300 else 400) if beyond else _dimension(draw)
            table = measured(draw, rows, dimension, most_columns)
        table = table - table.mean(axis=0)
        if len(np.unique(table @ draw.normal(size=table.shape[1]))) == rows:  # else rounding or a fold merged rows
            return dimension, Stack([table], [table.shape[1]]).scores[0]


def _dimension(draw: Draws) -> int:
    return draw.count(2, 31) - 1 if draw.chance(0.45) else draw.count(2, 121) - 1
