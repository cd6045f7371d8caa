"""Writing a file whole or not at all."""

import os
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

PRIVATE = 0o600


@contextmanager
def replacing(path: Path, private: bool = False) -> Iterator[Path]:
    """An empty file to fill, which takes the place of `path` when the block ends without an error.

    It is for its owner alone if `private`, and otherwise for those who could use the file that it replaces.
    """
    target = path.resolve()
    draft = target.with_name(f".marketdim-{secrets.token_hex(8)}")
    inherits = not private and target.exists()
    draft.touch(PRIVATE if private or inherits else 0o666, exist_ok=False)
    try:
        yield draft
        with draft.open("r+b") as file:  # Windows syncs only what is open for writing
            os.fsync(file.fileno())
        if inherits and sys.platform != "win32":  # there, the folder says who may use a file
            with suppress(PermissionError):  # only a group's members may give it a file
                shutil.chown(draft, group=target.stat().st_gid)
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
