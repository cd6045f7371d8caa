"""Listening for requests until the process is told to stop."""

import errno
import gc
import logging
import signal
import socket
from collections.abc import Callable

import uvicorn
from fastapi import FastAPI
from threadpoolctl import threadpool_limits

from app.settings import Settings
from marketdim.errors import MarketdimError
from workers.addresses import is_loopback

log = logging.getLogger(__name__)


def serve(app: FastAPI, settings: Settings, host: str, port: int, on_started: Callable[[], None]) -> None:
    """Call from the main thread. It returns after SIGINT or SIGTERM; port 0 takes a free one."""
    if not (is_loopback(host) or settings.api_key):
        raise MarketdimError(f"Set MARKETDIM_API_KEY to listen on {host!r}: without a key, only loopback is served.")
    config = uvicorn.Config(
        app, log_config=None, access_log=False, server_header=False, ws="none", timeout_graceful_shutdown=5
    )
    server = uvicorn.Server(config)
    # Uvicorn raises the signal again once it has shut down, which would otherwise end the process there.
    before = {number: signal.signal(number, server.handle_exit) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        # An explanation's matrices are small, and a second thread would only fight the workers for a core.
        with _listen(host, port) as listener, threadpool_limits(1):
            log.info("Serving on http://%s:%d", f"[{host}]" if ":" in host else host, listener.getsockname()[1])
            on_started()
            gc.freeze()  # a full collection would halt every request to walk the libraries' objects
            server.run([listener])
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        if isinstance(error, OSError) and error.errno == errno.EADDRINUSE:
            raise MarketdimError(f"Port {port} is in use on {host}. Choose another with --port.") from error
        raise MarketdimError(f"Cannot listen on {host}, port {port}: {error}") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
