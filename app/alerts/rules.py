"""The users' own alerts. A replay and the nightly check read the same days off the same table."""

from bisect import bisect_right
from collections.abc import Sequence
from datetime import date, timedelta
from typing import Any

import sqlalchemy as sa

from app.alerts.raising import Outbox
from app.queries.history import History, load_history
from app.storage.rules import StoredRule, add_rule, record_holding
from app.storage.universes import Universe
from marketdim.analysis.rules import Rule, onsets, parse_rule

MAX_AT_ONCE = 10  # alerts of one rule in one run, which may add years of dates

Table = dict[str, list[Any]]


def replay(history: History, rule: Rule) -> Table:
    """The dates on which the rule became true, with its columns."""
    table = _settled(history, rule)
    rows = onsets(rule.holds(table))
    return {name: [cells[row] for row in rows] for name, cells in table.items()}


def watch(connection: sa.Connection, universe: Universe, name: str, rule: Rule) -> bool:
    """Add a rule, for the dates to come. Returns whether it holds already, which is no news."""
    table = _settled(load_history(connection, universe), rule, universe.alerted_through or date.min)
    holds = any(rule.holds(table)[-1:])
    add_rule(connection, universe, name, str(rule), holds)
    return holds


def about_rules(outbox: Outbox, rules: Sequence[StoredRule], history: History, newest: date) -> None:
    """For the dates since the last run, and for a spell that a revision has made reach up to them."""
    since = outbox.universe.alerted_through
    for stored in rules:
        rule = parse_rule(stored.rule)
        table = _settled(history, rule, newest)
        holds = rule.holds(table)
        if since:
            seen, starts = bisect_right(table["date"], since), onsets(holds)
            is_revised = seen > 0 and holds[seen - 1] and not stored.holds
            news = starts[bisect_right(starts, seen - 1) - is_revised :]
            passed_over = len(news[:-MAX_AT_ONCE])
            for row in news[-MAX_AT_ONCE:]:
                _announce(outbox, stored, table, row, passed_over)
                passed_over = 0
        if holds[-1] != stored.holds:
            record_holding(outbox.connection, stored, holds[-1])


def _settled(history: History, rule: Rule, end: date = date.max) -> Table:
    """Without the dates from the first that has yet to be computed, whose predecessors and context are unknown."""
    return history.table(rule.columns, None, min(end, (history.unsettled_from or date.max) - timedelta(days=1)))


def _announce(outbox: Outbox, stored: StoredRule, table: Table, row: int, passed_over: int) -> None:
    day, columns = table["date"][row], [name for name in table if name != "date"]
    moves = ", and ".join(_move(name, table[name][row - 1] if row else None, table[name][row]) for name in columns)
    text = f'"{stored.name}" ({stored.rule}) became true on {day}: {moves}.'
    if passed_over:
        text += f" It also did on {passed_over} earlier dates of this update, which `marketdim alert replay` lists."
    values = {name: table[name][row] for name in columns}
    outbox.add("rule", day, text, f"{stored.id} {stored.name}", name=stored.name, rule=stored.rule, values=values)


def _move(name: str, before: Any, after: Any) -> str:
    old, new = (f"{each:.4g}" if isinstance(each, float) else str(each) for each in (before, after))
    if before is None or before == after:
        return f"{name} is {new}"
    if old == new:
        old, new = str(before), str(after)
    verb = "went" if isinstance(after, str) else "rose" if after > before else "fell"
    return f"{name} {verb} from {old} to {new}"
