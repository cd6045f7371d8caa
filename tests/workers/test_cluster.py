"""The runner on a real Dask cluster of separate processes."""

import signal
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import psutil
import pytest
from distributed import Client
from distributed.comm import CommClosedError

from marketdim.errors import MarketdimError
from marketdim.evaluate import evaluate
from tests.markets import wait_for
from tests.processes import is_gone
from tests.workers.processes import SITE, Cluster
from tests.workers.stand_in import KILLS, RAISES, STALLS, job
from tests.workers.test_runner import facts, finish, run
from workers.cluster.link import link_to
from workers.options import ComputeOptions
from workers.runner import Runner


@pytest.fixture
def cluster(stand_ins, tmp_path):
    with Cluster(tmp_path) as cluster:
        yield cluster


class CaughtWaitingError(Exception):
    pass


def reason_for_waiting(options):
    def give_up(reason):
        raise CaughtWaitingError(reason)

    with Runner(options, give_up) as runner, pytest.raises(CaughtWaitingError) as caught:
        next(runner.run(job(1, ("pca",))))
    return str(caught.value)


def test_results_and_failures_are_those_of_the_local_pool(cluster):
    cluster.scheduler()
    worker = cluster.worker(MARKETDIM_WORKERS=2)
    work = job(60, ("pca", "faulty"), {7: RAISES, 50: KILLS})
    results = run(work, cluster.options)
    assert [each.values for each in results] == [each.values for each in evaluate(work.windows, work.method, ["pca"])]
    assert {index: each.failures for index, each in enumerate(results) if each.failures} == {
        7: {"faulty": "ArithmeticError: no good"},
        50: {"faulty": "The worker process died (exit status -9)."},
    }
    children = psutil.Process(worker.pid).children()
    worker.send_signal(signal.SIGTERM)
    assert worker.wait(60) == 0
    assert "Traceback" not in cluster.log(worker)
    assert all(map(is_gone, children))


def test_a_result_that_is_lost_on_its_way_back_is_computed_again(cluster, monkeypatch, caplog):
    gather = Client._gather

    async def lose_one(*arguments, **options):
        monkeypatch.setattr(Client, "_gather", gather)
        raise CommClosedError

    monkeypatch.setattr(Client, "_gather", lose_one)
    cluster.scheduler()
    cluster.worker()
    work = job(5, ("pca",))
    results = run(work, cluster.options)
    assert Client._gather is gather
    assert [each.values for each in results] == [each.values for each in evaluate(work.windows, work.method, ["pca"])]
    assert "Traceback" not in caplog.text


def test_a_run_waits_for_the_scheduler_and_then_for_a_worker(cluster):
    reasons = []

    def mend(reason):
        reasons.append(reason)
        if len(reasons) == 1:
            cluster.scheduler()
        elif reason:
            cluster.worker()

    with Runner(cluster.options, mend) as runner:
        finish(runner, job(20, ("pca",)))
    assert len(reasons) == 3
    assert "cannot be reached" in reasons[0]
    assert "worker has joined" in reasons[1]
    assert reasons[2] is None


@pytest.mark.parametrize("victim", ["scheduler", "worker"])
def test_a_restart_in_the_middle_of_a_chunk_blames_no_window(cluster, tmp_path, victim):
    started = {"scheduler": cluster.scheduler(), "worker": cluster.worker()}
    with ThreadPoolExecutor(1) as thread:
        results = thread.submit(run, job(80, ("pca", "faulty"), {40: STALLS}), cluster.options)
        try:
            wait_for((tmp_path / "stalled").exists)
            started[victim].kill()
            started[victim].wait()
        finally:
            (tmp_path / "released").touch()
        getattr(cluster, victim)()
        assert all(list(each.estimates) == ["pca", "faulty"] for each in results.result())


def test_training_goes_to_gpu_workers_and_either_kind_covers_for_the_other(cluster, tmp_path):
    cluster.scheduler()
    gpu = cluster.worker(MARKETDIM_DEVICE="cuda", STAND_IN_GPUS=1)
    assert facts(run(job(5, ("probe", "trainer")), cluster.options), "probe", "device") == {"cuda:0"}

    cluster.worker()
    results = run(job(300, ("probe", "trainer")), cluster.options)
    assert facts(results, "trainer", "device") == {each.device for each in results} == {"cuda:0"}
    assert facts(results, "probe", "device") == {"cpu"}

    with ThreadPoolExecutor(1) as thread:
        orphaned = thread.submit(run, job(20, ("probe", "faulty"), {3: STALLS}), cluster.options)
        wait_for((tmp_path / "stalled").exists)
        gpu.kill()
        gpu.wait()
        (tmp_path / "released").touch()
        assert facts(orphaned.result(), "faulty", "device") == {"cpu"}


def test_a_worker_of_another_version_gets_no_work(cluster, tmp_path, caplog):
    metadata = tmp_path / "old" / "marketdim-0.0.1.dist-info"
    metadata.mkdir(parents=True)
    (metadata / "METADATA").write_text("Name: marketdim\nVersion: 0.0.1\n")
    cluster.scheduler()
    cluster.worker(PYTHONPATH=f"{SITE}:{metadata.parent}")
    assert "1 of another version refused" in reason_for_waiting(cluster.options)
    assert "it offers marketdim-0.0.1-cpu" in caplog.text

    current = psutil.Process(cluster.worker().pid)
    assert facts(run(job(100, ("trainer",)), cluster.options), "trainer", "pid") == {current.children()[0].pid}


def test_a_machine_that_breaks_leaves_and_the_others_carry_on(cluster, tmp_path):
    (own := tmp_path / "own").mkdir()
    cluster.scheduler()
    breaking = cluster.worker(STAND_IN_FOLDER=own)
    cluster.worker()
    (own / "crashing").touch()
    assert not any(each.failures for each in run(job(100, ("faulty",)), cluster.options))
    assert breaking.wait(60) == 1
    assert "cannot start" in cluster.log(breaking)


def test_only_holders_of_the_clusters_certificate_get_in(cluster, tmp_path):
    cluster.scheduler()
    strangers = Cluster(tmp_path / "strangers").tls
    assert "certificate" in reason_for_waiting(replace(cluster.options, tls=strangers)).lower()
    trusting = replace(strangers, ca=cluster.tls.ca)
    assert "cannot be reached" in reason_for_waiting(replace(cluster.options, tls=trusting))
    assert "cannot be reached" in reason_for_waiting(ComputeOptions(cluster=f"127.0.0.1:{cluster.port}"))


@pytest.mark.parametrize("address", ["tcp://dask.invalid:8786", "dask.invalid", "tls://127.0.0.1:8786"])
def test_an_address_that_needs_tls_is_refused_before_any_connection(address):
    with pytest.raises(MarketdimError, match="needs mutual TLS"):
        link_to(address, None)


@pytest.mark.parametrize("address", ["", "ws://127.0.0.1:1", "tcp://:8786", "127.0.0.1:port", "tcp://[::1"])
def test_a_malformed_address_is_refused(address):
    with pytest.raises(MarketdimError, match="write tls://HOST:PORT"):
        link_to(address, None)


def test_addresses_are_completed_and_tls_files_are_checked(cluster, tmp_path):
    assert link_to("localhost", None).address == "tcp://localhost:8786"
    assert link_to("[::1]:9", None).address == "tcp://[::1]:9"
    assert link_to("dask.invalid:9", cluster.tls).address == "tls://dask.invalid:9"
    with pytest.raises(MarketdimError, match="must begin with tls://"):
        link_to("tcp://127.0.0.1:9", cluster.tls)
    with pytest.raises(MarketdimError, match=r"absent\.pem"):
        link_to("127.0.0.1", replace(cluster.tls, key=tmp_path / "absent.pem"))


def test_a_worker_without_tls_may_not_listen_beyond_loopback():
    with pytest.raises(MarketdimError, match="needs mutual TLS"):
        link_to("127.0.0.1", None, own_host="worker.invalid")
