"""Seeded nights of kills, rate limits, holes, restated prices and dead workers, then one quiet night.

    python -m benchmarks.fault_drill [RUNS]

Each run backfills 20 stocks from the stand-in for Yahoo, through real yfinance and a real pool. Updates are forked,
which saves their imports; one run in ten has the autoencoder, whose workers take seconds to start.
"""

import logging
import multiprocessing
import os
import random
import sys
import time
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
import pytest
from tqdm import tqdm

import app.sources.yahoo.fetch  # noqa: F401  (loaded before the forks)
from app.runs.scope import Scope
from app.settings import load_settings
from app.storage.database import open_database
from app.update.run import update
from marketdim.registry import ESTIMATORS
from tests.fake_yahoo import FakeYahoo
from tests.feed import Feed, evening
from tests.markets import assert_same_series, made_up_prices, publications
from workers import local

FIRST_NIGHT, FAULTY_NIGHTS = 72, 4
FEED_FAULTS = ("rate limit", "server error", "wave of 404s", "hole", "frozen day", "restated price", "lost split")
PROCESS_FAULTS = ("kill", "dead worker")


def drill(seed: int, folder: Path, with_autoencoder: bool) -> Counter[str]:
    """The faults that struck. Raises AssertionError if the service did wrong."""
    chance, struck = random.Random(seed), Counter[str]()
    with FakeYahoo(folder) as yahoo, pytest.MonkeyPatch.context() as patch:
        settings = {"MARKETDIM_HOME": str(folder), "MARKETDIM_YAHOO_RATE": "5000", "MARKETDIM_WORKERS": "2"}
        for name, value in (yahoo.environment() | settings).items():
            patch.setenv(name, value)
        patch.chdir(folder)
        if not with_autoencoder:
            patch.delitem(ESTIMATORS, "autoencoder")
        # Yahoo's seven digits, so that the reference has the prices that an undisturbed run would download.
        prices = made_up_prices(days=80, stocks=20, seed=seed).astype("float32").astype(float)
        feed = Feed(yahoo, prices, patch).add_universe()
        served = _record_what_is_served(feed, patch)
        for night in range(FIRST_NIGHT, FIRST_NIGHT + FAULTY_NIGHTS):
            faults = chance.sample(FEED_FAULTS, chance.randint(0, 2))
            _break_the_feed(feed, night, faults, chance)
            struck.update(faults)
            struck.update(_update(feed, night, chance.choice([None, *PROCESS_FAULTS]), chance))
            _check_nothing_came_from_a_part(feed, served)
            feed.heal()
        last_night = FIRST_NIGHT + FAULTY_NIGHTS
        assert _update(feed, last_night, None, chance) == [], "the quiet night was incomplete"
        assert_same_series(feed.published(), feed.truth(last_night))
    return struck


def _break_the_feed(feed: Feed, night: int, faults: list[str], chance: random.Random) -> None:
    prices, stocks = feed.prices.copy(), range(feed.prices.shape[1])
    if "restated price" in faults:
        prices.iloc[night - chance.randint(0, 4), chance.sample(stocks, 3)] *= chance.uniform(0.9, 1.1)
    if "lost split" in faults:
        prices.iloc[: night - chance.randint(0, 4), chance.choice(stocks)] *= chance.choice([2, 4, 10])
    day = chance.choice([night, night - 1, chance.randint(40, night)])
    if "frozen day" in faults:
        prices.iloc[day] = prices.iloc[day - 1]
    elif "hole" in faults:
        prices.iloc[day, chance.sample(stocks, chance.randint(5, 20))] = np.nan
    feed.serve(prices)
    for fault, name in (("rate limit", "rate_limit"), ("server error", "server_error")):
        if fault in faults:
            feed.yahoo.faults |= dict.fromkeys(chance.sample(list(prices), chance.randint(1, 20)), name)
    if "wave of 404s" in faults:
        for ticker in chance.sample(list(prices), chance.randint(5, 20)):
            del feed.yahoo.symbols[ticker]


def _update(feed: Feed, night: int, fault: str | None, chance: random.Random) -> list[str]:
    """What happened to the run."""
    feed.set_clock(evening(feed.dates[night]))
    run = multiprocessing.get_context("fork").Process(target=_run_on_the_pool)
    delay, victim = chance.uniform(0, 0.5), chance.choice([0, -1])
    run.start()
    process, happened = psutil.Process(run.pid), []
    with suppress(psutil.NoSuchProcess):
        # Half the kills come during the download, and the others from the moment that a worker starts.
        while fault and run.is_alive() and not process.children() and (fault != "kill" or night % 2):
            time.sleep(0.005)
        run.join(delay if fault else 0)
        workers = process.children()
        if fault and run.is_alive() and (fault == "kill" or workers):
            (process if fault == "kill" else workers[victim]).kill()
            happened.append(fault)
            run.join()
            _, alive = psutil.wait_procs(workers, timeout=20)
            assert all(each.status() == psutil.STATUS_ZOMBIE for each in alive), "a worker outlived its parent"
    run.join()
    assert run.exitcode in (0, 3) or happened == ["kill"], f"the run ended with {run.exitcode}"
    return happened + ["incomplete run"] * (run.exitcode == 3)


def _run_on_the_pool() -> None:
    logging.disable()
    local.SMALL_JOB_BYTES = 0
    os._exit(0 if update(load_settings(), Scope("mine")) else 3)


def _record_what_is_served(feed: Feed, patch: pytest.MonkeyPatch) -> set[tuple[str, str]]:
    """The (symbol, day) pairs for which the stand-in has sent a price that differs from the day before's."""
    served, chart = set(), feed.yahoo.chart

    def recording(symbol, query):
        status, kind, body = chart(symbol, query)
        if status == 200 and "timestamp" in (result := body["chart"]["result"][0]):
            closes = result["indicators"]["quote"][0]["close"]
            for stamp, close, before in zip(result["timestamp"][1:], closes[1:], closes, strict=False):
                if close != before:
                    served.add((symbol, time.strftime("%Y-%m-%d", time.gmtime(stamp))))
        return status, kind, body

    patch.setattr(feed.yahoo, "chart", recording)
    return served


def _check_nothing_came_from_a_part(feed: Feed, served: set[tuple[str, str]]) -> None:
    with closing(open_database(load_settings())) as database:
        for each in publications(database):
            lacking = sum((ticker, str(each.date)) not in served for ticker in feed.prices)
            is_whole = lacking < 5 and each.members - each.used < 5  # under five is no hole
            assert is_whole or each.state != "published", f"{each.date} came from a part of the market"


def main() -> None:
    runs, struck, failed = int(sys.argv[1]) if len(sys.argv) > 1 else 200, Counter[str](), []
    for seed in tqdm(range(runs), disable=None):
        with TemporaryDirectory() as folder:
            try:
                struck += drill(seed, Path(folder), with_autoencoder=seed % 10 == 9)
            except AssertionError as error:
                failed.append(seed)
                print(f"Seed {seed}: {error}", file=sys.stderr, flush=True)
    print("| Fault | Times |\n|---|---|", *(f"| {name} | {count} |" for name, count in struck.most_common()), sep="\n")
    print(f"\n{runs - len(failed)} of {runs} runs ended with the undisturbed export, and published nothing partial.")
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
