"""All Yahoo universes stand on one price set."""

from collections import Counter
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import sqlalchemy as sa

from app.runs.report import Report
from app.runs.scope import Scope
from app.settings import load_settings
from app.sources import source_of, sp500_history
from app.sources.simulation import SECTORS
from app.storage.database import open_database
from app.storage.returns import load_panel
from app.storage.schema import log_returns
from app.storage.universes import get_universe
from app.update.run import update
from marketdim.data.membership import Spell
from tests.feed import Feed, evening, stored
from tests.markets import as_table, assert_same_series, exported, logged_changes, made_up_prices, marketdim
from tests.receiver import Receiver


def add(name, tickers, *options):
    Path(f"{name}.csv").write_text("\n".join(["ticker", *tickers]))
    marketdim("universe", "add", name, "--members", f"{name}.csv", *options)


def night_for_all(feed, row, exits=0):
    """How often each symbol was asked for."""
    feed.set_clock(evening(feed.dates[row]))
    feed.yahoo.requests.clear()
    marketdim("update", exits=exits)
    return Counter(symbol for symbol, _ in feed.yahoo.requests)


def from_a_file(feed, row, members, window):
    feed.prices.iloc[: row + 1].to_parquet("truth.parquet")
    options = "--members", members, "--window", window, "--start", feed.dates[Feed.FIRST]
    return as_table(marketdim("rolling", "truth.parquet", *options).stdout)


@pytest.fixture
def index(yahoo, monkeypatch, no_autoencoder):
    """An index of 55 stocks in 11 sectors."""
    feed = Feed(yahoo, made_up_prices(days=75, stocks=55), monkeypatch)
    monkeypatch.setenv("MARKETDIM_START", str(feed.dates[69]))
    history = replace(sp500_history.built_in_history(), spells=[Spell(ticker) for ticker in feed.prices])
    monkeypatch.setattr(sp500_history, "built_in_history", lambda: history)
    rows = [f"{ticker},{SECTORS[number % 11]}" for number, ticker in enumerate(feed.prices)]
    with Receiver("\n".join(["Symbol,GICS Sector", *rows])) as members:
        monkeypatch.setenv("MARKETDIM_MEMBERS_URL", members.url)
        yield feed


def test_sectors_windows_and_portfolios_cost_no_request(index):
    night_for_all(index, 69)
    alone = night_for_all(index, 70)
    for sector in SECTORS:
        marketdim("universe", "add", sector, "--prices-from", "sp500", "--sector", sector)
    for window in (20, 65):
        marketdim("universe", "add", f"window {window}", "--prices-from", "sp500", "--window", window)
    for number in range(20):
        add(f"p{number}", index.prices.columns[number : number + 8], *("--prices-from", "sp500") * (number % 2))
    assert night_for_all(index, 71) == night_for_all(index, 72) == alone == dict.fromkeys(index.prices, 1)
    for name in ("sp500", *SECTORS, "window 20", "window 65", "p0", "p19"):
        assert exported(name).pca_variance.dropna().index.tolist() == list(map(str, index.dates[69:73]))


def test_a_sector_may_be_added_before_the_first_update_which_names_a_mistyped_one(index):
    for sector in ("Energy", "Enrgy"):
        marketdim("universe", "add", sector, "--prices-from", "sp500", "--sector", sector)
    index.set_clock(evening(index.dates[70]))
    marketdim("update", "--universe", "Energy")
    assert len(exported("Energy")) == 2
    assert "in the sector 'Enrgy'" in marketdim("update", "--universe", "Enrgy", exits=1).stderr


def test_a_late_joiners_whole_history_is_stored_and_only_what_is_missing_is_downloaded(feed):
    spells = [f"{ticker},{feed.dates[78] if ticker == 'S003' else ''}," for ticker in feed.prices.columns[:18]]
    feed.prices.iloc[:45, 14:] = np.nan
    feed.heal()
    feed.add_universe("\n".join(["ticker,start_date,end_date", *spells])).night(80)
    add("subset", feed.prices.columns[:6], "--prices-from", "mine")
    add("young", feed.prices.columns[14:], "--prices-from", "mine")
    feed.yahoo.requests.clear()
    assert update(load_settings(), Scope("subset", recheck=False))
    assert feed.yahoo.requests == []
    assert_same_series(exported("subset"), from_a_file(feed, 80, "subset.csv", 20))
    assert update(load_settings(), Scope("young", recheck=False))
    spans = {symbol: int(query["period2"]) - int(query["period1"]) for symbol, query in feed.yahoo.requests}
    assert {symbol for symbol, span in spans.items() if span > 40 * 86400} == {"S018", "S019"}
    assert exported("young").index[0] == str(feed.dates[65])

    marketdim("universe", "add", "long", "--prices-from", "subset", "--window", 50)
    marketdim("update", "--universe", "long")
    assert_same_series(exported("long"), from_a_file(feed, 80, "subset.csv", 50))


def test_an_outage_is_judged_for_each_universe(index):
    add("portfolio", index.prices.columns[:8])
    night_for_all(index, 70)
    index.serve(index.prices.iloc[:71, :4])
    night_for_all(index, 71, exits=1)
    assert [exported(name).index[-1] for name in ("sp500", "portfolio")] == [str(index.dates[row]) for row in (71, 70)]
    assert "Yahoo has no new price for S000" in marketdim("status", "--universe", "portfolio", exits=1).stdout
    marketdim("status", "--universe", "sp500")


def test_removing_one_universe_leaves_the_prices_of_the_others(mine):
    add("other", mine.prices.columns[:6], "--window", 20)
    marketdim("update", "--universe", "other")
    marketdim("universe", "remove", "mine", "--yes")
    marketdim("verify", mine.dates[80], "--universe", "other")


def test_yahoos_correction_can_be_undone_and_its_new_days_cannot(mine):
    wrong = mine.prices.copy()
    wrong.iloc[77, 2] *= 1.05
    mine.serve(wrong)
    mine.night(81)
    correction, new_days = logged_changes("--universe", "mine").id.unique()[:2]
    assert "cannot be undone" in marketdim("undo", new_days, exits=1).stderr
    marketdim("undo", correction)
    mine.night(82)
    assert_same_series(mine.published(), mine.truth(82))


def test_a_funds_spelling_of_a_share_class_is_yahoos(feed):
    feed.prices.columns = ["BRK.B", *feed.prices.columns[1:]]
    feed.heal()
    feed.add_universe("\n".join(["ticker", "BRKB", *feed.prices.columns[1:5]])).night(60)
    assert "BRK-B" in dict(feed.yahoo.requests)
    assert {each.used for each in stored()} == {5}


def test_a_year_of_nights_stores_no_return_twice(yahoo, monkeypatch, no_autoencoder):
    """Yahoo's last digits change with every answer, and all of a stock's prices with each dividend."""
    feed = Feed(yahoo, made_up_prices(days=Feed.FIRST + 253, stocks=3), monkeypatch).add_universe()
    yahoo.noise = 2e-6
    settings = load_settings()
    with closing(open_database(settings)) as opened, opened.exclusive() as database:
        for day in feed.dates[Feed.FIRST :]:
            feed.set_clock(evening(day))
            if day.day == 15:
                feed.serve(feed.prices * (1 - day.month / 100))
            with database.read() as connection:
                universe = get_universe(connection, "mine")
            source_of(universe).fetch(settings, database, [Report(database, universe)], Scope())
        with database.read() as connection:
            cells = connection.scalar(sa.select(sa.func.sum(sa.func.length(log_returns.c.new)))) // 4
            assert cells == load_panel(connection, universe.prices).priced.sum() > 3 * 252
