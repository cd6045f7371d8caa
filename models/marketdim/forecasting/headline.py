"""The headline's outlook: a linear model of its change, refitted at every origin on the outcomes known by then."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from marketdim.arrays import Floats, Ints, Mask
from marketdim.forecasting.features import DRIFT, HORIZONS, RECENT, STAYING, WHOLE

__all__ = ["COVERAGE", "HORIZONS", "MIN_HISTORY", "Outlook", "outlooks"]

COVERAGE = 0.8
MIN_OUTCOMES = 60  # before the first fit
MIN_ERRORS = 40  # before the first interval
ERROR_MEMORY = 500  # the latest forecasts whose errors set the interval
STRESS_WIDENING = 1.25  # stress is rare among those forecasts, and its errors are larger
MIN_HISTORY = MIN_OUTCOMES + MIN_ERRORS + 2 * max(HORIZONS) - 1  # dates, the origin included


@dataclass(frozen=True)
class Outlook:
    """The headline expected `horizon` dates ahead, and its 80% interval."""

    horizon: int
    value: float
    low: float
    high: float


def outlooks(headline: Floats, features: Floats, origins: Ints, stressed: Mask | None = None) -> list[list[Outlook]]:
    """For each origin (a row index), one outlook per horizon, or none before MIN_HISTORY dates.

    `headline` is (dates,) and `features` (dates, k), from `marketdim.forecasting.features`; both are finite.
    `stressed` (dates,) is where the regime was that. An outlook depends on the rows up to its origin and on nothing
    else, the other origins included.
    """
    ready = sorted({int(origin) for origin in origins if origin >= MIN_HISTORY - 1})
    found: dict[int, list[Outlook]] = {origin: [] for origin in ready}
    if ready:
        headline, features = (np.asarray(rows[: ready[-1] + 1], dtype=np.float64) for rows in (headline, features))
        widening = np.where(False if stressed is None else stressed[ready], STRESS_WIDENING, 1)
        for horizon in HORIZONS:
            fans = _fans(headline, features, horizon, np.array(ready), widening)
            for origin, fan in zip(ready, fans.tolist(), strict=True):
                found[origin].append(Outlook(horizon, *fan))
    return [found.get(int(origin), []) for origin in origins]


def _fans(headline: Floats, features: Floats, horizon: int, origins: Ints, widening: Floats) -> Floats:
    """(origins, 3) Value, low and high. The interval adds the quantiles of the model's own past errors."""
    first = max(MIN_OUTCOMES + horizon - 1, int(origins[0]) - horizon - ERROR_MEMORY + 1)
    values = np.maximum(headline[first:] + _expected_changes(headline, features, horizon, first), 1)
    errors = headline[first + horizon :] - values[:-horizon]
    newest = origins - horizon - first
    padded = np.concatenate([np.full(ERROR_MEMORY - 1, np.inf), errors])
    ranked = np.sort(sliding_window_view(padded, ERROR_MEMORY)[newest], axis=1)
    known = np.minimum(newest + 1, ERROR_MEMORY)
    outside = np.rint((known + 1) * (1 - COVERAGE) / 2).astype(int)
    value, rows = values[origins - first], np.arange(len(origins))
    low, high = value + widening * ranked[rows, [outside - 1, known - outside]]
    # The outcome is a count, so an interval must hold at least the nearest whole number.
    low, high = np.minimum(low, np.minimum(value, value.round())), np.maximum(high, np.maximum(value, value.round()))
    return np.column_stack([value, np.maximum(low, 1), high])


def _expected_changes(headline: Floats, features: Floats, horizon: int, first: int) -> Floats:
    """(dates - first,) Ridge regression from running sums, with no trend: average inputs mean no change."""
    whole = features[:, WHOLE]
    staying = features[:, STAYING + HORIZONS.index(horizon)]
    inputs = np.column_stack([whole - headline, staying - whole, whole, features[:, RECENT], features[:, DRIFT]])
    table = np.column_stack([inputs[:-horizon], headline[horizon:] - headline[:-horizon]])
    known = slice(first - horizon, None)  # an origin knows the outcomes of the dates `horizon` or more before it
    counts = np.arange(1, len(table) + 1)[known, None]
    means = np.cumsum(table, axis=0)[known] / counts
    moments = np.cumsum(table[:, :, None] * table[:, None, :], axis=0)[known] / counts[:, :, None]
    covariances = moments - means[:, :, None] * means[:, None, :]
    normal, diagonal = covariances[:, :-1, :-1], np.arange(inputs.shape[1])
    # Outcomes overlap, so `horizon` of them are worth one; the prior of no change weighs as much as one more.
    normal[:, diagonal, diagonal] = normal[:, diagonal, diagonal] * (1 + horizon / counts) + 1e-4
    slopes = np.linalg.solve(normal, covariances[:, :-1, -1:])[:, :, 0]
    return ((inputs[first:] - means[:, :-1]) * slopes).sum(axis=1)
