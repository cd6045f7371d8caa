"""Telling whether a connection keeps its PostgreSQL session, on which the locks depend."""

import sqlalchemy as sa


def shares_sessions(engine: sa.Engine) -> bool:
    """True behind a pooler that lends a session for one transaction at a time, as PgBouncer can."""
    with engine.connect() as one:
        # A pooler greets its clients with a made-up process number.
        if _session(one) == one.connection.driver_connection.info.backend_pid:  # type: ignore[union-attr]
            return False
        with engine.connect() as other:
            # In this order, two clients meet or move whether it lends the newest idle session or takes them in turn.
            seen = {(each, _session(each)) for each in (one, other, other, one, one, other)}
    return len(seen) > 2 or len({session for _, session in seen}) < 2


def _session(connection: sa.Connection) -> int | None:
    with connection.begin():
        return connection.scalar(sa.select(sa.func.pg_backend_pid()))
