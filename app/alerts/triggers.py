"""What raises an alert."""

from bisect import bisect_left
from datetime import date
from itertools import pairwise

import sqlalchemy as sa

from app.alerts.raising import Outbox
from app.alerts.receivers import receivers_of
from app.alerts.rules import about_rules
from app.queries.freshness import freshness
from app.queries.history import History, load_history
from app.queries.past import Past, held_on, own_past_periods
from app.settings import Settings
from app.sources import source_of
from app.storage.alerts import count_alerts
from app.storage.changes import last_change
from app.storage.days import first_unsettled_day
from app.storage.members import load_spells, named_stocks
from app.storage.publications import Workings, load_workings, newest_value
from app.storage.rules import load_rules
from app.storage.universes import Universe, change_universe
from marketdim.data.membership import EVERY_STOCK, Spell
from marketdim.data.splits import Doubt

CATCH_UP_DAYS = 10  # more new dates than this are history, of which only the newest can raise a built-in alert


def raise_alerts(connection: sa.Connection, settings: Settings, universe: Universe) -> None:
    """For the dates that have settled since the last run. The first backfill only sets the starting point."""
    newest = newest_value(connection, universe)
    if newest and newest.date < (first_unsettled_day(connection, universe) or date.max):
        outbox, rules, regime = _outbox(connection, settings, universe), load_rules(connection, universe), None
        if outbox.receivers or rules:  # a rule's alerts are on record even if nobody is sent them
            history = load_history(connection, universe)
            if outbox.receivers:
                regime = _built_in(outbox, history, newest.date)
            about_rules(outbox, rules, history, newest.date)
        known = {"alerted_through": newest.date, "alerted_regime": regime, "alerted_change": last_change(connection)}
        change_universe(connection, universe, **known)
    raise_stale_alert(connection, settings, universe)


def raise_stale_alert(connection: sa.Connection, settings: Settings, universe: Universe) -> None:
    """Once for each value that the universe is stuck at."""
    outbox = _outbox(connection, settings, universe)
    if outbox.receivers:
        state = freshness(connection, universe, settings.update_at)
        if state.stale and state.latest and universe.alerted_through is not None:
            outbox.add("stale", state.latest, f"the data is stale. {state.reason}", expected=state.expected)


def _outbox(connection: sa.Connection, settings: Settings, universe: Universe) -> Outbox:
    return Outbox(connection, universe, receivers_of(settings) if source_of(universe).is_real else [])


def _built_in(outbox: Outbox, history: History, newest: date) -> str | None:
    """Returns the regime that readers now know."""
    universe, regime = outbox.universe, None
    since = universe.alerted_through or newest
    new = [day for day in history.dates if day > since]
    new = new if len(new) <= CATCH_UP_DAYS else new[-1:]
    known = universe.alerted_regime or history.contexts.get(since, {}).get("regime")
    if history.has_present_regime:
        regime = _about_regimes(outbox, history, new or [newest], known)
    if universe.method.kind == "portfolio":
        _about_screen(outbox, history, new, since)
    return regime


def _about_regimes(outbox: Outbox, history: History, days: list[date], known: str | None) -> str | None:
    """Against the regime that readers know, since a revision can change yesterday's. Returns the one they now know."""
    for day in days:
        context = history.contexts.get(day, {})
        regime = context.get("regime") or known
        if known and regime != known and not _is_due_to_trades(outbox, day, days, known):
            before = history.valued[bisect_left(history.valued, day) - 1]  # a regime needs many earlier values
            old, new = (history.by_date[each].estimates.get("fast_dimension") for each in (before, day))
            text = (
                f"the regime is {regime} on {day}, and was {known}. The fast dimension is {new:.1f}"
                f"{f', from {old:.1f} on {before}' if old else ''}, at percentile {context['fast_percentile']:.0f}; "
                "low means stress."
            )
            # Revisions can take a date's regime away and bring it back, and each turn is news.
            turn = count_alerts(outbox.connection, outbox.universe, f"regime-{day}-")
            outbox.add("regime", day, text, f"{regime} {turn}" if turn else regime, previous_regime=known, **context)
        known = regime
    return known


def _is_due_to_trades(outbox: Outbox, day: date, days: list[date], known: str) -> bool:
    """Whether the holdings that readers knew before `day` would have stayed in the regime that they know."""
    connection, universe = outbox.connection, outbox.universe
    spells = load_spells(connection, universe) or []
    if not any(day in period for period in own_past_periods(connection, universe, spells)):
        return False
    if position := days.index(day):
        before = held_on(spells, days[position - 1])
    else:
        then = load_spells(connection, universe, universe.alerted_change) or [Spell(EVERY_STOCK)]
        before = held_on(then, universe.alerted_through or day)
    if not before or before == held_on(spells, day):
        return False
    rows = Past.load(connection, universe, named_stocks(before)).judged(before, ["regime"], day, day)
    return rows.get(day, {}).get("regime") == known


def _about_screen(outbox: Outbox, history: History, days: list[date], since: date) -> None:
    """Holdings that are newly left out, and large returns that are newly set aside or in doubt."""

    def workings(day: date) -> Workings:
        return load_workings(outbox.connection, outbox.universe, day, day)[day][1]

    known = workings(since).doubts if since in history.by_date else []
    for before, day in pairwise(history.dates):
        if day not in days:
            continue
        today, earlier = workings(day), workings(before).excluded
        if left := {ticker: why for ticker, why in today.excluded.items() if ticker not in earlier}:
            text = f"newly excluded on {day}: {', '.join(f'{ticker} ({why})' for ticker, why in left.items())}."
            outbox.add("excluded", day, text, excluded=left)
        if new := [each for each in today.doubts if each not in known]:
            text = f"large returns in doubt: {'; '.join(str(Doubt.from_json(each)) for each in new)}."
            outbox.add("doubt", day, text, doubts=new)
            known = known + new
