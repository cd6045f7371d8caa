"""Where messages go."""

import io
import logging
import sys


def start_logging() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # Windows redirects it in a code page that lacks most letters
        sys.stdout.reconfigure(errors="backslashreplace")
    logging.basicConfig(stream=sys.stderr, format="%(message)s", level=logging.WARNING, force=True)
    for package in ("app", "workers", "marketdim"):
        logging.getLogger(package).setLevel(logging.INFO)
