"""The autoencoder on every window of the clean panel, on a GPU: python -m benchmarks.gpu

With `--device cpu --windows 8` it rehearses itself without one.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from torch import Tensor

from marketdim.arrays import Floats, Ints
from marketdim.data.screen import screen
from marketdim.estimators import Autoencoder
from marketdim.geometry.stack import Stack
from marketdim.method import Method
from marketdim.network import fast
from marketdim.network.batches import batch_size, in_batches
from marketdim.network.spectra import training_rows
from tests.reference.plain import full_network_spectrum
from tests.reference.real_data import data_file, real_windows

Train = Callable[[Tensor], Tensor]
PEER_WINDOWS = 20


def as_cuda_graph() -> Train:
    """All the steps, captured once for each shape and then replayed."""
    graphs: dict[torch.Size, tuple[torch.cuda.CUDAGraph, Tensor, Tensor]] = {}

    def train(scores: Tensor) -> Tensor:
        if scores.shape not in graphs:
            graph, inputs = torch.cuda.CUDAGraph(), scores.clone()
            with torch.cuda.graph(graph):
                graphs[scores.shape] = graph, inputs, fast.train(inputs)
        graph, inputs, spectra = graphs[scores.shape]
        inputs.copy_(scores)
        graph.replay()
        return spectra

    return train


def with_tf32(scores: Tensor) -> Tensor:
    torch.set_float32_matmul_precision("high")
    try:
        return fast.train(scores)
    finally:
        torch.set_float32_matmul_precision("highest")


def train_all(train: Train, windows: list[Floats], device: torch.device) -> list[Floats]:
    """Copies to and from the device included; reading the spectra back waits for it."""
    return in_batches(train, windows, batch_size(fast.window_bytes(*windows[0].shape), device), device)


def counts(spectra: list[Floats]) -> Ints:
    return np.array([list(each.values.values()) for each in Autoencoder().counted(np.array(spectra))])


def timed(work: Callable[[], list[Floats]]) -> tuple[float, list[Floats]]:
    start = time.perf_counter()
    spectra = work()
    return time.perf_counter() - start, spectra


def main(device: torch.device, limit: int | None) -> None:
    panel = real_windows(data_file("sp500_clean.parquet"), data_file("members.csv")).select(slice(limit))
    tables = [screen(panel.raw(index), Method()).table for index in range(len(panel))]
    windows = [training_rows(scores) for scores in Stack(tables, [500] * len(tables)).scores]
    on_cpu = counts(train_all(fast.train, windows, torch.device("cpu")))
    few = tables[:PEER_WINDOWS]
    peer = min(timed(lambda: [full_network_spectrum(table, str(device)) for table in few])[0] for _ in range(2))
    peer *= len(tables) / len(few)

    candidates: dict[str, Train] = {"As shipped": fast.train}
    if device.type == "cuda":
        candidates |= {"CUDA graph": as_cuda_graph(), "TF32 products": with_tf32}
    name = torch.cuda.get_device_name(device) if device.type == "cuda" else "the CPU"
    print(f"{len(windows):,} windows on {name}. Plain `torch.nn`: {peer:.1f} s, scaled from {len(few)} windows.\n")
    print("| Training | First run, s | Later runs, s | Times faster | Dates with the CPU's counts | Most off |")
    print("|---|---|---|---|---|---|\n| Target on an H100 | | 0.5 | 100 | 99% | 1 |")
    for label, train in candidates.items():
        (first, spectra), *later = (timed(partial(train_all, train, windows, device)) for _ in range(4))
        best, off = min(seconds for seconds, _ in later), abs(counts(spectra) - on_cpu).max(axis=1)
        print(f"| {label} | {first:.3f} | {best:.3f} | {peer / best:.0f} | {(off == 0).mean():.1%} | {off.max()} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", type=torch.device, default="cuda")
    parser.add_argument("--windows", type=int, help="only the first so many")
    arguments = parser.parse_args()
    if arguments.device.type == "cuda" and not torch.cuda.is_available():
        print("Skipped: needs a CUDA device and a CUDA build of torch.")
    else:
        main(arguments.device, arguments.windows)
