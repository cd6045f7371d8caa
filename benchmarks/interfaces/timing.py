"""Running whole processes, and printing what they took."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import NamedTuple

import httpx2
import pandas as pd
import psutil

from tests.markets import MARKETDIM, made_up_prices, wait_for
from tests.postgres import free_port

YEAR = 252


class Cost(NamedTuple):
    seconds: float
    bytes: int  # the peak of the process and its children together


def resident_bytes(root: int) -> int:
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(root)
        return sum(each.memory_info().rss for each in (parent, *parent.children(recursive=True)))
    return 0


def market(stocks: int, years: int, window: int = 60) -> pd.DataFrame:
    """Prices for that many years of dates, and one day more. The seed is used for nothing else."""
    first = date(min(1993, 2023 - years), 1, 4)  # dates in the future would be left out
    return made_up_prices(years * YEAR + window + 1, stocks, seed=2718, first=first).round(4)


@dataclass(frozen=True)
class Shell:
    folder: Path
    settings: dict[str, str] = field(default_factory=dict)

    def start(self, *command: object) -> subprocess.Popen[bytes]:
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("MARKETDIM_")}
        environment = inherited | {"MARKETDIM_HOME": str(self.folder / "home")} | self.settings
        with (self.folder / "log").open("w") as log:
            return subprocess.Popen(list(map(str, command)), cwd=self.folder, env=environment, stdout=log, stderr=log)

    def run(self, *command: object, exits: tuple[int, ...] = (0,)) -> Cost:
        started, peak, sampled = time.perf_counter(), 0, 0.0
        with self.start(*command) as process:
            while process.poll() is None:
                if time.perf_counter() - sampled > 0.1:
                    peak, sampled = max(peak, resident_bytes(process.pid)), time.perf_counter()
                time.sleep(0.004)
        if process.returncode not in exits:
            raise RuntimeError((self.folder / "log").read_text())
        return Cost(time.perf_counter() - started, peak)

    def marketdim(self, *arguments: object, exits: tuple[int, ...] = (0,)) -> Cost:
        return self.run(MARKETDIM, *arguments, exits=exits)

    def python(self, code: str) -> Cost:
        return self.run(sys.executable, "-c", code)

    @contextmanager
    def serving(self, *arguments: object, until: str = "/readyz") -> Iterator[tuple[httpx2.Client, int]]:
        """A client, and the server's process id, once the route `until` has something to give."""
        port = free_port()
        with httpx2.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False) as client:

            def answers() -> bool:
                with suppress(httpx2.TransportError):
                    response = client.get(until)
                    return response.is_success and bool(response.json())
                return False

            with self.start(MARKETDIM, *arguments, "--port", port) as server:
                try:
                    wait_for(answers)
                    yield client, server.pid
                finally:
                    server.terminate()


def header(*titles: str) -> None:
    row(*titles)
    print("|" + "---|" * len(titles))


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
