"""Whole histories beside plain loops, in CPU time on one core: python -m benchmarks.rolling [pca] [portfolio] [real]

Our side is the whole call of `marketdim.rolling`, from a DataFrame of prices to one of series.
"""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from statistics import median

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import marketdim
from tests.reference.loops import numpy_counts, pandas_portfolio, untidy_prices
from tests.reference.real_data import data_file

ROUNDS = 5
PEER_DATES = 100  # in a round; the loops take as long for each date, so they are timed on a sample
PCA_SHAPES = [(500, 60), (3000, 60), (12, 60), (40, 60), (100, 60), (5000, 60), (500, 20), (500, 250)]
PORTFOLIO_SHAPES = [(40, 60), (12, 60), (100, 60), (40, 20), (40, 250)]
PORTFOLIO_COLUMNS = ["pca_variance", "fast_dimension", "residual_dimension", "bets", "volatility", "regime"]

Peer = Callable[[pd.DataFrame], pd.DataFrame]
Race = tuple[str, Callable[[], pd.DataFrame], Peer, pd.DataFrame, int]


def pca_race(name: str, prices: pd.DataFrame, window: int) -> Race:
    ours = partial(marketdim.rolling, prices, "pca_variance", window=window, kind="market")
    return name, ours, partial(numpy_counts, length=window), prices, window


def real_races() -> Iterator[Race]:
    yield pca_race("PCA, S&P 500 prices", pd.read_parquet(data_file("sp500_clean.parquet")), 60)


def pca_races() -> Iterator[Race]:
    for stocks, window in PCA_SHAPES:
        dates = 500 if window > 60 else 1260
        yield pca_race(f"PCA, {stocks:,} stocks", untidy_prices(window + dates, stocks), window)


def portfolio_races() -> Iterator[Race]:
    for stocks, window in PORTFOLIO_SHAPES:
        prices = untidy_prices(window + 2520, stocks, leavers=False)
        weights = pd.Series(np.random.default_rng(1).uniform(-0.3, 1, stocks), prices.columns)
        ours = partial(marketdim.rolling, prices, PORTFOLIO_COLUMNS, holdings=weights.to_dict(), window=window)
        peer = partial(pandas_portfolio, weights=weights, length=window)
        yield f"Portfolio, {stocks} positions", ours, peer, prices, window


def per_date(work: Callable[[], pd.DataFrame]) -> tuple[float, pd.DataFrame]:
    start = time.process_time()
    table = work()
    return 1000 * (time.process_time() - start) / len(table), table


def report(name: str, ours: Callable[[], pd.DataFrame], peer: Peer, prices: pd.DataFrame, window: int) -> None:
    """Each round times both sides, after one to warm up. The two must agree."""
    rounds = []
    for first in np.linspace(0, len(prices) - window - PEER_DATES, ROUNDS + 1, dtype=int):
        our_time, table = per_date(ours)
        peer_time, expected = per_date(partial(peer, prices[first : first + window + PEER_DATES]))
        valued = table.reindex(expected.index)[expected.columns].dropna()  # the loops withhold no date
        agrees = np.isclose(valued, expected.loc[valued.index], rtol=1e-4)
        assert agrees.mean() > 0.99 and len(valued) > 0.9 * PEER_DATES, f"{name}: the two sides differ"
        rounds.append((our_time, peer_time, peer_time / our_time))
    our_time, peer_time, ratio = map(median, zip(*rounds[1:], strict=True))
    print(f"| {name} | {window} | {our_time:.3f} | {peer_time:.3f} | {ratio:.1f}× |", flush=True)


def main() -> None:
    parts = {"pca": pca_races, "portfolio": portfolio_races, "real": real_races}
    print("| Work | Window | Ours, ms a date | The loop, ms a date | Faster by |\n|---|--:|--:|--:|--:|")
    for part in sys.argv[1:] or parts:
        for race in parts[part]():
            report(*race)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    with threadpool_limits(1):
        main()
