"""The training set: simulated tables' features, with their dimensions."""

from collections.abc import Callable, Iterable
from functools import partial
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
    (300, 1300): (17, 4, 300),
    (1300, MOST_ROWS): (25, 4, 200),
}
_WIDE = 0.03  # the chance that a lot may have five times the columns
_BATCHED_ROWS = 90  # up to which a lot is quicker to measure at once


class Examples(NamedTuple):
    features: Features
    dimensions: Ints


def lot(seed: int, number: int) -> Examples:
    """A few tables with equally many rows. They depend on these two numbers alone."""
    draw = Draws(np.random.PCG64([seed, number]))
    sizes = draw.pick({sizes: odds for sizes, (odds, _, _) in _SIZES.items()})
    rows, (_, count, most_columns) = draw.count(*sizes), _SIZES[sizes]
    most_columns *= 5 if draw.chance(_WIDE) else 1
    return _examples(draw, count, partial(_any_table, draw, rows, most_columns))


def market_lot(seed: int, number: int) -> Examples:
    """Where days outnumber stocks, a stock with much noise of its own is hard to tell from a factor."""
    draw = Draws(np.random.PCG64([seed, number, 1]))
    days = draw.count(40, 1300)
    return _examples(draw, 8, partial(_market, draw, days, 20, draw.pick({60: 2, 200: 2, 500: 1})))


def simulated(seed: int, numbers: range) -> Examples:
    return gathered(lot(seed, number) for number in numbers)


def simulated_markets(seed: int, numbers: range) -> Examples:
    return gathered(market_lot(seed, number) for number in numbers)


def gathered(lots: Iterable[Examples]) -> Examples:
    features, dimensions = zip(*lots, strict=True)
    return Examples(_joined(features), np.concatenate(dimensions))


def _joined(parts: Iterable[Features]) -> Features:
    return Features(*(np.concatenate(each) for each in zip(*parts, strict=True)))


def _examples(draw: Draws, count: int, simulate: Callable[[], tuple[int, Floats]]) -> Examples:
    dimensions: list[int] = []
    scores: list[Floats] = []
    while len(scores) < count:
        dimension, table = simulate()
        table = table - table.mean(axis=0)
        if len(np.unique(table @ draw.normal(size=table.shape[1]))) == len(table):  # else rounding merged rows
            dimensions.append(dimension)
            scores.append(Stack([table], [table.shape[1]]).scores[0])
    if len(table) <= _BATCHED_ROWS:
        axes = max(each.shape[1] for each in scores)
        features = features_of(np.stack([padded(each, axes) for each in scores]))
    else:
        features = _joined(features_of(each[None]) for each in scores)
    compact = features._replace(by_candidate=features.by_candidate.astype(np.float16))
    return Examples(compact, np.minimum(dimensions, features.ceiling).astype(np.int64))


def _any_table(draw: Draws, rows: int, most_columns: int) -> tuple[int, Floats]:
    """A dimension, and a table that has it."""
    if draw.chance(0.27 if rows <= 300 else 0.1):
        return _market(draw, rows, max(min(rows // 2, most_columns // 4, 110), 30), max(most_columns, 400))
    beyond = draw.chance(0.04 if rows <= 300 else 0.01)
    dimension = draw.count(111, 999 if rows <= 300 else 400) if beyond else _dimension(draw)
    return dimension, measured(draw, rows, dimension, most_columns // 2)


def _market(draw: Draws, days: int, most_factors: int, most_stocks: int) -> tuple[int, Floats]:
    factors = draw.count(2, most_factors + 1) - 1
    return factors, market(draw, days, factors, most_stocks)


def _dimension(draw: Draws) -> int:
    return draw.count(2, 31) - 1 if draw.chance(0.45) else draw.count(2, 121) - 1
