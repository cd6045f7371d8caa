"""Hundreds of tests begin with an empty database, and Alembic would work out the same statements for each."""

import sqlalchemy as sa

from migrations.upgrade import upgrade

_QUESTIONS = ("SELECT", "PRAGMA")
_statements = {}  # by dialect


def upgrade_from_memory(connection):
    """An empty database gets the statements that the migrations sent to the first one of its kind."""
    if sa.inspect(connection).get_table_names():
        upgrade(connection)
    elif known := _statements.get(connection.dialect.name):
        for statement, parameters in known:
            connection.exec_driver_sql(statement, parameters)
    else:
        _statements[connection.dialect.name] = _recorded_upgrade(connection)


def _recorded_upgrade(connection):
    sent = []

    def record(connection, cursor, statement, parameters, *_):
        if not statement.lstrip().startswith(_QUESTIONS):
            sent.append((statement, parameters))

    sa.event.listen(connection, "before_cursor_execute", record)
    upgrade(connection)
    sa.event.remove(connection, "before_cursor_execute", record)
    return sent
