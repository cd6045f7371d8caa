import subprocess

import numpy as np
import pytest

from tests.markets import MARKETDIM, exported, import_prices, made_up_prices, marketdim, wait_for
from tests.postgres import free_port
from tests.receiver import Receiver

pytestmark = pytest.mark.usefixtures("no_autoencoder")

SECRET = "T000/B000/s3cret"


@pytest.fixture
def port(monkeypatch):
    port = free_port()
    monkeypatch.setenv("MARKETDIM_WEBHOOK_URL", f"http://127.0.0.1:{port}/{SECRET}")
    return port


def test_a_crash_alerts_once_with_its_value_and_history_never(settings, port):
    prices = made_up_prices(days=200, stocks=45)
    prices.iloc[199:] *= 0.8
    with Receiver(port=port) as receiver:
        import_prices(prices.iloc[:199], "<!channel> & co", "--window", 20)
        assert exported("<!channel> & co", "--series", "regime")["regime"].nunique() > 1
        assert receiver.posts == []
        for _ in range(2):
            import_prices(prices.iloc[198:], "<!channel> & co")
    [alert] = receiver.posts
    assert (alert["kind"], alert["regime"], alert["date"]) == ("regime", "stressed", str(prices.index[-1].date()))
    assert alert["dimension"] == exported("<!channel> & co")["pca_variance"].iloc[-1]
    assert alert["text"].startswith("marketdim, &lt;!channel&gt; &amp; co: the regime is stressed")
    assert alert["text"].endswith(alert["why"])
    assert f"the average stock fell {1 - np.exp(np.log(prices).diff().iloc[-1].mean()):.1%}" in alert["why"]


def test_alerts_outlast_a_receiver_that_is_down_and_a_restart(settings, port):
    prices = made_up_prices(days=40)
    prices.iloc[31:, 0] = prices.iloc[33:, 1] = np.nan
    marketdim("universe", "remove", "sp500", "--yes")
    import_prices(prices.iloc[:31], "mine", "--window", 20)
    log = import_prices(prices.iloc[:35]).stderr
    with Receiver(port=port) as receiver:
        receiver.status = 503
        log += import_prices(prices).stderr
        receiver.status = 200
        with subprocess.Popen([MARKETDIM, "scheduler"], stderr=subprocess.PIPE, text=True) as scheduler:
            try:
                wait_for(lambda: len(receiver.posts) == 2)
            finally:
                scheduler.terminate()
            log += scheduler.stderr.read()
    assert [alert["excluded"] for alert in receiver.posts] == [{"S000": "gaps"}, {"S001": "gaps"}]
    assert "cannot be reached" in log
    assert "status 503" in log
    assert "s3cret" not in log


def test_staleness_alerts_once_for_each_time_that_the_feed_sticks(feed, port):
    with Receiver(port=port) as receiver:
        feed.add_universe().night(80)
        feed.yahoo.faults = dict.fromkeys(feed.prices, "rate_limit")
        feed.night(81, exits=1)
        feed.night(82, exits=1)
    [alert] = receiver.posts
    assert (alert["kind"], alert["date"], alert["expected"]) == ("stale", str(feed.dates[80]), str(feed.dates[81]))
    assert "429" in alert["text"]


def test_a_revision_that_changes_the_regime_is_announced(port):
    prices = made_up_prices(days=200, stocks=45)
    with Receiver(port=port) as receiver:
        import_prices(prices, "mine", "--window", 20)
        prices.iloc[198:] *= 0.8
        import_prices(prices)
        import_prices(prices)
    assert [(alert["regime"], alert["date"]) for alert in receiver.posts] == [
        ("stressed", str(prices.index[-1].date()))
    ]


def test_a_regime_that_revisions_take_away_and_bring_back_is_announced_each_time(port):
    calm = made_up_prices(days=200, stocks=45)
    crash = calm.copy()
    crash.iloc[198:] *= 0.8
    with Receiver(port=port) as receiver:
        for prices in (calm, crash, calm, crash):
            import_prices(prices, "mine", "--window", 20)
    assert [alert["regime"] == "stressed" for alert in receiver.posts] == [True, False, True]
    assert len({alert["id"] for alert in receiver.posts}) == 3


def test_a_return_that_is_set_aside_or_in_doubt_is_announced_once(port):
    prices = made_up_prices(days=40)
    prices.iloc[31:, 0] *= 0.1
    prices.iloc[33:, 1] *= 0.4
    with Receiver(port=port) as receiver:
        for rows in (31, 32, 33, 35, 40):
            import_prices(prices.iloc[:rows], "mine", "--window", 20)
    named = [(each["ticker"], each["verdict"]) for alert in receiver.posts for each in alert["doubts"]]
    assert named == [("S000", "split"), ("S001", "believed")]
    assert "S000 -90% on" in receiver.posts[0]["text"]
