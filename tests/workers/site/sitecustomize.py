"""Loaded by every process that these tests start."""

import os
import sys
from pathlib import Path


def keep_to_loopback(event, arguments):
    if event in ("socket.bind", "socket.connect", "socket.sendto"):
        address = arguments[1]
        if isinstance(address, tuple) and address[0] != "127.0.0.1":
            print(f"{event} to {address} leaves the loopback", file=sys.stderr)
            os._exit(97)


sys.addaudithook(keep_to_loopback)
root = Path(__file__).parents[3]
sys.path[:0] = [str(root), str(root / "models")]  # the code under test, even where another copy is installed

if "STAND_IN_FOLDER" in os.environ:
    from tests.workers import stand_in

    stand_in.install()
