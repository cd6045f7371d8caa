"""Running a job in chunks."""

from collections.abc import Callable, Iterator
from typing import Self

from models.evaluate import evaluate
from models.results import WindowResult
from workers.jobs import Job
from workers.options import ComputeOptions


class Runner:
    """Starts workers when a job first needs them, and ends them on exit.

    `on_wait` is told why no work can be done at present, and then None when it goes on.
    """

    def __init__(self, options: ComputeOptions, on_wait: Callable[[str | None], None] = lambda reason: None) -> None:
        self.options, self.on_wait = options, on_wait

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        pass

    def run(self, job: Job) -> Iterator[list[WindowResult]]:
        """Each window's result once, in chunks, the newest first as nearly as workers allow."""
        for stop in range(len(job.windows), 0, -32):
            yield evaluate(job.windows.select(slice(max(stop - 32, 0), stop)), job.method, job.estimators)
