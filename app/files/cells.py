"""What a cell's text looks like. The patterns suit both Python's and Arrow's regular expressions."""

import re
import unicodedata
from functools import lru_cache
from typing import Literal

MISSING_WORDS = ("", "-", "--", "–", "—", ".", "?", "na", "n/a", "n.a.", "nan", "nat", "<na>", "null", "none", "nd")
MISSING = "(?i)^(?:" + "|".join(map(re.escape, MISSING_WORDS)) + r"|#n/a.*|#nv|#[a-z/0]+[!?])$"  # and Excel's errors

SPACES = " \t\u00a0\u202f\u2009"
_CODES = "USD|EUR|GBP|GBp|GBX|JPY|CHF|CAD|AUD|NZD|CNY|HKD|SGD|INR|KRW|SEK|NOK|DKK|PLN|CZK|TRY|BRL|MXN|ZAR|kr\\.?|zł"
CURRENCY = rf"(?:[A-Z]{{0,2}}\$|[€£¥₹₩₺₽¢]|{_CODES})"
_SIGNS = rf"(?:[-+−({SPACES}]|{CURRENCY})*"
_UNITS = rf"(?:[%){SPACES}]|{CURRENCY})*"


def decorated(digits: str) -> str:
    """The pattern of a whole cell that holds `digits`, with any sign, currency or percent sign."""
    return f"^{_SIGNS}(?:{digits})(?:[eE][-+]?[0-9]+)?{_UNITS}$"


NUMBER = decorated(rf"[.,]?[0-9][0-9.,'’{SPACES}]*")

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = f"(?:{'|'.join(MONTHS)})[a-z]*"
_DATE_FORMS = (
    r"(\d{4})[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)日?",
    r"(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d)",
    rf"(\d\d?|\d{{4}})(?:st|nd|rd|th)?[-/. ]*({_MONTH})[-/., ]*(\d{{4}}|\d\d)",
    rf"({_MONTH})[-/. ]*(\d\d?)(?:st|nd|rd|th)?[-/., ]+(\d{{4}}|\d\d)",
    r"(\d{4})-(\d\d)",
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +)?"
_TIME = r"T\d\d.*|,? +\d\d?(?::|\.\d\d\.)\d\d.*| ?Z| UTC|[-+]\d\d:\d\d"
DATE = rf"(?i)^\s*{_WEEKDAY}(?:{'|'.join(_DATE_FORMS)})(?:{_TIME})?\s*$"
COMPACT_DATE = re.compile(r"((?:1[89]|2[01])\d\d)(0[1-9]|1[0-2])(?:([0-3]\d)(?:[T ]?\d\d:?\d\d.*)?)?")  # or month
SUMMARY = re.compile(
    r"(?i)^\W*(grand |sub|annual\w* |daily )?(totals?|sum|summe|average|avg|mean|median|min(imum)?|max(imum)?|count"
    r"|std\w*|st\W*dev\w*|standard dev\w*|sd|var(iance)?|volatility|returns?|beta|sharpe|skew\w*|kurt\w*|correl\w*)\b"
)

Kind = Literal["missing", "date", "number", "text"]
_KINDS: tuple[tuple[Kind, re.Pattern[str]], ...] = (
    ("date", re.compile(DATE)),
    ("number", re.compile(NUMBER)),
    ("missing", re.compile(MISSING)),
)


def kind_of(cell: str) -> Kind:
    if cell.replace(".", "", 1).isdecimal() and cell.isascii():  # most cells, without the patterns
        return "number"
    return next((kind for kind, pattern in _KINDS if pattern.match(cell)), "text")


@lru_cache(maxsize=1 << 15)
def plain_name(heading: str) -> str:
    """A heading without case, accents, punctuation or a unit in brackets: `Adj. Close (USD)` is `adjclose`."""
    letters = unicodedata.normalize("NFKD", re.sub(r"(?<=\w)\s*[(\[].*[)\]]$", "", heading)).casefold()
    return "".join(filter(str.isalnum, letters))
