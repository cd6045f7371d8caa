"""From a history to the windows that it holds."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from marketdim.arrays import Days, Floats, Ints, Mask
from marketdim.data.exchanges import HABIT_ROWS, LONGEST_CLOSURE, closures, days_since, shared_absences
from marketdim.data.holes import RECENT_DAYS, WEEKEND_MEMORY, find_holes, live_rows, seen_within
from marketdim.data.membership import EVERY_STOCK, Spell, member_mask, weight_table
from marketdim.data.panel import ROUNDED_RETURN, Panel
from marketdim.data.splits import LARGE
from marketdim.data.windows import Windows
from marketdim.wording import some_of

SPACING_ROWS = 20  # that show whether the data are daily, weekly or monthly
USUAL_SPANS = 3.5  # so that a weekly file may skip two weeks
LOOK_BACK = RECENT_DAYS + WEEKEND_MEMORY + HABIT_ROWS  # earlier rows that can bear on how a row is read

Overrides = Mapping[tuple[str, date], str]  # for a ticker's return on a date, "keep" or "drop"


@dataclass(frozen=True)
class Timeline:
    windows: Windows  # one for each day that is no hole, from the first full window on
    holes: Days
    resumptions: Days  # the days whose returns span a long break, and are in no window


def lay_out(panel: Panel, spells: Sequence[Spell] | None, length: int, overrides: Overrides | None = None) -> Timeline:
    """Without `spells`, a stock is a member of each window in which it has a price."""
    spells = [Spell(EVERY_STOCK)] if spells is None else spells
    listed = [spell for spell in spells if spell.ticker != EVERY_STOCK]
    unlisted = member_mask(set(spells) - set(listed), panel.days, [EVERY_STOCK])  # (days, 1)
    tickers = {spell.ticker for spell in listed}.union(panel.tickers if len(listed) < len(spells) else ())
    panel = panel.aligned(panel.days, sorted(tickers))
    members = member_mask(listed, panel.days, panel.tickers)

    live = live_rows(panel, members | unlisted)
    closed = closures(panel, live)
    holes = find_holes(panel, members | unlisted, closed, live)
    rows = np.flatnonzero(~holes)
    days = panel.days[rows]
    returns = _returns_across(panel, rows, closed)
    spans = np.diff(days, prepend=days[:1]).astype(int)
    longest = _longest_spans(spans, min(length, SPACING_ROWS))
    ruled = _ruled_cells(overrides or {}, panel.tickers, days)
    settled = {cell: returns[cell] if ruling == "keep" else np.nan for cell, ruling in ruled.items()}
    _drop_catching_up(returns, days, spans, longest)
    for cell, value in settled.items():
        returns[cell] = value

    is_return = spans <= longest
    is_return[:1] = not panel.from_prices  # the first price gives none
    ends = is_return.cumsum() - 1
    is_dated = ends >= length - 1
    members = members[rows[is_dated]]
    if unlisted.any():
        members |= unlisted[rows[is_dated]] & seen_within(panel.priced[rows[is_return]], length)[ends[is_dated]]
    returns, row_days = returns[is_return], days[is_return]
    windows = Windows(
        returns=returns,
        tickers=panel.tickers,
        length=length,
        ends=ends[is_dated],
        rows=row_days,
        members=members,
        days=days[is_dated],
        confirmed=_confirmed(panel, returns, row_days),
        kept=frozenset(
            (panel.tickers[stock], days[row].item())
            for (row, stock), ruling in ruled.items()
            if ruling == "keep" and is_return[row]
        ),
        weights=weight_table(listed, days[is_dated], panel.tickers),
    )
    return Timeline(windows, panel.days[holes], days[spans > longest])


def about_resumptions(days: Collection[date]) -> str:
    return f"The returns of {some_of(days)} span a long break in the prices, so they are in no window."


def _ruled_cells(overrides: Overrides, tickers: Sequence[str], days: Days) -> dict[tuple[int, int], str]:
    return {
        (int(days.searchsorted(np.datetime64(day))), tickers.index(ticker)): ruling
        for (ticker, day), ruling in overrides.items()
        if ticker in tickers and np.datetime64(day) in days
    }


def _returns_across(panel: Panel, rows: Ints, closed: Mask) -> Floats:
    """(rows, stocks) The return since the row before, so that it spans any hole. A closed exchange's is zero."""
    returns = panel.moves[rows]
    priced = ~np.isnan(returns)
    resting = closed[rows] | shared_absences(panel.days[rows], priced)
    returns[resting] = 0
    for row in np.flatnonzero(np.diff(rows) > 1) + 1:
        returns[row] += np.nansum(panel.moves[rows[row - 1] + 1 : rows[row]], axis=0)
    if panel.from_prices:
        returns[1:][np.isnan(returns[:-1])] = np.nan
    returns[~np.isfinite(returns)] = np.nan  # one bit pattern too, as windows are compared by digest
    return returns


def _longest_spans(spans: Ints, rows: int) -> Floats:
    """(rows,) How many calendar days each return may span, going by the spacing of the rows up to it."""
    if len(spans) < rows:
        return np.full(len(spans), np.inf)
    usual = np.median(sliding_window_view(spans, rows), axis=1)
    return np.maximum(USUAL_SPANS * np.pad(usual, (rows - 1, 0), mode="edge"), LONGEST_CLOSURE)


def _drop_catching_up(returns: Floats, days: Days, spans: Ints, longest: Floats) -> None:
    """A price that stood still for long and then moves gives no day's return either."""
    still = returns == 0
    stocks = np.flatnonzero((still[1:] & still[:-1]).any(axis=0))
    still, own = still[:, stocks], returns[:, stocks]
    moved = ~still
    moved[:1] = True
    own[1:][still[:-1] & moved[1:] & (days_since(days, moved)[:-1] + spans[1:, None] > longest[1:, None])] = np.nan
    returns[:, stocks] = own


def _confirmed(panel: Panel, returns: Floats, days: Days) -> frozenset[tuple[str, date]]:
    """The large returns that are the source's own, or that it has confirmed at their present size."""
    if panel.from_prices and not panel.confirmed:
        return frozenset()
    large = {
        (panel.tickers[stock], days[row].item()): returns[row, stock]
        for row, stock in np.argwhere(np.abs(returns) >= LARGE)
    }
    return frozenset(
        cell
        for cell, size in large.items()
        if not panel.from_prices or abs(panel.confirmed.get(cell, 0) - size) <= ROUNDED_RETURN
    )
