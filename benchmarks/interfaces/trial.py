"""POST /v1/portfolio, beside the loop that an analyst would write."""

import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from timeit import timeit

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.interfaces.timing import YEAR, Shell, header, market, row

ROUNDS = 5


def pandas_loop(prices: pd.DataFrame, weights: pd.Series, window: int = 60) -> pd.DataFrame:
    """The same five series and four percentiles for the last five years, with no screen, regime or positions."""
    prices, rows = prices[weights.index].iloc[-10 * YEAR - window :], {}
    logs, simple, weights = np.log(prices).diff().iloc[1:], prices.pct_change().iloc[1:], weights / weights.abs().sum()
    fading = 0.5 ** (np.arange(window)[::-1] / 20)

    def effective_rank(values: np.ndarray) -> float:
        shares = values**2 / (values**2).sum()
        return np.exp(-(shares * np.log(shares + 1e-300)).sum())

    for end in range(window, len(logs) + 1):
        table, covariance = logs.iloc[end - window : end] * weights, simple.iloc[end - window : end].cov()
        variances, faded = np.linalg.svdvals(table - table.mean()) ** 2, table.mul(fading, axis=0)
        risk = np.sqrt(weights @ covariance @ weights)
        rows[table.index[-1]] = {
            "pca_variance": 1 + variances.cumsum().searchsorted(0.9 * variances.sum()),
            "fast_dimension": effective_rank(np.linalg.svdvals(faded)),
            "residual_dimension": effective_rank(np.linalg.svdvals(faded / np.linalg.norm(faded, axis=0))[1:]),
            "bets": (weights.abs() @ np.sqrt(np.diag(covariance)) / risk) ** 2,
            "volatility": risk * np.sqrt(YEAR),
        }
    series = pd.DataFrame.from_dict(rows, orient="index")
    percentiles = series.drop(columns="volatility").rolling(5 * YEAR, min_periods=1).rank(pct=True)
    return series.join(percentiles, rsuffix="_percentile").iloc[-5 * YEAR :]


def portfolio(folder: Path) -> None:
    header("Positions", "Years stored", "POST", "The loop", "Faster by", "Another request meanwhile, median and worst")
    for years, sizes in ((5, (40,)), (19, (10, 40, 400))):
        shell, prices = Shell(folder, {"MARKETDIM_HOME": str(folder / str(years))}), market(500, years)
        prices.to_parquet(folder / "prices.parquet")
        (folder / "few.csv").write_text("\n".join(["ticker", *prices.columns[:5]]))  # only the prices matter here
        shell.marketdim("import", "prices.parquet", "--universe", "sp500", "--members", "few.csv", "--steps", 1)
        with shell.serving("serve", "--no-scheduler") as (client, _), threadpool_limits(1):
            for size in sizes:
                weights = pd.Series(np.random.default_rng(size).normal(1, 1, size), prices.columns[-size:])

                def post(weights: pd.Series = weights) -> dict:
                    answer = client.post("/v1/portfolio", json={"weights": weights.to_dict()}, timeout=60)
                    return answer.raise_for_status().json()

                def loop(prices: pd.DataFrame = prices, weights: pd.Series = weights) -> pd.DataFrame:
                    return pandas_loop(prices, weights)

                np.testing.assert_allclose(post()["latest"]["bets"], loop()["bets"].iloc[-1], rtol=1e-4)
                rounds = [[timeit(work, number=1) for work in (post, loop)] for _ in range(ROUNDS)]
                ours, theirs = map(median, zip(*rounds, strict=True))
                with ThreadPoolExecutor(1) as pool:
                    posted, waits = pool.submit(post), []
                    while not posted.done():
                        waits.append(1000 * timeit(lambda: client.get("/v1/dimension/latest"), number=1))
                        time.sleep(0.01)
                meanwhile = f"{median(waits):.0f} and {max(waits):.0f} ms"
                row(size, years, f"{ours:.2f} s", f"{theirs:.2f} s", f"{theirs / ours:.1f}×", meanwhile)
