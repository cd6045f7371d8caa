"""How a child process is tied to its parent: by a pipe that closes when the parent dies, and not by Ctrl-C."""

import os
import subprocess
from typing import BinaryIO

# For `Popen`. Windows ignores `process_group` and `start_new_session`, and keeps Ctrl-C from a child by this flag.
OWN_GROUP: int = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)


def take_stdin() -> BinaryIO:
    """The parent's pipe, which a thread may then wait on. Standard input becomes empty.

    On Windows, loading NumPy or SciPy looks at standard input, and hangs for as long as a thread is reading that.
    """
    pipe, empty = os.fdopen(os.dup(0), "rb"), os.open(os.devnull, os.O_RDONLY)
    os.dup2(empty, 0)
    os.close(empty)
    return pipe
