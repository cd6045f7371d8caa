"""How to reach the Dask scheduler. Dask runs whatever reaches its ports, so beyond loopback that takes mutual TLS."""

import logging
from dataclasses import dataclass
from urllib.parse import urlsplit

from distributed import Security

from marketdim.errors import MarketdimError
from workers.addresses import is_loopback
from workers.options import Tls

DEFAULT_PORT = 8786
CONNECT_SECONDS = 3


@dataclass(frozen=True)
class Link:
    protocol: str
    host: str
    port: int
    security: Security

    @property
    def address(self) -> str:
        return f"{self.protocol}://{f'[{self.host}]' if ':' in self.host else self.host}:{self.port}"

    def unreachable(self, error: BaseException) -> str:
        """Dask wraps a refusal or a bad certificate in a timeout, and the first cause is the one that helps."""
        while error.__cause__:
            error = error.__cause__
        return f"the Dask scheduler at {self.address} cannot be reached ({str(error) or type(error).__name__})"


def link_to(address: str, tls: Tls | None, own_host: str | None = None) -> Link:
    """From `HOST[:PORT]`, with or without `tcp://` or `tls://`. A worker also listens, on `own_host`."""
    protocol = "tls" if tls else "tcp"
    try:
        parts = urlsplit(address if "://" in address else f"{protocol}://{address}")
        host, port = parts.hostname, parts.port or DEFAULT_PORT
    except ValueError:
        host = None
    if not host or parts.scheme not in ("tcp", "tls"):
        raise MarketdimError(f"{address!r} is no Dask scheduler's address: write tls://HOST:PORT.")
    if tls and parts.scheme == "tcp":
        raise MarketdimError(f"TLS files are set, so the address must begin with tls://, not {address!r}.")
    if not tls and (parts.scheme == "tls" or not is_loopback(host)):
        raise _tls_needed(address)
    if not tls and own_host and not is_loopback(own_host):
        raise _tls_needed(own_host)
    return Link(protocol, host, port, _mutual_tls(tls) if tls else Security(require_encryption=False))


def quiet_dask() -> None:
    """It prints a traceback for each lost connection, which its callers here report in a line."""
    for name in ("distributed", "distributed.client"):
        logging.getLogger(name).setLevel(logging.CRITICAL)


def _tls_needed(place: str) -> MarketdimError:
    return MarketdimError(
        f"Dask at {place} needs mutual TLS, because it runs whatever reaches its port. "
        "Set MARKETDIM_TLS_CA, MARKETDIM_TLS_CERT and MARKETDIM_TLS_KEY, or use tcp://127.0.0.1."
    )


def _mutual_tls(tls: Tls) -> Security:
    files = {f"tls_{role}_{kind}": str(getattr(tls, kind)) for role in ("client", "worker") for kind in ("cert", "key")}
    security = Security(require_encryption=True, tls_ca_file=str(tls.ca), **files)
    try:
        security.get_connection_args("client")
    except OSError as error:
        raise MarketdimError(f"The TLS files {tls.ca}, {tls.cert} and {tls.key} cannot be used: {error}") from error
    return security
