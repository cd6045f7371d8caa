"""Alembic's migrations, applied at start-up."""

HEAD = "0005"  # the newest version; start-up compares it without importing Alembic
