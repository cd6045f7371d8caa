"""The users' own alerts, from `alert add` to the receiver."""

import io

import numpy as np
import pandas as pd
import pytest

from app.alerts import rules
from app.settings import load_settings
from app.storage.database import open_database
from tests.markets import as_table, exported, import_prices, made_up_prices, marketdim
from tests.receiver import Receiver
from tests.serving import answer, client_for, problem

pytestmark = pytest.mark.usefixtures("no_autoencoder")

RULES = {
    "falling": "change_1d < 0",
    "low": "fast_percentile < 40 and pca_variance > 0",
    "not calm": "regime != calm",
    "always": "volatility > 0",
}


@pytest.fixture
def webhook(monkeypatch):
    with Receiver() as receiver:
        monkeypatch.setenv("MARKETDIM_WEBHOOK_URL", receiver.url)
        yield receiver


def add(name, rule, exits=0):
    return marketdim("alert", "add", name, rule, "--universe", "mine", exits=exits).stderr


def replayed(rule):
    return list(as_table(marketdim("alert", "replay", rule, "--universe", "mine").stdout).index)


def sent(webhook, name):
    return [each["date"] for each in webhook.posts if each.get("name") == name]


def test_a_replay_gives_the_days_of_the_alerts_sent_night_by_night(settings, webhook):
    prices = made_up_prices(days=185)
    prices.iloc[160, 1:] = np.nan
    import_prices(prices.iloc[:140], "mine", "--window", 20)
    for name, rule in RULES.items():
        add(name, rule)
    for rows in (140, 141, 142, 143, 146, 147, 147, 160, 161, 162, 185):  # some nights catch up many dates
        import_prices(prices.iloc[:rows])
    start = str(prices.index[139].date())
    for name, rule in RULES.items():
        assert sent(webhook, name) == [day for day in replayed(rule) if day > start]
    assert [bool(sent(webhook, name)) for name in RULES] == [True, True, True, False]

    is_true = exported("mine", "--series", "change_1d")["change_1d"] < 0
    assert replayed(RULES["falling"]) == list(is_true.index[is_true & ~is_true.shift(fill_value=False)])


def test_an_alert_says_what_moved_and_why(settings, database, webhook):
    prices = made_up_prices(days=60, stocks=45)
    prices.iloc[-1] *= 0.9
    import_prices(prices.iloc[:-1], "mine", "--window", 20)
    add("crash", "fast_dimension<3")
    import_prices(prices)
    [post], (old, new) = webhook.posts, exported()["fast_dimension"].iloc[-2:]
    client = client_for(settings, database, "mine")
    explanation = answer(client, "/v1/dimension/latest/explain")
    assert (post["kind"], post["rule"], post["values"]) == ("rule", "fast_dimension < 3", {"fast_dimension": new})
    assert (post["dimension"], post["why"]) == (explanation["dimension"], explanation["summary"])
    assert post["text"].endswith(f"fast_dimension fell from {old:.4g} to {new:.4g}. {explanation['summary']}")

    listed = answer(client, "/v1/alerts")
    [rule], [alert] = listed["rules"], listed["alerts"]
    assert (rule["name"], rule["universe"], rule["holds"]) == ("crash", "mine", True)
    assert (alert["id"], alert["name"], alert["date"]) == (post["id"], "crash", explanation["date"])
    assert [(it["service"], it["state"], it["attempts"]) for it in alert["deliveries"]] == [("webhook", "delivered", 1)]
    assert answer(client, "/v1/alerts", universe="sp500") == {"rules": [], "alerts": []}
    assert problem(client, "/v1/alerts", universe="other")["code"] == "unknown_universe"


def test_a_first_backfill_and_a_rule_that_holds_already_are_no_news(feed, webhook):
    feed.add_universe()
    add("early", "volatility > 0")
    feed.night(80)
    assert "holds already" in add("late", "volatility > 0")
    feed.night(81)
    assert webhook.posts == []


def test_a_long_history_that_is_added_sends_only_its_newest_days(webhook, monkeypatch):
    monkeypatch.setattr(rules, "MAX_AT_ONCE", 2)
    prices = made_up_prices(days=120)
    import_prices(prices.iloc[:21], "mine", "--window", 20)
    add("falling", RULES["falling"])
    import_prices(prices)
    days = replayed(RULES["falling"])
    assert sent(webhook, "falling") == days[-2:]
    assert f"also did on {len(days) - 2} earlier dates" in "".join(each["text"] for each in webhook.posts)


def test_a_revision_that_makes_a_rule_true_is_announced_on_the_day_that_a_replay_names(webhook):
    prices = made_up_prices(days=60, stocks=45)
    import_prices(prices.iloc[:-1], "mine", "--window", 20)
    add("crash", "fast_dimension < 3")
    prices.iloc[-3:] *= 0.85
    for _ in range(2):
        import_prices(prices)
    assert sent(webhook, "crash") == replayed("fast_dimension < 3") == [str(prices.index[-3].date())]


def test_without_a_receiver_alerts_are_on_record_and_a_later_one_does_not_get_them(request):
    prices = made_up_prices(days=30)
    import_prices(prices.iloc[:-1], "mine", "--window", 20)
    assert "MARKETDIM_NOTIFY" in add("new", "history_days > 9")
    import_prices(prices)
    webhook = request.getfixturevalue("webhook")
    import_prices(prices)
    marketdim("alert", "remove", "new")
    listed = answer(client_for(load_settings(), open_database(load_settings())), "/v1/alerts")
    assert ([each["deliveries"] for each in listed["alerts"]], listed["rules"], webhook.posts) == ([[]], [], [])


def test_rules_are_listed_and_removed_and_a_mistake_changes_nothing(settings):
    def listed():
        return pd.read_csv(io.StringIO(marketdim("alert", "list").stdout)).to_numpy().tolist()

    assert "no values yet" in marketdim("alert", "replay", "bets < 2", "--universe", "sp500", exits=1).stderr
    import_prices(made_up_prices(days=25), "mine", "--window", 20)
    add("=low", "BETS<0.50")
    assert "exists already" in add("=low", "bets < 3", exits=1)
    assert "At character 6" in add("other", "bets = 3", exits=1)
    assert "printable" in add("two\nlines", "bets < 3", exits=1)
    assert "no universe" in marketdim("alert", "add", "other", "bets < 3", "--universe", "none", exits=1).stderr
    assert "Stored alerts: '=low'" in marketdim("alert", "remove", "low", exits=1).stderr
    assert listed() == [["'=low", "mine", "bets < 0.5", False]]
    assert marketdim("alert", "replay", "bets < 0", "--universe", "mine").stdout == "date,bets\n"
    marketdim("alert", "remove", "=low")
    assert listed() == []
    add("again", "bets < 3")
    marketdim("universe", "remove", "mine", "--yes")
    assert listed() == []
