"""From a table's features to a probability for each dimension. The same code runs on NumPy and, to train, on torch.

A trunk reads the whole table and places a bell over the logarithm of the dimension. A small judge, the same for every
candidate, then weighs the evidence that the spectra end just there, so a clear gap gives a sharp answer.
"""

from collections.abc import Callable, Mapping
from functools import cache
from importlib.resources import files
from types import ModuleType
from typing import Any

import numpy as np

from marketdim.arrays import Floats
from marketdim.learned.features import Features
from marketdim.learned.spectra import CANDIDATES

WEIGHTS = files("marketdim.learned") / "weights.npz"
# A class for each dimension up to CANDIDATES, and a few wide ones by which it recognises a higher dimension.
EDGES = np.array([*np.arange(CANDIDATES + 1) + 0.5, 110.5, 125.5, 150.5, 200.5, 300.5, 500.5, 1000.5], np.float32)
GLIMPSED = [0, 1, 2, 3, 5, 8, 13, 21, 39]  # the candidates whose evidence the trunk sees too
_HIGHEST = 1.1 * CANDIDATES  # so that a true 100 may read a little high
_LOG_CLASSES = np.log(EDGES[:-1] + EDGES[1:]) - np.log(np.float32(2))


def trunk_inputs(features: Any, xp: ModuleType = np) -> Any:
    glimpses = features.by_candidate[:, GLIMPSED]
    return xp.concatenate([features.overall, glimpses.reshape(len(glimpses), -1)], axis=1)


def logits(
    weights: Mapping[str, Any], features: Any, xp: ModuleType = np, dropout: Callable[[Any], Any] = lambda it: it
) -> Any:
    """(tables, classes) `features` are Features, of the arrays of `xp`."""

    def layer(name: str, inputs: Any) -> Any:
        return inputs @ weights[name] + weights[f"{name}_bias"]

    def relu(values: Any) -> Any:
        return values.clip(min=0) if xp is np else values.relu()

    # Each table is a matrix of one row, since BLAS would round a row differently among others.
    hidden = ((trunk_inputs(features, xp) - weights["mean"]) / weights["deviation"]).clip(-6, 6)[:, None]
    hidden = dropout(relu(layer("first", hidden)))
    for name in ("second", "third"):
        hidden = hidden + layer(f"{name}_out", dropout(relu(layer(name, hidden))))
    bell = layer("bell", hidden)[:, 0]
    away = (xp.asarray(_LOG_CLASSES) - 2 - bell[:, :1]) * xp.exp(1 + bell[:, 1:].clip(-3, 3))
    prior = layer("classes", hidden)[:, 0] - 2.5 * xp.log1p(away * away / 4)

    place = xp.tanh(away[:, :CANDIDATES, None] / 3)
    size = xp.broadcast_to(xp.asarray(_LOG_CLASSES[:CANDIDATES, None] - 2), place.shape)
    evidence = xp.concatenate([features.by_candidate, place, size], axis=2)
    judged = relu(evidence @ weights["evidence"] + layer("context", hidden))
    verdicts = (relu(layer("judge", judged)) * layer("verdict", hidden)).sum(axis=2)
    total = xp.concatenate([prior[:, :CANDIDATES] + verdicts, prior[:, CANDIDATES:]], axis=1)
    return xp.where(xp.asarray(EDGES[:-1]) < features.ceiling[:, None], total, -1e4)


def answers(weights: Mapping[str, Floats], features: Features) -> Floats:
    """(tables, 3) The estimate and the ends of its 80% interval; NaN where the dimension is likely out of range."""
    scores = logits(weights, features).astype(np.float64)
    found = []
    for odds in np.exp(scores - scores.max(axis=1, keepdims=True)):
        low, median, high = _quantiles(odds, [0.1, 0.5, 0.9])
        # The median has the least absolute error, and that of odds / d the least relative error. This lies between.
        [estimate] = _quantiles(odds * np.exp(-_LOG_CLASSES / 2), [0.5])
        found.append([max(estimate, low), low, high] if median <= _HIGHEST else [np.nan] * 3)
    return np.clip(found, 1, features.ceiling[:, None])


def _quantiles(odds: Floats, levels: list[float]) -> Floats:
    """With each class's probability spread evenly between its edges."""
    return np.interp(levels, np.append(0, odds.cumsum() / odds.sum()), EDGES)


@cache
def shipped_weights() -> dict[str, Floats]:
    with WEIGHTS.open("rb") as file, np.load(file, allow_pickle=False) as stored:
        return {name: stored[name].astype(np.float32) for name in stored}
