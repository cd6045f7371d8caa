"""Receivers that are slow, down or gone."""

from pathlib import Path

import pytest

from app.alerts import delivery
from app.alerts.receivers import receivers_of
from app.settings import load_settings
from app.storage.alerts import add_alert
from app.storage.universes import get_universe
from tests.markets import import_prices, made_up_prices, marketdim, wait_for
from tests.processes import running
from tests.receiver import Receiver
from tests.serving import answer, client_for

SECRET = "T000/B000/s3cret"
on_sqlite = pytest.mark.parametrize("settings", ["sqlite"], indirect=True)


def store_alerts(database, *names):
    receivers = {each.digest: each.service for each in receivers_of(load_settings())}
    with database.write() as connection:
        for name in names:
            add_alert(connection, get_universe(connection, "mine"), {"id": name, "text": name}, receivers)


@pytest.fixture
def receiver(database, monkeypatch, no_autoencoder):
    """The webhook, for which the alerts `a` and `b` wait."""
    marketdim("universe", "remove", "sp500", "--yes")
    import_prices(made_up_prices(days=30), "mine", "--window", 20)
    with Receiver() as receiver:
        monkeypatch.setenv("MARKETDIM_WEBHOOK_URL", f"{receiver.url}/{SECRET}")
        store_alerts(database, "a", "b")
        yield receiver


@pytest.fixture
def told(database):
    def told():
        """What `status` prints, and the alerts of /v1/status."""
        with client_for(load_settings(), database, "mine") as client:
            text, status = marketdim("status").stdout, answer(client, "/v1/status")
        assert "s3cret" not in f"{text} {status}"
        return text, status["alerts"]

    return told


def arrived(receiver):
    return [alert["id"] for alert in receiver.posts]


@on_sqlite
def test_dripping_headers_meet_a_deadline_and_the_alerts_wait(receiver, told, monkeypatch):
    monkeypatch.setattr(delivery, "TIMEOUT", 0.5)
    receiver.drips, reason = "headers", "The webhook gave no answer within 0.5 seconds."
    assert reason in marketdim("update").stderr
    text, alerts = told()
    assert f"Alerts waiting to be sent: 2. {reason}" in text
    assert alerts == {"waiting": 2, "waiting_reason": reason, "refused": 0, "refused_reason": None}


@on_sqlite
def test_a_dripping_body_is_not_waited_for(receiver, told, monkeypatch):
    monkeypatch.setattr(delivery, "TIMEOUT", 3600)
    receiver.drips = "body"
    marketdim("update")
    assert arrived(receiver) == ["a", "b"]
    assert "Alerts" not in told()[0]


@on_sqlite
def test_a_slow_receivers_backlog_is_left_for_later_rounds(receiver, monkeypatch):
    monkeypatch.setattr(delivery, "ROUND_SECONDS", 0)
    for expected in (["a"], ["a", "b"]):
        marketdim("update")
        assert arrived(receiver) == expected


@on_sqlite
@pytest.mark.parametrize("command", [("scheduler",), ("serve", "--port", 0)])
def test_sigterm_does_not_wait_for_a_delivery(receiver, told, command):
    receiver.drips = "headers"
    with running(*command) as service:
        wait_for(lambda: receiver.attempts)
    assert service.returncode == 0
    assert "no answer" not in Path("service.log").read_text()
    assert told()[1]["waiting"] == 2


def test_refused_alerts_rest_until_the_url_is_mended(receiver, told, monkeypatch):
    receiver.status, reason = 410, "The webhook answered with status 410."
    assert "s3cret" not in "".join(marketdim("update").stderr for _ in range(3))
    assert receiver.attempts == 2
    text, alerts = told()
    assert f"Alerts refused: 2. {reason}" in text
    assert alerts == {"waiting": 0, "waiting_reason": None, "refused": 2, "refused_reason": reason}

    receiver.status = 200
    monkeypatch.setenv("MARKETDIM_WEBHOOK_URL", f"{receiver.url}/mended")
    marketdim("update")
    assert arrived(receiver) == ["a", "b"]
    assert told()[1] == {"waiting": 0, "waiting_reason": None, "refused": 0, "refused_reason": None}


@on_sqlite
@pytest.mark.parametrize("sign", ["a later alert is accepted", "a restart"])
def test_a_receiver_mended_at_the_same_url_gets_them_too(receiver, database, sign):
    receiver.status = 404
    marketdim("update")
    receiver.status = 200
    if sign == "a restart":
        with running("scheduler"):
            wait_for(lambda: arrived(receiver) == ["a", "b"])
    else:
        store_alerts(database, "c")
        marketdim("update")
        marketdim("update")
        assert arrived(receiver) == ["c", "a", "b"]


@on_sqlite
@pytest.mark.parametrize(("status", "refused"), [(301, 2), (400, 2), (403, 2), (408, 0), (429, 0), (503, 0)])
def test_which_answers_are_final(receiver, told, status, refused):
    receiver.status = status
    marketdim("update")
    alerts = told()[1]
    assert (alerts["refused"], alerts["waiting"]) == (refused, 2 - refused)


@on_sqlite
@pytest.mark.parametrize("url", ["127.0.0.1/s3cret", "http://127.0.0.1:99999/s3cret", "http://127.0.0.1:x/s3cret"])
def test_a_malformed_url_is_not_shown(receiver, told, monkeypatch, url):
    monkeypatch.setenv("MARKETDIM_WEBHOOK_URL", url)
    assert "s3cret" not in marketdim("update").stderr
    assert "Alerts waiting to be sent: 2. The webhook cannot be reached" in told()[0]
