import os
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import pytest

from app.settings import load_settings
from app.storage.database import open_database
from tests.markets import marketdim

DATABASE = Path("home/marketdim.db")


@pytest.fixture(autouse=True, params=[0o000, 0o022])
def _umask(request):
    usual = os.umask(request.param)
    yield
    os.umask(usual)


def mode(path):
    return stat.S_IMODE(Path(path).stat().st_mode)


def modes_during_a_run():
    with closing(open_database(load_settings())) as database, database.exclusive() as locked, locked.write():
        found = {path.name.removeprefix(DATABASE.name): mode(path) for path in DATABASE.parent.iterdir()}
    assert found.keys() >= {"", "-wal", "-shm", ".update.lock"}
    return set(found.values())


def test_a_new_database_its_folder_and_its_backups_are_private():
    marketdim("backup", "copy.db", exits=1)
    assert "could read" not in marketdim("universe", "list").stderr
    marketdim("backup", "copy.db")
    assert (mode("home"), mode("copy.db"), modes_during_a_run()) == (0o700, 0o600, {0o600})


def test_they_are_private_before_anything_is_written(monkeypatch):
    connect, seen = sqlite3.dbapi2.connect, {}

    def watched(path, *arguments, **options):
        seen.setdefault(Path(path), mode(path))
        return connect(path, *arguments, **options)

    for module in (sqlite3, sqlite3.dbapi2):
        monkeypatch.setattr(module, "connect", watched)
    marketdim("universe", "list")
    marketdim("backup", "copy.db")
    assert list(seen.values()) == [0o600, 0o600]


def test_a_folder_that_exists_keeps_its_mode():
    Path("home").mkdir()
    Path("home").chmod(0o755)
    marketdim("universe", "list")
    assert (mode("home"), modes_during_a_run()) == (0o755, {0o600})


@pytest.mark.parametrize(("before", "after"), [(0o644, 0o600), (0o664, 0o660), (0o660, 0o660), (0o640, 0o640)])
def test_an_open_database_is_closed_to_all_but_a_group_that_was_let_in(before, after):
    marketdim("universe", "list")
    with closing(sqlite3.connect(DATABASE)) as older_process:
        older_process.execute("SELECT * FROM universes")
        for path in DATABASE.parent.iterdir():
            path.chmod(before)
        assert ("could read" in marketdim("universe", "list").stderr) == (before != after)
        assert modes_during_a_run() == {after}
    marketdim("backup", "copy.db")
    assert mode("copy.db") == 0o600


def test_a_group_that_was_chosen_can_still_read():
    groups = [12345] if os.geteuid() == 0 else [each for each in os.getgroups() if each != os.getegid()]
    if not groups:
        pytest.skip("needs a second group")
    marketdim("universe", "list")
    os.chown(DATABASE, -1, groups[0])
    DATABASE.chmod(0o644)
    marketdim("universe", "list")
    assert (mode(DATABASE), DATABASE.stat().st_gid) == (0o640, groups[0])
