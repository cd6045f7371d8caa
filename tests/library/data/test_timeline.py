from datetime import date

import numpy as np
import pytest

from marketdim.data.membership import Spell
from marketdim.data.panel import Panel
from marketdim.data.timeline import lay_out

DAYS = np.busday_offset("2024-01-01", np.arange(30))


def prices(stocks, days=30):
    return 30 * np.exp(np.cumsum(np.random.default_rng(1).normal(0, 0.01, (days, stocks)), axis=0))


def timeline(table, spells=None, days=DAYS):
    return lay_out(Panel.of_prices(days, [f"S{n:03}" for n in range(table.shape[1])], table), spells, 5)


@pytest.mark.parametrize(
    ("stocks", "lacking", "is_hole"),
    [(6, 2, False), (6, 3, True), (30, 4, False), (30, 5, True), (100, 10, False), (100, 11, True)],
)
def test_a_hole_is_half_the_members_or_over_a_tenth_and_five(stocks, lacking, is_hole):
    table = prices(stocks)
    table[12, :lacking] = np.nan
    assert timeline(table).holes.tolist() == [DAYS[12].item()] * is_hole


@pytest.mark.parametrize(("repeating", "is_hole"), [(17, False), (18, True)])
def test_a_frozen_day_is_a_hole(repeating, is_hole):
    table = prices(20)
    table[12, :repeating] = table[11, :repeating]
    assert len(timeline(table).holes) == is_hole


def test_the_next_days_returns_span_a_hole():
    table = prices(10)
    table[12, :6] = table[13, 3:] = np.nan
    expected = np.diff(np.log(np.delete(table, [12, 13], axis=0)), axis=0)
    np.testing.assert_allclose(timeline(table).windows.returns, expected, atol=1e-7)


@pytest.mark.parametrize("bad", [np.nan, 0, -3])
def test_a_return_needs_both_prices_above_zero(bad):
    table = prices(10)
    table[12, 0] = bad
    assert np.flatnonzero(np.isnan(timeline(table).windows.returns[:, 0])).tolist() == [11, 12]


def test_stocks_that_vanish_together_are_missed_for_five_days_only():
    table = prices(20)
    table[12:, :6] = np.nan
    assert timeline(table).holes.tolist() == DAYS[12:17].tolist()


def test_membership_is_that_of_the_windows_last_day_and_its_end_is_exclusive():
    spells = [Spell("S000", None, date(2024, 1, 10)), Spell("S001", date(2024, 1, 10)), Spell("S002"), Spell("NONE")]
    windows = timeline(prices(4), spells).windows
    members = {
        day: np.array(windows.tickers)[mask].tolist()
        for day, mask in zip(windows.days.tolist(), windows.members, strict=True)
    }
    assert members[date(2024, 1, 9)] == ["NONE", "S000", "S002"]
    assert members[date(2024, 1, 10)] == ["NONE", "S001", "S002"]


def test_days_on_which_only_round_the_clock_assets_trade_are_no_rows():
    days = np.arange("2024-01-01", "2024-01-31", dtype="datetime64[D]")
    table, shut = prices(7), ~np.is_busday(days, holidays=["2024-01-15"])
    table[shut, :2] = np.nan
    result = timeline(table, days=days)
    assert result.holes.tolist() == days[shut].tolist()
    assert not np.isnan(result.windows.returns).any()
