"""One update, and what goes wrong with its processes."""

import logging
import multiprocessing
import os
import random
import time
from contextlib import suppress

import psutil

from app.runs.scope import Scope
from app.settings import load_settings
from app.update.run import update
from workers import deadline, local

FAULTS = ("kill", "dead worker", "stopped worker")
PATIENCE = 600  # seconds, after which a run is taken to hang


def run_update(fault: str | None, chance: random.Random) -> list[str]:
    """What happened to the run. It is forked, which saves its imports."""
    run = multiprocessing.get_context("fork").Process(target=_update, args=(fault is not None,))
    delay, victim, waits = chance.uniform(0, 0.5), chance.choice([0, -1]), fault != "kill" or chance.random() < 0.5
    run.start()
    process, workers, happened = psutil.Process(run.pid), [], []
    try:
        with suppress(psutil.NoSuchProcess):
            # Half the kills are timed from the run's start, and the other faults from the moment that a worker starts.
            while fault and waits and run.is_alive() and not process.children():
                time.sleep(0.01)
            run.join(delay if fault else 0)
            workers = process.children()
            if fault and run.is_alive() and (fault == "kill" or workers):
                target = process if fault == "kill" else workers[victim]
                (target.suspend if fault == "stopped worker" else target.kill)()
                happened.append(fault)
        run.join(PATIENCE)
        assert run.exitcode in (0, 3) or happened == ["kill"], f"the run ended with {run.exitcode}"
        give_up_at = time.monotonic() + PATIENCE
        while any(map(_is_alive, workers)):
            assert time.monotonic() < give_up_at, "a worker outlived its parent"
            time.sleep(0.01)
    finally:
        for each in (process, *workers):
            with suppress(psutil.NoSuchProcess):
                each.kill()
    return happened + ["incomplete run"] * (run.exitcode == 3)


def _is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def _update(on_the_pool: bool) -> None:
    logging.disable()
    deadline.STALL_SECONDS = 0.5
    if on_the_pool:
        local.SMALL_JOB_BYTES = 0
    os._exit(0 if update(load_settings(), Scope()) else 3)
