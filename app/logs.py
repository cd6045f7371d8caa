"""Where messages go."""

import logging
import sys


def start_logging() -> None:
    logging.basicConfig(stream=sys.stderr, format="%(message)s", level=logging.WARNING, force=True)
    for package in ("app", "workers", "marketdim"):
        logging.getLogger(package).setLevel(logging.INFO)
