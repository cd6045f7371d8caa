"""What a job is."""

from dataclasses import dataclass

from models.method import Method
from models.windows import Windows


@dataclass(frozen=True)
class Job:
    """All that a worker needs; it sees no database."""

    windows: Windows
    method: Method
    estimators: tuple[str, ...]
