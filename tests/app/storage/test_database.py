import resource
import signal
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from app.settings import load_settings
from app.storage import database as database_module
from app.storage import locks
from app.storage.database import DisconnectedError, open_database
from app.storage.schema import metadata
from app.storage.universes import add_price_set, add_universe, all_universes
from marketdim.method import Method
from migrations import HEAD
from migrations.upgrade import known_versions
from tests.markets import MARKETDIM, exported, import_prices, made_up_prices, marketdim, wait_for
from tests.postgres import PASSWORD

pytestmark = pytest.mark.usefixtures("no_autoencoder")


def test_the_migrations_build_the_schema(database):
    assert known_versions()[0] == HEAD
    with database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []
        assert [(each.name, each.method) for each in all_universes(connection)] == [("sp500", Method(kind="market"))]


def test_processes_that_start_at_once_migrate_once(settings):
    processes = [subprocess.Popen([MARKETDIM, "universe", "list"], stdout=subprocess.PIPE) for _ in range(4)]
    assert [each.communicate()[0].count(b"sp500") for each in processes] == [1] * 4


def test_a_database_from_a_newer_release_is_refused_untouched(database):
    with database.write() as connection:
        connection.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    database.close()
    before = database.path and database.path.read_bytes()
    assert "newer release" in marketdim("status", exits=1).stderr
    assert before == (database.path and database.path.read_bytes())


def test_a_failed_transaction_leaves_nothing(database):
    with pytest.raises(ZeroDivisionError), database.write() as connection:
        add_universe(connection, "half", add_price_set(connection, "files"), Method())
        raise ZeroDivisionError
    with database.read() as connection:
        assert len(all_universes(connection)) == 1


def test_the_run_lock_shows_while_it_is_held(database):
    def is_held():
        with database.read() as connection:
            return locks.is_held(connection, locks.RUN)

    with database.exclusive():
        assert is_held()
    assert wait_for(lambda: not is_held())


def test_a_locked_database_is_a_clear_error(monkeypatch):
    monkeypatch.setattr(database_module, "BUSY_SECONDS", 0.1)
    with closing(sqlite3.connect(open_database(load_settings()).path)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert "locked. Another program" in import_prices(made_up_prices(), exits=1).stderr


def test_a_full_disk_is_a_clear_error_and_the_next_run_finishes():
    def little_room():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))

    made_up_prices(days=360, stocks=40).to_parquet("prices.parquet")
    command = [MARKETDIM, "import", "prices.parquet", "--universe", "mine"]
    result = subprocess.run(command, preexec_fn=little_room, capture_output=True, text=True)
    assert (result.returncode, "Traceback" in result.stderr) == (1, False)
    assert "disk full" in result.stderr
    marketdim("update", "--universe", "mine")
    assert len(exported()) == 300


def test_a_file_that_is_no_database_is_left_alone(monkeypatch):
    Path("notes.db").write_text("my notes, " * 200)
    monkeypatch.setenv("MARKETDIM_DATABASE_URL", "sqlite:///notes.db")
    assert "not a database" in marketdim("status", exits=1).stderr
    assert Path("notes.db").read_text() == "my notes, " * 200


def test_a_backup_taken_during_a_write_opens_whole(monkeypatch):
    import_prices(made_up_prices())
    table = exported()
    with open_database(load_settings()).write() as connection:
        connection.execute(sa.text("DELETE FROM publications"))
        marketdim("backup", "copy.db")
    assert "exists already" in marketdim("backup", "copy.db", exits=1).stderr
    monkeypatch.setenv("MARKETDIM_DATABASE_URL", "sqlite:///copy.db")
    assert exported().equals(table)


def test_a_password_with_at_and_percent_works_as_typed(postgres, monkeypatch):
    name = postgres.new_database().rpartition("/")[2]
    monkeypatch.setenv("MARKETDIM_DATABASE_URL", f"postgresql://marketdim:{PASSWORD}@127.0.0.1:{postgres.port}/{name}")
    assert "sp500" in marketdim("universe", "list").stdout


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("postgres://marketdim:hunter2@127.0.0.1:{port}/postgres", "authentication failed"),
        ("postgres://marketdim:hunter2@127.0.0.1:port/postgres", "must be"),
        ("mysql://marketdim:hunter2@127.0.0.1/x", "must be"),
    ],
)
def test_a_wrong_address_is_an_error_without_the_password(postgres, monkeypatch, address, cause):
    monkeypatch.setenv("MARKETDIM_DATABASE_URL", address.format(port=postgres.port))
    error = marketdim("update", exits=1).stderr
    assert cause in error
    assert "hunter2" not in error


@pytest.mark.parametrize("settings", ["postgresql"], indirect=True)
def test_a_run_that_lost_its_lock_cannot_write(database, postgres):
    with database.exclusive() as locked:
        postgres.restart()
        for _ in range(2):
            with pytest.raises(DisconnectedError), locked.write() as connection:
                add_universe(connection, "late", add_price_set(connection, "files"), Method())
    with database.read() as connection:
        assert len(all_universes(connection)) == 1


def test_a_backup_of_a_mistyped_home_is_refused():
    assert "no database at" in marketdim("backup", "copy.db", exits=1).stderr
    assert list(Path().iterdir()) == []
