"""Made-up markets, and the commands that tests run on them."""

import io
import sys
import time
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
from click.testing import CliRunner

from app import calendar
from app.cli import main
from app.sources.simulation import simulated_returns
from app.storage.publications import load_publications
from app.storage.runs import recent_runs
from app.storage.universes import get_universe

MARKETDIM = str(Path(sys.executable).with_name("marketdim"))


def made_up_prices(days=100, stocks=12, seed=0, first=date(2024, 1, 2)):
    """A wide table on the NYSE's days, with tickers S000, S001 and so on."""
    dates = calendar.sessions(first, calendar.session_after(first, days))[:days]
    prices = 50 * np.exp(np.cumsum(simulated_returns(days, stocks, seed), axis=0))
    return pd.DataFrame(prices, pd.DatetimeIndex(dates, name="date"), [f"S{number:03}" for number in range(stocks)])


def marketdim(*arguments, exits=0):
    """Run a command in this process; the result has .stdout and .stderr."""
    result = CliRunner().invoke(main, [str(each) for each in arguments], catch_exceptions=False)
    assert exits is None or result.exit_code == exits, result.output
    return result


def import_prices(prices, universe="mine", *options, exits=0):
    prices.to_parquet("prices.parquet")
    return marketdim("import", "prices.parquet", "--universe", universe, *options, exits=exits)


def as_table(csv_text):
    return pd.read_csv(io.StringIO(csv_text), index_col="date")


def exported(universe="mine", *options):
    return as_table(marketdim("export", "--universe", universe, *options).stdout)


def logged_changes(*options):
    return pd.read_csv(io.StringIO(marketdim("changes", *options).stdout))


def assert_same_series(actual, expected):
    """Counts are equal, and real values nearly: Yahoo's prices have seven digits."""
    learned = [name for name in expected if name.startswith("learned_")]  # rounded to two decimals
    pd.testing.assert_frame_equal(
        *(it.drop(columns=learned) for it in (actual, expected)), rtol=1e-4, check_dtype=False
    )
    pd.testing.assert_frame_equal(actual[learned], expected[learned], rtol=0, atol=0.011, check_dtype=False)


def publications(database, universe="mine"):
    with database.read() as connection:
        return load_publications(connection, get_universe(connection, universe))


def wait_for(condition, seconds=120):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value


def runs(database):
    with database.read() as connection:
        return recent_runs(connection, get_universe(connection, "mine"), 10)
