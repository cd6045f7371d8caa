"""Feeding a job's chunks to workers, and narrowing a failure down to the window and estimator at fault."""

import logging
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field, replace
from time import sleep

from marketdim.results import WindowResult
from workers.chunks import cut, largest_chunk
from workers.jobs import ComputeError, Job, Route, WithdrawnError, WorkerDiedError

log = logging.getLogger(__name__)

IN_FLIGHT = 2  # chunks for each worker: one at work, and one ready while the caller stores results
TRIES_ALONE = 3  # deaths of one estimator on one window before they are no accident
TICK = 0.2  # seconds between looks at the workers while nothing returns


@dataclass(frozen=True)
class Task:
    windows: range
    estimators: tuple[str, ...]
    deaths: int = 0
    failures: dict[str, str] = field(default_factory=dict)  # settled already; the task only screens the window


class Lane:
    """One route's share of the job."""

    def __init__(self, job: Job, route: Route) -> None:
        self.route, self.chunks = route, cut(job, route)
        self.uncut = len(job.windows)
        self.flying = 0
        self.retries: deque[Task] = deque()
        self.suspects: deque[Task] = deque()  # likely to kill a worker, so they go last

    def next_task(self, lowest: int) -> Task | None:
        """None while the workers have enough, or when the next chunk would begin below window `lowest`."""
        if self.flying >= IN_FLIGHT * self.route.workers():
            return None
        if self.retries:
            return self.retries.popleft()
        if not self.uncut:
            return self.suspects.popleft() if self.suspects else None
        if self.uncut < lowest:
            return None
        chunk = next(self.chunks)
        self.uncut = chunk.start
        return Task(chunk, self.route.estimators)

    def narrow(self, task: Task, error: Exception) -> None:
        """Queue what follows a failure: the same again, then each window alone, then each estimator alone."""
        died = isinstance(error, WorkerDiedError)
        queue = self.suspects if died else self.retries
        if died and not task.deaths:
            log.warning("%s Its windows are computed again.", error)
        if len(task.windows) > 1 and died and not task.deaths:
            self.retries.append(replace(task, deaths=1))
        elif len(task.windows) > 1:
            self.retries.extend(Task(range(index, index + 1), task.estimators) for index in reversed(task.windows))
        elif len(task.estimators) > 1:
            queue.extend(Task(task.windows, (name,)) for name in task.estimators)
        elif died and task.deaths + 1 < TRIES_ALONE:
            queue.append(replace(task, deaths=task.deaths + 1))
        else:
            self.retries.append(Task(task.windows, (), failures=dict.fromkeys(task.estimators, str(error))))


class Assembly:
    """Joins the parts of each window's result, which come from different workers."""

    def __init__(self, estimators: Sequence[str]) -> None:
        self._estimators = estimators
        self._partial: dict[int, tuple[WindowResult, set[str]]] = {}

    def add(self, task: Task, parts: Sequence[WindowResult]) -> Iterator[WindowResult]:
        """The results that these parts complete."""
        for index, part in zip(task.windows, parts, strict=True):
            result, settled = replace(part, failures=task.failures), {*task.estimators, *task.failures}
            if index in self._partial:
                earlier, settled_earlier = self._partial.pop(index)
                result, settled = self._joined(earlier, result), settled | settled_earlier
            if settled.issuperset(self._estimators):
                yield result
            else:
                self._partial[index] = result, settled

    def _joined(self, one: WindowResult, other: WindowResult) -> WindowResult:
        estimates = one.estimates | other.estimates
        return replace(
            one if one.used or one.excluded else other,
            estimates={name: estimates[name] for name in self._estimators if name in estimates},
            features=other.features if one.features is None else one.features,
            failures=one.failures | other.failures,
            device=other.device if one.device == "cpu" else one.device,
        )


def dispatch(job: Job, routes: Sequence[Route], tick: Callable[[], object]) -> Iterator[list[WindowResult]]:
    """Each window's result once. `tick` is called often, and always from the caller's thread."""
    lanes, assembly = [Lane(job, route) for route in routes], Assembly(job.estimators)
    chunk_sizes = [largest_chunk(job, route) for route in routes]
    flying: dict[Future[list[WindowResult]], tuple[Lane, Task]] = {}
    owed, finished = len(job.windows), list[WindowResult]()
    try:
        while owed:
            tick()
            # A quick route may lead a slow one only so far, or half-made results would pile up.
            lead = sum(IN_FLIGHT * route.workers() * size for route, size in zip(routes, chunk_sizes, strict=True))
            for lane in lanes:
                while task := lane.next_task(max(each.uncut for each in lanes) - lead):
                    windows = job.windows.select(slice(task.windows.start, task.windows.stop))
                    part = replace(job, windows=windows, estimators=task.estimators)
                    flying[lane.route.submit(part)] = lane, task
                    lane.flying += 1
            if finished:
                owed -= len(finished)
                yield sorted(finished, key=lambda result: result.day)
                finished = []
            elif not flying:
                sleep(TICK)
            done = wait(flying, TICK, FIRST_COMPLETED).done
            for future in [each for each in flying if each in done]:
                lane, task = flying.pop(future)
                lane.flying -= 1
                finished += _collect(job, future, lane, task, assembly)
    finally:
        for future in flying:
            future.cancel()


def _collect(
    job: Job, future: Future[list[WindowResult]], lane: Lane, task: Task, assembly: Assembly
) -> list[WindowResult]:
    try:
        return list(assembly.add(task, future.result()))
    except WithdrawnError:
        lane.retries.append(task)
    except (ComputeError, WorkerDiedError) as error:
        if task.failures:  # not even the screen gets through this window
            return list(assembly.add(task, [WindowResult(job.windows.days[task.windows.start].item(), (), {})]))
        lane.narrow(task, error)
    return []
