"""What the sections share: running the estimators, and writing tables and figures."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from matplotlib.figure import Figure
from PIL import Image

from app.plots.figure import chart
from marketdim.arrays import Floats
from marketdim.geometry.table import stack_of
from marketdim.method import Method
from marketdim.registry import estimators_for
from tests.reference.measuring import run_estimator

DOCS = Path(__file__).parents[2] / "docs"
DEFAULT, PAPER = Method(), Method(preset="paper")


def measure(points: Floats, series: Sequence[str], method: Method = DEFAULT) -> list[float]:
    """What `marketdim estimate` gives, with NaN for null."""
    stack, values = stack_of(points, method), {}
    for name in estimators_for(series):
        values |= run_estimator(name, stack, method)[0].values
    return [float("nan") if values[name] is None else values[name] for name in series]


def table(header: Sequence[object], rows: Iterable[Sequence[object]], text_columns: int = 1) -> str:
    lines = ["| " + " | ".join(map(str, row)) + " |" for row in (header, *rows)]
    return "\n".join([lines[0], "|" + "---|" * text_columns + "--:|" * (len(header) - text_columns), *lines[1:]])


def number(value: float, decimals: int = 1) -> str:
    return "–" if value != value else f"{value:z.{decimals}f}".replace("-", "−")


@contextmanager
def picture(name: str, width: float, height: float) -> Iterator[Figure]:
    """A chart in docs/, with a palette, which makes it a third of the size."""
    with chart(DOCS / name, width, height) as figure:
        yield figure
    Image.open(DOCS / name).convert("RGB").quantize(256, Image.Quantize.MEDIANCUT).save(DOCS / name, optimize=True)
