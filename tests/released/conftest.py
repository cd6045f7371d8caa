import json
import lzma
from contextlib import closing
from datetime import datetime
from pathlib import Path

import psycopg
import pytest
import sqlalchemy as sa

from app import calendar
from app.storage.database import connect

STORED = Path(__file__).with_name("a5fceaa")


def unpacked(name):
    return lzma.decompress((STORED / f"{name}.xz").read_bytes())


@pytest.fixture
def released(settings, monkeypatch, tmp_path):
    """What make.py recorded. The settings name its database, not yet migrated, and the clock stands where it stood."""
    if settings.database_url:
        recorded = json.loads(unpacked("postgresql.json"))
        with psycopg.connect(settings.database_url.get_secret_value()) as connection:
            connection.execute(unpacked("postgresql.sql"))
    else:
        recorded = json.loads(unpacked("sqlite.json"))
        settings.home.mkdir()
        (settings.home / "marketdim.db").write_bytes(unpacked("sqlite.db"))
    with closing(connect(settings, create=False)) as database, database.write() as connection:
        universes = sa.Table("universes", sa.MetaData(), autoload_with=connection)
        is_desk = universes.c.name == "desk"
        follow = json.dumps(connection.scalar(sa.select(universes.c.follow).where(is_desk)))
        here = json.loads(follow.replace(recorded["followed_folder"], str(tmp_path)))
        connection.execute(universes.update().where(is_desk).values(follow=here))
    for name, text in recorded["files"].items():
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(calendar, "now", lambda: datetime.fromisoformat(recorded["now"]))
    monkeypatch.setenv("MARKETDIM_START", recorded["start"])
    return recorded
