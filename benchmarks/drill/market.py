"""What is true in one run of the drill: its nights, prices, holidays, members and any lasting break."""

import random
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
import pandas as pd

from tests.markets import made_up_prices

STOCKS, FIRST_NIGHT, FAULTY_NIGHTS = 20, 72, 4
SWAP = 62  # the row on which a dated list has one stock leave and another join


@dataclass(frozen=True)
class Break:
    """More than ten calendar days without a new price."""

    kind: str  # "gap" or "frozen feed"
    rows: range
    heals: int | None  # the first night on which Yahoo has the days

    def applied(self, prices: pd.DataFrame) -> pd.DataFrame:
        prices = prices.copy()
        prices.iloc[self.rows] = np.nan if self.kind == "gap" else prices.iloc[self.rows.start - 1].to_numpy()
        return prices


class Market:
    """Days are rows of `unbroken`. `prices` are what is there to be had in the end."""

    def __init__(self, seed: int, chance: random.Random) -> None:
        steps = chance.choices([1, 1, 1, 2, 7], k=FAULTY_NIGHTS - 1)  # the service may be down for some nights
        *self.faulty_nights, self.quiet_night = accumulate([FIRST_NIGHT, *steps, 1])
        self.unbroken = made_up_prices(self.quiet_night + 1, STOCKS, seed)
        self.foreign = self._list_abroad(chance) if chance.random() < 0.5 else []
        self.outage = self._break(chance) if chance.random() < 0.6 else None
        self.prices = self.outage.applied(self.unbroken) if self.outage and not self.outage.heals else self.unbroken
        self.is_dated = chance.random() < 0.5
        self._leaver, self._joiner = chance.sample(list(self.prices), 2) if self.is_dated else (None, None)

    def features(self) -> list[str]:
        outage = self.outage and f"{self.outage.kind}, {'healed later' if self.outage.heals else 'lasting'}"
        return [outage] * bool(outage) + ["foreign holidays"] * bool(self.foreign)

    def members_file(self) -> str:
        if not self.is_dated:
            return "\n".join(["ticker", *self.prices, ""])
        swap = self.prices.index[SWAP].date()
        rows = (
            f"{ticker},{swap if ticker == self._joiner else '2020-01-02'},{swap if ticker == self._leaver else ''}"
            for ticker in self.prices
        )
        return "\n".join(["ticker,start_date,end_date", *rows, ""])

    def members(self, day: str) -> set[str]:
        return set(self.prices) - {self._joiner if pd.Timestamp(day) < self.prices.index[SWAP] else self._leaver}

    def resting(self, prices: pd.DataFrame) -> set[tuple[str, str]]:
        """The (ticker, day) pairs on which these prices show the other exchange closed."""
        days = prices.index[prices[self.foreign].isna().all(axis=1)]
        return {(ticker, str(day.date())) for ticker in self.foreign for day in days}

    def _list_abroad(self, chance: random.Random) -> list[str]:
        names = {ticker: f"{ticker}.L" for ticker in chance.sample(list(self.unbroken), chance.randint(2, 8))}
        self.unbroken = self.unbroken.rename(columns=names)
        for first in (chance.randint(40, 52), chance.randint(58, 66), chance.choice(self.faulty_nights)):
            self.unbroken.loc[self.unbroken.index[first : first + chance.randint(1, 3)], list(names.values())] = np.nan
        return list(names.values())

    def _break(self, chance: random.Random) -> Break:
        length = chance.randint(9, 14)
        end = chance.choice([chance.randint(60, FIRST_NIGHT), chance.randint(FIRST_NIGHT, self.quiet_night)])
        heals = chance.choice([None, chance.choice([*self.faulty_nights[1:], self.quiet_night])])
        return Break(chance.choice(["gap", "frozen feed"]), range(end - length, end), heals)
