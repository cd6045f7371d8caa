"""Telling a stopped or hung worker from a slow one.

Nothing here reads a clock. Time is counted in looks at the worker and in the CPU time that it has had, so neither a
loaded machine nor a laptop's sleep brings a deadline nearer.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import psutil

from marketdim.evaluate import window_bytes
from workers.jobs import Job

STALL_SECONDS: float = 20  # without any sign of life
SPARE_SECONDS: float = 180  # for any call, however small; loading torch is one
MARGIN = 20  # times what a job should take
LOOKS = 10  # in STALL_SECONDS


def allowance(job: Job) -> float:
    """Seconds of work after which a worker is taken to be in an endless loop. The costs are rounded well up."""
    size = 0.1 + window_bytes(job.windows) / 1e6 + len(job.windows.tickers) / 1000
    return MARGIN * len(job.windows) * size * (0.05 + 0.3 * job.effort)


class Watch:
    """Kills a process that has stalled, which frees whoever is writing to it or waiting for it."""

    def __init__(self, pid: int, allowed: float) -> None:
        self.verdict: str | None = None
        self._pid, self._allowed = pid, SPARE_SECONDS + allowed
        self._cpu: float | None = None
        self._idle_looks, self._spent = 0, 0.0

    def look(self) -> None:
        process = psutil.Process(self._pid)
        # On Windows, a virtual environment's Python only waits for the real one, which is its child.
        cpu = sum(sum(each.cpu_times()[:2]) for each in (process, *process.children()))
        status = process.status()
        used, self._cpu = cpu - (cpu if self._cpu is None else self._cpu), cpu
        # It may be waiting for a disk or a core. Only Linux tells the latter from sleep.
        is_held_up = status == psutil.STATUS_DISK_SLEEP or (psutil.LINUX and status == psutil.STATUS_RUNNING)
        self._idle_looks = 0 if used or is_held_up else self._idle_looks + 1
        self._spent += used if status == psutil.STATUS_RUNNING else STALL_SECONDS / LOOKS
        if self._idle_looks >= LOOKS:
            self.verdict = f"did nothing for {STALL_SECONDS:g} seconds"
        elif self._spent > self._allowed:
            self.verdict = f"gave no answer in {self._allowed:.0f} seconds of work"
        if self.verdict:
            process.kill()


def resume_unborn() -> None:
    """`Popen` waits for a child that is stopped between fork and exec, and has not yet said which process that is."""
    parent = psutil.Process()
    for child in parent.children():
        if child.status() == psutil.STATUS_STOPPED and child.cmdline() == parent.cmdline():
            child.resume()


@contextmanager
def looking(look: Callable[[], None]) -> Iterator[None]:
    """Call `look` at intervals from another thread, for as long as the block lasts."""
    done = threading.Event()

    def repeat() -> None:
        while not done.wait(STALL_SECONDS / LOOKS):
            with suppress(psutil.Error):  # the process has ended
                look()

    threading.Thread(target=repeat, daemon=True).start()
    try:
        yield
    finally:
        done.set()
