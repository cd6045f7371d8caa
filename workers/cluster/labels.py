"""The Dask resource that a worker offers and a job asks for. It holds the release, so no other is given work."""

from importlib.metadata import version
from typing import Literal

Kind = Literal["cpu", "gpu"]
KINDS: tuple[Kind, ...] = ("cpu", "gpu")
RELEASE = f"marketdim-{version('marketdim')}"
NOTES = "marketdim_notes"  # where a worker tells the scheduler why it left a GPU out


def label(kind: Kind) -> str:
    return f"{RELEASE}-{kind}"
