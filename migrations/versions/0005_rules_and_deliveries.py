"""The users' alert rules, and each alert's delivery for each receiver apart."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "rules",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("name", sa.Text(), nullable=False, unique=True),
        sa.Column("universe_id", sa.Integer(), sa.ForeignKey("universes.id", ondelete="CASCADE"), nullable=False),
        sa.Column("rule", sa.Text(), nullable=False),
        sa.Column("holds", sa.Boolean(), nullable=False),
        sa.Column("added_at", sa.DateTime(timezone=True), nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "deliveries",
        sa.Column("alert_id", sa.Text(), sa.ForeignKey("alerts.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("receiver", sa.Text(), primary_key=True),
        sa.Column("service", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False, server_default="0"),
        sa.Column("claimed_until", sa.DateTime(timezone=True)),
        sa.Column("delivered_at", sa.DateTime(timezone=True)),
        sa.Column("failure", sa.Text()),
    )
    op.create_index("deliveries_by_state", "deliveries", ["state"])
    # The webhook's address was never stored. To the next run it is a former one, whose alerts go to the present one.
    op.execute(
        "INSERT INTO deliveries (alert_id, receiver, service, state, attempts, claimed_until, delivered_at, failure) "
        "SELECT id, '', 'webhook', CASE WHEN delivered_at IS NOT NULL THEN 'delivered' "
        "WHEN refused_by IS NOT NULL THEN 'refused' ELSE 'waiting' END, "
        "attempts, claimed_until, delivered_at, failure FROM alerts"
    )
    for column in ("attempts", "claimed_until", "delivered_at", "failure", "refused_by"):
        op.drop_column("alerts", column)
