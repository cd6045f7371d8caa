"""The look that all charts share, and how they are saved."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib import ticker
from matplotlib.figure import Figure

from app.atomic import replacing
from marketdim.errors import MarketdimError

FORMATS = (".png", ".svg", ".pdf")
BLUE, ORANGE, GREEN, RED, PURPLE, GREY = COLOURS = ("#1f5fa8", "#e08214", "#1b9e77", "#c0392b", "#7b5aa6", "#6b7280")

_STYLE: dict[Any, Any] = {
    "axes.edgecolor": "#9ca3af",
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.prop_cycle": f"cycler(color={list(COLOURS)})",
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "date.converter": "concise",
    "figure.constrained_layout.h_pad": 0.07,
    "figure.constrained_layout.w_pad": 0.07,
    "font.size": 9,
    "grid.color": "#eceef1",
    "legend.frameon": False,
    "lines.linewidth": 1.2,
    "text.parse_math": False,  # a column may be named "$ per share, in $"; log axes then need `plain_log`
    "xtick.color": "#4b5563",
    "ytick.color": "#4b5563",
}


def check_chart_name(path: Path) -> None:
    if path.suffix.lower() not in FORMATS:
        raise MarketdimError(f"Cannot draw {path.name}: a chart's name must end in {', '.join(FORMATS)}.")


@contextmanager
def chart(path: Path, width: float = 9, height: float = 4.5) -> Iterator[Figure]:
    """An empty figure, in inches, that is saved to `path` when the block ends without an error."""
    with matplotlib.rc_context(_STYLE):
        figure = Figure(figsize=(width, height), layout="constrained")
        yield figure
        with replacing(path) as draft:
            figure.savefig(draft, format=path.suffix[1:].lower(), dpi=120)


def plain_log(*axes: Any) -> None:
    """Label logarithmic axes (`plot.xaxis`, `plot.yaxis`) with ordinary numbers."""
    for axis in axes:
        low, high = sorted(axis.get_view_interval())
        decades = np.log10(high / low)
        steps = (1,) if decades > 2.5 else (1, 2, 5)
        axis.set_major_locator(ticker.LogLocator(subs=steps) if decades > 1 else ticker.MaxNLocator(5))
        axis.set_major_formatter("{x:g}")
        axis.set_minor_locator(ticker.NullLocator())
