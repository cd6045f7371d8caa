"""Which of a vendor's columns holds the price, or the return."""

import re
from collections import Counter
from collections.abc import Mapping

from app.files.cells import plain_name

# Plain names, each group in order of preference.
ADJUSTED = (
    *("adjclose", "adjustedclose", "closeadj", "closeadjusted", "adjustedclosingprice", "adjustedcloseprice"),
    *("adjcloseprice", "adjustedprice", "adjprice", "priceadjusted", "adjusted", "totalreturnindex"),
)
CLOSES = (
    *ADJUSTED,
    *("close", "closelast", "closeprice", "closingprice", "priceclose", "closing", "pxlast", "lastprice", "price"),
    *("prccd", "prccm", "dlyprc", "mthprc", "clspric"),
    *("schluss", "schlusskurs", "zuletzt", "kurs", "cloture", "dernier", "cierre", "ultimo"),
    *("fechamento", "chiusura", "zamkniecie", "slotkoers", "收盘", "收盘价", "終値"),
)
AS_TRADED = (
    *("unadjustedclose", "unadjclose", "closeunadj", "closeunadjusted", "unadjustedprice", "rawclose", "closeraw"),
    *("prc", "dlyprc", "mthprc", "prccd", "prccm", "clspric"),
)
RETURNS = (
    "totalreturn",
    "return",
    "returns",
    "dailyreturn",
    "logreturn",
    "simplereturn",
    "pctchange",
    "dlyret",
    "mthret",
)
# These may also be tickers, so they count only where a table is known to have no column for each stock.
OTHER_PRICES = ("last", "nav", "settle", "prc", "px", "value", "c")
OTHER_RETURNS = ("ret", "retx", "change", "value")
BESIDE_PRICES = ("open", "high", "low", "volume")
SIGNED_PRICES = ("prc", "dlyprc", "mthprc", "altprc")  # CRSP's minus marks the midpoint of bid and ask

_WORD = (
    r"clos(?:e|ing)|last|px|prices?|prc|nav|returns?|ret|open|high|low|bid|ask|mid|vwap|vol(?:ume|atility)?s?|turnover"
    r"|yields?|yld|dividends?|divs?|dvd|splits?|cap(?:itali[sz]ation)?s?|mcap|p/[ebs]|eps|beta|shares|change|chg|ratio"
    r"|adj(?:usted)?|total|index|daily|log|simple|pct|market|mkt|cur|eqy|stock|factor|coefficient|target|outstanding"
    r"|12m|ttm|avg|average|earnings|value|%|cfacpr|ajexdi|(?<![-.a-z])(?:dy|mv)"
)
# PE also ends symbols, as in BAC-PE.
_FIELD = rf"(?:(?:{_WORD})(?:[-_. ]*(?:{_WORD}|pe))*|(?<![-.])pe(?:[_ ]ratio)?)(?: ?\([^()]*\))?"
_JOINED = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"\('(?P<field>{_FIELD})', '(?P<ticker>.+)'\)",
        rf"\('(?P<ticker>.+)', '(?P<field>{_FIELD})'\)",
        rf"(?P<ticker>.+?)(?:[-_.:| ]+\(?|\()(?!index )(?P<field>{_FIELD})\)?",
        rf"(?P<field>{_FIELD})[-_.:| ]+(?P<ticker>.+)",
        r"(?P<ticker>.+)\((?P<field>P|RI|PI|UP|DY|MV|VO|PE|EPS)\)",  # Datastream's codes
    )
)
_MEASURE = re.compile(
    r"(?i)(?<![a-z])(volumes?|volatility|turnover|yields?|yld|dividends?|splits?|m(?:ar)?ke?t.?cap\w*|mcap|p/[ebs]|pe"
    r"|eps|beta|returns?|changes?|weights?|correlations?|covariances?|number of|size|statistics|summary"
    r"|averages?)(?![a-z])"
)
_LAST_MEASURE = re.compile(r"(?i)[ _]((?<!high.)(?<!dividend.)yield|volume|market.?cap|p/e)( ?\(.*\))?$")
_LISTING = re.compile(r"(?i)(\S{1,3} )?(\S{1,3}|equity|index|comdty|curncy|class \w)")
_CALENDAR = ("year", "month", "week", "weekday", "day", "quarter")
_STATISTICS = ("average", "avg", "mean", "median", "total", "sum", "stdev", "min", "max", "count")


def split_headings(headings: Mapping[int, str]) -> dict[int, tuple[str, str]]:
    """The field and ticker of the headings that join them in the commonest way, as `AAPL.Close` or `Close_AAPL`."""
    long_enough = {column: name for column, name in headings.items() if 3 < len(name) < 100 and not name.isalnum()}
    ways = (
        {
            column: (match["field"], match["ticker"])
            for column, heading in long_enough.items()
            if (match := pattern.fullmatch(heading))
        }
        for pattern in _JOINED
    )
    return max(ways, key=len)


def first_word(heading: str) -> str:
    return re.split(r"[\s_:|(]", heading.upper(), maxsplit=1)[0]


def other_fields(headings: Mapping[int, str]) -> dict[int, tuple[str, str]]:
    """Among stocks' prices, the field and any ticker of the columns that hold something else, as `AAPL Volume`."""
    counts = Counter(headings.values())
    in_capitals = sum(name.split(" ")[0].isupper() for name in counts) * 2 >= len(counts)
    odd = {
        column: name for column, name in headings.items() if not (name.isupper() and name.isalnum() and len(name) < 6)
    }
    found = {
        column: (name, "") for column, name in odd.items() if _is_bare_field(name, in_capitals or counts[name] > 1)
    }
    parts = split_headings({column: name for column, name in odd.items() if column not in found})
    for column, name in odd.items():  # any words after a symbol, other than where it is listed
        ticker, _, rest = name.replace("_", " ").partition(" ")
        if column not in parts | found and ticker.isupper() and rest and not _LISTING.fullmatch(rest):
            parts[column] = (rest, ticker)
    if parts:
        stocks = {first_word(name) for column, name in headings.items() if column not in parts and column not in found}
        fields = Counter(field for field, _ in parts.values())
        for column, (field, ticker) in parts.items():
            is_known = ticker.isupper() and _MEASURE.search(field)
            if first_word(ticker) in stocks and (is_known or fields[field] > 1):
                found[column] = (field, ticker)
    if (len(headings) - len(odd)) * 3 >= len(headings) * 2:  # among symbols, such a heading needs no stock of its own
        found = {column: (name, "") for column, name in odd.items() if _LAST_MEASURE.search(name)} | found
    return found if len(found) < len(headings) else {}


def _is_bare_field(heading: str, stands_out: bool) -> bool:
    """LOW, BETA and MAX are tickers, so one such word counts only among headings that are written otherwise."""
    name = re.sub(r"\.\d+$", "", heading)  # as pandas numbers repeated headings
    if re.fullmatch(_FIELD, name, re.IGNORECASE) and _MEASURE.search(name):
        return stands_out or len(name) > 5
    return stands_out and not name.isupper() and plain_name(name) in _CALENDAR + _STATISTICS


def names_other_measure(title: str, of_returns: bool) -> bool:
    """Whether a sheet's name or a table's caption says that it holds neither prices nor the returns that are wanted."""
    wanted = "return" if of_returns else "price|clos"
    is_symbol = title.isupper() and len(title) < 6
    return bool(_MEASURE.search(title)) and not is_symbol and not re.search(wanted, title, re.IGNORECASE)
