"""Estimators that report where they ran, and that misbehave on marked windows.

`probe` and `trainer` behave. `faulty` does what a window's mark says; the mark is how many members the window lacks.
They need no torch, though the last two claim to train, so the tests that use them are quick.
"""

import math
import os
import signal
import sys
import threading
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from threadpoolctl import threadpool_info

from marketdim.data.windows import Windows
from marketdim.estimators import Autoencoder
from marketdim.estimators.base import Estimator
from marketdim.method import Method
from marketdim.registry import ESTIMATORS
from marketdim.results import Estimate
from workers import deadline, devices
from workers.jobs import Job

STOCKS = 20
RAISES, KILLS, KILLS_ONCE, STALLS, SPOILS, HANGS, SPINS, PLODS = range(1, 9)
spoiled = False


def job(count, estimators, marks=None, length=20):
    """`marks` maps a window's index to what `faulty` does there."""
    returns = np.random.default_rng(count).normal(0, 0.01, (count + length - 1, STOCKS)).astype(np.float32)
    members = np.ones((count, STOCKS), dtype=bool)
    for index, mark in (marks or {}).items():
        members[index, :mark] = False
    tickers = tuple(f"S{stock:02}" for stock in range(STOCKS))
    days = np.datetime64("2020-01-01") + np.arange(1 - length, count)
    windows = Windows(
        returns, tickers, length, np.arange(count) + length - 1, days, members, days[length - 1 :][:count]
    )
    return Job(windows, Method(window=length), estimators)


def folder():
    return Path(os.environ["STAND_IN_FOLDER"])


def probe(stack):
    if stack.device in os.environ.get("STAND_IN_OLD_GPUS", "").split():
        raise RuntimeError("CUDA error: no kernel image is available\nFor debugging pass CUDA_LAUNCH_BLOCKING=1")
    facts = {
        "pid": os.getpid(),
        "device": stack.device,
        "threads": max(library["num_threads"] for library in threadpool_info()),
        "torch": "torch" in sys.modules,
    }
    return [Estimate({}, reason=facts) for _ in stack.tables]


def faulty(stack):
    global spoiled
    marks = {STOCKS - members for members in stack.members}
    spoiled = spoiled or SPOILS in marks
    if spoiled or RAISES in marks or (folder() / "broken").exists():
        raise ArithmeticError("no good")
    if KILLS_ONCE in marks and not (folder() / "killed").exists():
        (folder() / "killed").touch()
        marks.add(KILLS)
    if KILLS in marks or (folder() / "crashing").exists():
        os.kill(os.getpid(), signal.SIGKILL)
    if STALLS in marks:
        (folder() / "stalled").touch()
        while not (folder() / "released").exists():
            time.sleep(0.02)
    if HANGS in marks:
        threading.Event().wait()
    until = time.process_time() + (math.inf if SPINS in marks else 1.5 * (PLODS in marks))
    while time.process_time() < until:
        pass
    return probe(stack)


def install(set_item=dict.__setitem__):
    for name, measure, trains in (("probe", probe, False), ("trainer", probe, True), ("faulty", faulty, True)):
        traits = {"name": name, "series": (), "trains": trains, "measure": staticmethod(measure)}
        set_item(ESTIMATORS, name, type(name, (Estimator,), traits))
    set_item(ESTIMATORS, "autoencoder", type("NotNightly", (Autoencoder,), {"series": (), "nightly": False}))
    if seconds := os.environ.get("STAND_IN_STALL_SECONDS"):
        set_item(vars(deadline), "STALL_SECONDS", float(seconds))
    if gpus := int(os.environ.get("STAND_IN_GPUS", 0)):
        set_item(vars(devices), "ctypes", SimpleNamespace(CDLL=lambda driver: None))
        cuda = SimpleNamespace(is_available=lambda: True, device_count=lambda: gpus)
        set_item(sys.modules, "torch", SimpleNamespace(cuda=cuda, Tensor=type("Tensor", (), {})))
