"""A GPU that torch finds, and that fails at its first kernel."""

import psutil
import pytest

from app.settings import load_settings
from app.storage.database import open_database
from app.storage.publications import load_workings
from app.storage.universes import get_universe
from tests.markets import import_prices, made_up_prices, marketdim
from tests.workers import stand_in
from tests.workers.processes import Cluster

CAUSE = "cannot start on cuda:0: RuntimeError: CUDA error: no kernel image is available."
PRICES = made_up_prices(days=65, stocks=stand_in.STOCKS)


@pytest.fixture
def old_gpu(stand_ins, monkeypatch):
    monkeypatch.setenv("STAND_IN_GPUS", "1")
    monkeypatch.setenv("STAND_IN_OLD_GPUS", "cuda:0")
    monkeypatch.setattr("workers.gpus.may_have_gpus", lambda device: device != "cpu")


def stored_devices():
    with open_database(load_settings()).read() as connection:
        stored = load_workings(connection, get_universe(connection, "mine"), *PRICES.index[[0, -1]].date)
    return [workings.device for _, workings in stored.values()]


@pytest.mark.parametrize(("gpus", "instead", "device"), [(1, "the CPU", "cpu"), (2, "the other GPUs", "cuda:1")])
def test_auto_goes_on_without_it_and_says_so(old_gpu, monkeypatch, gpus, instead, device):
    monkeypatch.setenv("STAND_IN_GPUS", str(gpus))
    assert import_prices(PRICES).stderr.count(f"{CAUSE} Going on with {instead}.") == 1
    assert stored_devices() == [device] * 5
    assert CAUSE in marketdim("status").stdout


def test_cuda_is_a_clear_error_that_leaves_no_process(old_gpu, monkeypatch):
    monkeypatch.setenv("STAND_IN_GPUS", "2")
    monkeypatch.setenv("MARKETDIM_DEVICE", "cuda")
    before = psutil.Process().children()
    assert f"{CAUSE} Set MARKETDIM_DEVICE to auto or cpu" in import_prices(PRICES, exits=1).stderr
    assert psutil.Process().children() == before


def test_a_dask_worker_does_the_same(old_gpu, tmp_path, monkeypatch):
    with Cluster(tmp_path) as cluster:
        cluster.scheduler()
        worker, insisting = cluster.worker(MARKETDIM_DEVICE="auto"), cluster.worker(False, MARKETDIM_DEVICE="cuda")
        for name, value in cluster.settings.items():
            monkeypatch.setenv(name, str(value))
        assert f"{CAUSE} Going on with the CPU." in cluster.log(worker)
        assert f"{CAUSE} Going on with the CPU." in import_prices(PRICES).stderr
        assert insisting.wait(60) == 1
        assert CAUSE in cluster.log(insisting)
    assert stored_devices() == ["cpu"] * 5
    assert CAUSE in marketdim("status").stdout
