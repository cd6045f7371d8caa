"""Each universe's kind, the returns that a source confirms or the screen doubts, and the state of a members file."""

from datetime import date
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

MARKET_MEMBERS = 50

_MEMBERS_AT_FIRST = (  # the first of these that gives a number
    "SELECT members FROM publications WHERE universe_id = :id AND members >= 3 ORDER BY date, id DESC LIMIT 1",
    "SELECT count(DISTINCT ticker) FROM memberships WHERE universe_id = :id AND end_date IS NULL",
    "SELECT count(*) FROM stocks WHERE universe_id = :id",
)


def upgrade() -> None:
    op.add_column("universes", sa.Column("members_file", sa.JSON()))
    op.add_column("publications", sa.Column("doubts", sa.JSON(), nullable=False, server_default="[]"))
    op.create_table(
        "confirmations",
        sa.Column("universe_id", sa.Integer(), sa.ForeignKey("universes.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("ticker", sa.Text(), primary_key=True),
        sa.Column("date", sa.Date(), primary_key=True),
        sa.Column("log_return", sa.Float(), nullable=False),
    )
    op.execute("UPDATE universes SET alerted_regime = NULL")  # the regime has a new rule, whose first answer is no news
    connection = op.get_bind()
    names: list[sa.ColumnClause[Any]] = [sa.column("id"), sa.column("name"), sa.column("source")]
    universes = sa.table("universes", *names, sa.column("method", sa.JSON()), sa.column("review_from", sa.Date()))
    for universe in connection.execute(universes.select()).all():
        counts = (connection.scalar(sa.text(query), {"id": universe.id}) for query in _MEMBERS_AT_FIRST)
        is_built_in = universe.name == "sp500" or universe.source == "simulated"
        kind = "market" if is_built_in or next(filter(None, counts), 0) >= MARKET_MEMBERS else "portfolio"
        # Breaks and other exchanges' holidays are read differently now, so the next run lays every window out anew.
        changes = {"method": universe.method | {"kind": kind}, "review_from": date.min}
        connection.execute(universes.update().where(universes.c.id == universe.id).values(changes))
