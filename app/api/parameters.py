"""The parameters that routes share, with dates in every form in which dashboards send them."""

import re
from datetime import UTC, date, datetime, time, timedelta
from typing import Annotated, Any, Literal

from fastapi import Path, Query
from pydantic import PlainValidator, WithJsonSchema

from app import calendar

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_EPOCH_NUMBER = r"^(0|-?[0-9]{9,13})$"  # eight digits are a date, as in 20110808
_SECONDS_BELOW = 10**10  # as milliseconds, these would all lie within four months of the epoch
_FORMS = "YYYY-MM-DD, an ISO 8601 timestamp, or epoch milliseconds or seconds"
_DATE_RULE = {"anyOf": [{"format": "date"}, {"format": "date-time"}, {"pattern": _EPOCH_NUMBER}]}


def text_schema(word: str, rule: dict[str, Any]) -> dict[str, Any]:
    """A string that is `word` or obeys `rule`.

    Put as a condition, it is a plain string to Swagger UI, which leaves it to the service to word any error.
    """
    return {"type": "string", "if": {"const": word}, "else": rule}


_QUERY_SCHEMA = text_schema("", _DATE_RULE)  # an empty form field means "not given"


def _moment(text: str) -> datetime:
    """A date alone stands for its end, and a time without a zone is in UTC."""
    if re.fullmatch(_EPOCH_NUMBER, text):
        number = int(text)
        return _EPOCH + timedelta(milliseconds=number * 1000 if abs(number) < _SECONDS_BELOW else number)
    try:
        if len(text) <= len("YYYY-MM-DD"):
            return datetime.combine(date.fromisoformat(text), time.max, UTC)
        # In a query string, the plus sign of an offset arrives as a space.
        moment = datetime.fromisoformat(re.sub(r"(?<=:\d\d)(\.\d+)? (?=\d\d:?\d\d$)", r"\1+", text.upper()))
    except ValueError:
        raise ValueError(f"{text[:40]!r} is not a date: give {_FORMS}") from None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def parse_date(text: str) -> date | None:
    return _moment(text).date() if text else None


def _day_or_latest(text: str) -> date | None:
    return None if text == "latest" else parse_date(text)


def _as_of(text: str) -> datetime | None:
    """What will be published by a future moment is, so far, what is published now."""
    moment = _moment(text) if text else None
    return max(moment, _EPOCH).astimezone(UTC) if moment and moment < calendar.now() else None


def date_query(description: str) -> Any:
    return Query(description=f"{description} Give {_FORMS}.")


DateInQuery = Annotated[date | None, PlainValidator(parse_date), WithJsonSchema(_QUERY_SCHEMA)]
DateInPath = Annotated[
    date | None,
    PlainValidator(_day_or_latest),
    WithJsonSchema(text_schema("latest", _DATE_RULE)),
    Path(description=f"Give {_FORMS}; or `latest`."),
]
AsOf = Annotated[
    datetime | None,
    PlainValidator(_as_of),
    WithJsonSchema(_QUERY_SCHEMA),
    date_query("Answer with what was published at this moment; a date alone means its end, in UTC."),
]
UniverseName = Annotated[str | None, Query(description="The universe's name; by default, the service's own.")]
OnlyUniverse = Annotated[str | None, Query(description="Only this universe; by default, all.")]
Fallback = Annotated[Literal["previous"] | None, Query(description="Answer with the last value on or before the date.")]
