"""Time per window on one core, screen and reduction included: python -m benchmarks.window_speed"""

import time
from collections.abc import Callable
from functools import partial
from statistics import median

import numpy as np
import pandas as pd
import torch
from threadpoolctl import threadpool_limits

from marketdim.data.screen import screen_windows
from marketdim.data.windows import Windows
from marketdim.evaluate import evaluate
from marketdim.geometry.stack import Stack
from marketdim.method import Method
from tests.reference.plain import full_network_spectrum, sklearn_spectrum
from tests.reference.planted import planted
from tests.reference.real_data import data_file, real_windows

WINDOWS, ROUNDS = 64, 7
METHOD = Method()


def simulated(stocks: int) -> Windows:
    returns = planted(10, 1.0, days=METHOD.window + WINDOWS - 1, stocks=stocks).astype(np.float32)
    ends = np.arange(METHOD.window - 1, len(returns))
    tickers = tuple(f"S{stock:04}" for stock in range(stocks))
    days = np.arange(len(returns)).astype("datetime64[D]")
    return Windows(returns, tickers, METHOD.window, ends, days, np.ones((WINDOWS, stocks), bool), days[ends])


def plain_autoencoder(windows: Windows, on_scores: bool = False) -> None:
    """The peer gets every advantage: our screen, and if asked our scores, which spare it the width."""
    stack = Stack.of_windows([window for window, _ in screen_windows(windows, METHOD)], None, METHOD)
    torch.set_flush_denormal(True)
    for table in stack.scores if on_scores else stack.tables:
        full_network_spectrum(table)
    torch.set_flush_denormal(False)


def plain_pca(windows: Windows) -> None:
    returns = pd.DataFrame(windows.returns.astype(np.float64), columns=windows.tickers)
    for end, members in zip(windows.ends + 1, windows.members, strict=True):
        sklearn_spectrum(returns.iloc[end - windows.length : end].loc[:, members])


def milliseconds(work: Callable[[Windows], object], windows: Windows) -> float:
    start = time.process_time()
    work(windows)
    return 1000 * (time.process_time() - start) / len(windows)


def compare(estimator: str, peer: Callable[[Windows], None], windows: Windows, peer_windows: int) -> list[float]:
    """Our median time and the peer's, over interleaved rounds that follow one to warm up."""
    few = windows.select(slice(peer_windows))
    rounds = [
        (milliseconds(lambda each: evaluate(each, METHOD, [estimator]), windows), milliseconds(peer, few))
        for _ in range(ROUNDS + 1)
    ]
    return [median(times) for times in zip(*rounds[1:], strict=True)]


def main() -> None:
    index = real_windows(data_file("sp500_clean.parquet"), data_file("members.csv")).select(slice(900, 900 + WINDOWS))
    wide, on_scores = simulated(3000), partial(plain_autoencoder, on_scores=True)
    print("| Work | Ours, ms | Peer | Peer, ms | Times faster |\n|---|---|---|---|---|")
    for work, estimator, windows, peer, name, peer_windows in (
        ("Autoencoder, S&P 500", "autoencoder", index, plain_autoencoder, "`torch.nn` on the window", 8),
        ("Autoencoder, S&P 500", "autoencoder", index, on_scores, "`torch.nn` on our scores", 8),
        ("Autoencoder, 3,000 simulated stocks", "autoencoder", wide, plain_autoencoder, "`torch.nn` on the window", 3),
        ("Autoencoder, 3,000 simulated stocks", "autoencoder", wide, on_scores, "`torch.nn` on our scores", 8),
        ("PCA, S&P 500", "pca", index, plain_pca, "pandas and scikit-learn", WINDOWS),
    ):
        ours, theirs = compare(estimator, peer, windows, peer_windows)
        print(f"| {work} | {ours:.2f} | {name} | {theirs:.1f} | {theirs / ours:.1f} |", flush=True)


if __name__ == "__main__":
    torch.set_num_threads(1)
    with threadpool_limits(1):
        main()
