"""Whatever is done to the inputs, every revision can be proved and every step taken back."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from app.storage.changes import last_change
from app.update.verify import verify
from tests.markets import exported, import_prices, made_up_prices, marketdim, publications

WINDOW, FIRST_DAYS = 8, range(3, 15)
NAMES = "mine", "subset"


class Desk:
    """Each step is one command, which may be refused."""

    def __init__(self, seed, database):
        self.random, self.database = np.random.default_rng(seed), database
        self.prices = made_up_prices(days=24, stocks=9, seed=seed)
        self.days = FIRST_DAYS
        first = self.prices.iloc[self.days, :8].copy()
        first.iloc[5, 1] = np.nan
        import_prices(first, "mine", "--window", WINDOW)
        self.list_members(6)
        marketdim("universe", "add", "subset", "--prices-from", "mine", "--members", "members.csv")
        marketdim("update", "--universe", "subset")
        self.start = self.last_change()

    def last_change(self):
        with self.database.read() as connection:
            return last_change(connection)

    def list_members(self, count):
        Path("members.csv").write_text("\n".join(["ticker", *self.random.choice(self.prices.columns, count, False)]))

    def any_day(self):
        return self.prices.index[self.random.choice(self.days)].date()

    def add_days(self):
        self.days = range(max(self.days.start - self.random.integers(2), 0), min(self.days.stop + 2, 24))
        import_prices(self.prices.iloc[self.days], exits=None)

    def correct(self):
        row, stock = self.random.choice(self.days[1:-1]), self.random.integers(8)
        self.prices.iloc[row, stock] *= self.random.choice([0.5, 0.97, 1.1])
        import_prices(self.prices.iloc[row - 1 : row + 2, [stock]], exits=None)

    def change_members(self):
        self.list_members(self.random.integers(4, 9))
        marketdim("universe", "set-members", self.random.choice(NAMES), "members.csv", "--from", self.any_day())

    def override(self):
        ruling, name, ticker = (self.random.choice(it) for it in (["--keep", "--drop"], NAMES, self.prices.columns))
        marketdim("override", ticker, self.any_day(), ruling, "--reason", "So", "--universe", name, exits=None)

    def undo(self):
        marketdim("undo", self.last_change() - self.random.integers(3), exits=None)


@pytest.mark.usefixtures("no_autoencoder")
@pytest.mark.parametrize(
    ("settings", "seed"), [("sqlite", 0), ("sqlite", 1), ("sqlite", 2), ("postgresql", 3)], indirect=["settings"]
)
def test_every_revision_verifies_and_undoing_everything_gives_the_first_export(settings, database, seed):
    desk = Desk(seed, database)
    first = {name: exported(name) for name in NAMES}
    steps = [desk.add_days, desk.correct, desk.change_members, desk.override, desk.undo] * 2
    for step in desk.random.permutation(steps):
        step()
    made = range(desk.last_change(), desk.start, -1)
    assert len(made) >= 6
    for number in made:
        marketdim("undo", number)
    for name in NAMES:
        marketdim("update", "--universe", name)
        pd.testing.assert_frame_equal(exported(name), first[name], check_exact=True)
        revisions = {(each.date, each.revision) for each in publications(database, name)}
        assert len(revisions) > 3 * len(first[name])
        for day, revision in revisions:
            subject, comparisons = verify(database, name, day, revision, settings.compute)
            assert [each for each in comparisons if not each.agrees] == [], subject
