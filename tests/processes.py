"""Commands as real processes."""

import os
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2
import psutil

from tests.markets import MARKETDIM


@contextmanager
def running(*arguments, environment=None):
    with Path("service.log").open("a") as log:
        process = subprocess.Popen([MARKETDIM, *map(str, arguments)], stderr=log, env=os.environ | (environment or {}))
    try:
        yield process
    finally:
        process.terminate()
        process.wait(60)
    assert "Traceback" not in Path("service.log").read_text()


def answer(port, path):
    with suppress(httpx2.TransportError):
        response = httpx2.get(f"http://127.0.0.1:{port}{path}")
        return response.json() if response.is_success else None
    return None


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
