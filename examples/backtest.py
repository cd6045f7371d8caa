"""Backtest a rule on simulated prices: hold half as much while the dimension is unusually low.

It needs only the library. For a real test, put your own table in place of `simulated_prices()`.
"""

import numpy as np
import pandas as pd

import marketdim

LOW_PERCENTILE = 20
COST = 0.0005  # of each trade's value
YEAR = 252


def simulated_prices(days: int = 8 * YEAR, stocks: int = 60, seed: int = 0) -> pd.DataFrame:
    """One market factor, whose volatility triples for half a year in every two. The drift never changes."""
    random = np.random.default_rng(seed)
    stressed = np.arange(days) % (2 * YEAR) >= 1.5 * YEAR
    market = random.normal(0.0003, np.where(stressed, 0.021, 0.007))
    returns = np.outer(market, random.uniform(0.6, 1.4, stocks)) + random.normal(0, 0.012, (days, stocks))
    dates = pd.bdate_range("2015-01-01", periods=days)
    return pd.DataFrame(100 * np.cumprod(1 + returns, axis=0), dates).add_prefix("S")


def backtest(prices: pd.DataFrame) -> pd.DataFrame:
    """The daily returns of holding all stocks in equal parts, and of the rule."""
    percentile = marketdim.rolling(prices, "percentile")["percentile"].dropna()
    market = prices.pct_change().mean(axis=1)
    wanted = pd.Series(np.where(percentile < LOW_PERCENTILE, 0.5, 1.0), percentile.index)
    # A date's value is known after its close. The trade is at the next close, and earns from the day after that.
    held = wanted.reindex(market.index).ffill().shift(2)
    return pd.DataFrame({"hold": market, "rule": held * market - COST * held.diff().abs()}).dropna()


def scores(returns: pd.DataFrame) -> pd.DataFrame:
    wealth = (1 + returns).cumprod()
    return pd.DataFrame(
        {
            "yearly return": wealth.iloc[-1] ** (YEAR / len(returns)) - 1,
            "volatility": returns.std() * YEAR**0.5,
            "worst drawdown": (wealth / wealth.cummax().clip(lower=1) - 1).min(),
        }
    )


if __name__ == "__main__":
    print(scores(backtest(simulated_prices())).to_string(float_format="{:.1%}".format))
