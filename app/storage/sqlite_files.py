"""Where a SQLite database's files are, and who may use them."""

import glob
import logging
import os
import re
import stat
import sys
from contextlib import suppress
from pathlib import Path

from app.atomic import PRIVATE
from app.settings import Settings
from marketdim.errors import MarketdimError

log = logging.getLogger(__name__)


def configured_path(settings: Settings) -> Path | None:
    """None if the database is not SQLite."""
    if settings.database_url is None:
        return (settings.home / "marketdim.db").expanduser().resolve()
    scheme, _, name = settings.database_url.get_secret_value().partition(":///")
    if scheme != "sqlite":
        return None
    if name in ("", ":memory:"):
        raise MarketdimError("MARKETDIM_DATABASE_URL must name a file: several processes share the database.")
    return Path(name).expanduser().resolve()


def belongs_to(database: Path, file: Path) -> bool:
    """Whether `file` is the database, or one of the logs and locks that come and go beside it."""
    pattern = re.escape(str(database)) + r"(-wal|-shm|-journal|\.\w+\.lock)?"
    return re.fullmatch(pattern, str(file)) is not None


def create_private(database: Path) -> None:
    """An empty database, unless there is one. SQLite gives the logs the mode of their database."""
    database.parent.mkdir(stat.S_IRWXU, parents=True, exist_ok=True)
    with suppress(FileExistsError):  # opening and closing a database would drop this process's locks on it
        database.touch(PRIVATE, exist_ok=False)


def close_to_others(database: Path) -> None:
    """SQLite's own default lets everyone read. A group keeps its access if someone chose it or let it write."""
    if sys.platform == "win32":  # there, the folder says who may use a file
        return
    found = database.stat()
    if not found.st_mode & stat.S_IRWXO:
        return
    is_shared = found.st_mode & stat.S_IWGRP or found.st_gid != os.getegid()
    mode = found.st_mode & (stat.S_IRWXU | stat.S_IRWXG if is_shared else stat.S_IRWXU)
    for file in database.parent.glob(f"{glob.escape(database.name)}*"):
        if belongs_to(database, file):
            with suppress(OSError):  # it may be another user's, or gone by now
                file.chmod(mode)
    if not database.stat().st_mode & stat.S_IRWXO:
        log.info("Every user of this machine could read %s. Its mode is now %o.", database, mode)
