"""The headline outlook's record, walk-forward from 2011."""

from typing import NamedTuple

import numpy as np

from marketdim.analysis.context import context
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
    held_under_stress: float
    held_unwidened: float  # from the same dates


def track_record(windows: Windows) -> dict[int, Record]:
    chunks = (windows.select(slice(start, start + _CHUNK)) for start in range(0, len(windows), _CHUNK))
    results = [result for chunk in chunks for result in evaluate(chunk, Method(), ["pca", "fast"], with_features=True)]
    headline = np.array([result.values[HEADLINE] for result in results], dtype=float)
    features = np.array([result.features for result in results])
    origins = np.flatnonzero(windows.days >= np.datetime64("2011-01-01"))
    contexts = context([result.values for result in results], [len(result.used) for result in results])
    stressed = np.array([each["regime"] == "stressed" for each in contexts])
    fans, unwidened = (
        np.array([[(it.value, it.low, it.high) for it in fan] for fan in outlooks(headline, features, origins, mask)])
        for mask in (stressed, None)
    )
    records = {}
    for index, horizon in enumerate(HORIZONS):
        value, low, high = fans[:-horizon, index].T
        last, outcome = headline[origins[:-horizon]], headline[origins[horizon:]]
        held, held_unwidened = (
            (each[:-horizon, index, 1] <= outcome) & (outcome <= each[:-horizon, index, 2])
            for each in (fans, unwidened)
        )
        under_stress = (each[stressed[origins[:-horizon]]].mean() for each in (held, held_unwidened))
        errors = rmse(value - outcome), rmse(last - outcome)
        records[horizon] = Record(*errors, held.mean(), np.mean(high - low), *under_stress)
    return records
