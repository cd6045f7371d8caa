"""Workers on this machine."""

import os
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from queue import LifoQueue

from threadpoolctl import threadpool_limits

from models.results import WindowResult
from workers.chunks import window_bytes
from workers.devices import count_gpus, gpu_names, may_have_gpus
from workers.jobs import ComputeError, Job, Route, UnavailableError, compute, plain, rehearse, training
from workers.options import ComputeOptions
from workers.process import Worker

MOST_WORKERS = 4
SMALL_JOB_BYTES = 128 << 20  # about 250 windows of 60 × 500, which take as long as starting workers would


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Pool:
    """An executor whose threads each hand a job to an idle worker process."""

    def __init__(self, workers: Sequence[Worker]) -> None:
        self.workers = workers
        self._executor = ThreadPoolExecutor(len(workers), "worker")
        self._idle: LifoQueue[Worker] = LifoQueue()  # the latest used is warm, so small jobs start no others
        for worker in reversed(workers):
            self._idle.put(worker)

    def route(self, estimators: tuple[str, ...]) -> Route:
        on_gpu = self.workers[0].device != "cpu"
        return Route(estimators, lambda job: self._executor.submit(self._compute, job), self.workers.__len__, on_gpu)

    def warm_up(self, estimators: Sequence[str]) -> None:
        if self._idle.qsize() == len(self.workers):
            worker = self._idle.get()
            try:
                worker.warm_up(estimators)
            finally:
                self._idle.put(worker)

    def close(self) -> None:
        for worker in self.workers:
            worker.close()
        self._executor.shutdown(cancel_futures=True)
        for worker in self.workers:
            worker.discard()

    def _compute(self, job: Job) -> list[WindowResult]:
        worker = self._idle.get()
        try:
            return worker.compute(job)
        finally:
            self._idle.put(worker)


class LocalWorkers:
    """A pool for the CPU and, once a job trains, one process for each GPU."""

    def __init__(self, options: ComputeOptions) -> None:
        self._device = options.device
        self._cpu = Pool([Worker() for _ in range(options.workers or min(usable_cores(), MOST_WORKERS))])
        self._gpu: Pool | None = None
        self._gpus_counted = False

    def warm_up(self, estimators: Sequence[str]) -> None:
        if training(estimators):
            self._cpu.warm_up(plain(estimators) if may_have_gpus(self._device) else estimators)

    def routes(self, job: Job) -> list[Route]:
        if not training(job.estimators):
            small = len(job.windows) * window_bytes(job.windows) <= SMALL_JOB_BYTES
            return [_in_this_process(job.estimators) if small else self._cpu.route(job.estimators)]
        if not (gpu := self._gpu_pool()):
            return [self._cpu.route(job.estimators)]
        routes = [gpu.route(training(job.estimators)), self._cpu.route(plain(job.estimators))]
        return [route for route in routes if route.estimators]

    def obstacle(self) -> None:
        """Local workers are never waited for."""

    def close(self) -> None:
        self._cpu.close()
        if self._gpu:
            self._gpu.close()

    def _gpu_pool(self) -> Pool | None:
        if not self._gpus_counted and may_have_gpus(self._device):
            first = Worker("cuda:0")  # having imported torch to count the GPUs, it goes on to own one
            try:
                if names := gpu_names(self._device, first.prove(count_gpus)):
                    self._gpu = Pool([first, *map(Worker, names[1:])])
            finally:
                if not self._gpu:
                    first.discard()
        self._gpus_counted = True
        return self._gpu


def _in_this_process(estimators: tuple[str, ...]) -> Route:
    try:
        rehearse(estimators, "cpu")
    except Exception as error:
        raise UnavailableError(f"The estimators cannot run: {type(error).__name__}: {error}") from error

    def submit(job: Job) -> Future[list[WindowResult]]:
        future: Future[list[WindowResult]] = Future()
        try:
            with threadpool_limits(1):
                future.set_result(compute(job, "cpu"))
        except Exception as error:
            future.set_exception(ComputeError(f"{type(error).__name__}: {error}"))
        return future

    return Route(estimators, submit, lambda: 1)
