"""Alembic's migrations, applied at start-up."""

HEAD = "0006"  # the newest version; start-up compares it without importing Alembic
