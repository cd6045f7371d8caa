"""Reading users' files: speed beside pandas, growth with the input, and how soon input past a limit is refused.

Run `python -m benchmarks.reading`. The prices are simulated; it writes up to 300 MB to a temporary folder.
"""

import gzip
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from app.files import limits
from app.files.options import ReadOptions
from app.files.prices import read_panel
from marketdim.data.limits import DATES, STOCKS

YEAR = 252
MEMORY_CAP = 2_000_000_000
ROLLING = [sys.executable, "-c", "from app.cli import main; main()", "rolling", "--series", "pca_variance"]

# A new process, whose peak memory is this work's alone. A small file first loads what is imported on use.
READ_ONCE = """
import sys, time, psutil
from pathlib import Path
from app.files.options import ReadOptions
from app.files.prices import read_panel
read_panel([Path(sys.argv[1])], ReadOptions())
memory, started = psutil.Process().memory_info().rss, time.process_time()
read_panel([Path(sys.argv[2])], ReadOptions())
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM"))
print(time.process_time() - started, int(peak.split()[1]) * 1024 - memory)
"""


def simulate(stocks: int, years: int, decimals: int = 4) -> pd.DataFrame:
    steps = np.random.default_rng(0).normal(0, 0.01, (years * YEAR, stocks))
    days = pd.Index(pd.bdate_range(end="2024-12-31", periods=len(steps)).strftime("%Y-%m-%d"), name="Date")
    return pd.DataFrame(100 * np.exp(steps.cumsum(axis=0)), days, [f"S{n}" for n in range(stocks)]).round(decimals)


def save(table: pd.DataFrame, path: Path) -> Path:
    arrow_csv.write_csv(pa.table(table.reset_index()), path, arrow_csv.WriteOptions(quoting_style="none"))
    return path


def bars(closes: pd.Series) -> pd.DataFrame:
    return pd.DataFrame(dict.fromkeys(("Open", "High", "Low", "Close", "Adj Close"), closes)).assign(Volume=123456)


def cpu_seconds(*contenders: Callable[[], object]) -> list[float]:
    """The best of five turns each."""
    best = [np.inf] * len(contenders)
    for _ in range(5):
        for index, contender in enumerate(contenders):
            started = time.process_time()
            contender()
            best[index] = min(best[index], time.process_time() - started)
    return best


def compare_with_pandas(folder: Path) -> None:
    usual = simulate(500, 10)
    (folder / "stocks").mkdir()
    for ticker, closes in simulate(100, 10).items():
        save(bars(closes), folder / "stocks" / f"{ticker}.csv")
    usual.iloc[:, :200].to_csv(folder / "german.csv", sep=";", decimal=",")
    cases = {
        "30 stocks, 30 years": (save(simulate(30, 30), folder / "a.csv"), {}),
        "500 stocks, 1 year": (save(simulate(500, 1), folder / "b.csv"), {}),
        "500 stocks, 10 years": (save(usual, folder / "c.csv"), {}),
        "500 stocks, 10 years, 17 digits": (save(simulate(500, 10, 15), folder / "d.csv"), {}),
        "3,000 stocks, 1 year": (save(simulate(3000, 1), folder / "e.csv"), {}),
        "200 stocks, 10 years, decimal commas": (folder / "german.csv", {"sep": ";", "decimal": ","}),
        "Long, 200 stocks, 10 years": (
            save(bars(usual.iloc[:, :200].rename_axis(columns="Ticker").stack()), folder / "f.csv"),
            {},
        ),
        "A file for each of 100 stocks, 10 years": (folder / "stocks", {}),
    }
    print("| CSV to log returns (CPU time) | marketdim | `pandas.read_csv` | Ratio | Target |\n|---|---|---|---|---|")
    for name, (path, arguments) in cases.items():
        files = sorted(path.iterdir()) if path.is_dir() else [path]
        ours, theirs = cpu_seconds(
            partial(read_panel, [path], ReadOptions()),
            lambda files=files, arguments=arguments: [pd.read_csv(file, **arguments) for file in files],
        )
        print(f"| {name} | {ours * 1000:.0f} ms | {theirs * 1000:.0f} ms | {ours / theirs:.2f} | ≤ 2 |")


def measure_growth(folder: Path) -> None:
    small = save(simulate(3, 1), folder / "small.csv")
    print("\n| Wide CSV | CPU time | Memory added | Time, memory against the first | Target |\n|---|---|---|---|---|")
    first = None
    for stocks, years in ((500, 10), (5000, 10), (500, 100)):
        path = save(simulate(stocks, years), folder / "growth.csv")
        runs = [subprocess.check_output([sys.executable, "-c", READ_ONCE, small, path]).split() for _ in range(3)]
        seconds, memory = figures = np.array(runs, dtype=float).min(axis=0)
        first = figures if first is None else first
        growth = "{:.1f}×, {:.1f}×".format(*figures / first)
        print(f"| {stocks:,} stocks, {years} years | {seconds:.2f} s | {memory / 1e6:.0f} MB | {growth} | ≤ 12× |")


def time_refusals(folder: Path) -> None:
    with (folder / "huge.csv").open("wb") as file:
        file.truncate(limits.FILE_BYTES.most + 1)
    names = ",".join(f"S{n}" for n in range(limits.COLUMNS.most))
    (folder / "columns.csv").write_text(f"Date,{names}\n" + f"2024-01-02{',1.5' * limits.COLUMNS.most}\n" * 500)
    names = ",".join(f"S{n}" for n in range(300))
    (folder / "rows.csv").write_text(f"Date,{names}\n" + f"2024-01-02{',101.25' * 300}\n" * (DATES.most + 1))
    rows = "".join(f"2024-01-02,S{n},1.5\n" for n in range(STOCKS.most + 1))
    (folder / "stocks.csv").write_text("date,ticker,close\n" + rows * 20)
    days = np.datetime64("1900-01-01") + np.arange(STOCKS.most)
    rows = "".join(f"{day},S{n},1.5\n" for n, day in enumerate(days))
    (folder / "sparse.csv").write_text("date,ticker,close\n" + rows)
    packed = gzip.compress(b"date,ticker,close\n") + gzip.compress(b"2024-01-02,A,1.5\n" * 1_000_000) * 200
    (folder / "packed.csv.gz").write_bytes(packed)
    cases = {
        "File size": ["huge.csv"],
        "Columns": ["columns.csv"],
        "Rows": ["rows.csv"],
        "Stocks of a long table": ["stocks.csv"],
        "Dates × stocks": ["sparse.csv"],
        "Unpacked size": ["packed.csv.gz"],
        "Window": ["rows.csv", "--window", "1000000"],
    }
    print("\n| `rolling` past a limit, under a 2 GB cap | Wall time | CPU time | Target |\n|---|---|---|---|")
    cap = partial(resource.setrlimit, resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
    for name, (file, *options) in cases.items():
        started, before = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        run = subprocess.run([*ROLLING, folder / file, *options], capture_output=True, text=True, preexec_fn=cap)
        wall, cpu = time.perf_counter() - started, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        if "past the limit" not in run.stderr and "must be between" not in run.stderr:
            sys.exit(f"{name}: not refused for its limit: {run.stderr}")
        print(f"| {name} | {wall:.2f} s | {cpu:.2f} s | ≤ 2 s |")


if __name__ == "__main__":
    for part in (compare_with_pandas, measure_growth, time_refusals):
        with TemporaryDirectory() as scratch:
            part(Path(scratch))
