"""One spelling for each ticker, so that members match prices."""

import re
import unicodedata

from app.files import limits
from models.errors import MarketdimError

# Only classes A to C: other single letters after a dot are exchanges, as in VOD.L.
_SHARE_CLASS = re.compile(r"([A-Z]{1,5})[-/ _]([ABC])")


def canonical_ticker(text: str) -> str:
    """Capitals, single spaces and a dot before a share class: ` brk-b` is `BRK.B`, and `BTC-USD` stays."""
    ticker = " ".join(unicodedata.normalize("NFKC", text).upper().split())
    ticker = "".join(letter for letter in ticker if unicodedata.category(letter) != "Cf")  # invisible marks
    limits.TICKER_LENGTH.check(len(ticker), f"{ticker[:20]!r}…")
    if not ticker or not ticker.isprintable():
        raise MarketdimError(f"{text!r} is no ticker: it is empty or holds a control character.")
    return f"{parts[1]}.{parts[2]}" if (parts := _SHARE_CLASS.fullmatch(ticker)) else ticker
