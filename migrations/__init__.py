"""Alembic's migrations, applied at start-up."""

HEAD = "0001"  # the newest version; start-up compares it without importing Alembic
