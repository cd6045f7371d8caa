"""The universe `mine`, and what goes wrong with Yahoo."""

import random
import time

import numpy as np
import pytest

from app.storage.database import Database
from benchmarks.drill.market import STOCKS, Market
from benchmarks.drill.reference import Reference
from tests.fake_yahoo import FakeYahoo
from tests.feed import Feed
from tests.markets import publications

FAULTS = ("rate limit", "server error", "wave of 404s", "hole", "frozen day", "restated price", "lost split")


class YahooUniverse:
    name = "mine"

    def __init__(self, market: Market, yahoo: FakeYahoo, patch: pytest.MonkeyPatch) -> None:
        self._market = market
        self.feed = Feed(yahoo, market.prices, patch).add_universe(market.members_file())
        self.reference = Reference(market.prices, "--start", self.feed.dates[Feed.FIRST])
        self._known = set[tuple[str, str]]()  # (ticker, day) with a new price sent, or with its exchange closed
        self._chart = yahoo.chart
        patch.setattr(yahoo, "chart", self._recording)

    def disturb(self, night: int, chance: random.Random) -> list[str]:
        faults = chance.sample(FAULTS, chance.randint(0, 2))
        prices, stocks, yahoo = self._market.unbroken.copy(), range(STOCKS), self.feed.yahoo
        if "restated price" in faults:
            prices.iloc[night - chance.randint(0, 4), chance.sample(stocks, 3)] *= chance.uniform(0.9, 1.1)
        if "lost split" in faults:
            prices.iloc[: night - chance.randint(0, 4), chance.choice(stocks)] *= chance.choice([2, 4, 10])
        if (outage := self._market.outage) and (not outage.heals or night < outage.heals):
            prices = outage.applied(prices)
        day = chance.choice([night, night - 1, chance.randint(40, night)])
        if "frozen day" in faults:
            prices.iloc[day] = prices.iloc[day - 1]
        elif "hole" in faults:
            prices.iloc[day, chance.sample(stocks, chance.randint(5, STOCKS))] = np.nan
        self.feed.heal()
        self.feed.serve(prices)
        self._known |= self._market.resting(prices)
        for fault, name in (("rate limit", "rate_limit"), ("server error", "server_error")):
            if fault in faults:
                yahoo.faults |= dict.fromkeys(chance.sample(list(prices), chance.randint(1, STOCKS)), name)
        if "wave of 404s" in faults:
            for ticker in chance.sample(list(prices), chance.randint(5, STOCKS)):
                del yahoo.symbols[ticker]
        return faults

    def heal(self, night: int) -> None:
        self.feed.heal()

    def check_publications(self, database: Database) -> None:
        for each in publications(database, self.name):
            day = str(each.date)
            lacking = sum((ticker, day) not in self._known for ticker in self._market.members(day))
            is_whole = lacking < 5 and each.members - each.used < 5  # under five is no hole
            assert is_whole or each.state != "published", f"{day} came from a part of Yahoo's market"

    def _recording(self, symbol, query):
        status, kind, body = self._chart(symbol, query)
        if status == 200 and "timestamp" in (result := body["chart"]["result"][0]):
            closes = result["indicators"]["quote"][0]["close"]
            for stamp, close, before in zip(result["timestamp"][1:], closes[1:], closes, strict=False):
                if close != before:
                    self._known.add((symbol, time.strftime("%Y-%m-%d", time.gmtime(stamp))))
        return status, kind, body
