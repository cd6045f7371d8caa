from datetime import date

import pytest

from app.sources.sp500 import Listed, carried_forward, current_members, packaged_history
from marketdim.data.membership import Spell
from marketdim.errors import MarketdimError
from tests.data import data_file
from tests.receiver import Receiver

PACKAGED = packaged_history()
TODAY = date(PACKAGED.through.year + 1, 3, 15)
LISTED = {spell.ticker: Listed(spell.start, None) for spell in PACKAGED.spells if spell.end is None}
START = LISTED["MMM"].added


def changes(listed, spells=PACKAGED.spells):
    return set(carried_forward(spells, listed, PACKAGED, TODAY)) - set(spells)


def but(ticker):
    return {name: entry for name, entry in LISTED.items() if name != ticker}


def test_the_same_members_change_nothing():
    assert changes(LISTED) == set()


def test_a_joiner_starts_on_its_date_and_a_leaver_ends_today():
    joined = TODAY.replace(day=1)
    assert changes(but("MMM") | {"NEW": Listed(joined, None)}) == {Spell("MMM", START, TODAY), Spell("NEW", joined)}


def test_a_renamed_stock_is_never_counted_twice():
    assert changes(but("MMM") | {"NEW": Listed(START, None)}) == {Spell("MMM", START, TODAY), Spell("NEW", TODAY)}
    joined = TODAY.replace(day=1)
    renamed = changes(LISTED | {"NEW": Listed(joined, None)}, [*PACKAGED.spells, Spell("OLD", joined)])
    assert renamed == {Spell("OLD", joined, TODAY), Spell("NEW", TODAY)}


def test_the_real_list_is_read_and_undoes_no_later_change():
    with Receiver(data_file("constituents_current.csv").read_text()) as server:
        listed = current_members(server.url)
    assert listed["BRK.B"] == Listed(date(2010, 2, 16), "Financials")
    assert changes(listed) == set()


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
