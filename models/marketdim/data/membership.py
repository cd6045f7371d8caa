"""Who was in a universe, and when."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

import numpy as np

from marketdim.arrays import Days, Floats, Mask
from marketdim.data.tickers import DOTTED_CLASSES, other_spellings
from marketdim.wording import listed

log = logging.getLogger(__name__)

EVERY_STOCK = ""  # as a ticker: there was no list then, so each stock that had a price was a member


class Spell(NamedTuple):
    """One stay in a universe. `end` is exclusive, and None leaves a side open."""

    ticker: str
    start: date | None = None
    end: date | None = None
    weight: float | None = None  # of a holding: its share of the gross value, negative if it is short


@dataclass(frozen=True)
class Members:
    spells: list[Spell]
    sectors: dict[str, str]  # by ticker; empty unless the file has such a column

    def spelled_as(self, tickers: Iterable[str]) -> "Members":
        """Members that are not among `tickers` take the spelling that is: `BRKB` becomes `BRK.B`."""
        return self._renamed(other_spellings({spell.ticker for spell in self.spells}, set(tickers)))

    def spelled_for_yahoo(self) -> "Members":
        return self._renamed({ticker.replace(".", ""): ticker for ticker in DOTTED_CLASSES})

    def _renamed(self, names: Mapping[str, str]) -> "Members":
        if found := sorted({spell.ticker for spell in self.spells} & names.keys()):
            log.info("Took the members %s for %s.", listed(found), listed([names[ticker] for ticker in found]))
        spells = (spell._replace(ticker=names.get(spell.ticker, spell.ticker)) for spell in self.spells)
        return Members(list(dict.fromkeys(spells)), {names.get(key, key): it for key, it in self.sectors.items()})


def member_mask(spells: Iterable[Spell], days: Days, tickers: Sequence[str]) -> Mask:
    """(days, tickers) True where the stock was a member. Every spell's ticker must be among `tickers`."""
    mask = np.zeros((len(days), len(tickers)), dtype=bool)
    for _, cells in _cells(spells, days, tickers):
        mask[cells] = True
    return mask


def weight_table(spells: Sequence[Spell], days: Days, tickers: Sequence[str]) -> Floats | None:
    """(days, tickers) Zero where a stock has no weight; None if none ever has one."""
    if not (holdings := [spell for spell in spells if spell.weight is not None]):
        return None
    weights = np.zeros((len(days), len(tickers)))
    for spell, cells in _cells(holdings, days, tickers):
        weights[cells] += spell.weight or 0
    return weights


def _cells(spells: Iterable[Spell], days: Days, tickers: Sequence[str]) -> Iterator[tuple[Spell, tuple[slice, int]]]:
    column = {ticker: index for index, ticker in enumerate(tickers)}
    for spell in spells:
        first, last = (day and days.searchsorted(np.datetime64(day)) for day in (spell.start, spell.end))
        yield spell, (slice(first, last), column[spell.ticker])


def is_plain_list(spells: Iterable[Spell]) -> bool:
    return all(spell.start is None and spell.end is None for spell in spells)


def replaced_from(old: Iterable[Spell], new: Iterable[Spell], day: date) -> list[Spell]:
    """The old members before `day`, and the new ones from then on. A stay on both sides remains one spell."""
    before = [spell._replace(end=min(spell.end or day, day)) for spell in old if (spell.start or date.min) < day]
    after = [spell._replace(start=max(spell.start or day, day)) for spell in new if (spell.end or date.max) > day]
    ending = {(spell.ticker, spell.weight): spell for spell in before if spell.end == day}
    staying = {(spell.ticker, spell.weight) for spell in after if spell.start == day} & ending.keys()
    joined = [
        it._replace(start=ending[key].start) if it.start == day and (key := (it.ticker, it.weight)) in staying else it
        for it in after
    ]
    return [it for it in before if not (it.end == day and (it.ticker, it.weight) in staying)] + joined
