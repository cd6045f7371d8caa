import gc
import os
from contextlib import closing

import pytest
from hypothesis import settings as hypothesis_settings

from app.settings import load_settings
from app.storage.database import open_database
from marketdim.registry import ESTIMATORS
from tests.fake_yahoo import FakeYahoo
from tests.feed import Feed
from tests.following import Reader
from tests.markets import made_up_prices
from tests.migrating import upgrade_from_memory
from tests.postgres import Postgres

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


def pytest_collection_finish():
    """Otherwise the collector walks the libraries' objects again and again."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(autouse=True)
def _quick_migrations(monkeypatch):
    monkeypatch.setattr("migrations.upgrade.upgrade", upgrade_from_memory)


@pytest.fixture(autouse=True)
def _own_home(monkeypatch, tmp_path):
    """No test reads the developer's settings or .env, or reaches beyond this machine."""
    for name in list(os.environ):
        if name.startswith("MARKETDIM_") and name != "MARKETDIM_TEST_DATA":
            monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MARKETDIM_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("MARKETDIM_MEMBERS_URL", "http://127.0.0.1:9/members.csv")
    for name in ("http_proxy", "https_proxy", "all_proxy"):
        monkeypatch.setenv(name, "http://127.0.0.1:9")
    monkeypatch.setenv("no_proxy", "127.0.0.1,localhost")


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def settings(request, monkeypatch):
    """On an empty database of each kind, which commands and child processes use too."""
    if request.param == "postgresql":
        monkeypatch.setenv("MARKETDIM_DATABASE_URL", request.getfixturevalue("postgres").new_database())
    return load_settings()


@pytest.fixture
def database(settings):
    with closing(open_database(settings)) as opened:
        yield opened


@pytest.fixture
def no_autoencoder(monkeypatch):
    """Spares runs in this process the seconds that a worker takes to import torch."""
    monkeypatch.delitem(ESTIMATORS, "autoencoder")


@pytest.fixture
def yahoo(tmp_path, monkeypatch):
    """The stand-in, to which this process and its children send all outside traffic."""
    with FakeYahoo(tmp_path) as stand_in:
        for name, value in stand_in.environment().items():
            monkeypatch.setenv(name, value)
        monkeypatch.setenv("MARKETDIM_YAHOO_RATE", "5000")
        yield stand_in


@pytest.fixture
def feed(yahoo, monkeypatch, no_autoencoder):
    return Feed(yahoo, made_up_prices(days=110, stocks=20), monkeypatch)


@pytest.fixture
def reader(yahoo, monkeypatch, no_autoencoder):
    return Reader(yahoo, monkeypatch)
