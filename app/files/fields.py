"""Which of a vendor's columns holds the price, or the return."""

import re
from collections.abc import Mapping

# Plain names, each group in order of preference.
ADJUSTED = (
    *("adjclose", "adjustedclose", "closeadj", "closeadjusted", "adjustedclosingprice", "adjustedcloseprice"),
    *("adjcloseprice", "adjustedprice", "adjprice", "priceadjusted", "adjusted", "totalreturnindex"),
)
CLOSES = (
    *ADJUSTED,
    *("close", "closelast", "closeprice", "closingprice", "priceclose", "closing", "pxlast", "lastprice", "price"),
    *("prccd", "schluss", "schlusskurs", "zuletzt", "kurs", "cloture", "dernier", "cierre", "ultimo"),
    *("fechamento", "chiusura", "zamkniecie", "slotkoers", "收盘", "收盘价", "終値"),
)
RETURNS = ("totalreturn", "return", "returns", "dailyreturn", "logreturn", "simplereturn", "pctchange")
# These may also be tickers, so they count only where a table is known to have no column for each stock.
OTHER_PRICES = ("last", "nav", "settle", "prc", "px", "value", "c")
OTHER_RETURNS = ("ret", "change", "value")
BESIDE_PRICES = ("open", "high", "low", "volume")

_FIELD = r"adj(?:usted)?[-_. ]*close|adjusted|close|px_last|price|returns?|open|high|low|volume"
_JOINED = (
    re.compile(r"\('(?P<field>" + _FIELD + r")', '(?P<ticker>.+)'\)", re.IGNORECASE),
    re.compile(r"\('(?P<ticker>.+)', '(?P<field>" + _FIELD + r")'\)", re.IGNORECASE),
    re.compile(r"(?P<ticker>.+?)[-_.:| ]+\(?(?P<field>" + _FIELD + r")\)?", re.IGNORECASE),
    re.compile(r"(?P<field>" + _FIELD + r")[-_.:| ]+(?P<ticker>.+)", re.IGNORECASE),
)


def split_headings(headings: Mapping[int, str]) -> dict[int, tuple[str, str]]:
    """The field and ticker of the headings that join them in the commonest way, as `AAPL.Close` or `Close_AAPL`."""
    long_enough = {column: heading for column, heading in headings.items() if len(heading) > 5}
    ways = (
        {
            column: (match["field"], match["ticker"])
            for column, heading in long_enough.items()
            if (match := pattern.fullmatch(heading))
        }
        for pattern in _JOINED
    )
    return max(ways, key=len)
