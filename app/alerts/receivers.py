"""Where alerts go. An address is a secret, so only its scheme and a short digest are ever shown or stored."""

import hashlib
import re
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from app.settings import Settings

WEBHOOK = "webhook"
TRY_LATER = (408, 409, 423, 425, 429)  # any other status from 300 to 499 would be the same the next time

_BETWEEN = re.compile(r"[\s,;]+(?=\w+://)")  # an address may hold commas of its own, as in a list of recipients
_SCHEME = re.compile(r"[a-z0-9]{1,20}(?=://)")


@dataclass(frozen=True)
class Receiver:
    address: str = field(repr=False)
    position: int | None = None  # in MARKETDIM_NOTIFY, from 1; None for the webhook

    @property
    def service(self) -> str:
        if self.position is None:
            return WEBHOOK
        return found[0] if (found := _SCHEME.match(self.address.lower())) else "unknown"

    @property
    def digest(self) -> str:
        return _digest(self.address, self.service)

    @property
    def name(self) -> str:
        """To begin a sentence."""
        return f"Address {self.position} of MARKETDIM_NOTIFY ({self.service})" if self.position else "The webhook"


class Setback(NamedTuple):
    """Its text follows the receiver's name, and is never an error's own, which may quote the address."""

    text: str
    is_final: bool = False
    reached_some: bool = False  # of an address's several recipients, who must not get it again

    @classmethod
    def of_status(cls, status: int) -> "Setback":
        return cls(f"answered with status {status}", is_final=300 <= status < 500 and status not in TRY_LATER)

    @classmethod
    def of_error(cls, error: Exception, timeout: float) -> "Setback":
        if isinstance(error, TimeoutError):
            return cls(f"gave no answer within {timeout:g} seconds")
        return cls(f"cannot be reached ({type(error).__name__})")


def receivers_of(settings: Settings) -> list[Receiver]:
    found = [Receiver(settings.webhook_url.get_secret_value())] if settings.webhook_url else []
    listed = settings.notify.get_secret_value().strip(" ,\t\r\n") if settings.notify else ""
    addresses = _BETWEEN.split(listed) if listed else []
    return found + [Receiver(each, addresses.index(each) + 1) for each in dict.fromkeys(addresses)]


@cache
def _digest(address: str, service: str) -> str:
    """Enough to see a change. It is short and slow to compute, since an address may hold a weak password."""
    return hashlib.pbkdf2_hmac("sha256", address.encode(errors="replace"), service.encode(), 100_000, 4).hex()
