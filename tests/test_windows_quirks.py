"""What Windows does differently, as far as another system can act it out."""

import asyncio
import fcntl
import mimetypes
import os
import signal
import subprocess
import sys
from contextlib import closing
from functools import partial

import psutil

from app.atomic import replacing
from app.settings import load_settings
from app.storage.database import open_database
from tests.markets import MARKETDIM, wait_for
from tests.serving import client_for
from workers import deadline
from workers.cluster import node
from workers.options import ComputeOptions
from workers.process import Worker


def test_no_thread_of_a_worker_waits_on_standard_input():
    """A read of the pipe from the parent would never return."""
    worker = Worker()
    try:
        assert worker.ask(partial(os.read, 0, 1)) == b""
    finally:
        worker.discard()


def test_a_worker_behind_a_launcher_is_not_taken_for_idle():
    spin = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {'while True: pass'!r}])"
    with subprocess.Popen([sys.executable, "-c", spin], start_new_session=True) as launcher:
        try:
            [real] = wait_for(psutil.Process(launcher.pid).children)
            watch = deadline.Watch(launcher.pid, 0)
            for _ in range(deadline.LOOKS + 2):
                before = real.cpu_times()
                wait_for(lambda before=before: real.cpu_times() != before)
                watch.look()
            assert watch.verdict is None
        finally:
            os.killpg(launcher.pid, signal.SIGKILL)


def test_a_file_is_replaced_without_chown_and_synced_while_open_for_writing(tmp_path, monkeypatch):
    modes, path = [], tmp_path / "series.csv"
    path.write_text("old")
    with monkeypatch.context() as windows:
        windows.setattr(sys, "platform", "win32")
        windows.delattr(os, "chown")
        windows.setattr(os, "fsync", lambda file: modes.append(fcntl.fcntl(file, fcntl.F_GETFL) & os.O_ACCMODE))
        with replacing(path) as draft:
            draft.write_text("new")
    assert (path.read_text(), modes) == ("new", [os.O_RDWR])


def test_a_cluster_worker_needs_no_signal_handlers_of_asyncio(monkeypatch):
    served = []

    async def serve_until_ctrl_c(*_):
        served.append("before Ctrl-C")
        signal.raise_signal(signal.SIGINT)
        await asyncio.sleep(60)
        served.append("after Ctrl-C")

    monkeypatch.setattr(asyncio.SelectorEventLoop, "add_signal_handler", asyncio.AbstractEventLoop.add_signal_handler)
    monkeypatch.setattr(node, "_serve", serve_until_ctrl_c)
    monkeypatch.setattr(node.Pool, "check", lambda *_: None)
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background jobs ignore it
    try:
        node.serve("tcp://127.0.0.1:9", None, ComputeOptions("cpu", 1))
    finally:
        signal.signal(signal.SIGINT, inherited)
    assert served == ["before Ctrl-C"]


def test_scripts_are_served_as_scripts_whatever_the_registry_says():
    mimetypes.add_type("text/plain", ".js")
    with closing(open_database(load_settings())) as database:
        answer = client_for(load_settings(), database).get("/static/main.js")
    assert answer.headers["content-type"].startswith("text/javascript")


def test_output_that_is_redirected_in_a_code_page_is_no_crash():
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    printed = subprocess.run([MARKETDIM, "estimate", "--help"], env=environment, capture_output=True, check=True).stdout
    assert rb"The autoencoder's \u03bb" in printed
