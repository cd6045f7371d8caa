"""Sending jobs to this machine's processes."""

from collections.abc import Sequence
from concurrent.futures import Future
from functools import cached_property

from threadpoolctl import threadpool_limits

from marketdim.evaluate import window_bytes
from marketdim.results import WindowResult
from workers.devices import may_have_gpus
from workers.gpus import start_gpus
from workers.jobs import ComputeError, Job, Route, UnavailableError, compute, plain, rehearse, training
from workers.options import ComputeOptions
from workers.pool import Pool, cpu_pool

SMALL_JOB_BYTES = 128 << 20  # about 250 windows of 60 × 500, which take as long as starting workers would


class LocalWorkers:
    """A pool for the CPU and, once a job trains, one process for each GPU."""

    def __init__(self, options: ComputeOptions) -> None:
        self._device = options.device
        self._cpu = cpu_pool(options.workers)
        self._pools = [self._cpu]
        self._notes: list[str] = []
        if self._device == "cuda":
            _ = self._gpu  # so that a missing GPU is an error now, and not after a long download

    def warm_up(self, estimators: Sequence[str]) -> None:
        if training(estimators):
            self._cpu.warm_up(plain(estimators) if may_have_gpus(self._device) else estimators)

    def routes(self, job: Job) -> list[Route]:
        trained, others = training(job.estimators), plain(job.estimators)
        if not trained and len(job.windows) * window_bytes(job.windows) <= SMALL_JOB_BYTES:
            return [_in_this_process(others)]
        if not trained or not self._gpu:
            return [Route(job.estimators, self._cpu.submit, self._cpu.__len__)]
        on_gpu = Route(trained, self._gpu.submit, self._gpu.__len__, on_gpu=True)
        return [on_gpu, Route(others, self._cpu.submit, self._cpu.__len__)] if others else [on_gpu]

    def obstacle(self) -> None:
        """Local workers are never waited for."""

    def training_notes(self) -> list[str]:
        return self._notes

    def close(self) -> None:
        for pool in self._pools:
            pool.close()

    @cached_property
    def _gpu(self) -> Pool | None:
        pool, self._notes = start_gpus(self._device)
        if pool:
            self._pools.append(pool)
        return pool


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
