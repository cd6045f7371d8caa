"""The headline outlook's record, walk-forward from 2011."""

from typing import NamedTuple

import numpy as np

from marketdim.data.windows import Windows
from marketdim.evaluate import evaluate
from marketdim.forecasting.headline import HORIZONS, outlooks
from marketdim.forecasting.scores import rmse
from marketdim.method import Method
from marketdim.registry import HEADLINE

_CHUNK = 64  # windows


class Record(NamedTuple):
    error: float
    no_change: float
    held: float  # the share of outcomes within their interval
    width: float


def track_record(windows: Windows) -> dict[int, Record]:
    chunks = (windows.select(slice(start, start + _CHUNK)) for start in range(0, len(windows), _CHUNK))
    results = [result for chunk in chunks for result in evaluate(chunk, Method(), ["pca"], with_features=True)]
    headline = np.array([result.values[HEADLINE] for result in results], dtype=float)
    features = np.array([result.features for result in results])
    origins = np.flatnonzero(windows.days >= np.datetime64("2011-01-01"))
    fans = np.array([[(it.value, it.low, it.high) for it in fan] for fan in outlooks(headline, features, origins)])
    records = {}
    for index, horizon in enumerate(HORIZONS):
        value, low, high = fans[:-horizon, index].T
        last, outcome = headline[origins[:-horizon]], headline[origins[horizon:]]
        held = np.mean((low <= outcome) & (outcome <= high))
        records[horizon] = Record(rmse(value - outcome), rmse(last - outcome), held, np.mean(high - low))
    return records
