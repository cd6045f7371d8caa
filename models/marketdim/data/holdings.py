"""Members with weights. A snapshot holds from its date until the next, and one without a date for all history."""

import logging
import math
import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import pairwise
from typing import NamedTuple

from marketdim.data.membership import Spell
from marketdim.errors import MarketdimError
from marketdim.wording import listed, quoted

log = logging.getLogger(__name__)

_CASH = re.compile(r"\$?(CASH|USD|EUR|GBP|JPY|CHF|CAD)([-_ ](CASH|USD|EUR|GBP|JPY|CHF|CAD))?")


class Lot(NamedTuple):
    ticker: str
    size: float  # a weight or a market value, in any unit that the snapshot's other lots share; negative if short
    day: date | None
    place: str  # where the user wrote it, for messages


@dataclass(frozen=True)
class Period:
    """Dates on which the same stocks were held, with the same weights. `end` is exclusive."""

    start: date | None
    end: date | None
    held: frozenset[Spell]  # without dates

    def __contains__(self, day: date) -> bool:
        return (self.start or day) <= day < (self.end or date.max)


def spells_of_lots(lots: Sequence[Lot], in_cash: Iterable[date] = ()) -> list[Spell]:
    """Each snapshot is scaled to a gross value of 1, so that every form of one book gives the same weights.

    `in_cash` are the dates of snapshots that hold no stock.
    """
    snapshots: dict[date | None, list[Lot]] = defaultdict(list)
    for lot in lots:
        if not math.isfinite(lot.size):
            raise MarketdimError(f"{lot.place}: the size of {quoted(lot.ticker)} is not a number.")
        snapshots[lot.day].append(lot)
    if None in snapshots and len(snapshots) > 1:
        raise MarketdimError(f"{snapshots[None][0].place}: the date is missing, though other holdings have one.")
    if split := sorted(
        {ticker for (ticker, _), count in Counter((it.ticker, it.day) for it in lots).items() if count > 1}
    ):
        log.warning("Added up several lots of %s.", listed(split))
    days = sorted({*snapshots, *in_cash}, key=lambda day: day or date.min)
    return [
        Spell(ticker, start, end, weight)
        for start, end in pairwise([*days, None])
        if start in snapshots
        for ticker, weight in _weights(snapshots[start]).items()
    ]


def _weights(lots: Sequence[Lot]) -> dict[str, float]:
    sizes: dict[str, list[float]] = defaultdict(list)
    largest = max(abs(lot.size) for lot in lots) or 1
    for lot in lots:
        sizes[lot.ticker].append(lot.size / largest)
    net = {ticker: total for ticker, own in sizes.items() if abs(total := math.fsum(own)) > 1e-12}
    if not net:
        raise MarketdimError(f"{lots[0].place} and those after it: every weight is zero, so nothing is held.")
    gross = math.fsum(map(abs, net.values()))
    return {ticker: float(f"{size / gross:.12g}") for ticker, size in net.items()}


def is_cash(ticker: str, priced: Container[str]) -> bool:
    """CASH and USD are tickers too, so one that has prices is a stock."""
    return ticker not in priced and bool(_CASH.fullmatch(ticker))


def has_weights(spells: Iterable[Spell]) -> bool:
    return any(spell.weight is not None for spell in spells)


def periods(spells: Sequence[Spell]) -> list[Period]:
    """In order, without those in which nothing was held."""
    changes: dict[date | None, list[tuple[Spell, int]]] = defaultdict(list)
    for spell in spells:
        undated = spell._replace(start=None, end=None)
        changes[spell.start].append((undated, 1))
        if spell.end:
            changes[spell.end].append((undated, -1))
    found: list[Period] = []
    held: Counter[Spell] = Counter()
    for start, end in pairwise([*sorted(changes, key=lambda day: day or date.min), None]):
        for spell, step in changes[start]:
            held[spell] += step
        held = +held
        if found and found[-1].held == held.keys() and found[-1].end == start:
            found[-1] = replace(found[-1], end=end)
        elif held:
            found.append(Period(start, end, frozenset(held)))
    return found
