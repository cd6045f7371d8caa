"""A portfolio's series, risk shares and clusters, against plain NumPy and skfolio."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import entropy

import marketdim
from marketdim.errors import MarketdimError
from tests.data import data_file
from tests.markets import made_up_prices

PRICES = made_up_prices(days=90, stocks=12)
WEIGHTS = pd.Series(np.random.default_rng(3).normal(0.4, 1, 12), PRICES.columns)
SERIES = [
    "pca_variance",
    "effective_rank",
    "fast_dimension",
    "residual_dimension",
    "mean_correlation",
    "bets",
    "volatility",
]


def last_window(prices, day=None):
    return prices[:day].pct_change()[-60:]


def plain_risk(prices, weights, day=None):
    """Volatility, bets and the risk shares."""
    w = weights / weights.abs().sum()
    covariance = np.cov(last_window(prices[w.index], day), rowvar=False)
    variance = w @ covariance @ w
    bets = (w.abs() @ np.sqrt(covariance.diagonal())) ** 2 / variance
    return np.sqrt(252 * variance), bets, w * (covariance @ w) / variance


def plain_fast(prices, weights, half_life=10):
    """The fast and the residual dimension."""
    table = np.log1p(last_window(prices).to_numpy()) * 0.5 ** (np.arange(59, -1, -1)[:, None] / (2 * half_life))
    weighted, units = (
        np.linalg.svd(it, compute_uv=False) for it in (table * weights, table / np.linalg.norm(table, axis=0))
    )
    return [np.exp(entropy(weighted**2)), np.exp(entropy(units[1:] ** 2))]


def shares(prices, holdings, day=None):
    return marketdim.positions(prices, holdings, day).set_index("ticker")


@pytest.mark.parametrize("weights", [WEIGHTS, WEIGHTS.abs(), -WEIGHTS.abs(), WEIGHTS * ([300] + [1] * 11)])
@pytest.mark.parametrize("day", ["2024-04-01", "2024-05-08"])
def test_volatility_bets_and_risk_shares_against_numpy(weights, day):
    volatility, bets, risk_shares = plain_risk(PRICES, weights, day)
    row = marketdim.rolling(PRICES, ["volatility", "bets"], holdings=weights).loc[day]
    assert row.tolist() == pytest.approx([volatility, bets], rel=1e-4)
    found = shares(PRICES, weights, day)
    assert found["risk_share"].to_dict() == pytest.approx(risk_shares.to_dict(), abs=1e-5)
    assert found["weight"].to_dict() == pytest.approx((weights / weights.abs().sum()).to_dict(), rel=1e-4)
    assert found["risk_share"].is_monotonic_decreasing


def test_risk_shares_against_skfolio():
    from skfolio import Portfolio, RiskMeasure

    book = Portfolio(last_window(PRICES), weights=(WEIGHTS / WEIGHTS.abs().sum()).to_numpy())
    theirs = book.contribution(RiskMeasure.STANDARD_DEVIATION) / book.standard_deviation
    assert shares(PRICES, WEIGHTS)["risk_share"][PRICES.columns].tolist() == pytest.approx(theirs, abs=1e-4)
    assert min(theirs) < 0


def test_without_holdings_bets_weigh_equally():
    expected = plain_risk(PRICES, pd.Series(1, PRICES.columns))[1]
    assert marketdim.rolling(PRICES, "bets")["bets"].iloc[-1] == pytest.approx(expected, rel=1e-4)


def test_money_adds_in_simple_returns():
    prices = pd.read_csv(data_file("collapses/OXY_2020-03-09.csv"), index_col=0, parse_dates=True)
    weights = pd.Series(0.7 / 11, prices.columns).where(prices.columns != "OXY", -0.3)
    row = marketdim.rolling(prices, ["volatility", "bets"], holdings=weights).loc["2020-03-09"]
    assert row.tolist() == pytest.approx(plain_risk(prices, weights, "2020-03-09")[:2], rel=1e-4)


@pytest.mark.parametrize(("stocks", "half_life"), [(5, 10), (12, 3), (90, 10)])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_fast_and_residual_dimensions_against_an_svd(stocks, half_life, is_weighted):
    prices = made_up_prices(days=64, stocks=stocks)
    weights = np.linspace(-1, 3.3, stocks) if is_weighted else np.ones(stocks)
    holdings = pd.Series(weights, prices.columns) if is_weighted else None
    table = marketdim.rolling(prices, ["fast_dimension", "residual_dimension"], holdings=holdings, half_life=half_life)
    assert table.iloc[-1].tolist() == pytest.approx(plain_fast(prices, weights, half_life), rel=1e-4)


def test_fast_and_residual_dimensions_of_the_index_match_the_prototype():
    prices, members = pd.read_parquet(data_file("sp500_clean.parquet")), pd.read_csv(data_file("members.csv"))
    for day, values in {"2008-10-15": [5.43, 17.03], "2011-08-08": [3.41, 23.54], "2017-06-30": [22.46, 28.28]}.items():
        table = marketdim.rolling(
            prices[:day][-70:], ["fast_dimension", "residual_dimension"], members=members, start=day
        )
        assert table.loc[day].tolist() == pytest.approx(values, abs=0.005)


def test_the_counts_are_those_of_the_weighted_table_and_see_no_sign():
    table = marketdim.rolling(PRICES, SERIES, holdings=WEIGHTS)
    variances = np.linalg.eigvalsh((np.log1p(last_window(PRICES)) * WEIGHTS).cov())[::-1]
    assert table["pca_variance"].iloc[-1] == (variances.cumsum() < 0.9 * variances.sum()).sum() + 1
    assert table["effective_rank"].iloc[-1] == pytest.approx(np.exp(entropy(variances)), rel=1e-4)
    long_only = marketdim.rolling(PRICES, SERIES, holdings=WEIGHTS.abs())
    pd.testing.assert_frame_equal(table[SERIES[:-2]], long_only[SERIES[:-2]])
    assert (table["bets"] > long_only["bets"]).all()
    unweighted = ["residual_dimension", "mean_correlation"]
    pd.testing.assert_frame_equal(table[unweighted], marketdim.rolling(PRICES, unweighted), rtol=1e-5)


@pytest.mark.parametrize("stocks", [12, 70])
def test_equal_weights_give_the_values_of_plain_members(stocks):
    prices = made_up_prices(days=66, stocks=stocks)
    weighted = marketdim.rolling(prices, holdings=dict.fromkeys(prices, 250)).drop(columns="volatility")
    pd.testing.assert_frame_equal(weighted, marketdim.rolling(prices).drop(columns="volatility"), check_exact=True)


def test_every_form_of_a_book_gives_one_result():
    rows = WEIGHTS.rename_axis("ticker").reset_index(name="weight")
    forms = [
        WEIGHTS.to_dict(),
        WEIGHTS[::-1] * 1e6,
        WEIGHTS.rename(str.lower) * 100,
        {**WEIGHTS, "SOLD": 0},
        {**WEIGHTS, "CASH": 3},
        rows.rename(columns={"ticker": "Symbol", "weight": "Weight"}).set_index("Symbol"),
        rows.assign(date="2023-12-29"),
        pd.concat([rows.assign(weight=rows["weight"] * part) for part in (0.25, 0.75)]),
    ]
    expected = marketdim.rolling(PRICES, SERIES, holdings=WEIGHTS)
    for form in forms:
        pd.testing.assert_frame_equal(marketdim.rolling(PRICES, SERIES, holdings=form), expected, check_exact=True)


@pytest.mark.parametrize(
    ("holdings", "options", "message"),
    [
        (WEIGHTS * 0, {}, "Row 0 of `holdings`.*every weight is zero"),
        ({**WEIGHTS, "S003": "much"}, {}, "Row 3 of `holdings`: the size of 'S003' is not a number"),
        ({**WEIGHTS, "S004": np.nan}, {}, "Row 4 of `holdings`"),
        (list(PRICES), {}, "must map tickers to weights"),
        (WEIGHTS, {"kind": "market"}, "a market has no weights"),
        (WEIGHTS, {"standardize": True}, "would undo their weights"),
        (WEIGHTS, {"members": list(PRICES)}, "not both"),
        (pd.DataFrame({"date": "2025-01-02", "ticker": list(PRICES), "weight": 1}), {}, "begin on 2025-01-02"),
    ],
)
def test_what_cannot_be_a_portfolio_is_refused(holdings, options, message):
    with pytest.raises(MarketdimError, match=message):
        marketdim.rolling(PRICES, "bets", holdings=holdings, **options)


def test_cash_that_has_prices_is_a_stock():
    assert "CASH" in shares(PRICES.rename(columns={"S000": "CASH"}), WEIGHTS.rename({"S000": "CASH"})).index


def test_a_planted_pair_and_a_planted_hedge_are_clusters():
    steps = np.random.default_rng(0).normal(0, 0.01, (61, 9))
    steps[:, 1] = steps[:, 0] + 0.3 * steps[:, 1]
    steps[:, 3] = -steps[:, 2] + 0.3 * steps[:, 3]
    steps[:, 5] = steps[:, 4] + 0.3 * steps[:, 5]
    names = ["PAIR", "TWIN", "INDEX", "INVERSE", "LONG", "SHORT", "X", "Y", "Z"]
    prices = pd.DataFrame(50 * np.exp(steps.cumsum(axis=0)), PRICES.index[:61], names)
    found = shares(prices, dict(zip(names, [3, 3, 3, 1, 3, -1, 1, 1, 1], strict=True)))
    clusters = [sorted(rows.index) for _, rows in found.groupby("cluster")]
    assert clusters[0] == ["PAIR", "TWIN"]
    assert sorted(clusters[1:]) == [["INDEX", "INVERSE"], ["LONG", "SHORT"], ["X"], ["Y"], ["Z"]]
    assert (found["risk_share"][["INVERSE", "SHORT"]] < 0).all()
    assert found["risk_share"].sum() == pytest.approx(1, abs=1e-4)


def test_a_perfect_hedge_has_no_bets_and_no_shares():
    prices = PRICES.iloc[:, :2].join(PRICES.iloc[:, :2].add_prefix("X"))
    holdings = dict(zip(prices, [1, 2, -1, -2], strict=True))
    assert marketdim.rolling(prices, "bets", holdings=holdings)["bets"].isna().all()
    assert shares(prices, holdings)["risk_share"].isna().all()


def with_share(share, ticker):
    """The other positions have a gross value of 1 - `share`."""
    others = WEIGHTS.drop(ticker, errors="ignore")
    return {**(others / others.abs().sum() * (1 - share)), ticker: -share}


def test_a_tenth_of_the_gross_may_be_in_no_price_file():
    expected = marketdim.rolling(PRICES, SERIES, holdings=WEIGHTS)
    pd.testing.assert_frame_equal(marketdim.rolling(PRICES, SERIES, holdings=with_share(0.1, "GONE")), expected)
    assert shares(PRICES, with_share(0.1, "GONE")).loc["GONE"].isna().all()
    for function in (marketdim.rolling, marketdim.positions, marketdim.explain):
        with pytest.raises(MarketdimError, match="11% of the gross value lack usable prices"):
            function(PRICES, holdings=with_share(0.11, "GONE"))


def test_many_small_positions_may_lack_prices():
    holdings = {**WEIGHTS, **{f"TINY{number}": 0.001 for number in range(40)}}
    assert marketdim.rolling(PRICES, "bets", holdings=holdings)["bets"].notna().all()


@pytest.mark.parametrize(("share", "has_values"), [(0.09, True), (0.11, False)])
def test_a_large_position_that_stops_leaves_no_number_from_that_day(share, has_values):
    prices = PRICES.copy()
    prices.loc["2024-04-22":, "S000"] = np.nan
    table = marketdim.rolling(prices, [*SERIES, "fast_percentile"], holdings=with_share(share, "S000"))
    assert table[:"2024-04-19"].notna().all(axis=None)
    assert (table["2024-04-22":].notna() == has_values).all(axis=None) and len(table["2024-04-22":]) == 14
