"""What the sections share: writing numbers and figures."""

from collections.abc import Iterator
from contextlib import contextmanager

from matplotlib.figure import Figure
from PIL import Image

from app.plots.figure import chart
from tests.reference.manual import DOCS


def number(value: float, decimals: int = 1) -> str:
    return "–" if value != value else f"{value:z.{decimals}f}".replace("-", "−")


@contextmanager
def picture(name: str, width: float, height: float) -> Iterator[Figure]:
    """A chart in docs/, with a palette, which makes it a third of the size."""
    with chart(DOCS / name, width, height) as figure:
        yield figure
    Image.open(DOCS / name).convert("RGB").quantize(256, Image.Quantize.MEDIANCUT).save(DOCS / name, optimize=True)
