"""A machine's part in a cluster: Dask workers that hand each job to a local pool.

The work stays out of Dask's process, so a window that kills its worker is told from a machine that is lost, and a
restart of the scheduler does not load torch again.
"""

import asyncio
import logging
import os
import pickle
import signal
import socket
from contextlib import ExitStack, closing, suppress

import dask
import distributed
from distributed.comm.core import connect
from distributed.utils import get_ip

from marketdim.registry import nightly_estimators
from workers.cluster.labels import NOTES, Kind, label
from workers.cluster.link import CONNECT_SECONDS, Link, link_to, quiet_dask
from workers.gpus import start_gpus
from workers.jobs import UnavailableError, WithdrawnError
from workers.options import ComputeOptions
from workers.pool import Pool, cpu_pool

log = logging.getLogger(__name__)

DASK_CONFIG = {"distributed.worker.http.routes": [], "distributed.worker.profile.enabled": False}


class Node(distributed.Worker):
    pool: Pool
    broken: UnavailableError | None = None


def run_job(job: bytes) -> bytes:
    """The Dask task. Its job and results are pickled here, or Dask would walk through every ticker in them."""
    node = distributed.get_worker()
    assert isinstance(node, Node)
    try:
        return pickle.dumps(node.pool.submit(pickle.loads(job)).result())
    except UnavailableError as error:  # this machine leaves, and the others carry on
        node.broken = error
        node.loop.add_callback(node.close)
        raise WithdrawnError from error


def name_prefix() -> str:
    return f"{socket.gethostname()}/"


def serve(address: str, host: str | None, options: ComputeOptions) -> None:
    """Work until SIGINT or SIGTERM, and wait whenever the scheduler is away."""
    link = link_to(address, options.tls, host)
    nightly = [each.name for each in nightly_estimators()]
    with ExitStack() as stack, dask.config.set(DASK_CONFIG):
        pools: dict[Kind, Pool] = {}
        gpus, notes = start_gpus(options.device)
        for note in notes:
            log.warning("%s", note)
        if gpus:
            pools["gpu"] = stack.enter_context(closing(gpus))
        if options.device != "cuda":
            pools["cpu"] = stack.enter_context(closing(cpu_pool(options.workers)))
            pools["cpu"].check(nightly)
        quiet_dask()
        with suppress(asyncio.CancelledError, KeyboardInterrupt):
            asyncio.run(_serve_all(link, host, pools, notes))


async def _serve_all(link: Link, host: str | None, pools: dict[Kind, Pool], notes: list[str]) -> None:
    serving = asyncio.gather(*(_serve(link, host, kind, pool, notes) for kind, pool in pools.items()))
    with suppress(NotImplementedError):  # on Windows, where `asyncio.run` cancels at Ctrl-C
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, serving.cancel)
    await serving


async def _serve(link: Link, host: str | None, kind: Kind, pool: Pool, notes: list[str]) -> None:
    while True:  # a Dask worker closes when it loses its scheduler
        await _until_reachable(link)
        node = Node(
            link.address,
            security=link.security,
            protocol=link.protocol,
            host=host or get_ip(link.host),
            name=f"{name_prefix()}{kind}-{os.urandom(4).hex()}",
            nthreads=len(pool),
            resources={label(kind): len(pool)},
            startup_information={NOTES: lambda _: [f"On {socket.gethostname()}: {note}" for note in notes]},
            memory_limit=0,
            dashboard_address="127.0.0.1:0",
        )
        node.pool = pool
        try:
            await node.start()
            log.info("Working for %s with %d %s process(es).", link.address, len(pool), kind.upper())
            await node.finished()
        except RuntimeError as error:
            raise UnavailableError(f"The worker cannot start on {host or 'this host'}: {error.__cause__}") from error
        finally:
            await node.close(executor_wait=False)
        if node.broken:
            raise node.broken


async def _until_reachable(link: Link) -> None:
    reported = False
    while True:
        try:
            comm = await connect(link.address, CONNECT_SECONDS, **link.security.get_connection_args("worker"))
            return await comm.close()
        except OSError as error:
            if not reported:
                log.warning("Waiting: %s.", link.unreachable(error))
            reported = True
            await asyncio.sleep(1)
