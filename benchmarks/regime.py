"""The regime's record from 1995 to 2018, beside the same rule on other series: python -m benchmarks.regime"""

import logging
from itertools import product

import numpy as np
import pandas as pd

import marketdim
from tests.reference.real_data import data_file
from tests.reference.regime import long_panel, record, share_of_portfolios_stressed, stressed_by

PORTFOLIOS = 100


def turbulence(prices: pd.DataFrame) -> pd.Series:
    """Kritzman and Li (2010): the squared Mahalanobis distance of the sectors' returns from their last five years."""
    sectors = pd.read_csv(data_file("constituents_current.csv"), index_col="Symbol")["GICS Sector"]
    returns = np.log(prices).diff().T.groupby(sectors).mean().T.dropna()
    distances = {}
    for row in range(250, len(returns)):
        past = returns.to_numpy()[max(row - 1260, 0) : row]
        away = returns.to_numpy()[row] - past.mean(axis=0)
        distances[returns.index[row]] = away @ np.linalg.solve(np.cov(past.T), away)
    return pd.Series(distances)


def table(headings: list[str], rows: list[tuple[str, ...]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (headings, ["---"] * len(headings), *rows))


def main() -> None:
    logging.disable()
    prices = long_panel()
    series = marketdim.rolling(prices, "fast_dimension,pca_variance,volatility,mean_correlation,top_share")
    daily, market = turbulence(prices), np.log(prices).diff().mean(axis=1)
    low_under_stress = {
        "`fast_dimension`": series["fast_dimension"],
        "Headline": series["pca_variance"],
        "Volatility": 1 / series["volatility"],
        "Volatility, faded": np.square(market).ewm(halflife=10).mean() ** -0.5,
        "Mean correlation": 1 / series["mean_correlation"],
        "Absorption ratio": 1 / series["top_share"],
        "Turbulence": 1 / daily,
        "Turbulence, faded": 1 / daily.ewm(halflife=10).mean(),
    }
    records = {name: record(stressed_by(values)) for name, values in low_under_stress.items()}
    rows = [
        (name, f"{it.on_time} of {len(it.lags)}", f"{it.stressed:.1%}", f"{it.caught:.1%}", f"{it.entries:.2f}")
        for name, it in records.items()
    ]
    print(table(["Series", "Onsets by the next close", "Days stressed", "Days over 30 caught", "Entries a year"], rows))
    lags = pd.DataFrame({name: it.lags for name, it in records.items()})
    rows = [(f"{day:%Y-%m-%d}", *("–" if np.isnan(it) else f"{it:.0f}" for it in row)) for day, row in lags.iterrows()]
    print("", table(["Onset", *records], rows), "", sep="\n")
    for panel, day in product(("sp500_clean.parquet", "sp500_yahoo.parquet"), ("2011-08-09", "2015-08-25")):
        share = share_of_portfolios_stressed(panel, day, PORTFOLIOS)
        print(f"{panel}, {day}: {share:.0%} of {PORTFOLIOS} portfolios of 10 are stressed.")


if __name__ == "__main__":
    main()
