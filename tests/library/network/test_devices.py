"""The GPU path. Meta tensors stand in for a GPU's: they hold no data, so any step that reads one back raises."""

import numpy as np
import pytest
import torch
from torch.multiprocessing.reductions import StorageWeakRef
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from marketdim.errors import MarketdimError
from marketdim.evaluate import evaluate
from marketdim.geometry.stack import Stack
from marketdim.method import Method
from marketdim.network import fast, published
from marketdim.network.batches import batch_size, in_batches
from tests.data import data_file
from tests.reference.measuring import run_estimator
from tests.reference.planted import planted
from tests.reference.real_data import real_windows

CPU = torch.device("cpu")
needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device and a CUDA build of torch")


class Watch(TorchDispatchMode):
    """Notes the device of every tensor that any operation touches, and the most memory that they hold at once."""

    def __init__(self):
        super().__init__()
        self.devices, self.sizes, self.peak = set(), {}, 0

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        result = operation(*args, **kwargs or {})
        for tensor in filter(torch.is_tensor, tree_leaves((args, kwargs, result))):
            self.devices.add(tensor.device.type)
            self.sizes[StorageWeakRef(tensor.untyped_storage())] = tensor.untyped_storage().nbytes()
        self.sizes = {storage: size for storage, size in self.sizes.items() if not storage.expired()}
        self.peak = max(self.peak, sum(self.sizes.values()))
        return result


@pytest.mark.parametrize("rows, axes", [(60, 59), (60, 3), (5, 4), (250, 249), (4096, 20), (4096, 1000)])
def test_training_stays_on_its_device_and_within_its_memory_bound(rows, axes):
    with Watch() as watch:
        fast.train(torch.empty(100, rows, axes, device="meta"), steps=2)
    assert watch.devices == {"meta"}
    assert 0.4 < watch.peak / (100 * fast.window_bytes(rows, axes)) <= 1


def test_the_published_network_stays_on_its_device():
    layers = published.network(500).to("meta")
    optimizer = torch.optim.SGD(layers.parameters(), lr=0.1)  # fused Adam refuses the meta device
    with Watch() as watch:
        published.fit(layers, optimizer, torch.empty(60, 500, device="meta"), 0.002, steps=2)
    assert watch.devices == {"meta"}


def test_a_gpus_batch_fits_its_free_memory(monkeypatch):
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda device: (900_000, 10**9))
    monkeypatch.setattr(torch.cuda, "memory_reserved", lambda device: 150_000)
    monkeypatch.setattr(torch.cuda, "memory_allocated", lambda device: 50_000)
    assert batch_size(1000, torch.device("cuda:1")) == 800
    assert batch_size(10**8, torch.device("cuda:1")) == batch_size(10**8, CPU) == 1


def with_room_for(windows, sizes):
    def train(batch):
        sizes.append(len(batch))
        if len(batch) > windows:
            raise torch.OutOfMemoryError
        return batch

    return train


def test_a_batch_is_halved_when_memory_runs_out():
    windows, sizes = list(np.arange(11.0)[:, None]), []
    assert np.array_equal(in_batches(with_room_for(3, sizes), windows, 1000, CPU), windows)
    assert sizes == [11, 5, 2, 2, 2, 2, 2, 1]


def test_no_room_for_one_window_is_a_clear_error():
    with pytest.raises(MarketdimError, match="too little free memory"):
        in_batches(with_room_for(0, []), list(np.ones((4, 1))), 4, CPU)


@needs_cuda
def test_counts_on_a_gpu_are_the_cpus():
    windows = real_windows(data_file("sp500_clean.parquet"), data_file("members.csv"))
    on_cpu, on_gpu = (
        np.array([list(result.values.values()) for result in evaluate(windows, Method(), ["autoencoder"], device)])
        for device in ("cpu", "cuda:0")
    )
    assert ((on_cpu == on_gpu).mean(axis=0) >= 0.99).all()
    assert abs(on_cpu - on_gpu).max() <= 1


@needs_cuda
def test_training_never_synchronises_a_gpu():
    scores = torch.randn(8, 60, 59, device="cuda") / 59**0.5
    torch.cuda.set_sync_debug_mode("error")
    try:
        spectra = fast.train(scores)
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert spectra.isfinite().all()


@needs_cuda
def test_the_paper_preset_trains_on_a_gpu():
    method = Method.of(preset="paper", steps=50)
    on_cpu, on_gpu = (
        run_estimator("autoencoder", Stack([planted(5, 0.5)], [500], device), method)[0] for device in ("cpu", "cuda:0")
    )
    np.testing.assert_allclose(on_gpu.spectrum, on_cpu.spectrum, atol=0.05 * on_cpu.spectrum[0])
