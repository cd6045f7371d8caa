"""Locks that die with their holder: a file lock beside SQLite, an advisory lock in PostgreSQL."""

import logging
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import sqlalchemy as sa
from filelock import FileLock, Timeout

log = logging.getLogger(__name__)


class Lock(NamedTuple):
    name: str
    key: int


RUN = Lock("update", 0x6D64_0001)
MIGRATION = Lock("migration", 0x6D64_0002)


def sqlite_file(engine: sa.Engine) -> Path | None:
    return Path(str(engine.url.database)) if engine.dialect.name == "sqlite" else None


@contextmanager
def hold(connection: sa.Connection, lock: Lock) -> Iterator[None]:
    if lock == RUN and is_held(connection, lock):
        log.info("Waiting for another run to finish.")
    connection.commit()
    if path := sqlite_file(connection.engine):
        with _file_lock(path, lock):
            yield
        return
    # Without keepalives, the lock of a machine that lost its power would stand for two hours.
    connection.exec_driver_sql("SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10")
    connection.execute(sa.select(sa.func.pg_advisory_lock(lock.key)))
    connection.commit()
    try:
        yield
    finally:
        connection.invalidate()  # ending the session frees the lock, whatever state it is in


def is_held(connection: sa.Connection, lock: Lock) -> bool:
    if path := sqlite_file(connection.engine):
        try:
            with _file_lock(path, lock).acquire(blocking=False):
                return False
        except Timeout:
            return True
    holders = sa.text(
        "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND granted AND objid = CAST(:key AS oid)"
        " AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"
    )
    return bool(connection.scalar(holders, {"key": lock.key}))


def _file_lock(database: Path, lock: Lock) -> FileLock:
    """For those who may use the database, since anyone who can open the file can hold every run up."""
    return FileLock(f"{database}.{lock.name}.lock", mode=stat.S_IMODE(database.stat().st_mode))
