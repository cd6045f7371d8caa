"""Alembic's migrations, applied at start-up."""

HEAD = "0002"  # the newest version; start-up compares it without importing Alembic
