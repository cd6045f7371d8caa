"""The timings that have a target, each beside its peer."""

import sys
import time
from functools import partial
from pathlib import Path
from statistics import median
from timeit import timeit

import numpy as np
import psutil
from threadpoolctl import threadpool_limits

import marketdim
from benchmarks.interfaces.timing import Shell, header, market, resident_bytes, row
from tests.markets import wait_for
from tests.reference.real_data import data_file

ROUNDS = 5
COLUMNS = "Work", "Ours", "Beside", "Result", "Target"


def backfill(folder: Path) -> None:
    prices, members = data_file("sp500_clean.parquet"), data_file("members.csv")
    shell = Shell(folder, {"PYTHONPATH": str(Path(__file__).parents[2])})
    ours = Shell(folder).marketdim("import", prices, "--members", members, "--universe", "clean").seconds
    whole = shell.run(sys.executable, "-m", "benchmarks.interfaces.script", prices, members, "script.db", 14).seconds
    sampled, done, dates = map(float, (folder / "log").read_text().split()[-3:])
    script = whole + sampled * (dates / done - 1)
    header(*COLUMNS)
    beside = f"The script, {script:.0f} s, from {done:.0f} of {dates:.0f} dates"
    row("Files to stored series, 2008 to 2018", f"{ours:.1f} s", beside, f"{script / ours:.1f}× faster", "10×")


def start_up(folder: Path) -> None:
    shell, prices = Shell(folder), market(500, 30)
    prices.iloc[:-ROUNDS].to_parquet(folder / "history.parquet")
    shell.marketdim("import", "history.parquet", "--universe", "long")
    shell.marketdim("universe", "remove", "sp500", "--yes")
    rounds = []
    for night in range(len(prices) - ROUNDS, len(prices)):
        prices.iloc[night - 1 : night + 1].to_csv(folder / "night.csv")
        rounds.append(
            (
                shell.python("import torch, pandas").seconds,
                shell.python("import pandas").seconds,
                shell.marketdim("import", "night.csv", "--universe", "long").seconds,
                _first_chart(Shell(folder, {"MARKETDIM_HOME": str(folder / f"demo{night}")})),
                shell.marketdim("--help").seconds,
            )
        )
    with_torch, pandas, night, demo, usage = map(median, zip(*rounds, strict=True))
    header(*COLUMNS)
    for work, ours, name, peer, target in (
        ("One more day on 30 years of 500 stocks", night, "torch, pandas", with_torch, 2),
        ("`demo`, until a chart has data", demo, "torch, pandas", with_torch, 2),
        ("`--help`", usage, "pandas", pandas, 0.5),
    ):
        row(work, f"{ours:.2f} s", f"`import {name}`, {peer:.2f} s", f"{ours / peer:.2f}×", f"At most {target}×")
    with shell.serving("serve") as (client, server):
        for path in ("", "/latest", "/latest/explain"):
            client.get(f"/v1/dimension{path}", params={"universe": "long"}).raise_for_status()
        wait_for(lambda: len(client.get("/v1/runs", params={"universe": "long"}).json()) > ROUNDS + 1)
        wait_for(lambda: not psutil.Process(server).children())
        row("An idle `serve` with that history", f"{resident_bytes(server) / 1e6:.0f} MB", "", "No worker", "200 MB")


def library(folder: Path) -> None:
    shell = Shell(folder)
    codes = "import pandas", "import marketdim", "from marketdim import rolling"
    rounds = [[shell.python(code).seconds for code in codes] for _ in range(3 * ROUNDS)]
    pandas, *others = map(median, zip(*rounds, strict=True))
    header(*COLUMNS)
    for code, ours in zip(codes[1:], others, strict=True):
        row(f"`{code}`", f"{ours:.2f} s", f"`import pandas`, {pandas:.2f} s", f"{ours / pandas:.2f}×", "At most 1.2×")
    for stocks, years in ((20, 1), (500, 10)):
        prices = market(stocks, years)
        works = partial(marketdim.rolling, prices, "pca_variance"), partial(_numpy_loop, prices.to_numpy())
        with threadpool_limits(1):
            rounds = [[timeit(work, timer=time.process_time, number=1) for work in works] for _ in range(ROUNDS)]
        ours, loop = map(median, zip(*rounds, strict=True))
        work = f"`rolling`'s headline, {stocks} stocks and {len(prices):,} dates"
        row(work, f"{ours:.3f} s", f"A NumPy loop, {loop:.3f} s", f"{ours / loop:.2f}×", "")


def _numpy_loop(prices: np.ndarray, window: int = 60) -> list[int]:
    """The headline with no checks and no screen."""
    returns, counts = np.diff(np.log(prices), axis=0), []
    for end in range(window, len(returns) + 1):
        table = returns[end - window : end]
        variances = np.linalg.svdvals(table - table.mean(axis=0)) ** 2
        counts.append(int(variances.cumsum().searchsorted(0.9 * variances.sum())) + 1)
    return counts


def _first_chart(shell: Shell) -> float:
    started = time.perf_counter()
    with shell.serving("demo", until="/v1/dimension?series=pca_variance"):
        return time.perf_counter() - started


def growth(folder: Path) -> None:
    header("`import` of", "Time", "Peak memory", "Beside the first", "Target")
    first = None
    for stocks, years in ((500, 10), (5000, 10), (500, 100)):
        market(stocks, years).to_csv(folder / "prices.csv")
        cost = Shell(folder).marketdim("import", "prices.csv", "--universe", f"{stocks} × {years}")
        first = first or cost
        ratios = f"{cost.seconds / first.seconds:.1f}× the time, {cost.bytes / first.bytes:.1f}× the memory", "12×, 10×"
        work = f"{stocks:,} stocks, {years} years", f"{cost.seconds:.1f} s", f"{cost.bytes / 1e6:.0f} MB"
        row(*work, *(("", "") if cost is first else ratios))
