"""Why an alert is undelivered, and which webhook refused it."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("alerts", sa.Column("failure", sa.Text()))
    op.add_column("alerts", sa.Column("refused_by", sa.Text()))
