import numpy as np
import pandas as pd
import pytest

import marketdim
from tests.data import data_file
from tests.markets import made_up_prices

PRICES = made_up_prices(days=140, stocks=12)
DAY = PRICES.index[70]


def shocked(tickers, change):
    """With these returns on DAY in place of the stocks' own."""
    prices = PRICES.copy()
    prices.loc[DAY:, tickers] *= (1 + change) / (prices.loc[DAY, tickers] / prices.shift().loc[DAY, tickers])
    return prices


def test_one_stock_is_named_as_the_cause_when_its_day_enters_and_when_it_leaves():
    prices = shocked(["S005"], -0.23)
    entered, left = (marketdim.explain(prices, day) for day in (DAY, PRICES.index[130]))
    assert "because of one stock: S005 fell 23.0% that day" in entered.summary
    assert entered.change.movers[0] == entered.change.caused_by
    assert f"{DAY.date()} left the window, a day on which S005 alone fell 23.0%" in left.summary


def test_a_movers_effect_is_what_the_count_would_be_without_its_move():
    prices = shocked(["S005"], -0.23)
    change = marketdim.explain(prices, DAY).change
    ordinary = shocked(["S005"], np.expm1(np.log(prices).diff().loc[DAY].median()))
    assert change.movers[0].effect == pytest.approx(
        change.after - marketdim.explain(ordinary, DAY).change.after, abs=1e-4
    )


def test_a_crash_of_all_is_no_one_stocks_doing():
    explanation = marketdim.explain(shocked(list(PRICES), np.linspace(-0.1, -0.14, 12)), DAY)
    assert explanation.change.caused_by is None
    assert "that day's moves: the average stock fell 12.0%" in explanation.summary
    assert all(mover.ticker in explanation.summary for mover in explanation.change.movers[:3])


def test_movers_count_by_weight():
    holdings = {**dict.fromkeys(PRICES, 1), "S001": 0.01, "S005": -1}
    explanation = marketdim.explain(shocked(["S001", "S005"], np.array([-0.3, -0.2])), DAY, holdings=holdings)
    assert explanation.change.caused_by.ticker == "S005"


@pytest.mark.parametrize("after", [dict.fromkeys(PRICES.columns[:5], 1), {**dict.fromkeys(PRICES, 1), "S000": 12}])
def test_a_move_splits_into_the_markets_part_and_the_trades(after):
    books = {PRICES.index[0]: dict.fromkeys(PRICES, 1), DAY: after}
    holdings = pd.DataFrame(
        [(day, *it) for day, book in books.items() for it in book.items()], columns=["date", "ticker", "weight"]
    )
    explanation, untraded = (marketdim.explain(PRICES, DAY, holdings=it) for it in (holdings, dict.fromkeys(PRICES, 1)))
    change = explanation.change
    assert "trades changed what is held" in explanation.summary
    assert change.market + change.trades == pytest.approx(change.after - change.before)
    assert change.trades < -2 and abs(change.market) < 0.2
    assert change.before == untraded.change.before and untraded.change.trades == 0
    assert marketdim.explain(PRICES, PRICES.index[71], holdings=holdings).change.trades == 0


def test_a_stock_that_the_screen_drops_is_no_trade():
    prices = PRICES.copy()
    prices.loc[PRICES.index[64] :, "S003"] = np.nan
    change = marketdim.explain(prices, DAY, members=list(PRICES)).change
    assert change.stocks_removed == ["S003"] and change.trades == 0


def test_every_change_of_the_headline_has_a_cause():
    changes = marketdim.rolling(PRICES, "change_1d")["change_1d"].dropna()
    assert changes.any()
    for day in changes.index[changes != 0]:
        assert "because" in marketdim.explain(PRICES, day).summary


@pytest.mark.parametrize("name", ["AAPL_2000-09-29", "OXY_2020-03-09", "WAL_2023-03-13"])
def test_real_collapses_are_named(name):
    ticker, day = name.split("_")
    explanation = marketdim.explain(pd.read_csv(data_file(f"collapses/{name}.csv")), day)
    assert explanation.change.movers[0].ticker == ticker and ticker in explanation.summary
