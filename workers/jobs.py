"""What a job is, and what a worker does with one."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass

import numpy as np

from marketdim.data.windows import Windows
from marketdim.errors import MarketdimError
from marketdim.evaluate import evaluate
from marketdim.method import Method
from marketdim.registry import ESTIMATORS, HEADLINE, estimators_for
from marketdim.results import WindowResult


@dataclass(frozen=True)
class Job:
    """All that a worker needs; it sees no database."""

    windows: Windows
    method: Method
    estimators: tuple[str, ...]
    with_features: bool = False  # the forecast's inputs, which go with the headline

    @property
    def effort(self) -> float:
        return sum(self.method.estimator(name).effort for name in self.estimators)


@dataclass(frozen=True)
class Route:
    """Some of a job's estimators, and the workers that run them."""

    estimators: tuple[str, ...]
    submit: Callable[[Job], Future[list[WindowResult]]]
    workers: Callable[[], int]  # how many there are at present
    on_gpu: bool = False


class ComputeError(Exception):
    """The job raised in its worker; the message names that exception."""


class WorkerDiedError(Exception):
    """The worker ended or stalled while it held the job, which may or may not be the cause."""


class UnavailableError(MarketdimError):
    """No worker can work at all, so no window is to blame."""


class WithdrawnError(Exception):
    """The job was taken back from workers that went away, and is to be sent again."""


def training(estimators: Sequence[str]) -> tuple[str, ...]:
    return tuple(name for name in estimators if ESTIMATORS[name].trains)


def plain(estimators: Sequence[str]) -> tuple[str, ...]:
    return tuple(name for name in estimators if not ESTIMATORS[name].trains)


def compute(job: Job, device: str) -> list[WindowResult]:
    with_features = job.with_features and estimators_for([HEADLINE])[0] in job.estimators
    return evaluate(job.windows, job.method, job.estimators, device, with_features)


def rehearse(estimators: Sequence[str], device: str) -> None:
    """Compute one harmless window. It loads the libraries, and tells a broken worker from a bad window."""
    days, stocks = 30, 8
    windows = Windows(
        returns=np.sin(np.arange(days * stocks, dtype=np.float32) ** 2).reshape(days, stocks) / 100,
        tickers=tuple(map(str, range(stocks))),
        length=days,
        ends=np.array([days - 1]),
        rows=np.arange(days).astype("datetime64[D]"),
        members=np.ones((1, stocks), dtype=bool),
        days=np.array([days - 1], "datetime64[D]"),
    )
    evaluate(windows, Method.of(window=days, steps=1), estimators, device)
