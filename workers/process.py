"""One spawned worker process.

`ProcessPoolExecutor`, loky and pebble do not fit: a worker killed while it sends its answer, or stopped while it is
sent a job, leaves their pools waiting for ever, and their workers outlive a killed parent. A pipe of its own for each
worker avoids all that.
"""

import logging
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from marketdim.results import WindowResult
from workers.deadline import Watch, allowance, looking, resume_unborn
from workers.jobs import ComputeError, Job, UnavailableError, WorkerDiedError, compute, rehearse
from workers.lifeline import OWN_GROUP

log = logging.getLogger(__name__)

ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
STARTS = 3  # failures in a row to start, after which it is no accident


class Worker:
    """Starts on first use and again after a death or a stall. One thread uses it at a time; any may close it."""

    def __init__(self, device: str = "cpu") -> None:
        self.device = device
        self._process: subprocess.Popen[bytes] | None = None
        self._rehearsed: set[str] | None = None
        self._unanswered = 0
        self._closed = False
        self._lock = threading.RLock()

    def warm_up(self, estimators: Sequence[str]) -> None:
        """Have the process load these estimators, without waiting for it."""
        if self._rehearsed is None or not self._rehearsed.issuperset(estimators):
            self._send(rehearse, estimators, self.device)
            self._rehearsed = {*(self._rehearsed or ()), *estimators}

    def get_ready(self, estimators: Sequence[str]) -> None:
        self._persist(lambda: self.warm_up(estimators))

    def ask(self, question: Callable[[], Any]) -> Any:
        """The answer to a call that any sound worker survives."""
        return self._persist(lambda: self._send(question))

    def compute(self, job: Job) -> list[WindowResult]:
        self.get_ready(job.estimators)
        try:
            return self._exchange(lambda: self._send(compute, job, self.device), allowance(job))
        except ComputeError:
            self._rehearsed = None  # some errors, CUDA's among them, spoil the process for every later window
            raise

    def close(self) -> None:
        """A worker holds nothing worth saving, and an orderly exit from torch is slow."""
        with self._lock:
            self._closed = True
            if self._process:
                self._process.kill()

    def discard(self) -> int | None:
        """End the process, if there is one, and give its exit status."""
        with self._lock:
            process, self._process, self._rehearsed, self._unanswered = self._process, None, None, 0
        if process is None:
            return None
        process.kill()
        with suppress(OSError), process:  # closes the pipes, which may hold bytes that nobody will read
            pass
        return process.wait()

    def _persist(self, send: Callable[[], None]) -> Any:
        for _ in range(STARTS):
            if self._process and self._process.poll() is not None:
                self.discard()  # it died while idle, which is no fault of the next job
            try:
                return self._exchange(send)
            except (ComputeError, WorkerDiedError, OSError) as error:
                self.discard()
                cause = error
                if isinstance(error, WorkerDiedError) and not self._closed:
                    log.warning("%s It had not finished starting.", error)
        raise UnavailableError(f"A worker process cannot start on {self.device}: {cause}")

    def _exchange(self, send: Callable[[], None], allowed: float = 0) -> Any:
        """The deadline covers the sending too, since a job does not fit in a pipe that nobody reads."""
        watch = Watch(self._started().pid, allowed)
        try:
            with looking(watch.look):
                send()
                return self._answer()
        except WorkerDiedError:
            if watch.verdict:
                raise WorkerDiedError(f"The worker process {watch.verdict}, and was ended.") from None
            raise

    def _started(self) -> subprocess.Popen[bytes]:
        with self._lock:
            if self._closed:
                raise UnavailableError("The workers have been stopped.")
            self._process = self._process or _spawn()
            return self._process

    def _send(self, *call: Any) -> None:
        pipe = self._started().stdin
        assert pipe
        self._unanswered += 1
        with suppress(OSError):  # a dead worker shows when its answer is read
            pickle.dump(pickle.dumps(call, pickle.HIGHEST_PROTOCOL), pipe)
            pipe.flush()

    def _answer(self) -> Any:
        """Wait for every call that was sent, and give the last one's value."""
        value = None
        while self._unanswered:
            assert self._process and self._process.stdout
            try:
                value, error = pickle.load(self._process.stdout)
            except (EOFError, pickle.UnpicklingError):
                raise WorkerDiedError(f"The worker process died (exit status {self.discard()}).") from None
            self._unanswered -= 1
            if error:
                raise ComputeError(error)
        return value


def _spawn() -> subprocess.Popen[bytes]:
    """`-P` keeps the user's files in the current folder from being imported.

    A process group of its own keeps Ctrl-C away, and has the kernel end a stopped worker when its parent dies.
    """
    with looking(resume_unborn):
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "workers.child"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | ONE_THREAD | {"PYTHONPATH": os.pathsep.join(sys.path)},
            process_group=0,
            creationflags=OWN_GROUP,
        )
