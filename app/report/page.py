"""The morning note as HTML."""

from datetime import date
from functools import cache
from typing import TYPE_CHECKING

from app.report.note import Note
from marketdim.analysis import context

if TYPE_CHECKING:
    from jinja2 import Template


def as_html(note: Note) -> bytes:
    return _template().render(vars(note)).encode()


@cache
def _template() -> "Template":
    from jinja2 import Environment, PackageLoader  # the server should start without it

    environment = Environment(
        loader=PackageLoader("app.report", "."), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"fixed": _fixed, "day": _day, "percentile": _percentile}
    environment.globals["context"] = context
    return environment.get_template("note.html")


def _fixed(value: object, digits: int = 1, sign: str = "") -> str:
    """A dash where a series is null, or was never stored."""
    if not isinstance(value, int | float):
        return "–"
    return f"{value:{sign}z.{digits}f}".replace("-", "−").replace("+", "+" if round(value, digits) else "±")


def _percentile(value: object) -> str:
    """The lowest of 1,260 values is not at 0."""
    return "<1" if isinstance(value, float) and value < 1 else _fixed(value, 0)


def _day(day: date, month: str = "%b") -> str:
    return f"{day.day} {day.strftime(month)} {day.year}"
