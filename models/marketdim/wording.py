"""Lists and options in messages."""

from collections.abc import Collection
from contextvars import ContextVar

AS_FLAGS = ContextVar("as_flags", default=False)  # set where users type the options on a command line


def some_of(names: Collection[object], most: int = 8) -> str:
    """A sorted list that is short enough for a message."""
    return shortened(sorted(map(str, names)), most)


def shortened(texts: Collection[str], most: int = 8) -> str:
    shown = ", ".join(list(texts)[:most])
    return shown if len(texts) <= most else f"{shown} and {len(texts) - most} more"


def option(name: str, value: object = None) -> str:
    """As the user would write it: `--returns simple` or `returns='simple'`."""
    if AS_FLAGS.get():
        return f"--{name.replace('_', '-')}" + ("" if value is None else f" {value}")
    return f"`{name}`" if value is None else f"{name}={value!r}"
