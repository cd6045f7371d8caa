"""The geometry of the note's small chart, in a box of 100 by 100."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import groupby


@dataclass(frozen=True)
class Chart:
    first: date
    last: date
    low: float
    high: float
    line: str  # an SVG path
    end_y: float
    shaded: list[tuple[float, float]]  # x and width


def chart_of(dates: Sequence[date], values: Sequence[float | None], shaded: Sequence[bool]) -> Chart | None:
    """None where there is no line to draw. A date without a value breaks it."""
    known = [each for each in values if each is not None]
    if len(known) < 2 or values[-1] is None:
        return None
    low, high, step = min(known), max(known), 100 / (len(dates) - 1)

    def y_of(value: float) -> float:
        return round(100 * (high - value) / (high - low), 1) if high > low else 50

    line = "".join(
        f"{'L' if row and values[row - 1] is not None else 'M'}{row * step:.1f} {y_of(value)}"
        for row, value in enumerate(values)
        if value is not None
    )
    spells = (list(rows) for is_shaded, rows in groupby(range(len(dates)), shaded.__getitem__) if is_shaded)
    boxes = [(round((rows[0] - 0.5) * step, 2), round(len(rows) * step, 2)) for rows in spells]
    return Chart(dates[0], dates[-1], low, high, line, y_of(values[-1]), boxes)
