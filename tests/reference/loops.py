"""Whole histories as an analyst would script them, one window at a time: peers of the benchmarks, and test oracles."""

import numpy as np
import pandas as pd


def untidy_prices(days: int, stocks: int, leavers: bool = True) -> pd.DataFrame:
    """One price in 2,000 is missing. With `leavers`, a tenth of the stocks list late or leave early."""
    random = np.random.default_rng(0)
    returns = random.normal(size=(days, 5)) @ random.normal(size=(5, stocks)) / 200
    prices = 50 * np.exp(np.cumsum(returns + random.standard_t(4, (days, stocks)) / 100, axis=0))
    prices[random.random(prices.shape) < 1 / 2000] = np.nan
    for stock in range(10, stocks * leavers, 10):
        day = random.integers(days)
        prices[slice(day) if stock % 20 else slice(day, None), stock] = np.nan
    return pd.DataFrame(prices, pd.bdate_range("2010-01-04", periods=days), [f"S{it:04}" for it in range(stocks)])


def variance_count(singular_values):
    variances = np.cumsum(singular_values**2)
    return np.searchsorted(variances, 0.9 * variances[-1]) + 1


def effective_rank(singular_values):
    shares = singular_values**2 / np.sum(singular_values**2)
    return np.exp(-shares @ np.log(np.maximum(shares, 1e-300)))


def numpy_counts(prices: pd.DataFrame, length: int) -> pd.DataFrame:
    """A market's headline: screen, centre, `svd`. It avoids NumPy's NaN-aware functions, which are slower."""
    returns, counts = np.diff(np.log(prices.to_numpy()), axis=0), []
    for end in range(length, len(returns) + 1):
        window = returns[end - length : end]
        window = window[:, (np.isnan(window).sum(axis=0) <= length / 10) & ((window == 0).sum(axis=0) < length / 2)]
        known = ~np.isnan(window)
        known_days = known.sum(axis=0)
        centred = np.where(known, window - np.where(known, window, 0).sum(axis=0) / known_days, 0)
        spread = np.sqrt((centred**2).sum(axis=0) / (known_days - 1))
        table = centred[:, spread <= 5 * max(np.median(spread), 0.01)]
        counts.append(variance_count(np.linalg.svd(table, compute_uv=False)))
    return pd.DataFrame({"pca_variance": counts}, prices.index[length:])


def pandas_portfolio(prices: pd.DataFrame, weights: pd.Series, length: int) -> pd.DataFrame:
    """A portfolio's five series. It neither looks for splits nor judges a regime."""
    returns, rows = np.log(prices).diff()[1:], []
    fading = 0.5 ** (np.arange(length)[::-1] / 20)
    for end in range(length, len(returns) + 1):
        window = returns.iloc[end - length : end]
        window = window.loc[:, (window.isna().mean() <= 0.1) & ((window == 0).mean() < 0.5)]
        held = weights[window.columns] / weights[window.columns].abs().sum()
        faded, simple = window.fillna(0).mul(fading, axis=0), np.expm1(window)
        simple = (simple - simple.mean()).fillna(0)
        risk = (simple @ held).std()
        tables = (window - window.mean()).fillna(0) * held, faded * held, faded / np.linalg.norm(faded, axis=0)
        centred, fast, units = (np.linalg.svd(table, compute_uv=False) for table in tables)
        rows.append(
            {
                "pca_variance": variance_count(centred),
                "fast_dimension": effective_rank(fast),
                "residual_dimension": effective_rank(units[1:]),
                "bets": (simple.std() @ held.abs() / risk) ** 2,
                "volatility": risk * np.sqrt(252),
            }
        )
    return pd.DataFrame(rows, returns.index[length - 1 :])
