"""Lists, users' text and options in messages."""

from collections.abc import Collection, Sequence
from contextvars import ContextVar

AS_FLAGS = ContextVar("as_flags", default=False)  # set where users type the options on a command line


def some_of(names: Collection[object], most: int = 8) -> str:
    """A sorted list that is short enough for a message."""
    return _shortened(sorted(map(str, names)), most)


def quoted(cell: object) -> str:
    """Users' text for a message: short, and with control characters spelled out."""
    text = str(cell)
    return repr(text if len(text) <= 60 else text[:60] + "…")


def listed(names: Sequence[str], most: int = 10) -> str:
    """Quoted, and in the order given."""
    return _shortened(list(map(quoted, names)), most)


def _shortened(texts: list[str], most: int) -> str:
    shown = ", ".join(texts[:most])
    return shown if len(texts) <= most else f"{shown} and {len(texts) - most} more"


def option(name: str, value: object = None) -> str:
    """As the user would write it: `--returns simple` or `returns='simple'`."""
    if AS_FLAGS.get():
        return f"--{name.replace('_', '-')}" + ("" if value is None else f" {value}")
    return f"`{name}`" if value is None else f"{name}={value!r}"
