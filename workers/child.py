"""The program of a local worker: it answers pickled calls until its parent's end of the pipe closes."""

import os
import pickle
import threading
from queue import SimpleQueue
from typing import BinaryIO

from workers.lifeline import take_stdin


def _listen(pipe: BinaryIO, calls: SimpleQueue[bytes]) -> None:
    """Runs beside the work, so that the worker ends with its parent even in the middle of a job."""
    try:
        while True:
            calls.put(pickle.load(pipe))
    finally:
        os._exit(0)


def main() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not land among the answers
    calls: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(take_stdin(), calls), daemon=True).start()
    while True:
        try:
            function, *arguments = pickle.loads(calls.get())
            answer = pickle.dumps((function(*arguments), None))
        except Exception as error:
            answer = pickle.dumps((None, f"{type(error).__name__}: {error}"))
        answers.write(answer)
        answers.flush()


if __name__ == "__main__":
    try:
        main()
    finally:
        os._exit(1)
