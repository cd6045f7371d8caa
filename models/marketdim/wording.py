"""Lists in messages."""

from collections.abc import Collection


def some_of(names: Collection[object], most: int = 8) -> str:
    """A sorted list that is short enough for a message."""
    shown = ", ".join(sorted(map(str, names))[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most} more"
