"""Workers that are stopped, hung or merely slow."""

import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from tests.markets import made_up_prices, marketdim, wait_for
from tests.processes import is_gone
from tests.workers.processes import Cluster
from tests.workers.stand_in import HANGS, PLODS, SPINS, STALLS, job
from tests.workers.test_runner import TWO, facts, finish, run
from workers import deadline, local, process
from workers.jobs import compute
from workers.runner import Runner

ROLLING = ("rolling", "prices.parquet", "--series", "pca_variance,mle")


@pytest.fixture(autouse=True)
def _impatient(monkeypatch):
    monkeypatch.setattr(deadline, "STALL_SECONDS", 0.5)


@pytest.fixture
def undisturbed(monkeypatch):
    """What `ROLLING` prints. From here on it uses workers, with chunks too large for a pipe's buffer."""
    made_up_prices(days=200, stocks=400).to_parquet("prices.parquet")
    printed = marketdim(*ROLLING).stdout
    monkeypatch.setattr(local, "SMALL_JOB_BYTES", 0)
    monkeypatch.setenv("MARKETDIM_WORKERS", "1")
    return printed


@pytest.mark.parametrize("moment", ["starting", "being sent a chunk", "computing"])
def test_a_stopped_worker_is_replaced(undisturbed, monkeypatch, moment):
    send, stopped = process.Worker._send, []

    def stop_once(worker, function, *arguments):
        is_victim = not stopped and (function is compute) != (moment == "starting")
        if is_victim:
            stopped.append(psutil.Process(worker._started().pid))
        if is_victim and moment != "computing":
            stopped[0].suspend()
        send(worker, function, *arguments)
        if is_victim and moment == "computing":
            stopped[0].suspend()

    monkeypatch.setattr(process.Worker, "_send", stop_once)
    result = marketdim(*ROLLING)
    assert result.stdout == undisturbed
    assert "did nothing for 0.5 seconds" in result.stderr
    assert is_gone(stopped[0])


def test_a_worker_stopped_before_its_program_is_loaded_holds_nothing(undisturbed, monkeypatch):
    start = subprocess.Popen.__init__

    def stop():
        Path("stopped").touch()
        os.kill(os.getpid(), signal.SIGSTOP)

    monkeypatch.setattr(subprocess.Popen, "__init__", lambda *given, **named: start(*given, **named, preexec_fn=stop))
    assert marketdim(*ROLLING).stdout == undisturbed
    assert Path("stopped").exists()


def test_a_worker_stopped_at_the_end_does_not_hold_the_exit(stand_ins, monkeypatch):
    monkeypatch.setattr(deadline, "STALL_SECONDS", 3600)
    with Runner(TWO) as runner:
        [worker] = map(psutil.Process, facts(finish(runner, job(1, ("trainer",))), "trainer", "pid"))
        worker.suspend()
    assert is_gone(worker)


@pytest.mark.parametrize(("mark", "cause"), [(HANGS, "did nothing"), (SPINS, "no answer"), (STALLS, "The worker")])
def test_a_window_that_never_ends_fails_alone(stand_ins, monkeypatch, mark, cause):
    monkeypatch.setattr(process, "allowance", lambda job: 0.8 - deadline.SPARE_SECONDS)
    results = run(job(2, ("faulty",), {1: mark}))
    assert [list(each.failures) for each in results] == [[], ["faulty"]]
    assert cause in results[1].failures["faulty"]


def test_slow_work_is_left_to_finish(stand_ins, caplog):
    [result] = run(job(1, ("faulty",), {0: PLODS}))
    assert (list(result.estimates), result.failures, caplog.text) == (["faulty"], {}, "")


@pytest.mark.parametrize("victim", ["Dask's process", "the computing process"])
def test_a_stopped_dask_workers_chunks_go_to_another(undisturbed, stand_ins, tmp_path, monkeypatch, victim):
    monkeypatch.setattr(deadline, "STALL_SECONDS", 3)
    with Cluster(tmp_path) as cluster:
        cluster.scheduler()
        node, other = cluster.worker(STAND_IN_STALL_SECONDS=0.5), cluster.worker()
        for name, value in cluster.settings.items():
            monkeypatch.setenv(name, str(value))
        whole = psutil.Process(node.pid)
        stopped = whole if victim == "Dask's process" else whole.children()[0]
        stopped.suspend()
        result = marketdim(*ROLLING)
        assert result.stdout == undisturbed
        assert ("fallen silent" if stopped is whole else "did nothing") in result.stderr
        if stopped is whole:
            whole.resume()
            other.kill()
            assert marketdim(*ROLLING).stdout == undisturbed


def test_a_dask_worker_stopped_in_the_middle_of_a_chunk_blames_no_window(stand_ins, tmp_path, monkeypatch):
    monkeypatch.setattr(deadline, "STALL_SECONDS", 3)
    with Cluster(tmp_path) as cluster, ThreadPoolExecutor(1) as thread:
        cluster.scheduler()
        node = cluster.worker()
        results = thread.submit(run, job(20, ("pca", "faulty"), {10: STALLS}), cluster.options)
        wait_for((tmp_path / "stalled").exists)
        node.send_signal(signal.SIGSTOP)
        (tmp_path / "released").touch()
        cluster.worker()
        assert all(list(each.estimates) == ["pca", "faulty"] for each in results.result())
