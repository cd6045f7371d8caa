"""Sending jobs to a Dask cluster, whose scheduler and workers may come and go."""

import logging
import pickle
from collections import Counter
from collections.abc import Awaitable, Sequence
from concurrent.futures import CancelledError, Future, InvalidStateError
from contextlib import suppress
from time import monotonic
from typing import Any

import dask
from distributed import Client, KilledWorker

from marketdim.results import WindowResult
from workers import deadline
from workers.cluster.labels import KINDS, NOTES, RELEASE, Kind, label
from workers.cluster.link import CONNECT_SECONDS, Link, link_to, quiet_dask
from workers.cluster.node import run_job
from workers.jobs import ComputeError, Job, Route, UnavailableError, WithdrawnError, WorkerDiedError, plain, training
from workers.options import Tls

log = logging.getLogger(__name__)

LOOK_SECONDS = 1.0  # between questions to the scheduler about its workers
ANSWER_SECONDS = 20


def connect(link: Link) -> Client:
    quiet_dask()
    return Client(
        link.address, security=link.security, timeout=CONNECT_SECONDS, set_as_default=False, direct_to_workers=False
    )


def registered_workers(client: Client) -> list[dict[str, Any]]:
    if client.status != "running" or not client.scheduler:
        raise ConnectionError("the connection was lost")
    identity = client.sync(client.scheduler.identity, n_workers=-1, callback_timeout=ANSWER_SECONDS)
    return [worker | {"address": address} for address, worker in identity["workers"].items()]


class ClusterWorkers:
    """Training goes to GPU workers and the rest to CPU workers. Where one kind is lacking, the other does it all."""

    def __init__(self, address: str, tls: Tls | None) -> None:
        self._link = link_to(address, tls)
        self._client: Client | None = None
        self._processes: Counter[Kind] = Counter()
        self._refused: set[str] = set()
        self._silent_looks: dict[tuple[str, float], int] = {}  # by a worker's address and last heartbeat
        self._sent: dict[Future[list[WindowResult]], Kind] = {}
        self._notes: list[str] = []
        self._obstacle: str | None = None
        self._next_look = 0.0

    def warm_up(self, estimators: Sequence[str]) -> None:
        """A cluster's workers are warm already."""

    def routes(self, job: Job) -> list[Route]:
        if not (self._processes["cpu"] and self._processes["gpu"]):
            return [self._route(job.estimators, self._available("cpu"))]
        routes = [self._route(training(job.estimators), "gpu"), self._route(plain(job.estimators), "cpu")]
        return [route for route in routes if route.estimators] or routes[1:]

    def obstacle(self) -> str | None:
        if monotonic() >= self._next_look:
            try:
                self._obstacle = self._look()
            except (OSError, CancelledError) as error:
                self.close()
                self._obstacle = self._link.unreachable(error)
            self._next_look = monotonic() + LOOK_SECONDS
        return self._obstacle and f"waiting, because {self._obstacle}"

    def training_notes(self) -> list[str]:
        return self._notes

    def close(self) -> None:
        """The scheduler forgets the jobs of a client that has gone."""
        client, self._client = self._client, None
        self._processes.clear()
        for future in list(self._sent):
            with suppress(InvalidStateError):
                future.set_exception(WithdrawnError())
        if client:
            with suppress(OSError):
                client.close(timeout=CONNECT_SECONDS)

    def _look(self) -> str | None:
        self._client = self._client or connect(self._link)
        workers = registered_workers(self._client)
        self._processes = Counter(
            {kind: sum(int(each["resources"].get(label(kind), 0)) for each in workers) for kind in KINDS}
        )
        if self._dismiss_silent(workers) or any(not self._processes[kind] for kind in list(self._sent.values())):
            self.close()  # Dask would hold those jobs for ever
            return self._look()
        refused = {each["name"]: each for each in workers if not {*each["resources"]} & {*map(label, KINDS)}}
        for name in refused.keys() - self._refused:
            offer = ", ".join(refused[name]["resources"]) or "no marketdim"
            log.warning("Worker %s is refused: it offers %s, and this is %s.", name, offer, RELEASE)
        self._refused = set(refused)
        self._notes = [note for each in workers for note in each.get(NOTES, ())]
        if self._processes.total():
            return None
        others = f"; {len(refused)} of another version refused" if refused else ""
        return f"no {RELEASE} worker has joined {self._link.address}{others}"

    def _dismiss_silent(self, workers: Sequence[dict[str, Any]]) -> bool:
        """Dask itself would wait five minutes for a stopped worker. One that wakes joins again."""
        assert self._client and self._client.scheduler
        names = {(each["address"], each["last_seen"]): each["name"] for each in workers}
        self._silent_looks = {beat: self._silent_looks.get(beat, -1) + 1 for beat in names}
        silent = [beat for beat, looks in self._silent_looks.items() if looks * LOOK_SECONDS > deadline.STALL_SECONDS]
        for beat in silent:
            log.warning("Worker %s has fallen silent. Its windows are computed again.", names[beat])
            remove = self._client.scheduler.unregister
            self._client.sync(remove, address=beat[0], stimulus_id="silent", callback_timeout=ANSWER_SECONDS)
        return bool(silent)

    def _available(self, wanted: Kind) -> Kind:
        return wanted if self._processes[wanted] else max(KINDS, key=self._processes.__getitem__)

    def _route(self, estimators: tuple[str, ...], kind: Kind) -> Route:
        return Route(
            estimators,
            submit=lambda job: self._submit(job, self._available(kind)),
            workers=lambda: self._processes[self._available(kind)],
            on_gpu=kind == "gpu",
        )

    def _submit(self, job: Job, kind: Kind) -> Future[list[WindowResult]]:
        assert self._client and self._client.loop
        outcome: Future[list[WindowResult]] = Future()
        self._sent[outcome] = kind
        outcome.add_done_callback(self._sent.pop)
        try:
            with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1GB"}):
                sent = self._client.submit(run_job, pickle.dumps(job), pure=False, resources={label(kind): 1})
        except Exception:
            if self._client.status == "running":
                raise
            self.close()
        else:
            self._client.loop.add_callback(_pass_on, sent, outcome)
        return outcome


async def _pass_on(sent: Awaitable[bytes], outcome: Future[list[WindowResult]]) -> None:
    """Dask's own executor would leave `outcome` open for ever if the connection broke while fetching the result."""
    with suppress(InvalidStateError):  # it was withdrawn meanwhile
        try:
            results = pickle.loads(await sent)
        except (ComputeError, WorkerDiedError, WithdrawnError) as error:
            outcome.set_exception(error)
        except (CancelledError, KilledWorker, OSError):  # windows are computed outside Dask, so they are not to blame
            outcome.set_exception(WithdrawnError())
        except Exception as error:
            outcome.set_exception(UnavailableError(f"The cluster cannot run jobs: {type(error).__name__}: {error}"))
        else:
            outcome.set_result(results)
