from datetime import date, timedelta

import index_constitution
import numpy as np
import pandas as pd
import pytest

from app import calendar
from app.sources import sp500_history
from app.sources.sp500_history import History, Listed, built_in_history, corrected, date_or_none, is_retired
from marketdim.data.membership import Spell, member_mask
from tests.data import data_file
from tests.feed import evening, serve_prices
from tests.markets import made_up_prices, marketdim
from tests.receiver import Receiver
from tests.serving import answer, client_for

HISTORY = built_in_history()
LATER = HISTORY.through + timedelta(days=60)
SUCCESSORS = {"DOW": "DD", "IR": "TT", "IAC": "MTCH"}  # until 2019, symbols that other members have had since


def spells_of(table):
    return [Spell(ticker, date_or_none(str(start)), date_or_none(str(end))) for ticker, start, end in table.to_numpy()]


def first_history():
    """What the first release stored."""
    table = index_constitution.history("sp500")[["symbol", "opt-in", "opt-out"]]
    return spells_of(table)


def shared_fractions(ours, theirs, first, last):
    days, tickers = calendar.sessions(first, last), sorted({spell.ticker for spell in [*ours, *theirs]})
    masks = member_mask(ours, days, tickers), member_mask(theirs, days, tickers)
    return [((masks[0] & masks[1]).sum(axis=1) / mask.sum(axis=1)).min() for mask in masks]


def as_in_history(spells):
    retired = {it.ticker.partition("_")[0]: it for it in HISTORY.spells if is_retired(it.ticker)}
    return [
        it._replace(ticker=retired[it.ticker].ticker)
        if it.ticker in retired and it.start < retired[it.ticker].end
        else it._replace(ticker=HISTORY.renames.get(it.ticker, it.ticker))
        for it in spells
    ]


def test_each_dates_members_are_the_true_ones_from_2008_to_2018():
    true = as_in_history(spells_of(pd.read_csv(data_file("members.csv"))))
    true = [it._replace(ticker=SUCCESSORS.get(it.ticker, it.ticker)) for it in true]
    assert min(shared_fractions(HISTORY.spells, true, date(2008, 1, 1), date(2018, 12, 31))) >= 0.99


def test_another_compilation_agrees_since_2019():
    other = as_in_history(first_history())
    assert min(shared_fractions(HISTORY.spells, other, date(2019, 1, 1), HISTORY.through)) >= 0.99


def test_every_date_since_2005_has_about_500_members():
    tickers = sorted({spell.ticker for spell in HISTORY.spells})
    counts = member_mask(HISTORY.spells, calendar.sessions(date(2005, 1, 1), LATER), tickers).sum(axis=1)
    assert 495 <= counts.min() <= counts.max() <= 507


def test_yahoo_serves_each_members_own_returns_once():
    served, true = (np.log(pd.read_parquet(data_file(f"sp500_{it}.parquet"))).diff() for it in ("yahoo", "clean"))
    served, true = served.loc["2008":"2018"].rename(columns=HISTORY.renames), true.loc["2008":"2018"]
    days = served.index.to_numpy("datetime64[D]")

    def as_members(returns, spells):
        returns = returns.T.groupby(level=0).last().T
        return returns.where(member_mask([it for it in spells if it.ticker in returns], days, returns.columns))

    ours = as_members(served, HISTORY.spells).dropna(axis=1, how="all")
    theirs = as_members(true, spells_of(pd.read_csv(data_file("members.csv")))).to_numpy()
    for ticker, own in ours.items():
        rows = np.flatnonzero(own.notna())[::5]
        same = np.abs(theirs[rows] - own.to_numpy()[rows, None]) < 5e-4
        assert same.sum(axis=0).max() > len(rows) / 2, ticker
    assert (ours.corr(min_periods=20) > 0.9999).sum().max() <= 1


def test_the_first_releases_members_are_corrected_and_keep_what_was_seen_since():
    seen = [Spell("VMRK", LATER), Spell("NEW", LATER)]
    stored = [it._replace(end=LATER) if it.ticker in ("EQR", "MMM") else it for it in first_history()] + seen
    expected = {it._replace(end=LATER) if it.ticker == "MMM" else it for it in HISTORY.spells} | {seen[1]}
    assert set(corrected(stored, HISTORY, set().intersection)) == expected

    kept = corrected(stored, HISTORY, {"EQR", "DD"}.intersection)
    assert set(kept) - expected == {Spell("EQR", date(2001, 12, 3), LATER), seen[0]}
    assert corrected(kept, HISTORY, {"EQR", "DD"}.intersection) == kept


def test_members_that_are_older_than_the_history_undo_none_of_it():
    then = date(2023, 1, 3)
    stale = [
        it._replace(end=it.end if it.end and it.end <= then else None)
        for it in HISTORY.spells
        if (it.start or date.min) <= then
    ]
    assert corrected(stale, HISTORY, set().intersection) == HISTORY.spells


PRICES = made_up_prices(days=110, stocks=24)
DAYS = [day.date() for day in PRICES.index]
FIRST, *OTHERS, MISSED = PRICES.columns
STAYS = [Spell(ticker, date(2000, 1, 3)) for ticker in ("OLD", *OTHERS)]


@pytest.fixture
def update(yahoo, monkeypatch, no_autoencoder):
    """One night with a made-up history, on which the company of FIRST's prices has the given symbol."""
    monkeypatch.setenv("MARKETDIM_START", str(DAYS[95]))

    def night(row, spells, symbol):
        yahoo.symbols.clear()
        serve_prices(yahoo, PRICES.assign(**{symbol: PRICES[FIRST]}))
        history = History(sorted(spells), {"OLD": Listed(None, cik=7)}, {}, DAYS[100])
        monkeypatch.setattr(sp500_history, "built_in_history", lambda: history)
        monkeypatch.setattr(calendar, "now", lambda: evening(DAYS[row]))
        rows = "Symbol,CIK,Date added", f"{symbol},7,", *(f"{ticker},,2001-01-02" for ticker in OTHERS)
        with Receiver("\n".join(rows)) as server:
            monkeypatch.setenv("MARKETDIM_MEMBERS_URL", server.url)
            marketdim("update")

    return night


def test_a_new_install_has_a_renamed_stocks_past_and_tells_the_lists_age(update, settings, database):
    update(103, STAYS, "NEW")
    client = client_for(settings, database)
    assert answer(client, f"/v1/dimension/{DAYS[96]}")["assets"]["coverage"] == 1
    assert answer(client, "/v1/status")["members_list"]["age_days"] == (DAYS[103] - date(2001, 1, 2)).days
    assert "days old, from 2001-01-02" in marketdim("status").stdout


def test_an_update_corrects_the_past_and_keeps_a_renamed_stocks_returns(update, yahoo, settings, database):
    update(102, STAYS, "OLD")
    update(103, [*STAYS, Spell(MISSED, None, DAYS[100]), Spell(f"{FIRST}_2024", None, DAYS[100])], "NEW")
    client = client_for(settings, database)
    revisions = answer(client, f"/v1/dimension/{DAYS[96]}/revisions")
    assert [each["cause"] for each in revisions] == ["first", "membership"]
    assets = [answer(client, f"/v1/dimension/{DAYS[row]}")["assets"] for row in (96, 103)]
    assert [(each["members"], each["used"]) for each in assets] == [(25, 24), (23, 23)]
    assert {MISSED in str(yahoo.requests), FIRST not in str(yahoo.requests)} == {True}
