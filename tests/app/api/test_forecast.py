import numpy as np
import pandas as pd
import pytest

from app import calendar
from app.storage.forecasts import load_forecasts
from app.storage.publications import load_forecast_inputs
from app.storage.universes import get_universe
from marketdim.forecasting.headline import outlooks
from tests.feed import evening
from tests.markets import import_prices, made_up_prices
from tests.serving import CRASH, DATES, ODD_NAME, answer, problem


def test_the_newest_forecast_names_its_target_dates(client):
    found = answer(client, "/v1/forecast")
    assert (found["origin"], found["live"], DATES[-1]) == (DATES[-1], False, "2025-06-09")
    targets = {each["horizon"]: each["date"] for each in found["outlooks"]}
    assert targets == {1: "2025-06-10", 5: "2025-06-16", 10: "2025-06-24", 20: "2025-07-09"}  # past two holidays
    assert all(each["low"] <= each["value"] <= each["high"] and each["actual"] is None for each in found["outlooks"])


@pytest.mark.parametrize("origin", [DATES[-1], DATES[-40]])
def test_the_track_record_is_that_known_at_the_origin(client, market, origin):
    with market[1].read() as connection:
        stored = load_forecasts(connection, get_universe(connection, "sp500"))
    made = pd.DataFrame([{"origin": str(each.origin), **fan} for each in stored for fan in each.outlooks])
    rows = pd.DataFrame(answer(client, "/v1/dimension", end=origin, series="pca_variance,regime")).set_index("date")
    values = rows["pca_variance"]
    for record in answer(client, "/v1/forecast", origin=origin)["track_record"]:
        own = made[made.horizon == record["horizon"]].set_index("origin")
        own = own.assign(now=values, actual=values.shift(-record["horizon"])).dropna()
        own["held"] = own.actual.between(own.low, own.high)
        stressed = own.held[rows.regime == "stressed"]
        assert record == pytest.approx(
            {
                "horizon": record["horizon"],
                "forecasts": len(own),
                "live": 0,
                "rmse": np.sqrt(((own.value - own.actual) ** 2).mean()),
                "no_change_rmse": np.sqrt(((own.now - own.actual) ** 2).mean()),
                "coverage": own.held.mean(),
                "stressed_forecasts": len(stressed),
                "stressed_coverage": stressed.mean(),
            },
            abs=1e-3,
        )


def test_a_past_forecast_comes_with_its_outcomes(client):
    for outlook in answer(client, "/v1/forecast", origin=DATES[-40])["outlooks"]:
        assert outlook["date"] == DATES[-40 + outlook["horizon"]]
        assert outlook["actual"] == answer(client, f"/v1/dimension/{outlook['date']}")["dimension"]


def test_a_forecast_from_a_stressed_date_is_stored_widened(client, market):
    with market[1].read() as connection:
        inputs = load_forecast_inputs(connection, get_universe(connection, "sp500"))
    headline, features = map(np.array, zip(*(each[:2] for each in inputs.values()), strict=True))
    for day, stressed in [(DATES[CRASH - 1], False), (DATES[CRASH], True)]:
        [[*_, plain]] = outlooks(headline, features, np.array([list(map(str, inputs)).index(day)]))
        found = answer(client, "/v1/forecast", origin=day)
        widening = (found["outlooks"][-1]["high"] - found["outlooks"][-1]["low"]) / (plain.high - plain.low)
        assert (found["stressed"], widening > 1.1) == (stressed, stressed)


def test_no_forecast_says_why(client):
    assert problem(client, "/v1/forecast", universe=ODD_NAME)["code"] == "insufficient_data"
    assert problem(client, "/v1/forecast", origin=DATES[70])["code"] == "insufficient_data"
    assert problem(client, "/v1/forecast", origin="2025-06-07")["code"] == "market_closed"


def test_only_a_forecast_made_before_the_next_close_is_live(own_client, monkeypatch):
    prices = made_up_prices(days=170)
    for days in (169, 170):
        monkeypatch.setattr(calendar, "now", lambda days=days: evening(prices.index[days - 1].date()))
        import_prices(prices.iloc[:days], "mine", "--window", 25)
        found = answer(own_client, "/v1/forecast")
        assert (found["origin"], found["live"]) == (str(prices.index[days - 1].date()), True)
    assert [(each["forecasts"], each["live"]) for each in found["track_record"]] == [(6, 1), (2, 0), (0, 0), (0, 0)]
    assert found["track_record"][-1]["rmse"] is None
