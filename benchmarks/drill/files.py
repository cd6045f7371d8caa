"""The universe `followed`, whose files are caught half written."""

import random
from pathlib import Path

import numpy as np

from app.storage.database import Database
from benchmarks.drill.market import FIRST_NIGHT, Market
from benchmarks.drill.reference import Reference
from tests.feed import Feed
from tests.markets import marketdim, publications

PRICES, MEMBERS = Path("vendor.csv"), Path("vendor_members.csv")
FIRST_ROW = 32


class FollowedUniverse:
    name = "followed"

    def __init__(self, market: Market, chance: random.Random) -> None:
        self._market, self._layout = market, chance.choice(["wide", "date", "ticker"])
        self.reference = Reference(market.prices.iloc[FIRST_ROW:])
        self._members_cut_in = set[int]()
        self._lacking = set[str]()  # the days for which a file that looked whole lacked under five members
        self.heal(FIRST_NIGHT - 1)
        marketdim("import", PRICES, "--universe", self.name, "--members", MEMBERS, "--window", Feed.WINDOW, "--follow")

    def heal(self, night: int) -> None:
        table = self._market.prices.iloc[FIRST_ROW : night + 1].dropna(how="all")
        if self._layout == "wide":
            table.to_csv(PRICES)
        else:
            rows = table.melt(var_name="ticker", value_name="adj_close", ignore_index=False).dropna()
            rows.sort_values(self._layout, kind="stable").to_csv(PRICES)
        MEMBERS.write_text(self._market.members_file())

    def disturb(self, night: int, chance: random.Random) -> list[str]:
        self.heal(night)
        faults = []
        if chance.random() < 0.4:
            whole = PRICES.read_text()
            PRICES.write_text(written := _cut(whole, chance))
            faults.append(f"half-written prices, {'wide' if self._layout == 'wide' else 'by ' + self._layout}")
            if written.endswith("\n") and self._layout != "wide":
                self._note_lost_rows(whole.removeprefix(written))
        if chance.random() < 0.4:
            written = _cut(MEMBERS.read_text(), chance)
            # A list that is the same at two looks counts as meant, so no two are cut in the same line.
            if (line := written.rstrip().count("\n")) not in self._members_cut_in:
                self._members_cut_in.add(line)
                MEMBERS.write_text(written)
                faults.append(f"half-written members, {'dated' if self._market.is_dated else 'plain'}")
        return faults

    def check_publications(self, database: Database) -> None:
        """No price in the files is wrong, so no value may be, unless a few stocks' rows were lost without a trace."""
        for each in publications(database, self.name):
            day, expected = str(each.date), self.reference.values
            assert each.state == "published", f"{day} of the files became {each.state}"
            assert day in expected.index, f"{day} of the files should have no value"
            assert each.members == len(self._market.members(day)), f"{day} came from a part of the members file"
            right = expected.loc[day, list(each.estimates)].astype(float)
            is_right = np.allclose(np.array(list(each.estimates.values()), float), right, rtol=1e-4, equal_nan=True)
            # On its own holiday a stock has no row to lose, and the window still lacks its last trading day.
            traded = self._market.prices.loc[:day].dropna().index[-1]
            is_no_hole = day in self._lacking or str(traded.date()) in self._lacking
            assert is_right or is_no_hole, f"{day} came from a part of the prices file"

    def _note_lost_rows(self, lost: str) -> None:
        rows = [line.split(",") for line in lost.splitlines()]
        for day in {day for day, _, _ in rows}:
            lacking = len({ticker for when, ticker, _ in rows if when == day} & self._market.members(day))
            if 0 < lacking < 5:
                self._lacking.add(day)


def _cut(text: str, chance: random.Random) -> str:
    """At a random byte. Cuts near the end and between lines are the hardest to notice, so they get a larger share."""
    lost = chance.randint(1, chance.choice([len(text), len(text), len(text) // 20, 20]))
    written = text[:-lost]
    return written[: written.rfind("\n") + 1] if chance.random() < 0.25 and "\n" in written else written
