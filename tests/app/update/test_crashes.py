"""Real processes, killed and doubled."""

import subprocess

import psutil
import pytest

from app.settings import load_settings
from app.storage.database import open_database
from app.storage.universes import find_universe
from tests.markets import (
    MARKETDIM,
    as_table,
    assert_same_series,
    exported,
    made_up_prices,
    marketdim,
    publications,
    runs,
    wait_for,
)
from tests.processes import is_gone

DATES = 400


def start_import():
    made_up_prices(days=DATES + 60, stocks=60).to_parquet("prices.parquet")
    return subprocess.Popen([MARKETDIM, "import", "prices.parquet", "--universe", "mine"], stderr=subprocess.DEVNULL)


def has_published(database):
    with database.read() as connection:
        return find_universe(connection, "mine") and publications(database)


def test_after_sigkill_no_worker_lives_on_and_two_runs_finish_the_work_once(database):
    with start_import() as run:
        wait_for(lambda: has_published(database))
        workers = psutil.Process(run.pid).children(recursive=True)
        run.kill()
    assert workers
    wait_for(lambda: all(map(is_gone, workers)))
    first = [each.date for each in publications(database)]
    assert len(first) < DATES
    wait_for(lambda: runs(database)[0].state == "interrupted")

    both = [subprocess.Popen([MARKETDIM, "update", "--universe", "mine"], stderr=subprocess.DEVNULL) for _ in range(2)]
    assert [each.wait() for each in both] == [0, 0]
    assert [each.published for each in runs(database)[:2]] == [0, DATES - len(first)]
    dates = [each.date for each in publications(database)]
    assert len(dates) == len(set(dates)) == DATES
    assert min(first) > min(dates)  # the newest came first
    marketdim("verify", min(first), "--universe", "mine")


@pytest.mark.parametrize("settings", ["postgresql"], indirect=True)
def test_a_run_outlasts_a_restart_of_postgresql(database, postgres):
    with start_import() as run:
        wait_for(lambda: has_published(database))
        postgres.restart()
        assert len(publications(database)) < DATES
    assert run.returncode == 0
    assert len(publications(open_database(load_settings()))) == DATES
    table = exported("mine", "--series", "pca_variance,mle")
    assert_same_series(table, as_table(marketdim("rolling", "prices.parquet", "--series", "pca_variance,mle").stdout))
