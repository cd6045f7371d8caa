"""Where a SQLite database's files are."""

import re
from pathlib import Path

from app.settings import Settings
from models.errors import MarketdimError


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
