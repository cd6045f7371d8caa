"""Running jobs, wherever the options say."""

import logging
from collections.abc import Callable, Iterator, Sequence
from time import sleep
from typing import Protocol, Self

from marketdim.registry import nightly_estimators
from marketdim.results import WindowResult
from workers.dispatch import TICK, dispatch
from workers.jobs import Job, Route, training
from workers.local import LocalWorkers
from workers.options import ComputeOptions

log = logging.getLogger(__name__)


class Workers(Protocol):
    """This machine's processes, or a cluster's."""

    def warm_up(self, estimators: Sequence[str]) -> None: ...

    def routes(self, job: Job) -> list[Route]: ...

    def obstacle(self) -> str | None:
        """Why no work can be done at present."""

    def training_notes(self) -> list[str]:
        """Why a GPU that was found is not in use."""

    def close(self) -> None: ...


class Runner:
    """Starts workers when a job first needs them, keeps them for later jobs, and ends them on exit.

    `on_wait` is told why no work can be done at present, and then None when it goes on. `on_note` is told what
    the user should know about a job that succeeds all the same.
    """

    def __init__(
        self,
        options: ComputeOptions,
        on_wait: Callable[[str | None], None] = lambda reason: None,
        on_note: Callable[[str], None] = log.warning,
    ) -> None:
        self._workers = _workers_for(options)
        self.on_wait, self.on_note = on_wait, on_note
        self._waiting_for: str | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._workers.close()

    def warm_up(self, estimators: Sequence[str] | None = None) -> None:
        """Have one worker load these estimators (by default the nightly ones) while the caller does something else."""
        self._workers.warm_up([each.name for each in nightly_estimators()] if estimators is None else estimators)

    def run(self, job: Job) -> Iterator[list[WindowResult]]:
        """Each window's result once, in chunks, the newest first as nearly as workers allow."""
        if not len(job.windows):
            return
        while self._report_waiting():
            sleep(TICK)
        noted: set[str] = set()

        def tick() -> None:
            self._report_waiting()
            for note in self._workers.training_notes() if training(job.estimators) else ():
                if note not in noted:
                    noted.add(note)
                    self.on_note(note)

        yield from dispatch(job, self._workers.routes(job), tick)

    def _report_waiting(self) -> str | None:
        if (reason := self._workers.obstacle()) != self._waiting_for:
            self._waiting_for = reason
            self.on_wait(reason)
        return reason


def _workers_for(options: ComputeOptions) -> Workers:
    if not options.cluster:
        return LocalWorkers(options)
    from workers.cluster.client import ClusterWorkers  # Dask is optional, and slow to import

    return ClusterWorkers(options.cluster, options.tls)
