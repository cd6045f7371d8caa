"""Sectors, positions and tried portfolios over HTTP, against the library."""

import logging
from pathlib import Path

import pandas as pd
import pytest

import marketdim as library
from app import calendar
from app.update.night import Night
from tests.markets import import_prices, made_up_prices, marketdim
from tests.serving import DATES, ODD_NAME, answer, as_problem, client_for, eventful_prices, problem
from tests.serving import MISSING as MISSING_ROW

PRICES = eventful_prices().drop(eventful_prices().index[MISSING_ROW])
WEIGHTS = {"S010": 30, "S011": 25, "S012": -20, "S013": 10, "S014": 10, "S015": 5}
SECTOR_COLUMNS = ["fast_dimension", "fast_percentile", "regime"]


def records(table):
    table = table.reset_index(drop=table.index.names == [None])
    if "date" in table:
        table["date"] = table["date"].dt.strftime("%Y-%m-%d")
    return table.astype(object).where(table.notna(), None).to_dict("records")


def tried(client, weights, **options):
    return client.post("/v1/portfolio", json={"weights": weights}, **options)


def test_a_tried_portfolio_has_the_librarys_history_and_positions(client, caplog):
    caplog.set_level(logging.DEBUG)
    response = tried(client, WEIGHTS | {"s010 ": 5, "Cash": 40, "NOWHERE": 2})
    assert "S010" not in caplog.text and "NOWHERE" not in caplog.text
    found, holdings = response.json(), WEIGHTS | {"S010": 35, "NOWHERE": 2}
    columns = list(found["latest"])[1:]
    assert {"pca_variance", "bets", "volatility", "residual_percentile", "regime"} < set(columns)
    assert found["history"] == records(library.rolling(PRICES, columns, holdings=holdings))
    assert found["positions"] == records(library.positions(PRICES, holdings))
    assert (found["latest"], found["unknown"]) == (found["history"][-1], ["NOWHERE"])
    assert response.headers["cache-control"] == "no-store" and "etag" not in response.headers
    assert tried(client, WEIGHTS).json()["latest"] != found["latest"]


@pytest.mark.parametrize(
    ("weights", "code", "named"),
    [
        (WEIGHTS | {"NOWHERE": -12}, "insufficient_coverage", "NOWHERE"),
        (WEIGHTS | {"S003": 50}, "insufficient_coverage", DATES[-1]),
        ({"S010": 1}, "insufficient_coverage", "3"),
        (WEIGHTS | {"S011": "much"}, "invalid_parameter", "S011"),
        (WEIGHTS | {"S011": None}, "invalid_parameter", "S011"),
        (dict.fromkeys(WEIGHTS, 0), "invalid_parameter", "zero"),
        ({"S010": 1, "s010": -1}, "invalid_parameter", "zero"),
        ({}, "invalid_parameter", "weights"),
        ({f"T{number}": 1 for number in range(501)}, "invalid_parameter", "500"),
        ({f"T{number}": 1 for number in range(9000)}, "too_large", "64,000"),
    ],
)
def test_weights_that_give_no_whole_answer_are_refused_with_the_cause(client, weights, code, named):
    found = as_problem(tried(client, weights))
    assert (found["code"], named in found["detail"]) == (code, True), found


@pytest.mark.parametrize("body", [b"", b"\xff", b"[1]", b'{"weights": {"A": NaN}}', b'{"weights": {"A": 1e999}}'])
def test_a_body_that_is_no_set_of_weights_is_refused(client, body):
    assert as_problem(client.post("/v1/portfolio", content=body))["code"] == "invalid_parameter"


def test_trying_a_portfolio_obeys_the_key_and_cors(market):
    from pydantic import SecretStr

    origin = "https://risk.example"
    with client_for(*market, api_key=SecretStr("k" * 32), cors_origins=origin) as client:
        assert as_problem(tried(client, WEIGHTS))["code"] == "unauthorized"
        asked = {
            "access-control-request-method": "POST",
            "access-control-request-headers": "content-type,authorization",
        }
        assert client.options("/v1/portfolio", headers=asked | {"origin": origin}).status_code == 200
        assert client.options("/v1/portfolio", headers=asked | {"origin": "https://other.example"}).status_code == 400
        assert tried(client, WEIGHTS, headers={"authorization": f"Bearer {'k' * 32}"}).status_code == 200


def test_a_universe_without_holdings_or_sectors(client):
    positions = answer(client, "/v1/positions", universe=ODD_NAME, date=DATES[70])
    assert [each["weight"] for each in positions] == [0.1] * 10
    assert sum(each["risk_share"] for each in positions) == pytest.approx(1, abs=1e-4)
    assert answer(client, "/v1/sectors", universe=ODD_NAME) == []
    assert answer(client, "/v1/sectors/history", universe=ODD_NAME)["date"] == []
    assert problem(client, "/v1/sectors", date="1999-01-04")["code"] == "out_of_range"


@pytest.mark.usefixtures("no_autoencoder")
@pytest.mark.parametrize("option", ["members", "holdings"])
def test_sectors_are_those_of_rolling_through_new_days_and_corrections(option, settings, database):
    prices, wrong = made_up_prices(days=170, stocks=16), made_up_prices(days=168, stocks=16)
    wrong.iloc[150, 0] *= 1.2
    listed = pd.DataFrame({"ticker": prices.columns, "sector": ["Energy", "Banks"] * 7 + [None] * 2})
    listed = listed.assign(weight=range(1, 17)) if option == "holdings" else listed
    Path("list.csv").write_text(listed.to_csv(index=False))
    kind = "market" if option == "members" else "portfolio"
    import_prices(wrong, "mine", f"--{option}", "list.csv", "--window", 20, "--kind", kind)
    moment = calendar.now().isoformat()
    import_prices(prices[167:])
    import_prices(prices[149:152])
    marketdim("update", "--universe", "mine")

    def expected(of):
        return records(library.rolling(of, SECTOR_COLUMNS, by="sector", window=20, kind=kind, **{option: listed}))

    with client_for(settings, database, "mine") as client:
        history = answer(client, "/v1/sectors/history")
        assert expected(prices) == [
            {"date": day, "sector": name} | {column: history[column][name][row] for column in SECTOR_COLUMNS}
            for row, day in enumerate(history["date"])
            for name in history["regime"]
        ]
        for of, parameters in ((prices, {}), (wrong, {"as_of": moment})):
            found = answer(client, "/v1/sectors", **parameters)
            assert [each.pop("members") for each in found] == [7, 7, 2]
            assert [{"date": str(of.index[-1].date())} | each for each in found] == expected(of)[-3:]


@pytest.mark.parametrize("kind", ["market", "portfolio"])
def test_a_sector_that_is_renamed_shows_at_once_though_no_value_changes(own_client, kind):
    prices = made_up_prices(days=70, stocks=8)
    for name in ("Oil", "Energy"):
        pd.DataFrame({"ticker": prices.columns, "sector": name}).to_csv("list.csv", index=False)
        import_prices(prices, "mine", "--members", "list.csv", "--kind", kind)
        assert list(answer(own_client, "/v1/sectors/history")["regime"]) == [name]
        assert [each["sector"] for each in answer(own_client, "/v1/sectors")] == [name]


def test_a_new_member_leaves_the_sectors_past_uncomputed(own_client, monkeypatch):
    prices, computed, run = made_up_prices(days=100, stocks=12), set(), Night._on_workers
    listed = pd.DataFrame({"ticker": prices.columns, "sector": ["Energy", "Banks"] * 6, "start_date": "2020-01-02"})
    listed.loc[11, "start_date"] = str(prices.index[-3].date())
    listed[:11].to_csv("list.csv", index=False)
    import_prices(prices, "mine", "--members", "list.csv", "--window", 20, "--kind", "market")

    def recording(night, windows, *others):
        computed.update(windows.days.tolist())
        return run(night, windows, *others)

    monkeypatch.setattr(Night, "_on_workers", recording)
    listed.to_csv("list.csv", index=False)
    import_prices(prices, "mine", "--members", "list.csv")
    assert computed == set(prices.index[-3:].date)
    expected = library.rolling(prices, SECTOR_COLUMNS, by="sector", window=20, kind="market", members=listed)
    banks = pd.DataFrame(records(expected)).query("sector == 'Banks'")
    history = answer(own_client, "/v1/sectors/history")
    for column in SECTOR_COLUMNS[:2]:
        assert history[column]["Banks"] == banks[column].tolist()
