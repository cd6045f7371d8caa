"""Worker processes on this machine, behind an executor."""

import os
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from queue import LifoQueue

from marketdim.results import WindowResult
from workers.jobs import Job
from workers.process import Worker

MOST_WORKERS = 4


class Pool:
    """Each of the executor's threads hands a job to an idle process and waits for its answer."""

    def __init__(self, workers: Sequence[Worker]) -> None:
        self._workers = workers
        self._executor = ThreadPoolExecutor(len(workers), "worker")
        self._idle: LifoQueue[Worker] = LifoQueue()  # the latest used is warm, so small jobs start no others
        for worker in reversed(workers):
            self._idle.put(worker)

    def __len__(self) -> int:
        return len(self._workers)

    def submit(self, job: Job) -> Future[list[WindowResult]]:
        return self._executor.submit(self._compute, job)

    def warm_up(self, estimators: Sequence[str]) -> None:
        """Have the next worker load these estimators, without waiting for it."""
        if self._idle.qsize() == len(self):
            worker = self._idle.get()
            try:
                worker.warm_up(estimators)
            finally:
                self._idle.put(worker)

    def check(self, estimators: Sequence[str]) -> None:
        """Before any job: start every worker, and raise if one cannot run these estimators."""
        for worker in self._workers:
            worker.warm_up(estimators)
        for worker in self._workers:
            worker.get_ready(estimators)

    def close(self) -> None:
        for worker in self._workers:
            worker.close()
        self._executor.shutdown(cancel_futures=True)
        for worker in self._workers:
            worker.discard()

    def _compute(self, job: Job) -> list[WindowResult]:
        worker = self._idle.get()
        try:
            return worker.compute(job)
        finally:
            self._idle.put(worker)


def cpu_pool(workers: int | None) -> Pool:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return Pool([Worker() for _ in range(workers or min(cores, MOST_WORKERS))])
