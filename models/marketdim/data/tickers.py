"""One spelling for each ticker, so that members match prices."""

import re
import unicodedata
from collections import defaultdict

from marketdim.data import limits
from marketdim.errors import MarketdimError

# Only classes A to C: other single letters after a dot are exchanges, as in VOD.L.
_SHARE_CLASS = re.compile(r"([A-Z]{1,5})[-/ _]([ABC])")
US_LISTING = re.compile(r"( U[SNWQ]( EQUITY)?| EQUITY|\.US)$")  # as Bloomberg and Stooq write it

# Funds write these without the dot. No rule tells them from FOXA or META, which have none.
DOTTED_CLASSES = (
    *("AGM.A", "AKO.A", "AKO.B", "BF.A", "BF.B", "BH.A", "BIO.B", "BRK.A", "BRK.B", "CRD.A", "CRD.B", "CWEN.A"),
    *("GEF.B", "GTN.A", "HEI.A", "HVT.A", "LEN.B", "LGF.A", "LGF.B", "MOG.A", "MOG.B", "PBR.A", "TAP.A", "UHAL.B"),
    "WSO.B",
)


def canonical_ticker(text: str) -> str:
    """Capitals, single spaces and a dot before a share class: ` brk-b` is `BRK.B`, and `BTC-USD` stays."""
    ticker = " ".join(unicodedata.normalize("NFKC", text).upper().split())
    ticker = "".join(letter for letter in ticker if unicodedata.category(letter) != "Cf")  # invisible marks
    limits.TICKER_LENGTH.check(len(ticker), f"{ticker[:20]!r}…")
    if not ticker or not ticker.isprintable():
        raise MarketdimError(f"{text!r} is no ticker: it is empty or holds a control character.")
    return f"{parts[1]}.{parts[2]}" if (parts := _SHARE_CLASS.fullmatch(ticker)) else ticker


def other_spellings(wanted: set[str], known: set[str]) -> dict[str, str]:
    """For wanted tickers that are not known, the only known one that differs by a class's dot or a US suffix."""

    def bare(ticker: str) -> str:
        return re.sub(r"[-./ ](?=[ABC]$)", "", US_LISTING.sub("", ticker).rstrip("."))

    spellings = defaultdict(list)
    for ticker in known:
        spellings[bare(ticker)].append(ticker)
    return {ticker: found[0] for ticker in wanted - known if len(found := spellings[bare(ticker)]) == 1}
