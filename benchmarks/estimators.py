"""The estimators' speed beside scikit-learn and scikit-dimension, in CPU time on one core."""

import time
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import skdim
import torch
from threadpoolctl import threadpool_limits

from marketdim.arrays import Floats
from marketdim.data.screen import screen
from marketdim.evaluate import evaluate
from marketdim.geometry.stack import Stack
from marketdim.method import Method
from marketdim.registry import nightly_estimators
from tests.reference.measuring import run_estimator
from tests.reference.plain import sklearn_isomap
from tests.reference.real_data import data_file, real_windows

METHOD = Method()


PEERS: dict[str, Callable[[Floats], object]] = {
    "isomap": sklearn_isomap,
    "twonn": lambda points: skdim.id.TwoNN().fit(points),
    "mle": lambda points: skdim.id.MLE().fit(points),
    "correlation_dimension": lambda points: skdim.id.CorrInt().fit(points),
    "local_pca": lambda points: skdim.id.lPCA(ver="ratio", alphaRatio=0.9).fit_pw(points, n_neighbors=20),
}


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def race(tables: list[Floats], names: Sequence[str], rounds: int, reduce_for_peer: bool = False) -> tuple[float, float]:
    """Our best seconds per table, and the peer's. We start from a window's principal scores, which PCA paid for."""
    ours, peers = [], []
    for _ in range(rounds):
        stack = Stack(tables, [table.shape[1] for table in tables])  # new, so that no distances are cached
        scores = list(stack.scores)
        inputs = scores if reduce_for_peer else tables
        ours.append(sum(seconds(partial(run_estimator, name, stack, METHOD)) for name in names))
        peers.append(sum(seconds(partial(PEERS[name], points)) for name in names for points in inputs))
    return min(ours) / len(tables), min(peers) / len(tables)


def report(work: str, beside: str, ours: float, peer: float, target: str) -> None:
    print(f"| {work} | {ours * 1e3:,.2f} | {beside} | {peer * 1e3:,.2f} | {peer / ours:.1f}× | {target} |", flush=True)


def main() -> None:
    windows = real_windows(data_file("sp500_clean.parquet"), data_file("members.csv"))
    sample = windows.select(slice(None, None, 87))
    tables = [screen(sample.raw(index), METHOD).table for index in range(len(sample))]
    print("| Work | Ours, ms | Beside | Peer, ms | Faster by | Target |\n|---|--:|---|--:|--:|---|")
    for work, names, beside, target in (
        ("Isomap", ["isomap"], "scikit-learn", "6×"),
        ("TwoNN, MLE and correlation dimension", ["twonn", "mle", "correlation_dimension"], "scikit-dimension", "10×"),
        ("Local PCA", ["local_pca"], "scikit-dimension", "30×"),
    ):
        report(f"{work}, per window", f"{beside} on the window", *race(tables, names, 3), target)
        report(f"{work}, per window", f"{beside} on our scores", *race(tables, names, 3, reduce_for_peer=True), target)

    random = np.random.default_rng(0)
    for columns in (3, 30):
        for name in PEERS:
            rows = 2000 if name == "isomap" else 10_000
            table = np.tanh(random.normal(size=(rows, 3)) @ random.normal(size=(3, columns)))
            race([table[:400]], [name], rounds=1)  # imports
            beside = "scikit-learn" if name == "isomap" else "scikit-dimension"
            report(f"`{name}`, {rows:,} × {columns}", beside, *race([table], [name], rounds=2), "1×")

    nightly = [estimator.name for estimator in nightly_estimators()]
    runs = [[seconds(partial(evaluate, sample, METHOD, it)) for it in (nightly, ["autoencoder"])] for _ in range(4)]
    everything, autoencoder = np.min(runs, axis=0) / len(sample)
    print(
        f"\nAll nightly series take {everything * 1e3:.1f} ms a window, screen included: "
        f"{everything / autoencoder:.2f} times the autoencoder alone (target: at most 2)."
    )


if __name__ == "__main__":
    torch.set_num_threads(1)
    with threadpool_limits(1):
        main()
