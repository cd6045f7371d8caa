"""The parts of the manual that are generated."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from marketdim.method import Method
from marketdim.registry import SERIES

DOCS = Path(__file__).parents[2] / "docs"


def table(header: Sequence[object], rows: Iterable[Sequence[object]], text_columns: int = 1) -> str:
    lines = ["| " + " | ".join(map(str, row)) + " |" for row in (header, *rows)]
    return "\n".join([lines[0], "|" + "---|" * text_columns + "--:|" * (len(header) - text_columns), *lines[1:]])


def catalogue() -> str:
    rows = [(f"`{series.name}`", Method().describe(series), series.unit) for series in SERIES.values()]
    return table(["Series", "In a sentence", "Unit"], rows, text_columns=3)
