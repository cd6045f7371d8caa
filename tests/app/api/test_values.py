import io
from datetime import UTC, datetime
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.stats import percentileofscore

from marketdim.registry import SERIES, nightly_series
from tests.serving import CRASH, DATES, HOLE, MISSING, ODD_NAME, answer, eventful_prices, problem


def test_a_date_holds_the_count_that_numpy_finds(client):
    prices = eventful_prices().drop(columns=[f"S0{number}" for number in range(50, 56)])  # they join later
    window = np.diff(np.log(prices.iloc[CRASH - 60 : CRASH + 1]), axis=0)
    singular = np.linalg.svd(window - window.mean(axis=0), compute_uv=False)
    count = np.searchsorted(np.cumsum(singular**2) / np.sum(singular**2), 0.9) + 1

    value = answer(client, f"/v1/dimension/{DATES[CRASH]}")
    assert value["dimension"] == value["estimates"]["pca_variance"] == count
    assert isinstance(value["estimates"]["pca_variance"], int)
    assert value["estimates"].keys() == set(nightly_series())
    assert value["assets"] == {"members": 54, "used": 54, "coverage": 1}
    assert (value["universe"], value["window"], value["revision"], value["stale"]) == ("sp500", 60, 1, False)
    workings = answer(client, f"/v1/dimension/{DATES[CRASH]}/spectrum")
    assert workings["spectra"]["pca"] == pytest.approx(singular, rel=1e-4)
    assert workings["spectra"].keys() == {"pca", "autoencoder", "isomap"}
    assert workings["stocks"] == sorted(prices)


def test_context_comes_from_the_values_up_to_the_date(client):
    past = [row["pca_variance"] for row in answer(client, "/v1/dimension", end=DATES[CRASH])]
    context = answer(client, f"/v1/dimension/{DATES[CRASH]}")["context"]
    assert context["percentile"] == pytest.approx(percentileofscore(past, past[-1], kind="mean"), abs=0.01)
    assert (context["change_5d"], context["regime"]) == (past[-1] - past[-6], "stressed")


def test_latest_is_the_last_date_of_each_universe(client):
    assert answer(client, "/v1/dimension/latest") == answer(client, f"/v1/dimension/{DATES[-1]}")
    assert answer(client, "/v1/dimension/latest/spectrum")["date"] == DATES[-1]
    other = answer(client, "/v1/dimension/latest", universe=ODD_NAME)
    assert (other["date"], other["assets"]["coverage"], other["context"]["regime"]) == (DATES[89], 0.8, None)


@pytest.mark.parametrize(
    ("day", "code", "previous"),
    [
        ("2024-09-07", "market_closed", "2024-09-06"),
        ("2024-09-02", "market_closed", "2024-08-30"),
        (DATES[MISSING], "market_closed", DATES[MISSING - 1]),
        (DATES[HOLE], "market_closed", DATES[HOLE - 1]),
        (DATES[59], "out_of_range", None),
        ("2000-01-01", "out_of_range", None),
        ("2026-01-03", "out_of_range", None),
        ("0001-01-01", "out_of_range", None),
        ("9999-12-31", "out_of_range", None),
    ],
)
def test_a_date_without_a_value_says_why(client, day, code, previous):
    for part in ("", "/spectrum", "/explain", "/revisions"):
        found = problem(client, f"/v1/dimension/{day}{part}")
        assert (found["status"], found["code"], found.get("previous_trading_day")) == (404, code, previous)


def test_fallback_takes_the_last_value_on_or_before(client):
    for asked, given in [("2024-09-08", "2024-09-06"), ("2024-09-06", "2024-09-06"), ("2099-01-01", DATES[-1])]:
        assert answer(client, f"/v1/dimension/{asked}", fallback="previous")["date"] == given
    assert answer(client, "/v1/dimension/latest", fallback="previous")["date"] == DATES[-1]
    assert problem(client, "/v1/dimension/2000-01-03", fallback="previous")["code"] == "out_of_range"


def test_a_range_includes_both_ends_in_json_and_csv(client):
    query = {"start": "2024-09-06", "end": "2024-09-10", "series": "volatility,pca_variance,change_1d"}
    rows = answer(client, "/v1/dimension", **query)
    assert [row["date"] for row in rows] == ["2024-09-06", "2024-09-09", "2024-09-10"]
    assert list(rows[0]) == ["date", "volatility", "pca_variance", "change_1d"]
    assert rows[0]["volatility"] == answer(client, "/v1/dimension/2024-09-06")["estimates"]["volatility"]
    csv = client.get("/v1/dimension", params=query | {"format": "csv"})
    assert csv.headers["content-type"] == "text/csv; charset=utf-8"
    assert pd.read_csv(io.StringIO(csv.text)).to_dict("records") == rows
    assert answer(client, "/v1/dimension", **query | {"series": query["series"].split(",")}) == rows
    assert answer(client, "/v1/dimension", start="2030-01-01") == []


def test_a_universes_name_cannot_break_a_header(client):
    response = client.get("/v1/dimension", params={"universe": ODD_NAME, "format": "csv"})
    assert response.headers["content-disposition"] == 'attachment; filename="marketdim-Fonds-b.csv"'


@pytest.mark.parametrize(
    "written",
    [
        str(int(datetime(2024, 9, 6, 23, 59, tzinfo=UTC).timestamp() * 1000)),
        str(int(datetime(2024, 9, 6, tzinfo=UTC).timestamp())),
        "20240906",
        "2024-09-06T13:14:15.160Z",
        "2024-09-06T23:30:00-04:00",
        "2024-09-06T00:30:00+09:00",  # unescaped, so that the plus sign arrives as a space
        "2024-09-06T00:30:00.5+09:00",
        "2024-09-06 12:00:00",
    ],
)
def test_dates_as_dashboards_send_them(client, written):
    assert [row["date"] for row in answer(client, f"/v1/dimension?start={written}&end={written}")] == ["2024-09-06"]
    assert answer(client, f"/v1/dimension/{written}")["date"] == "2024-09-06"


@pytest.mark.parametrize(
    ("path", "status", "code", "words"),
    [
        ("/v1/dimension/2024-02-30", 422, "invalid_parameter", "'2024-02-30' is not a date"),
        ("/v1/dimension?start=2024", 422, "invalid_parameter", "start: "),
        ("/v1/dimension?start=2024-09-06&end=2024-09-05", 422, "invalid_parameter", "is after end"),
        ("/v1/dimension?format=xml", 422, "invalid_parameter", "'json' or 'csv'"),
        ("/v1/dimension?series=pca", 422, "unknown_series", "pca_variance"),
        ("/v1/dimension/latest?as_of=yesterday", 422, "invalid_parameter", "as_of: "),
        ("/v1/dimension?series=volatility,box_counting", 422, "unknown_series", "box_counting is not stored"),
        ("/v1/dimension/latest?univers=x", 422, "invalid_parameter", "'univers'. This route takes: universe, "),
        ("/v1/dimension?from=2024-09-06", 422, "invalid_parameter", "'from'. This route takes: start, end, "),
        ("/v1/forecast?as_of=2024-09-06", 422, "invalid_parameter", "'as_of'. This route takes: universe, origin."),
        (f"/v1/dimension/{DATES[HOLE]}", 404, "market_closed", f"Too many stocks have no new price on {DATES[HOLE]}"),
        (f"/v1/dimension/{DATES[MISSING]}", 404, "market_closed", f"has no prices for {DATES[MISSING]}"),
        ("/v1/runs?limit=0", 422, "invalid_parameter", "limit: "),
        ("/v1/status?universe=nasdaq", 404, "unknown_universe", "sp500"),
        ("/v1/status?universe=%00", 404, "unknown_universe", "sp500"),
        ("/v1/dimensions", 404, "not_found", "no such route"),
        ("/static/missing.js", 404, "not_found", "no such route"),
    ],
)
def test_bad_requests_name_their_cause(client, path, status, code, words):
    found = problem(client, path)
    assert (found["status"], found["code"]) == (status, code)
    assert words in found["detail"]


def test_every_v1_route_refuses_unknown_parameters_but_takes_a_universe_and_a_cache_buster(client):
    for path in answer(client, "/openapi.json")["paths"]:
        address, weights = path.replace("{date}", DATES[-1]), {"weights": {"S010": 1, "S011": 1, "S012": 1}}
        ask = partial(client.post, json=weights) if path == "/v1/portfolio" else client.get
        assert ask(f"{address}?_=1" + "&universe=sp500" * (path != "/report")).status_code == 200  # it covers all
        assert ask(f"{address}?univers=").status_code == (422 if path.startswith(("/v1/", "/report")) else 200)


def test_an_empty_parameter_is_not_given(client):
    assert answer(client, "/v1/dimension?start=&end=&as_of=&series=&universe=") == answer(client, "/v1/dimension")
    assert answer(client, "/v1/forecast?origin=") == answer(client, "/v1/forecast")


def test_the_catalogue_and_the_runs(client):
    series = answer(client, "/v1/series")
    assert sorted(each["name"] for each in series) == sorted(SERIES)
    assert [each["name"] for each in series if each["headline"]] == ["pca_variance"]
    universes = [(each["name"], each["default"], each["latest_date"]) for each in answer(client, "/v1/universes")]
    assert universes == [("sp500", True, DATES[-1]), (ODD_NAME, False, DATES[89])]
    [run] = answer(client, "/v1/runs", universe=ODD_NAME)
    assert (run["state"], run["published"]) == ("succeeded", 30)


def test_etags_and_gzip(client):
    plain = client.get("/v1/dimension", headers={"Accept-Encoding": "identity"})
    for _ in range(2):  # the second answer is a kept one
        packed = client.get("/v1/dimension", headers={"Accept-Encoding": "gzip"})
        assert (packed.headers["content-encoding"], packed.headers["vary"]) == ("gzip", "Accept-Encoding")
        assert packed.content == plain.content
        assert int(packed.headers["content-length"]) < len(plain.content) / 3
    assert "content-encoding" not in plain.headers
    unchanged = client.get("/v1/dimension", headers={"If-None-Match": plain.headers["etag"]})
    assert (unchanged.status_code, unchanged.content) == (304, b"")
    assert client.get("/v1/dimension/latest", headers={"If-None-Match": plain.headers["etag"]}).status_code == 200
