from contextlib import ExitStack, closing

import psycopg
import pytest

from app.settings import load_settings
from app.storage import locks
from app.storage.database import open_database
from tests.markets import exported, import_prices, made_up_prices, marketdim, wait_for

pytestmark = pytest.mark.usefixtures("no_autoencoder")


@pytest.mark.parametrize(("idle_sessions", "in_turn"), [(1, 0), (3, 0), (2, 1), (3, 1), (6, 1)])
def test_transaction_mode_is_refused_before_anything_is_written(postgres, monkeypatch, idle_sessions, in_turn):
    with postgres.pooled(pool_mode="transaction", server_round_robin=in_turn, default_pool_size=idle_sessions) as url:
        with ExitStack() as others:
            for _ in range(idle_sessions):
                others.enter_context(psycopg.connect(url)).execute("SELECT 1")
        monkeypatch.setenv("MARKETDIM_DATABASE_URL", url)
        for command in (["update"], ["scheduler"], ["serve", "--port", "0"]):
            assert "set pool_mode = session" in marketdim(*command, exits=1).stderr
        with psycopg.connect(url) as connection:
            assert connection.execute("SELECT * FROM pg_tables WHERE schemaname = 'public'").fetchall() == []


def test_statement_mode_is_refused(postgres, monkeypatch):
    with postgres.pooled(pool_mode="statement") as url:
        monkeypatch.setenv("MARKETDIM_DATABASE_URL", url)
        assert "statement pooling mode" in marketdim("status", exits=1).stderr


def test_session_mode_works_and_gives_the_lock_to_one_run_at_a_time(postgres, monkeypatch):
    def is_free():
        with psycopg.connect(url) as other:
            return other.execute("SELECT pg_try_advisory_xact_lock(%s)", [locks.RUN.key]).fetchone()[0]

    with postgres.pooled(pool_mode="session") as url:
        monkeypatch.setenv("MARKETDIM_DATABASE_URL", url)
        import_prices(made_up_prices(days=70))
        assert len(exported()) == 10
        with closing(open_database(load_settings())) as database:
            with database.exclusive():
                assert not is_free()
            assert wait_for(is_free)
