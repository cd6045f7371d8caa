"""The API's rates under wrk, beside an empty FastAPI route in the same process, and its calm during a backfill."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from statistics import median

import httpx2
import psutil
from fastapi import FastAPI, Response

from app import calendar
from app.api import create_app, server
from app.settings import Settings
from app.sources.simulation import simulated_returns
from app.storage.database import open_database
from app.storage.publications import load_workings, publish
from app.storage.universes import get_universe

DAYS = calendar.sessions(date(2007, 10, 5), date(2026, 12, 31))  # 19 years, after the first window
ROUNDS, SECONDS, CONNECTIONS = 3, 2, 16
MARKETDIM = str(Path(sys.executable).with_name("marketdim"))
# wrk takes the paths in turn. A # in one becomes a number that never repeats, which defeats the kept answers.
SCRIPT = """
paths = {%s}
count = 0
request = function()
  count = count + 1
  return wrk.format("GET", (paths[count %% #paths + 1]:gsub("#", %d + count)))
end
done = function(summary, latency)
  local e = summary.errors
  io.write(string.format('{"requests": %%d, "seconds": %%f, "p99_ms": %%f, "failed": %%d}', summary.requests,
    summary.duration / 1e6, latency:percentile(99) / 1e3, e.connect + e.read + e.write + e.status + e.timeout))
end
"""


@dataclass(frozen=True)
class Load:
    requests: int
    seconds: float
    p99_ms: float
    failed: int


def serve(port: int) -> None:
    """The empty route has an application to itself, so it pays for none of marketdim's middleware."""
    settings, bare = Settings(), FastAPI(openapi_url=None)
    app = create_app(settings, open_database(settings), "history")

    @bare.get("/empty")
    async def empty() -> Response:
        return Response()

    async def both(scope, receive, send):
        await (bare if scope.get("path") == "/empty" else app)(scope, receive, send)

    server.serve(both, settings, "127.0.0.1", port, lambda: None)


@contextmanager
def running(*command: str) -> Iterator[subprocess.Popen]:
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.terminate()


def import_command(folder: Path, name: str, stocks: int) -> list[str]:
    import pandas as pd

    path = folder / f"{name}.parquet"
    table = pd.DataFrame(simulated_returns(len(DAYS), stocks), pd.DatetimeIndex(DAYS, name="date"))
    table.add_prefix("S").to_parquet(path)
    return [MARKETDIM, "import", str(path), "--universe", name, "--returns", "log"]


def wrk(address: str, paths: Sequence[str], seconds: int = SECONDS) -> Load:
    with tempfile.NamedTemporaryFile("w", suffix=".lua") as script:
        script.write(SCRIPT % (", ".join(map(json.dumps, paths)), time.time_ns() // 1000 % 10**12))
        script.flush()
        command = ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "-s", script.name, address]
        return Load(**json.loads(subprocess.check_output(command).splitlines()[-1]))


def wait_for(url: str, process: subprocess.Popen) -> None:
    while process.poll() is None:
        try:
            httpx2.get(url).raise_for_status()
            return
        except httpx2.HTTPError:
            time.sleep(0.1)
    sys.exit(f"{' '.join(process.args)} ended early.")


def rates(address: str, dates: Sequence[str]) -> Iterator[tuple[str, str, str, str]]:
    series = "/v1/dimension?series=pca_variance"
    days = [path.rpartition("/")[2] for path in dates]
    # The cache holds a few hundred answers of this size, so each of these 4,900 is gone before its turn comes again.
    ranges = [f"{series}&start={start}&end={end}" for start in days[:70] for end in days[-70:]]
    work = {  # paths, and the target share of the empty route's rate
        "An empty FastAPI route": (["/empty"], ""),
        "A date, at an address never seen before": ([f"{path}?_=#" for path in dates], "0.4×"),
        "19 years of one series, between dates that no kept answer has": (ranges, "0.1×"),
        f"A date that was asked for before, one of {len(dates):,}": (dates, ""),
        "19 years that were asked for before": ([series], ""),
    }
    found: dict[str, list[float]] = {name: [] for name in work}
    for _ in range(ROUNDS):
        for name, (paths, _) in work.items():
            wrk(address, paths, 1 + len(paths) // 4000)  # warms up
            load = wrk(address, paths)
            if load.failed:
                sys.exit(f"{name}: {load.failed} requests failed.")
            found[name].append(load.requests / load.seconds)
    empty = median(next(iter(found.values())))
    for name, (_, target) in work.items():
        yield (
            name,
            f"{median(found[name]):,.0f} a second",
            f"{median(found[name]) / empty:.2f}× the empty route",
            target,
        )


def slowest_showing(address: str, dates: Sequence[str]) -> float:
    """The longest time from a commit to its answer, in ten tries under load."""
    database, day, lags = open_database(Settings()), DAYS[-1].item(), []
    with ThreadPoolExecutor(1) as pool, httpx2.Client(base_url=address) as client:
        pool.submit(wrk, address, dates, 6)
        for revision in range(2, 12):
            with database.write() as connection:
                universe = get_universe(connection, "history")
                publication, workings = load_workings(connection, universe, day, day)[day]
                publish(connection, universe, [(replace(publication, revision=revision), workings)])
            stored_at = time.perf_counter()
            while client.get("/v1/dimension/latest").json()["revision"] < revision:
                time.sleep(0.005)
            lags.append(time.perf_counter() - stored_at)
    return max(lags)


def during_backfill(address: str, folder: Path, dates: Sequence[str]) -> tuple[Load, Load]:
    """Half of the requests are for the universe that is being filled, with the default number of workers."""
    latest = "/v1/dimension/latest?universe=backfill"
    paths = [each for path in dates[::10] for each in (path, latest)]
    with running(*import_command(folder, "backfill", 500)) as backfill:
        wait_for(address + latest, backfill)
        wrk(address, paths, 1)
        busy = wrk(address, paths, 8)
        if backfill.poll() is not None:
            sys.exit("The backfill ended before the measurement did.")
    time.sleep(2)
    return wrk(address, paths, 8), busy


def main() -> None:
    from tests.postgres import free_port

    if not shutil.which("wrk"):
        print("Skipped: needs wrk.")
        return
    port, dates = free_port(), [f"/v1/dimension/{day}" for day in DAYS[59:]]
    address = f"http://127.0.0.1:{port}"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ.update(MARKETDIM_HOME=name, MARKETDIM_DATABASE_URL=f"sqlite:///{folder / 'marketdim.db'}")
        subprocess.run([*import_command(folder, "history", 40), "--steps", "1"], check=True)
        with running(sys.executable, "-m", "benchmarks.api", str(port)) as service:
            wait_for(f"{address}/v1/dimension/latest", service)
            rows = list(rates(address, dates))
            rows.append(("From stored to served, at worst", f"{slowest_showing(address, dates):.2f} s", "", "1 s"))
            idle, busy = during_backfill(address, folder, dates)
            memory = psutil.Process(service.pid).memory_info().rss / 1e6
    slowdown = f"{busy.p99_ms / idle.p99_ms:.1f}× the idle {idle.p99_ms:.1f} ms"
    rows += [
        ("99th percentile during a backfill", f"{busy.p99_ms:.1f} ms", slowdown, "under 10×"),
        ("Failed requests during it", f"{busy.failed} of {busy.requests:,}", "", "0"),
        ("The server's memory afterwards", f"{memory:.0f} MB", "", "200 MB"),
    ]
    print("| Work | Measured | Beside | Target |\n|---|---|---|---|")
    print("\n".join(f"| {' | '.join(row)} |" for row in rows))


if __name__ == "__main__":
    if len(sys.argv) > 1:
        serve(int(sys.argv[1]))
    else:
        main()
