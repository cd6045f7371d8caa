"""ALFA splits 3 for 2 on the tenth day, and LOW really halves on the twentieth."""

import numpy as np
import pandas as pd
import pytest

from tests.app.files.test_prices import assert_same, read


@pytest.fixture
def prices(prices):
    prices = prices.set_axis(["ALFA", "LOW", "NA", "TRUE"], axis=1)
    prices.iloc[20:, 1] /= 2
    return prices


def factors(prices):
    table = prices * 0 + 1
    table.iloc[:10, 0] = 1.5
    return table


def events(prices, split=1.5, none=1.0):
    table = pd.DataFrame(none, prices.index, prices.columns, dtype=object)
    table.iloc[10, 0] = split
    return table


BESIDE = {
    "Stock Splits": lambda p: events(p, none=0),
    "split_ratio": events,
    "splitFactor": events,
    "split_coefficient": events,
    "Split": lambda p: events(p, "3:2", ""),
    "Splits": lambda p: events(p, "3-for-2", "-"),
    "split factor": lambda p: 1 / factors(p),
    "CFACPR": factors,
    "ajexdi": factors,
    "RET": lambda p: p.pct_change().astype(object).fillna("C"),
    "Return": lambda p: p.pct_change() * 100,
    "Log Return": lambda p: np.log(p).diff(),
    "Change %": lambda p: p.pct_change().map("{:.6%}".format, na_action="ignore"),
}
LAYOUTS = {
    "long": lambda table: {"all.csv": table.stack()},
    "stacked": lambda table: {"all.csv": table},
    "joined": lambda table: {"all.csv": table.set_axis([f"{b}_{a}" for a, b in table.columns], axis=1)},
    "bare tickers": lambda table: {
        "all.csv": table.set_axis([f"{b} {a}".removesuffix(" Close") for a, b in table.columns], axis=1)
    },
    "by stock": lambda table: {f"{name}.csv": table.xs(name, axis=1, level=1) for name in table["Close"]},
    "by day": lambda table: {f"{day:%F}.csv": table.loc[[day]].stack() for day in table.index},
}


def saved(write, layout, columns):
    table = pd.concat(columns, axis=1, names=["Field", "Ticker"])
    return read(*(write(part.to_csv(), name) for name, part in LAYOUTS[layout](table).items()))


@pytest.mark.parametrize("heading", BESIDE)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_split_is_taken_out(prices, write, layout, heading):
    panel = saved(write, layout, {"Close": prices * factors(prices), heading: BESIDE[heading](prices)})
    assert_same(panel, prices)
    assert panel.from_prices


@pytest.mark.parametrize("heading", ["Stock Splits", "CFACPR", "RET"])
def test_adjusted_prices_stay_and_a_real_fall_is_confirmed(prices, write, heading):
    panel = saved(write, "long", {"Close": prices, heading: BESIDE[heading](prices)})
    assert_same(panel, prices)
    assert list(panel.confirmed) == [("LOW", prices.index[20].date())]


@pytest.mark.parametrize(
    ("heading", "column"),
    [
        ("Return", lambda p: p.pct_change().shift(-1)),
        ("Return", lambda p: p / p.iloc[0] - 1),
        ("Change", lambda p: p.diff()),
        ("Return", lambda p: p.pct_change().astype(object).fillna("see note")),
    ],
)
def test_other_columns_are_no_evidence(prices, write, heading, column):
    panel = saved(write, "long", {"Close": prices, heading: column(prices)})
    assert_same(panel, prices)
    assert not panel.confirmed
