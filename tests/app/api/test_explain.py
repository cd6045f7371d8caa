import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA

from tests.data import data_file
from tests.markets import import_prices, made_up_prices
from tests.serving import CRASH, DATES, HOLE, JOINS, MARKUP, SPIN_OFF, answer, eventful_prices


def explained(client, day, **parameters):
    return answer(client, f"/v1/dimension/{day}/explain", **parameters)


def test_the_parts_add_up_to_the_change_between_published_counts(client):
    counts = {row["date"]: row["pca_variance"] for row in answer(client, "/v1/dimension")}
    dates = list(counts)
    for day in (DATES[HOLE + 1], DATES[CRASH], DATES[JOINS], *dates[1::37]):
        change = explained(client, day)["change"]
        assert change["entered"] + change["left"] + change["stocks"] == pytest.approx(change["total"])
        assert change["total"] == pytest.approx(change["after"] - change["before"])
        assert np.ceil([change["before"], change["after"]]).tolist() == [
            counts[dates[dates.index(day) - 1]],
            counts[day],
        ]
    assert explained(client, dates[0])["change"] is None


def test_a_rebound_reads_as_the_crash_leaving_the_window(client):
    crash, rebound = (explained(client, DATES[row]) for row in (CRASH, CRASH + 60))
    assert (crash["change"]["driver"], crash["change"]["stocks"]) == ("entered", 0)
    assert crash["change"]["entered"] < -3
    assert crash["change"]["entered_return"] == pytest.approx(-0.12, abs=0.02)
    assert (rebound["change"]["driver"], rebound["change"]["left_date"]) == ("left", DATES[CRASH])
    assert rebound["change"]["left"] > 10 * abs(rebound["change"]["entered"])
    assert f"{DATES[CRASH]} left the window" in rebound["summary"]


def test_new_members_read_as_a_change_of_stocks(client):
    change = explained(client, DATES[JOINS])["change"]
    assert (change["driver"], change["stocks_added"]) == ("stocks", [f"S0{number}" for number in range(50, 56)])


def test_jumps_and_excluded_stocks_are_named(client):
    [jump] = explained(client, DATES[SPIN_OFF + 10])["jumps"]
    assert (jump["ticker"], jump["date"], jump["stock_used"]) == ("S007", DATES[SPIN_OFF], True)
    assert explained(client, DATES[CRASH + 20])["jumps"] == []  # the market's fall is no stock's own
    latest = explained(client, "latest")
    assert latest["excluded"] == [{"ticker": "S003", "reason": "gaps"}]
    assert [each["ticker"] for each in latest["jumps"]] == [MARKUP]


def test_loadings_are_those_of_scikit_learn(client):
    prices = eventful_prices().drop(columns="S003").iloc[-61:]
    fitted = PCA(3).fit(np.diff(np.log(prices), axis=0))
    sectors = np.array([eventful_prices().columns.get_loc(ticker) % 3 for ticker in prices])
    components = explained(client, "latest")["components"]
    for found, axis, share in zip(components, fitted.components_, fitted.explained_variance_ratio_, strict=True):
        axis = axis * np.sign(axis.sum())
        leading = {prices.columns[index]: axis[index] for index in np.argsort(-abs(axis))[:8]}
        assert {each["ticker"]: each["loading"] for each in found["stocks"]} == pytest.approx(leading, abs=1e-4)
        assert found["variance_share"] == pytest.approx(share, rel=1e-4)
        weights = {each["sector"]: each["weight"] for each in found["sectors"]}
        assert weights["Energy"] == pytest.approx(np.sum(axis[sectors == 0] ** 2), abs=1e-4)


@pytest.mark.parametrize("options", [["--standardize"], ["--window", 5], ["--preset", "paper"]])
def test_other_methods_are_explained_by_their_own_count(own_client, options):
    prices = made_up_prices(days=64)
    prices.iloc[30, 2] = np.nan
    import_prices(prices, "mine", *options)
    found = explained(own_client, "latest")
    assert np.ceil(found["change"]["after"]) == found["dimension"]


def test_real_rebounds_and_spin_offs(own_client):
    prices = pd.read_parquet(data_file("sp500_clean.parquet"))
    import_prices(prices.loc["2011-08-01":"2011-11-02"].dropna(axis=1))
    change = explained(own_client, "2011-11-01")["change"]
    assert (change["left_date"], change["left"] > 0.5) == ("2011-08-08", True)

    prices = pd.read_parquet(data_file("sp500_yahoo.parquet"))
    import_prices(prices.loc["2016-04-01":"2016-07-06"].dropna(axis=1), "yahoo")
    jumps = explained(own_client, "2016-07-06", universe="yahoo")["jumps"]
    assert ("DHR", "2016-07-05") in [(each["ticker"], each["date"]) for each in jumps]


def test_a_return_that_was_set_aside_is_named_and_is_not_said_to_be_used(own_client):
    prices = made_up_prices(days=70)
    prices.iloc[69:, 0] *= 0.1
    prices.iloc[65:, 1] *= 0.4
    import_prices(prices)
    why = explained(own_client, prices.index[-1].date())
    assert [(each["ticker"], each["verdict"]) for each in why["doubts"]] == [("S001", "believed"), ("S000", "split")]
    assert [(each["ticker"], each["return_used"]) for each in why["jumps"]] == [("S000", False), ("S001", True)]
    assert "S000 -90%" in why["summary"]
    assert answer(own_client, "/v1/universes", universe="mine")[0]["kind"] == "portfolio"
