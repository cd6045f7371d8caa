from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.sources.sp500 import carried_forward, contents_time, current_members, under_known_symbols
from app.sources.sp500_history import Listed, built_in_history, corrected
from marketdim.data.membership import Spell
from marketdim.errors import MarketdimError
from tests.data import data_file
from tests.receiver import Receiver

HISTORY = built_in_history()
TODAY = date(HISTORY.through.year + 1, 3, 15)
CURRENT = {spell.ticker: spell for spell in HISTORY.spells if spell.end is None}
LISTED = {ticker: HISTORY.listed.get(ticker, Listed(spell.start)) for ticker, spell in CURRENT.items()}
MMM = CURRENT["MMM"]


def night(listed, spells=HISTORY.spells, stored=(), today=TODAY):
    """The members after a run, which the next one must leave alone even if it cannot fetch the list."""
    priced = set(stored).intersection
    spells = corrected(spells, HISTORY, priced)
    spells = carried_forward(spells, under_known_symbols(listed, spells, HISTORY), HISTORY, today, priced)
    assert corrected(spells, HISTORY, priced) == spells
    return spells


def changes(listed, spells=HISTORY.spells, stored=()):
    return set(night(listed, spells, stored)) - set(spells)


def but(*tickers):
    return {name: entry for name, entry in LISTED.items() if name not in tickers}


def test_the_same_members_change_nothing():
    assert night(LISTED) == HISTORY.spells


def test_a_joiner_starts_on_its_date_and_a_leaver_ends_today():
    joined = TODAY.replace(day=1)
    assert changes(but("MMM") | {"NEW": Listed(joined)}) == {MMM._replace(end=TODAY), Spell("NEW", joined)}


@pytest.mark.parametrize("lost", [{}, {"cik": None}, {"cik": 1}, {"added": None}, {"added": TODAY.replace(day=1)}])
def test_a_renamed_stock_keeps_its_history_and_is_never_counted_twice(lost):
    listed = but("MMM") | {"NEW": LISTED["MMM"]._replace(**lost)}
    assert set(night(listed)) ^ set(HISTORY.spells) == {MMM, MMM._replace(ticker="NEW")}
    assert changes(listed, stored=["MMM"]) == {MMM._replace(end=TODAY), Spell("NEW", TODAY)}


def test_a_later_joiner_is_renamed_too():
    joined = TODAY.replace(day=1)
    spells = [*HISTORY.spells, Spell("OLD", joined)]
    assert changes(LISTED | {"NEW": Listed(joined)}, spells) == {Spell("NEW", joined)}
    assert changes(LISTED | {"NEW": Listed(joined)}, spells, ["OLD"]) == {
        Spell("OLD", joined, TODAY),
        Spell("NEW", TODAY),
    }


def test_share_classes_and_members_of_one_date_are_told_apart():
    renamed = {"GOOG": "A1", "GOOGL": "A2", "MMM": "A3"}
    assert LISTED["KO"].added == LISTED["MMM"].added
    listed = but("KO", *renamed) | {new: LISTED[old] for old, new in renamed.items()}
    expected = {CURRENT[old]._replace(ticker=new) for old, new in renamed.items()}
    assert changes(listed) == expected | {CURRENT["KO"]._replace(end=TODAY)}


def test_a_rename_to_a_former_members_symbol_retires_that_member():
    [former] = [spell for spell in HISTORY.spells if spell.ticker == "MER"]
    listed = but("MMM") | {"MER": LISTED["MMM"]}
    assert changes(listed) == {former._replace(ticker="MER_2009"), MMM._replace(ticker="MER")}


def test_a_company_may_join_under_a_members_former_symbol():
    assert changes(LISTED | {"BBT": Listed(TODAY)}) == {Spell("BBT", TODAY)}


def test_a_history_that_an_earlier_rename_lost_is_restored():
    listed = but("MMM") | {"NEW": LISTED["MMM"]}
    split = night(listed, stored=["MMM"], today=TODAY - timedelta(days=9))
    assert night(listed, split) == night(listed)


@settings(max_examples=25)
@given(st.lists(st.tuples(st.sampled_from(["leave", "join", "rename", "price"]), st.integers(0, 5)), max_size=8))
def test_after_any_changes_the_members_are_the_list_and_the_past_keeps_its_size(steps):
    listed, spells, stored, tickers = dict(LISTED), HISTORY.spells, set(), ["MMM", "KO", "GOOG", "GOOGL", "AMD", "DD"]
    for number, (step, which) in enumerate(steps):
        today, ticker = TODAY + timedelta(days=number), tickers[which]
        if step == "leave":
            listed.pop(ticker, None)
        elif step == "join":
            listed.setdefault(ticker, Listed(today))
        elif step == "price":
            stored.add(ticker)
        elif ticker in listed:
            tickers[which] = f"NEW{number}"
            listed[tickers[which]] = listed.pop(ticker)
        spells = night(listed, spells, stored, today)
        assert {spell.ticker for spell in spells if spell.end is None} == listed.keys()
        assert sum((start or date.min) <= HISTORY.through < (end or date.max) for _, start, end, *_ in spells) == len(
            LISTED
        )


def test_the_real_list_is_read_and_undoes_no_later_change():
    with Receiver(data_file("constituents_current.csv").read_text()) as server:
        listed = current_members(server.url)
    assert listed["BRK.B"] == Listed(date(2010, 2, 16), "Financials", 1067983)
    assert night(listed) == HISTORY.spells
    assert contents_time(listed, HISTORY, datetime(2030, 1, 1, tzinfo=UTC)).date() == date(2026, 8, 5)


def test_a_member_that_has_yet_to_join_makes_the_list_no_younger():
    listed = {"OLD": Listed(date(2020, 1, 2)), "NEW": Listed(date(2031, 1, 2))}
    assert contents_time(listed, HISTORY, datetime(2030, 1, 1, tzinfo=UTC)).date() == date(2020, 1, 2)


@pytest.mark.parametrize(
    "text", ["", "Symbol,Security\n", "<html>Sign in</html>", "\n".join(["Symbol", *LISTED])[:1500]]
)
def test_an_empty_or_cut_list_is_an_outage(text):
    with Receiver(text) as server, pytest.raises(MarketdimError, match="looks broken"):
        changes(current_members(server.url))


def test_a_refusal_is_an_outage():
    with Receiver() as server, pytest.raises(MarketdimError, match="cannot be fetched"):
        server.status = 403
        current_members(server.url)
