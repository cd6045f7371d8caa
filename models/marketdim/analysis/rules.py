"""Users' alert rules, such as `fast_percentile < 10 and regime != calm`. They are parsed, and never run as code."""

import math
import operator
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, NamedTuple

from marketdim.analysis.context import COLUMNS
from marketdim.errors import MarketdimError
from marketdim.registry import HEADLINE, SERIES, nightly_series
from marketdim.wording import quoted

MAX_LENGTH = 300
REGIMES = ("stressed", "normal", "calm")
OPERATORS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}

_WORD = re.compile(r"[<>=!≤≥≠]+|[^\s<>=!≤≥≠]+")
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?")
_QUOTES = "'\"‘’“”"
_TYPESET = str.maketrans({"−": "-", "–": "-", "≤": "<=", "≥": ">=", "≠": "!="})  # as a word processor writes them


@dataclass(frozen=True)
class Condition:
    column: str
    comparison: str
    value: float | str

    def holds(self, value: Any) -> bool:
        return value is not None and value == value and bool(OPERATORS[self.comparison](value, self.value))

    def __str__(self) -> str:
        return f"{self.column} {self.comparison} {str(self.value).removesuffix('.0')}"


@dataclass(frozen=True)
class Rule:
    conditions: tuple[Condition, ...]

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(each.column for each in self.conditions))

    def holds(self, table: Mapping[str, Sequence[Any]]) -> list[bool]:
        """For each row. A null makes the rule false, even under `!=`."""
        verdicts = (map(each.holds, table[each.column]) for each in self.conditions)
        return [all(row) for row in zip(*verdicts, strict=True)]

    def __str__(self) -> str:
        return " and ".join(map(str, self.conditions))


def onsets(holds: Sequence[bool]) -> list[int]:
    """The rows on which a rule becomes true."""
    return [row for row, now in enumerate(holds) if now and not (row and holds[row - 1])]


class _Word(NamedTuple):
    text: str  # empty at the rule's end
    start: int
    rule: str

    @property
    def meaning(self) -> str:
        return self.text.translate(_TYPESET).lower()

    def mistake(self, expected: str, advice: str = "") -> MarketdimError:
        found = quoted(self.text) if self.text else "the end of the rule"
        shown = "".join(each if each.isprintable() else " " for each in self.rule)
        return MarketdimError(
            f"At character {self.start + 1} of the rule, expected {expected}, but found {found}. {advice}".rstrip()
            + f"\n  {shown}\n  {' ' * self.start}{'^' * max(len(self.text), 1)}"
        )


def parse_rule(text: str) -> Rule:
    """`COLUMN OP VALUE`, or several of those joined by `and`."""
    if len(text) > MAX_LENGTH:
        raise MarketdimError(f"A rule has at most {MAX_LENGTH} characters, and this one has {len(text)}.")
    words, conditions = _words(text), []
    while True:
        column = _column(next(words))
        conditions.append(Condition(column, _comparison(next(words), column), _value(next(words), column)))
        if not (joint := next(words)).text:
            return Rule(tuple(conditions))
        if joint.meaning != "and":
            raise joint.mistake("`and` or the end", "Add a rule for each alternative." * (joint.meaning == "or"))


def _words(text: str) -> Iterator[_Word]:
    yield from (_Word(found[0], found.start(), text) for found in _WORD.finditer(text))
    yield _Word("", len(text), text)


def _column(word: _Word) -> str:
    known = [*nightly_series(), *COLUMNS]
    if word.meaning in known:
        return word.meaning
    if word.meaning in SERIES:
        raise word.mistake("a stored column", "The nightly update does not compute that series.")
    close = [HEADLINE] if word.meaning in ("dimension", "headline") else get_close_matches(word.meaning, known, 1)
    raise word.mistake("a column", f"Did you mean {close[0]}?" if close else f"Choose from: {', '.join(known)}.")


def _comparison(word: _Word, column: str) -> str:
    allowed = ["==", "!="] if column == "regime" else list(OPERATORS)
    if word.meaning not in allowed:
        raise word.mistake(f"{', '.join(allowed[:-1])} or {allowed[-1]} after {column}")
    return word.meaning


def _value(word: _Word, column: str) -> float | str:
    if column == "regime":
        if (regime := word.meaning.strip(_QUOTES)) not in REGIMES:
            raise word.mistake("stressed, normal or calm")
        return regime
    if _NUMBER.fullmatch(word.meaning) and math.isfinite(number := float(word.meaning)):
        return number
    advice = "Percentiles run from 0 to 100, and a volatility of 25% is 0.25." * ("%" in word.text)
    raise word.mistake("a number such as 12 or 0.25", advice)
