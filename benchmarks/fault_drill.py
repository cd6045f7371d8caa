"""Seeded nights of faults in Yahoo, in followed files and in the service's own processes, then one quiet night.

    python -m benchmarks.fault_drill [RUNS [FIRST_SEED]]

Each run keeps two universes of 20 stocks: one from the stand-in for Yahoo, through real yfinance, and one from files.
One run in ten has the autoencoder, whose workers take seconds to start.
"""

import argparse
import random
import sys
from collections import Counter
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from tqdm import tqdm

import app.sources.yahoo.fetch  # noqa: F401  (loaded before the forks)
from app.settings import load_settings
from app.storage.database import open_database
from benchmarks.drill import runs
from benchmarks.drill.files import FollowedUniverse
from benchmarks.drill.market import FIRST_NIGHT, Market
from benchmarks.drill.reference import NOISE
from benchmarks.drill.yahoo import YahooUniverse
from marketdim.registry import ESTIMATORS
from tests.fake_yahoo import FakeYahoo
from tests.feed import evening
from tests.markets import exported, marketdim


def drill(seed: int, folder: Path, with_autoencoder: bool) -> Counter[str]:
    """The faults that struck. Raises AssertionError if the service did wrong."""
    chance = random.Random(seed)
    random.seed(seed)  # for the stand-in's noise
    market = Market(seed, chance)
    struck = Counter(market.features())
    with FakeYahoo(folder, NOISE) as yahoo, pytest.MonkeyPatch.context() as patch:
        settings = {"MARKETDIM_HOME": str(folder), "MARKETDIM_YAHOO_RATE": "5000", "MARKETDIM_WORKERS": "2"}
        for name, value in (yahoo.environment() | settings).items():
            patch.setenv(name, value)
        patch.chdir(folder)
        if not with_autoencoder:
            patch.delitem(ESTIMATORS, "autoencoder")
        marketdim("universe", "remove", "sp500", "--yes")
        from_yahoo = YahooUniverse(market, yahoo, patch)
        feed = from_yahoo.feed
        feed.set_clock(evening(feed.dates[FIRST_NIGHT - 1]))
        universes = from_yahoo, FollowedUniverse(market, chance)
        for night in market.faulty_nights:
            feed.set_clock(evening(feed.dates[night]))
            for universe in universes:
                struck.update(universe.disturb(night, chance))
            struck.update(runs.run_update(chance.choice([None, None, *runs.FAULTS]), chance))
            with closing(open_database(load_settings())) as database:
                for universe in universes:
                    universe.check_publications(database)
        feed.set_clock(evening(feed.dates[market.quiet_night]))
        for universe in universes:
            universe.heal(market.quiet_night)
        # Even undisturbed, a foreign holiday just after a frozen feed has no value, and leaves the night incomplete.
        is_due = all(str(feed.dates[market.quiet_night]) in each.reference.values.index for each in universes)
        assert runs.run_update(None, chance) == ([] if is_due else ["incomplete run"]), "the quiet night went wrong"
        for universe in universes:
            struck["count moved by rounding"] += universe.reference.check(exported(universe.name))
    return struck


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("runs", nargs="?", type=int, default=200)
    parser.add_argument("first_seed", nargs="?", type=int, default=0)
    order, struck, failed = parser.parse_args(), Counter[str](), 0
    for seed in tqdm(range(order.first_seed, order.first_seed + order.runs), disable=None):
        with TemporaryDirectory() as folder:
            try:
                struck += drill(seed, Path(folder), with_autoencoder=seed % 10 == 9)
            except AssertionError as error:
                failed += 1
                print(f"Seed {seed}: {error}", file=sys.stderr, flush=True)
    print("| Fault | Times |\n|---|---|", *(f"| {name} | {count} |" for name, count in struck.most_common()), sep="\n")
    passed = order.runs - failed
    print(f"\n{passed} of {order.runs} runs ended with the undisturbed export, and published nothing partial.")
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
