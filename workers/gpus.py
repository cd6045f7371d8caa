"""Finding the GPUs that can train. torch counts a card that is too old for it, which fails at its first kernel."""

from contextlib import ExitStack
from typing import NamedTuple

from marketdim.registry import nightly_estimators
from workers.devices import count_gpus, gpu_names, may_have_gpus
from workers.jobs import UnavailableError, training
from workers.pool import Pool
from workers.process import Worker


class Gpus(NamedTuple):
    pool: Pool | None  # one process for each GPU that works
    notes: list[str]  # why any other is left out


def start_gpus(device: str) -> Gpus:
    """Under `cuda`, a GPU that fails is an error."""
    if not may_have_gpus(device):
        return Gpus(None, [])
    estimators = training([each.name for each in nightly_estimators()])
    first = Worker("cuda:0")  # having imported torch to count the GPUs, it goes on to own one
    working, faults = [], []
    with ExitStack() as unless_kept:
        unless_kept.callback(first.discard)
        try:
            names = gpu_names(device, first.ask(count_gpus))
        except UnavailableError as error:
            names, faults = [], [_tolerated(error, device)]
        found = [first if name == first.device else Worker(name) for name in names]
        for worker in found:
            unless_kept.callback(worker.discard)
            worker.warm_up(estimators)
        for worker in found:
            try:
                worker.get_ready(estimators)
                working.append(worker)
            except UnavailableError as error:
                faults.append(_tolerated(error, device))
        if working:
            unless_kept.pop_all()
    notes = [f"{fault}. Going on with {'the other GPUs' if working else 'the CPU'}." for fault in faults]
    return Gpus(Pool(working) if working else None, notes)


def _tolerated(error: UnavailableError, device: str) -> str:
    cause = str(error).partition("\n")[0].rstrip(".")  # CUDA adds lines of advice on debugging
    if device == "cuda":
        raise UnavailableError(f"{cause}. Set MARKETDIM_DEVICE to auto or cpu to do without that GPU.") from error
    return cause
