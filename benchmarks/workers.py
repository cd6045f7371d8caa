"""A full backfill as a whole process: on one worker, on two, and on a Dask cluster of two over TLS."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from benchmarks.interfaces.timing import resident_bytes
from tests.reference.real_data import data_file
from tests.workers.processes import Cluster

ROUNDS = 2


def backfill(cluster: Cluster, **settings: object) -> tuple[float, int]:
    """Seconds, and the peak of the memory that the command and its workers hold together."""
    files = data_file("sp500_clean.parquet"), "--members", data_file("members.csv")
    home = mkdtemp(dir=cluster.folder)
    start, peak = time.perf_counter(), 0
    process = cluster.start(
        "marketdim", "import", *files, "--universe", "clean", MARKETDIM_HOME=home, MARKETDIM_DEVICE="cpu", **settings
    )
    while process.poll() is None:
        peak = max(peak, resident_bytes(process.pid))
        time.sleep(0.1)
    if process.returncode:
        raise RuntimeError(cluster.log(process))
    return time.perf_counter() - start, peak


def main() -> None:
    with TemporaryDirectory() as folder, Cluster(Path(folder)) as cluster:
        cluster.scheduler()
        cluster.worker(MARKETDIM_WORKERS=2)
        ways = ({"MARKETDIM_WORKERS": 1}, {"MARKETDIM_WORKERS": 2}, cluster.settings)
        runs = list(zip(*([backfill(cluster, **way) for way in ways] for _ in range(ROUNDS)), strict=True))
    one, two, dask = (min(seconds for seconds, _ in way) for way in runs)
    peak = max(memory for _, memory in runs[1])
    print("| Backfill of the clean panel | Measured | Beside | Result | Target |\n|---|---|---|---|---|")
    print(f"| Two workers | {two:.1f} s | One worker, {one:.1f} s | {one / two:.2f}× | 1.7× |")
    print(f"| Dask, two running workers | {dask:.1f} s | The local pool | {dask / two - 1:+.0%} | Under +10% |")
    print(f"| Memory with two workers, all processes | {peak / 1e9:.2f} GB | | | Under 1.5 GB |")


if __name__ == "__main__":
    main()
