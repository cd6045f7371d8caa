"""A consistent copy of the SQLite database, taken while it is in use."""

import sqlite3
from contextlib import closing
from pathlib import Path

from app.atomic import replacing
from app.storage.database import BUSY_SECONDS, Database
from marketdim.errors import MarketdimError


def back_up(database: Database, target: Path) -> None:
    if database.path is None:
        raise MarketdimError("`backup` copies SQLite databases. For PostgreSQL, use pg_dump.")
    if target.exists():
        raise MarketdimError(f"{target} exists already, and a backup overwrites nothing.")
    try:
        with (
            replacing(target, private=True) as draft,
            closing(sqlite3.connect(database.path, timeout=BUSY_SECONDS)) as source,
            closing(sqlite3.connect(draft)) as copy,
        ):
            source.backup(copy)
    except sqlite3.Error as error:
        raise MarketdimError(f"Cannot write the backup {target}: {error}.") from error
