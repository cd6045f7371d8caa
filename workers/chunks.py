"""Cutting a job into chunks that bound a worker's memory."""

from collections.abc import Iterator

from marketdim.evaluate import CHUNK_BYTES, CHUNK_WINDOWS, windows_within
from workers.jobs import Job, Route, training

GPU_BYTES, GPU_WINDOWS = 768 << 20, 1024


def largest_chunk(job: Job, route: Route) -> int:
    """In windows. On a CPU that is under a second's work, so that results flow and a retry costs little."""
    if route.on_gpu:
        most, budget = GPU_WINDOWS, GPU_BYTES
    elif training(route.estimators):
        most, budget = min(max(round(32 / job.effort), 2), 32), CHUNK_BYTES
    else:
        most, budget = CHUNK_WINDOWS, CHUNK_BYTES
    return min(most, windows_within(budget, job.windows, job.method))


def cut(job: Job, route: Route) -> Iterator[range]:
    """Indices of windows, newest first. Chunks start small for a quick answer, and end small to share the tail."""
    ends, largest = job.windows.ends, largest_chunk(job, route)
    smallest = max(largest // 4, 1)
    # A chunk carries every row from its first window to its last, however few windows lie between.
    reach = CHUNK_BYTES // (job.windows.returns.itemsize * max(len(job.windows.tickers), 1))
    stop = len(ends)
    while stop:
        share = min(len(ends) - stop, stop // (2 * max(route.workers(), 1)))
        start = max(stop - min(max(share, smallest), largest), int(ends.searchsorted(ends[stop - 1] - reach)))
        yield range(start, stop)
        stop = start
