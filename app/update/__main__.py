"""A scheduled run, in a process of its own so that the server stays small. It exits with 0 if nothing is missing."""

import logging
import os
import sys
import threading
from typing import BinaryIO

from app.logs import start_logging
from app.runs.scope import Scope
from app.settings import load_settings
from app.update.run import update
from marketdim.errors import MarketdimError
from marketdim.wording import AS_FLAGS
from workers.lifeline import take_stdin


def _end_with_parent(pipe: BinaryIO) -> None:
    os.read(pipe.fileno(), 1)  # returns when the scheduler closes the pipe, or dies
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_end_with_parent, args=(take_stdin(),), daemon=True).start()
    start_logging()
    AS_FLAGS.set(True)
    if hasattr(os, "nice"):
        os.nice(10)  # requests come before the backfill
    try:
        sys.exit(not update(load_settings(), Scope(recheck=False)))
    except (MarketdimError, OSError) as error:
        logging.error("The update failed: %s", error)
        sys.exit(1)
