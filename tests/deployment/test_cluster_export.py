"""A real cluster over TLS, on a real PostgreSQL, exports what the embedded default does, whatever is restarted."""

from contextlib import suppress

import psutil
import psycopg
import pytest

from tests.markets import made_up_prices, wait_for
from tests.workers.processes import Cluster, Processes

DATES = 400


def export(processes, **settings):
    status, table = processes.run("marketdim", "export", "--universe", "mine", **settings)
    assert status == 0, table
    return table


@pytest.fixture(scope="module")
def prices(tmp_path_factory):
    path = tmp_path_factory.mktemp("embedded") / "prices.parquet"
    made_up_prices(DATES + 60, stocks=80).to_parquet(path)
    return path


@pytest.fixture(scope="module")
def embedded_export(prices):
    with Processes(prices.parent) as processes:
        assert processes.run("marketdim", "import", prices, "--universe", "mine", MARKETDIM_DEVICE="cpu")[0] == 0
        table = export(processes)
    assert len(table.splitlines()) == 1 + DATES
    return table


def published(url):
    with suppress(psycopg.errors.UndefinedTable), psycopg.connect(url) as connection:
        return connection.execute("SELECT count(*) FROM publications").fetchone()[0]
    return 0


@pytest.mark.parametrize("disturbance", ["none", "worker killed", "scheduler restarted", "PostgreSQL restarted"])
def test_the_export_equals_the_embedded_defaults(prices, embedded_export, postgres, tmp_path, disturbance):
    url = postgres.new_database()
    with Cluster(tmp_path) as cluster:
        scheduler = cluster.scheduler()
        workers = [cluster.worker(), cluster.worker()]
        settings = cluster.settings | {"MARKETDIM_DATABASE_URL": url}
        run = cluster.start("marketdim", "import", prices, "--universe", "mine", **settings)
        wait_for(lambda: published(url) or run.poll() is not None)

        # Holding the computation still makes sure that the blow falls in the middle of the run.
        computing = [child for worker in workers for child in psutil.Process(worker.pid).children()]
        for process in computing:
            process.suspend()
        try:
            assert 0 < published(url) < DATES
            if disturbance == "worker killed":
                workers[0].kill()
            elif disturbance == "scheduler restarted":
                scheduler.kill()
                cluster.await_line(run, "cannot be reached")
                cluster.scheduler()
            elif disturbance == "PostgreSQL restarted":
                postgres.restart()
        finally:
            for process in computing:
                with suppress(psutil.NoSuchProcess):
                    process.resume()

        assert run.wait(300) == 0
        assert not any("Traceback" in cluster.log(process) for process in (run, *workers))
        assert export(cluster, **settings) == embedded_export
        assert published(url) == DATES


def test_status_says_that_a_run_waits_for_a_worker(prices, tmp_path):
    with Cluster(tmp_path) as cluster:
        cluster.scheduler()
        run = cluster.start("marketdim", "import", prices, "--universe", "mine", **cluster.settings)
        wait_for(lambda: "worker has joined" in cluster.run("marketdim", "status")[1])
        assert run.poll() is None
