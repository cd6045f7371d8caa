"""The choices of one fit, all made on the past: the chain's lags, inputs and dimension, and whether to trust it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np

from marketdim.arrays import Floats, Ints
from marketdim.forecasting import chain
from marketdim.forecasting.frame import Frame
from marketdim.forecasting.indicators import indicators
from marketdim.forecasting.linear import MAX_LAGS_OF_OTHERS, linear_moves
from marketdim.forecasting.scores import beats, rmse

NO_CHANGE, LINEAR, CHAIN = "no_change", "linear", "chain"
LAGS, OTHERS, INDICATORS = "lags", "lags of all columns", "lags and indicators"
PROBE_LAGS = 6  # in which the series' own dimension is measured
IMPROVEMENT = 0.05  # the fall in error that is worth more inputs or dimensions
_EXACT = 1e-9  # of no change's error: what is left is rounding


@dataclass(frozen=True)
class Design:
    """What the chain is made of, and the evidence for it."""

    takens_range: tuple[int, int]  # q to 2q + 1, for the dimension q of the series by itself
    lags: int
    inputs: str
    components: int
    correlation_dimension: float | None  # of the inputs
    dimension: int  # that, rounded up
    a_posteriori_dimension: int
    errors_by_dimension: dict[int, float]  # on validation, over that of no change

    @property
    def used_dimension(self) -> int:
        return max(self.dimension, self.a_posteriori_dimension)


@dataclass(frozen=True)
class Choice:
    forecaster: str
    design: Design
    validation: dict[str, float]  # each forecaster's error over that of no change


def choose(frame: Frame) -> Choice:
    """Fit on the first three quarters of the known outcomes and judge on the last. A win by luck does not count."""
    split = len(frame.rows) * 3 // 4
    training, validation = frame.rows[: split - frame.horizon + 1], frame.rows[split:]
    moves = frame.moves(validation)
    unit = rmse(moves) or 1.0

    @cache
    def errors(inputs: str, lags: int, dimension: int) -> Floats:
        return chain_moves(frame, inputs, lags, dimension, training, validation) - moves

    design = _design(frame, training, lambda *parts: rmse(errors(*parts)) / unit)
    missed = {
        NO_CHANGE: -moves,
        LINEAR: linear_moves(frame, training, validation) - moves,
        CHAIN: errors(design.inputs, design.lags, design.used_dimension),
    }
    ratios = {name: rmse(each) / unit for name, each in missed.items()}
    skilful = [name for name in (LINEAR, CHAIN) if beats(missed[name], missed[NO_CHANGE], frame.horizon)]
    if CHAIN in skilful and ratios[LINEAR] > _EXACT and beats(missed[CHAIN], missed[LINEAR], frame.horizon):
        return Choice(CHAIN, design, ratios)
    return Choice(LINEAR if skilful and ratios[LINEAR] < ratios[NO_CHANGE] else NO_CHANGE, design, ratios)


def chain_moves(frame: Frame, inputs: str, lags: int, dimension: int, training: Ints, origins: Ints) -> Floats:
    """(origins,) The moves that a chain fitted on `training` forecasts."""
    table, levels, moves = _table(frame, inputs, lags), frame.levels[:, 0], frame.moves(training)
    # A network flattens out far from its centres, so it learns the level or the move, whichever varies less.
    offsets = levels if (levels[training] + moves).std() < moves.std() else np.zeros(len(levels))
    fitted = chain.fit(table[training], moves + offsets[training], dimension, frame.horizon - 1)
    return fitted(table[origins]) - offsets[origins]


def _table(frame: Frame, inputs: str, lags: int) -> Floats:
    if inputs == INDICATORS:
        return np.hstack([frame.lags(lags), *(indicators(column) for column in frame.levels.T)])
    return frame.lags(lags, min(lags, MAX_LAGS_OF_OTHERS) if inputs == OTHERS else 0)


def _design(frame: Frame, training: Ints, error: Callable[[str, int, int], float]) -> Design:
    """`error(inputs, lags, dimension)` is that chain's on validation."""
    own = chain.intrinsic_dimension(frame.lags(PROBE_LAGS)[training])
    fewest, most = own[1], 2 * own[1] + 1

    def best_lags(inputs: str, counts: Iterable[int]) -> int:
        return min(counts, key=lambda count: error(inputs, count, _table(frame, inputs, count).shape[1]))

    recipes = {LAGS: best_lags(LAGS, range(fewest, most + 1))}
    if frame.others:  # they are coordinates of the embedding too, so fewer lags of each may do
        recipes[OTHERS] = best_lags(OTHERS, [*range(1, MAX_LAGS_OF_OTHERS + 1), recipes[LAGS]])
    if frame.has_indicators:
        recipes[INDICATORS] = recipes[LAGS]
    candidates = []
    for inputs, lags in recipes.items():
        table = _table(frame, inputs, lags)[training]
        components = chain.principal_map(table)(table[:1]).shape[1]
        estimate, dimension = own if inputs == LAGS else chain.intrinsic_dimension(table)
        dimension = min(dimension, components)
        # Takens' theorem also bounds the dimensions that it can take to embed the inputs.
        largest = min(components, 2 * dimension + 1)
        tried = {largest: error(inputs, lags, largest)}
        for size in range(dimension, largest):
            tried[size] = error(inputs, lags, size)
            if (1 - IMPROVEMENT) * tried[size] <= tried[largest]:
                break
        handicap = 1 if inputs == LAGS else 1 / (1 - IMPROVEMENT)
        candidates.append((handicap * min(tried.values()), inputs, components, estimate, dimension, tried))
    _, inputs, components, estimate, dimension, tried = min(candidates, key=lambda each: each[0])
    good_enough = min(tried.values()) / (1 - IMPROVEMENT)
    while (smallest := min(tried)) > 1 and tried[smallest] <= good_enough:
        tried[smallest - 1] = error(inputs, recipes[inputs], smallest - 1)
    a_posteriori = min(size for size, each in tried.items() if each <= good_enough)
    return Design(
        (fewest, most),
        recipes[inputs],
        inputs,
        components,
        estimate,
        dimension,
        a_posteriori,
        dict(sorted(tried.items())),
    )
