"""Sectors and own-past context, and the holdings that the alerts' readers know."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

_SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.add_column("universes", sa.Column("alerted_change", _SERIAL))
    op.create_table(
        "derived",
        sa.Column("id", _SERIAL, primary_key=True),
        sa.Column("universe_id", sa.Integer, sa.ForeignKey("universes.id", ondelete="CASCADE"), nullable=False),
        sa.Column("topic", sa.Text, nullable=False),
        sa.Column("date", sa.Date, nullable=False),
        sa.Column("computed_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("inputs", sa.Text, nullable=False),
        sa.Column("value", sa.JSON(none_as_null=True)),
        sqlite_autoincrement=True,
    )
    op.create_index("derived_by_date", "derived", ["universe_id", "topic", "date"])
    op.create_index("derived_in_order", "derived", ["universe_id", "id"])
