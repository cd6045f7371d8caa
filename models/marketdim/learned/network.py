"""From a table's features to a probability for each dimension. The same code runs on NumPy and, to train, on torch.

A trunk reads the whole table and places a bell over the logarithm of the dimension. A small judge, the same for every
candidate, then weighs the evidence that the spectra end just there, so a clear gap gives a sharp answer.
"""

from collections.abc import Mapping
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
_LOG_CLASSES = np.log(EDGES[:-1] + EDGES[1:]) - np.log(np.float32(2))


def trunk_inputs(features: Any, xp: ModuleType = np) -> Any:
    glimpses = features.by_candidate[:, GLIMPSED]
    return xp.concatenate([features.overall, glimpses.reshape(len(glimpses), -1)], axis=1)


def logits(weights: Mapping[str, Any], features: Any, xp: ModuleType = np) -> Any:
    """(tables, classes) `features` are Features, of the arrays of `xp`."""

    def layer(name: str, inputs: Any) -> Any:
        return inputs @ weights[name] + weights[f"{name}_bias"]

    def relu(values: Any) -> Any:
        return values.clip(min=0) if xp is np else values.relu()

    # Each table is a matrix of one row, since BLAS would round a row differently among others.
    hidden = ((trunk_inputs(features, xp) - weights["mean"]) / weights["deviation"]).clip(-6, 6)[:, None]
    hidden = relu(layer("first", hidden))
    for name in ("second", "third"):
        hidden = hidden + layer(f"{name}_out", relu(layer(name, hidden)))
    bell = layer("bell", hidden)[:, 0]
    away = (xp.asarray(_LOG_CLASSES) - 2 - bell[:, :1]) * xp.exp(1 + bell[:, 1:].clip(-3, 3))
    prior = layer("classes", hidden)[:, 0] - 2.5 * xp.log1p(away * away / 4)

    place = xp.tanh(away[:, :CANDIDATES, None] / 3)
    judged = features.by_candidate @ weights["evidence"] + layer("context", hidden)
    judged = relu(judged + place * weights["place"] + xp.asarray(_LOG_CLASSES[:CANDIDATES, None]) * weights["size"])
    verdicts = (relu(layer("judge", judged)) @ layer("verdict", hidden).swapaxes(1, 2))[..., 0]
    total = xp.concatenate([prior[:, :CANDIDATES] + verdicts, prior[:, CANDIDATES:]], axis=1)
    return xp.where(xp.asarray(EDGES[:-1]) < features.ceiling[:, None], total, -1e4)


def quantiles(weights: Mapping[str, Floats], features: Features, levels: tuple[float, ...]) -> Floats:
    """(tables, levels) Of the dimension, with each class's probability spread evenly between its edges."""
    scores = logits(weights, features).astype(np.float64) / weights["temperature"]
    sums = np.cumsum(np.exp(scores - scores.max(axis=1, keepdims=True)), axis=1)
    found = np.array([np.interp(levels, np.append(0, each / each[-1]), EDGES) for each in sums])
    return found.clip(1, features.ceiling[:, None])


@cache
def shipped_weights() -> dict[str, Floats]:
    with WEIGHTS.open("rb") as file, np.load(file, allow_pickle=False) as stored:
        return {name: stored[name].astype(np.float32) for name in stored}
