"""The headline outlook's record on the clean panel, walk-forward over 2011 to 2018."""

from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from marketdim.data.windows import Windows
from marketdim.evaluate import evaluate
from marketdim.forecasting.headline import HORIZONS, outlooks
from marketdim.forecasting.scores import rmse
from marketdim.method import Method
from marketdim.registry import HEADLINE
from tests.reference.real_data import data_file, real_windows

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


def main() -> None:
    records = track_record(real_windows(data_file("sp500_clean.parquet"), data_file("members.csv")))
    print("Targets at 10 days: a ratio of at most 0.78, and 75% to 85% held.\n")
    print("| Days ahead | RMSE | No change | Ratio | Held by the 80% interval | Its mean width |")
    print("|---|---|---|---|---|---|")
    for horizon, (error, no_change, held, width) in records.items():
        print(f"| {horizon} | {error:.2f} | {no_change:.2f} | {error / no_change:.3f} | {held:.1%} | {width:.1f} |")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
