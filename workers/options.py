"""Where jobs run."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Tls:
    ca: Path
    cert: Path
    key: Path


@dataclass(frozen=True)
class ComputeOptions:
    device: str = "auto"  # auto, cpu or cuda
    workers: int | None = None  # None: one per usable core, at most four
    cluster: str | None = None  # a Dask scheduler's address
    tls: Tls | None = None
