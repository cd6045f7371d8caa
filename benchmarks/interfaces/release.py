"""The backfill beside that of the first release, which is taken from this clone's history."""

import io
import subprocess
import sys
import tarfile
import time
from pathlib import Path
from statistics import median

import pandas as pd

from benchmarks.interfaces.timing import Shell, header, row
from tests.markets import MARKETDIM
from tests.reference.real_data import data_file

RELEASE, ROUNDS = "a5fceaa", 3
MAIN = "from app.cli import main; main()"


def backfill(folder: Path) -> None:
    archive = subprocess.check_output(["git", "archive", RELEASE], cwd=Path(__file__).parent.parent.parent)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder / RELEASE, filter="data")
    inputs = data_file("sp500_clean.parquet"), "--members", data_file("members.csv")
    arguments, rounds = ("import", *inputs, "--universe", "clean"), []
    for number in range(ROUNDS):
        old = Shell(folder, {"PYTHONPATH": str(folder / RELEASE), "MARKETDIM_HOME": str(folder / f"old{number}")})
        new = Shell(folder, {"MARKETDIM_HOME": str(folder / f"new{number}")})
        served = Shell(folder, {"MARKETDIM_HOME": str(folder / f"served{number}")})
        before = old.run(sys.executable, "-c", MAIN, *arguments).seconds
        rounds.append((before, new.marketdim(*arguments).seconds, _until_served(served, arguments)))
    before, whole, first = map(median, zip(*rounds, strict=True))
    header("Work", "Now", f"The whole backfill of {RELEASE}", "Result", "Target")
    row("The whole backfill", f"{whole:.1f} s", f"{before:.1f} s", f"{whole / before:.2f}× as long", "At most 1.2×")
    row("Until every headline and regime is served", f"{first:.1f} s", "", f"{before / first:.1f}× sooner", "3×")

    old.run(sys.executable, "-c", MAIN, "export", "--universe", "clean", "-o", "old.csv")
    new.marketdim("export", "--universe", "clean", "-o", "new.csv")
    released, present = (pd.read_csv(folder / name, index_col="date") for name in ("old.csv", "new.csv"))
    present = present.loc[released.index, released.columns]
    differing = ((released != present) & (released.notna() | present.notna())).sum()
    print(f"\nOf {released.size:,} released values, these differ: {differing[differing > 0].to_dict() or 'none'}.")


def _until_served(shell: Shell, arguments: tuple[object, ...]) -> float:
    with shell.serving("serve", "--no-scheduler") as (client, _):
        started = time.perf_counter()
        with shell.start(MARKETDIM, *arguments) as process:
            while process.poll() is None:
                # The context of the newest date is there once every earlier date has its headline.
                latest = client.get("/v1/dimension/latest", params={"universe": "clean"}).json()
                if (latest.get("context") or {}).get("regime"):
                    break
                time.sleep(0.1)
            seconds = time.perf_counter() - started
            process.terminate()
    return seconds
