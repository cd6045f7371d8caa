"""The regime's record against VIX, on the real prices."""

from typing import NamedTuple

import numpy as np
import pandas as pd

import marketdim
from marketdim.analysis.context import context
from tests.reference.real_data import data_file

YEARS = slice("1995", "2018")
PANIC, QUIET_DAYS = 30, 60


class Record(NamedTuple):
    lags: pd.Series  # by onset: trading days until `stressed`, 0 if it was by that close, NaN if not within 20
    stressed: float  # the share of days
    caught: float  # the share of the days with VIX over 30
    entries: float  # a year

    @property
    def on_time(self):
        return int((self.lags <= 1).sum())


def long_panel():
    parts = [pd.read_parquet(data_file(name)) for name in ("sp500_early.parquet", "sp500_yahoo.parquet")]
    return parts[1].combine_first(parts[0])


def stressed_by(values):
    """The regime's own rule, on any series that is low under stress."""
    values = values.dropna()
    rows = context([{"fast_dimension": each} for each in values], [500] * len(values))
    return pd.Series([row["regime"] == "stressed" for row in rows], values.index)


def record(stressed):
    vix = pd.read_csv(data_file("vix.csv"), index_col=0, parse_dates=True).iloc[:, -1]
    panic = vix.reindex(stressed.index) > PANIC
    onsets = panic & ~panic.shift(fill_value=False).rolling(QUIET_DAYS, min_periods=1).max().astype(bool)
    lags = {day: np.flatnonzero(stressed[day:].iloc[:21])[:1].tolist() for day in onsets[onsets][YEARS].index}
    entries = stressed & ~stressed.shift(fill_value=False)
    return Record(
        pd.Series({day: lag[0] if lag else np.nan for day, lag in lags.items()}),
        stressed[YEARS].mean(),
        stressed[YEARS][panic[YEARS]].mean(),
        entries[YEARS].sum() / entries[YEARS].index.year.nunique(),
    )


def share_of_portfolios_stressed(panel, day, portfolios, stocks=10):
    """Of random portfolios among the stocks that have every price up to that day."""
    prices = pd.read_parquet(data_file(panel))[:day].iloc[-1500:].dropna(axis=1)
    regimes = [
        marketdim.rolling(prices.sample(stocks, axis=1, random_state=seed), "regime", start=day)["regime"].iloc[-1]
        for seed in range(portfolios)
    ]
    return regimes.count("stressed") / portfolios
