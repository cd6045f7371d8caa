"""Opening the database, transactions on it, and the lock that lets one run work at a time."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import orjson
import sqlalchemy as sa

from app.settings import Settings
from app.storage import locks, poolers, sqlite_files
from marketdim.errors import MarketdimError
from migrations import HEAD

BUSY_SECONDS = 20


class DatabaseError(MarketdimError):
    pass


class DisconnectedError(DatabaseError):
    """The server is not there at present, so trying again may help."""


@dataclass(frozen=True)
class Database:
    engine: sa.Engine
    lock_holder: sa.Connection | None = None

    @cached_property
    def path(self) -> Path | None:
        """The SQLite file; None for PostgreSQL."""
        return locks.sqlite_file(self.engine)

    def close(self) -> None:
        self.engine.dispose()

    def read(self) -> AbstractContextManager[sa.Connection]:
        """A transaction that sees one consistent state."""
        return self._transaction(writes=False)

    def write(self) -> AbstractContextManager[sa.Connection]:
        """A transaction that is stored whole or not at all."""
        return self._transaction(writes=True)

    @contextmanager
    def exclusive(self) -> Iterator["Database"]:
        """Wait for the run lock. The database that this yields can write only while the lock is held."""
        with self._explained(), self.engine.connect() as connection, locks.hold(connection, locks.RUN):
            yield replace(self, lock_holder=connection)

    @contextmanager
    def _transaction(self, writes: bool) -> Iterator[sa.Connection]:
        if self.lock_holder and self.lock_holder.in_transaction():  # it joins the one that its caller has begun
            with self._explained():
                yield self.lock_holder
            return
        with self._explained(), self._connection() as connection, connection.begin():
            if self.path:
                # A reader that turns writer fails at once if another wrote meanwhile; IMMEDIATE waits its turn.
                connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
            elif not writes:
                connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            yield connection

    @contextmanager
    def _connection(self) -> Iterator[sa.Connection]:
        if self.lock_holder is None:
            with self.engine.connect() as connection:
                yield connection
        elif self.lock_holder.invalidated:  # it would reconnect without the lock
            raise DisconnectedError("The connection to the database was lost.")
        else:
            yield self.lock_holder

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sa.exc.DBAPIError as error:
            cause = " ".join(str(error.orig).split())
            if self.path:
                advice = " Another program is writing to it." if "locked" in cause else ""
                advice = " Is the disk full?" if "I/O error" in cause else advice
                raise DatabaseError(f"Cannot use the database {self.path}: {cause}.{advice}") from error
            never_connected = isinstance(error, sa.exc.OperationalError) and error.statement is None
            passing = (error.connection_invalidated or never_connected) and not _refused(cause)
            raise (DisconnectedError if passing else DatabaseError)(f"Cannot use PostgreSQL: {cause}") from error


def _refused(cause: str) -> bool:
    """Whether the server answered, and said no. libpq gives no error code before a session exists."""
    return any(words in cause for words in ("authentication failed", "does not exist", "no password", "pg_hba"))


def open_database(settings: Settings, create: bool = True) -> Database:
    """Connect, and bring the tables up to date."""
    database = connect(settings, create)
    _check_sessions(database)
    if _stored_version(database) != HEAD:
        _migrate(database)
    if database.path:
        sqlite_files.close_to_others(database.path)
    return database


def connect(settings: Settings, create: bool) -> Database:
    """The database as it is, which may be in another release's format."""
    url = _address(settings, create)
    sqlite = url.get_backend_name() == "sqlite"
    engine = sa.create_engine(
        url,
        connect_args={"timeout": BUSY_SECONDS} if sqlite else {"connect_timeout": 10},
        pool_pre_ping=not sqlite,
        json_serializer=lambda value: orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY).decode(),
        json_deserializer=orjson.loads,
    )
    if sqlite:
        sa.event.listen(engine, "connect", lambda connection, _: connection.execute("PRAGMA foreign_keys = ON"))
    return Database(engine)


def _address(settings: Settings, create: bool) -> sa.URL:
    text = settings.database_url.get_secret_value() if settings.database_url else ""
    if path := sqlite_files.configured_path(settings):
        setting = "MARKETDIM_DATABASE_URL" if text else "MARKETDIM_HOME"
        if not (create or path.exists()):
            raise MarketdimError(f"There is no database at {path}. Check {setting}.")
        try:
            sqlite_files.create_private(path)
        except OSError as error:
            raise MarketdimError(f"Cannot use the folder {path.parent}: {error.strerror}. Check {setting}.") from error
        return sa.URL.create("sqlite", database=str(path))
    scheme, _, rest = text.partition("://")
    if scheme in ("postgres", "postgresql", "postgresql+psycopg"):
        credentials, at, place = rest.rpartition("@")
        try:
            return sa.make_url(f"postgresql+psycopg://{credentials.replace('@', '%40')}{at}{place}")
        except (sa.exc.ArgumentError, ValueError):
            pass  # the error would repeat the password
    raise MarketdimError("MARKETDIM_DATABASE_URL must be sqlite:///FILE or postgresql://USER:PASSWORD@HOST:PORT/NAME.")


def _check_sessions(database: Database) -> None:
    with database._explained():
        if database.path is None and poolers.shares_sessions(database.engine):
            database.close()
            raise DatabaseError(
                "MARKETDIM_DATABASE_URL leads to a pooler in transaction mode, such as PgBouncer, behind which two "
                "runs could write at once. Connect to PostgreSQL itself, or set pool_mode = session."
            )


def _stored_version(database: Database) -> str | None:
    with database.read() as connection:
        if not sa.inspect(connection).has_table("alembic_version"):
            return None
        return connection.scalar(sa.text("SELECT version_num FROM alembic_version"))


def _migrate(database: Database) -> None:
    from migrations.upgrade import known_versions, upgrade  # Alembic is slow to import, and seldom needed

    if (version := _stored_version(database)) and version not in known_versions():
        raise DatabaseError(
            f"The database is from a newer release of marketdim (format {version}; this one knows up to {HEAD}). "
            "Upgrade marketdim. Nothing was changed."
        )
    with database._explained(), database.engine.connect() as connection, locks.hold(connection, locks.MIGRATION):
        if database.path:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")  # readers and the writer do not block each other
            connection.commit()
        with replace(database, lock_holder=connection).write():
            upgrade(connection)
