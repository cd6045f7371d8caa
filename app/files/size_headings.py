"""Which of the columns of a table of holdings say how large a position is."""

import re
from typing import Literal

from app.files.cells import CURRENCY, plain_name
from app.files.headings import Row

Measure = Literal["weight", "value", "quantity", "price", "rate"]

_WHOLE = (
    r"(total|net|gross)?(port\w*|funds?|acc(oun)?t|assets?|nav|aum|holdings?|net|total|mv|m(ar)?ke?tval\w*|etf|tna)"
)
_MARKET_VALUE = (
    r"(net|market|mkt|current|position|holdings?|total|fair|latest)+val(ue|uation)?|n?mv|[mk]\w+wert|valuation"
)
# Patterns of plain names, in order of preference. A percent sign is spelled `pct`.
_PATTERNS: dict[Measure, tuple[str, ...]] = {
    "weight": (
        r"(pct)?(port(folio)?|fund|net|current|actual|position|holding|marketvalue|end(ing)?)?"
        r"(weight(s|ings?)?|wg?ts?|wght|gewicht(ung)?|poids|ponderation|peso|weging)(in)?(pct|bps?)?",
        rf"pct(of)?{_WHOLE}|({_WHOLE}|position|exposure)pct|(pct)?(current)?allocation(pct)?|fraction|anteil(pct)?",
        r"(pct)?(target|model|index)(weight|allocation|pct)(pct)?|w",
    ),
    "value": (
        _MARKET_VALUE,
        r"(net|dollar)?value|wert|valeur|valorisation|valor|waarde|controvalore",
        r"(net|dollar|market)?(exposure|notional(value)?)|dollars",
    ),
    "quantity": (
        r"(current|net|total|position|share)?(quantity|qty)(held)?|(number|no|num)?(of)?(shares|units)"
        r"(held|owned|par(value)?|quantity|contracts)?|stuck(zahl|e)?(nominale?)?|anzahl|bestand|quantite|cantidad|aantal",
        r"pos(ition)?|nominal",
    ),
    "price": (
        r"(last|share|close|closing|market|mkt|current|mark|unit|latest)price|pxlast|pxclose|price(per)?share",
        r"price|last|close|closing|px|mark|(aktueller|letzter)?kurs|cours|koers|precio",
    ),
    "rate": (r"(fx|exchange|fxrate|exchangerate|rate)to",),  # to the base currency; a bare rate may be either way up
}
_MONEY_IF_IN_A_CURRENCY = re.compile(r"amount|size|holdings?|pos(ition)?|allocation")
_BASE = re.compile(
    r"(?i)(?<![a-z])(in )?(base|reporting)( (currency|ccy))?(?![a-z])|(?-i:(In|(?<=To))Base$|^Base(?=[A-Z]))"
)
_LOCAL = re.compile(r"(?i)\b(in )?local( (currency|ccy))?\b")
_UNIT = re.compile(rf"(?:\b[Ii]n )?(?<![A-Za-z])({CURRENCY}|usd|eur|gbp|chf)(?![A-Za-z])")
_OTHER_BOOK = re.compile(r"(?i)bench|bmk|bmrk|active|\+/-|cost|prior|previous|change")
_SIDE = re.compile(r"(?i)(?<![a-z/])(long|short)(?![a-z/])")


def size_columns(names: Row, measure: Measure) -> list[int]:
    """The best column, or a pair for the long and the short side. Of values, those in one currency come first."""
    found = [
        (not (measure == "value" and is_in_one_currency(name)), rank, bool(_SIDE.search(name)), column)
        for column, name in enumerate(names)
        if (rank := _rank(name, measure)) is not None
    ]
    if not found:
        return []
    best = min(found)
    return [each[-1] for each in found if each[:-1] == best[:-1]] if best[2] else [best[-1]]


def states_size(name: str) -> bool:
    measures: tuple[Measure, ...] = ("weight", "value", "quantity")
    return any(_rank(name, measure) is not None for measure in measures)


def is_short_side(name: str) -> bool:
    return bool((side := _SIDE.search(name)) and side[1].lower() == "short")


def is_in_one_currency(name: str) -> bool:
    """`Market Value (USD)` or `Value in base currency`, whatever each stock trades in."""
    return bool(_UNIT.search(name) or _BASE.search(name))


def _rank(name: str, measure: Measure) -> int | None:
    if len(name) > 60 or _OTHER_BOOK.search(name):
        return None
    bare = name
    for qualifier in (_UNIT, _BASE, _LOCAL, _SIDE):
        bare = qualifier.sub("", bare)
    plain = re.sub("percent(age)?", "pct", plain_name(bare.replace("%", "pct").strip()))
    if "%" in name and "pct" not in plain:
        plain += "pct"
    if _UNIT.search(name) and _MONEY_IF_IN_A_CURRENCY.fullmatch(plain):
        plain = "value"
    return next((rank for rank, pattern in enumerate(_PATTERNS[measure]) if re.fullmatch(pattern, plain)), None)
