"""The parent as a process of its own: signals, locks, imports and the current folder."""

import os
import signal
import sys

import psutil
import pytest
from filelock import FileLock

from tests.markets import wait_for
from tests.processes import is_gone
from tests.workers.processes import SITE, Processes

STALLED_RUN = """
import fcntl, os, signal
from tests.workers.stand_in import STALLS, job
from workers.options import ComputeOptions
from workers.runner import Runner

signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background jobs ignore it
lock = os.open("lock", os.O_CREAT | os.O_RDWR)
os.set_inheritable(lock, True)
fcntl.flock(lock, fcntl.LOCK_EX)
try:
    with Runner(ComputeOptions("cpu", 2)) as runner:
        list(runner.run(job(100, ("faulty",), dict.fromkeys(range(100), STALLS))))
except KeyboardInterrupt:
    print("interrupted")
"""

TRAINING_RUN = """
import sys
from tests.workers.stand_in import job
from workers.options import ComputeOptions
from workers.runner import Runner

with Runner(ComputeOptions()) as runner:
    [[result]] = runner.run(job(1, ("pca", "autoencoder")))
print(list(result.estimates), "torch" in sys.modules)
"""


@pytest.fixture
def stalled(stand_ins, tmp_path):
    """A parent, and its two workers in the middle of a job that never ends."""
    with Processes(tmp_path) as processes:
        parent = processes.start(sys.executable, "-c", STALLED_RUN)
        wait_for(lambda: (tmp_path / "stalled").exists() and len(psutil.Process(parent.pid).children()) == 2)
        yield processes, parent, psutil.Process(parent.pid).children()


def test_no_worker_outlives_a_killed_parent(stalled):
    _, parent, workers = stalled
    parent.kill()
    assert wait_for(lambda: all(map(is_gone, workers)), seconds=30)


def test_stopped_workers_hold_no_lock_of_their_parents_and_end_with_it(stalled, tmp_path):
    _, parent, workers = stalled
    for worker in workers:
        worker.suspend()
    wait_for(lambda: all(worker.status() == psutil.STATUS_STOPPED for worker in workers))
    assert not [file for worker in workers for file in worker.open_files() if file.path.endswith("/lock")]
    parent.kill()
    parent.wait()
    with FileLock(tmp_path / "lock", timeout=0) as lock:
        assert lock.is_locked
    assert wait_for(lambda: all(map(is_gone, workers)), seconds=30)


def test_ctrl_c_ends_everything_without_a_traceback(stalled):
    processes, parent, workers = stalled
    os.killpg(parent.pid, signal.SIGINT)
    assert parent.wait(30) == 0
    assert processes.log(parent) == "interrupted\n"
    assert all(map(is_gone, workers))


def test_the_users_files_are_not_imported_and_torch_stays_in_the_workers(tmp_path):
    for name in ("app", "models", "workers", "pickle", "random", "numpy"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('imported from the current folder')")
    with Processes(tmp_path) as processes:
        status, output = processes.run(sys.executable, "-P", "-c", TRAINING_RUN, PYTHONPATH=SITE.parents[2])
    assert (status, output) == (0, "['pca', 'autoencoder'] False\n")
