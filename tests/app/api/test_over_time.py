"""Answers while the stored data changes."""

from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from pathlib import Path

import numpy as np

from app import calendar
from app.api import cache
from app.files.options import ReadOptions
from app.sources.files.importing import Files, Import, import_files
from app.storage.runs import change_runs, record_failures, start_run
from app.storage.schema import price_sets
from app.storage.universes import add_price_set, add_universe, change_universe, get_universe
from marketdim.method import Method
from marketdim.results import WindowResult
from tests.feed import evening
from tests.markets import import_prices, made_up_prices, marketdim
from tests.serving import answer, client_for, problem, republish

PRICES = made_up_prices(days=90)
DAYS = [day.date() for day in PRICES.index]


def test_as_of_gives_what_was_shown_before_a_revision(own_client):
    path = f"/v1/dimension/{DAYS[70]}"
    before_anything = calendar.now().isoformat()
    import_prices(PRICES.iloc[:80])
    paths = [path, "/v1/dimension/latest", "/v1/dimension", f"{path}/spectrum", f"{path}/revisions"]
    shown, moment = {each: answer(own_client, each) for each in paths}, calendar.now().isoformat()
    explained = answer(own_client, f"{path}/explain")

    restated = PRICES.copy()
    restated.iloc[65:, :4] *= 0.9
    import_prices(restated)
    for each in paths:
        assert answer(own_client, each, as_of=moment) == shown[each] != answer(own_client, each)
    versions = answer(own_client, f"{path}/revisions")
    assert [(each["revision"], each["cause"]) for each in versions] == [(1, "first"), (2, "prices")]
    assert [each["estimates"] for each in versions] == [shown[path]["estimates"], answer(own_client, path)["estimates"]]
    assert problem(own_client, path, as_of=before_anything)["code"] == "pending"
    assert answer(own_client, path, as_of="2999-01-01") == answer(own_client, path)

    assert (versions[1]["changed_stocks"], versions[1]["changed_dates"]) == (list(PRICES)[:4], [str(DAYS[65])])
    assert answer(own_client, f"{path}/explain", as_of=moment) == explained != answer(own_client, f"{path}/explain")
    assert explained["change"] and explained["components"]
    assert answer(own_client, f"{path}/explain")["change"]
    assert answer(own_client, f"/v1/dimension/{DAYS[62]}/explain", as_of=moment)["change"]  # before the restatement


def test_context_as_of_the_middle_of_a_backfill_is_null(own_client, database):
    PRICES.to_parquet("prices.parquet")
    import_files(database, "mine", Import(Files([Path("prices.parquet")], None, ReadOptions())))
    marketdim("update", "--universe", "mine", "--start", DAYS[75])
    midway, moment = answer(own_client, "/v1/dimension/latest"), calendar.now().isoformat()
    assert (midway["context"], answer(own_client, "/v1/status")["pending_from"]) == (None, str(DAYS[60]))
    assert problem(own_client, f"/v1/dimension/{DAYS[70]}")["code"] == "pending"

    marketdim("update", "--universe", "mine")
    assert answer(own_client, "/v1/dimension/latest")["context"]
    assert answer(own_client, "/v1/dimension/latest", as_of=moment) == midway
    assert problem(own_client, f"/v1/dimension/{DAYS[70]}", as_of=moment)["code"] == "pending"


def test_older_prices_imported_later_leave_past_context_alone(own_client):
    import_prices(PRICES.iloc[15:])
    shown, moment = answer(own_client, "/v1/dimension/latest"), calendar.now().isoformat()
    import_prices(PRICES)
    assert shown["context"]["change_20d"] is None
    assert answer(own_client, "/v1/dimension/latest")["context"]["change_20d"] is not None
    assert answer(own_client, "/v1/dimension/latest", as_of=moment) == shown


def test_a_live_universe_goes_stale_and_recovers(own_client, feed):
    feed.add_universe()
    feed.night(70)
    assert answer(own_client, "/v1/dimension/latest")["stale"] is False
    assert problem(own_client, f"/v1/dimension/{feed.dates[71]}")["code"] == "out_of_range"

    feed.set_clock(late := evening(feed.dates[71]))
    status, latest = answer(own_client, "/v1/status"), answer(own_client, "/v1/dimension/latest")
    assert (status["stale"], status["expected_date"], latest["stale"]) == (True, str(feed.dates[71]), True)
    assert f"{feed.dates[71]} is due" in latest["stale_reason"] == status["stale_reason"]
    assert own_client.get("/v1/dimension").headers["marketdim-stale"] == "true"
    assert 'marketdim_stale{universe="mine"} 1.0' in own_client.get("/metrics").text
    assert problem(own_client, f"/v1/dimension/{feed.dates[71]}")["code"] == "pending"

    holed = feed.prices.copy()
    holed.iloc[71, 3:] = np.nan
    feed.serve(holed)
    feed.night(72, exits=None)
    assert answer(own_client, "/v1/dimension/latest")["stale"] is False
    assert answer(own_client, "/v1/dimension/latest", as_of=late.isoformat())["stale"] is True
    hole = problem(own_client, f"/v1/dimension/{feed.dates[71]}")
    assert (hole["code"], "lack a price" in hole["detail"]) == ("pending", True)


def test_the_last_hole_of_a_file_is_pending_and_a_thin_window_has_no_value(own_client):
    prices = PRICES.copy()
    for stock in range(8):  # one by one, so that no day is a hole
        prices.iloc[61 + stock * 2 :, stock] = np.nan
    prices.iloc[-1, :-1] = np.nan
    import_prices(prices)
    assert problem(own_client, f"/v1/dimension/{DAYS[-1]}")["code"] == "pending"
    thin = problem(own_client, f"/v1/dimension/{DAYS[-2]}")
    assert (thin["code"], "only 4 of 12" in thin["detail"]) == ("insufficient_data", True)
    latest = answer(own_client, "/v1/dimension/latest")
    assert latest == answer(own_client, f"/v1/dimension/{DAYS[-2]}", fallback="previous")
    assert answer(own_client, "/v1/dimension", start=DAYS[-2], series="twonn") == [
        {"date": str(DAYS[-2]), "twonn": None}
    ]


def test_a_withdrawn_date_keeps_its_revisions_and_a_removed_universe_nothing(own_client, database):
    import_prices(PRICES)
    path = f"/v1/dimension/{DAYS[-1]}"
    answer(own_client, path)
    republish(database, "mine", DAYS[-1], revision=2, cause="prices", state="withdrawn", dimension=None, estimates={})
    assert problem(own_client, path)["code"] == "pending"
    assert answer(own_client, "/v1/dimension/latest")["date"] == str(DAYS[-2])
    assert [each["state"] for each in answer(own_client, f"{path}/revisions")] == ["published", "withdrawn"]

    marketdim("universe", "remove", "mine", "--yes")
    assert problem(own_client, "/v1/dimension/latest", universe="mine")["code"] == "unknown_universe"
    import_prices(PRICES.iloc[:70])
    assert answer(own_client, "/v1/dimension/latest")["date"] == str(DAYS[69])


def test_an_empty_database_and_a_run_in_progress(settings, database):
    client = client_for(settings, database)
    assert problem(client, "/v1/dimension/latest")["code"] == problem(client, "/v1/forecast")["code"] == "pending"
    assert problem(client, "/v1/dimension/2011-08-08")["code"] == "pending"
    assert problem(client, "/v1/dimension/2011-08-07")["previous_trading_day"] == "2011-08-05"
    assert problem(client, "/v1/dimension/2007-08-08")["code"] == "out_of_range"
    assert answer(client, "/v1/dimension") == []
    assert answer(client, "/readyz") == {"status": "ok"}
    assert answer(client, "/v1/status")["members_list"] == {"checked_at": None, "age_days": None}

    with database.exclusive() as locked:
        with locked.write() as connection:
            universe = get_universe(connection, "sp500")
            change_runs(connection, [start_run(connection, universe)], activity="waiting for a worker", done=3, total=9)
            change_universe(connection, universe, members_checked_at=calendar.now() - timedelta(days=12, hours=1))
            failed = WindowResult(date(2011, 8, 8), (), {}, failures={"isomap": "LinAlgError"})
            record_failures(connection, universe, [failed])
        status = answer(client_for(settings, database), "/v1/status")
    assert status["progress"] == {"activity": "waiting for a worker", "done": 3, "total": 9}
    assert "waiting for a worker" in status["stale_reason"]
    assert status["members_list"]["age_days"] == 12
    assert [(each["date"], each["estimator"]) for each in status["failures"]] == [("2011-08-08", "isomap")]


def test_simulated_data_says_so(own_client, database):
    import_prices(PRICES)
    with database.write() as connection:
        connection.execute(price_sets.update().values(source="simulated"))
        add_universe(connection, "bare", add_price_set(connection, "files"), Method())
    for path in ("/v1/dimension/latest", "/v1/dimension/latest/spectrum", "/v1/dimension/latest/explain", "/v1/status"):
        assert answer(own_client, path)["source"] == "simulated"
    headers = own_client.get("/v1/dimension?format=csv").headers
    assert (headers["marketdim-source"], "simulated" in headers["content-disposition"]) == ("simulated", True)
    assert problem(own_client, f"/v1/dimension/{DAYS[0]}", universe="bare")["code"] == "out_of_range"


def test_requests_during_a_backfill_see_it_grow_and_none_fails(own_client):
    import_prices(PRICES.iloc[:61])
    seen = []
    with own_client, ThreadPoolExecutor(1) as pool:
        run = pool.submit(import_prices, made_up_prices(days=400))
        while not run.done():
            seen.append(len(answer(own_client, "/v1/dimension", series="pca_variance,regime")))
            answer(own_client, "/v1/status")
        run.result()
    assert seen == sorted(seen)
    assert len(answer(own_client, "/v1/dimension", series="pca_variance,regime")) == 340


def test_answers_stay_right_when_little_can_be_held(market, client, monkeypatch):
    monkeypatch.setattr(cache, "MAX_BYTES", 60_000)
    small = client_for(*market)
    for _ in range(2):
        for universe in answer(client, "/v1/universes"):
            for path in ("/v1/dimension", "/v1/dimension/latest", "/v1/dimension/2024-04-02"):
                assert answer(small, path, universe=universe["name"]) == answer(client, path, universe=universe["name"])
