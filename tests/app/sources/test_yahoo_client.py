"""The download alone, through real yfinance on the stand-in."""

import json
from datetime import datetime

import pytest

from app.sources.yahoo import client as yahoo_feed
from tests.data import data_file


def test_requests_are_paced_and_back_off_until_the_download_gives_up(feed, monkeypatch):
    pauses = []
    monkeypatch.setattr(yahoo_feed, "time", type("Clock", (), {"monotonic": lambda: 0.0, "sleep": pauses.append}))
    feed.yahoo.faults = dict.fromkeys(feed.prices, "rate_limit")
    wanted = [yahoo_feed.Request(ticker, feed.dates[0], feed.dates[9]) for ticker in feed.prices]
    assert [reply.answer for _, reply in yahoo_feed.download(wanted, rate=2)] == ["failed"] * 8
    assert sorted(set(pauses)) == [0, 0.5, 1, 2, 4, 8, 16, 32, 64]


def test_a_retry_reaches_yahoo_although_yfinance_caches_errors(feed):
    feed.yahoo.faults["S000"] = "server_error"
    replies = yahoo_feed.download([yahoo_feed.Request("S000", feed.dates[0], feed.dates[9])], rate=1000)
    assert next(replies)[1].answer == "failed"
    feed.heal()
    assert [len(reply.closes) for _, reply in replies] == [10]


@pytest.mark.parametrize(
    ("name", "answer"), [("200_chart-NVDA*", "priced"), ("400_chart*", "empty"), ("404_chart*", "absent")]
)
def test_yahoos_recorded_answers(yahoo, monkeypatch, name, answer):
    [path] = data_file("yahoo").glob(name)
    body = json.loads(path.read_text())
    monkeypatch.setattr(yahoo, "chart", lambda *_: (int(path.name[:3]), "application/json", body))
    request = yahoo_feed.Request("BRK.B", datetime(2021, 2, 1).date(), datetime(2022, 1, 31).date())
    [(_, reply)] = yahoo_feed.download([request], rate=1000)
    assert reply.answer == answer
    if answer == "priced":
        assert reply.closes.tolist() == body["chart"]["result"][0]["indicators"]["adjclose"][0]["adjclose"]


def test_share_classes_go_out_with_a_dash_and_exchanges_with_a_dot(yahoo):
    day = datetime(2024, 1, 5).date()
    list(yahoo_feed.download([yahoo_feed.Request(each, day, day) for each in ("BRK.B", "SHEL.L", "NA")], rate=1000))
    assert [symbol for symbol, _ in yahoo.requests] == ["BRK-B", "SHEL.L", "NA"]
