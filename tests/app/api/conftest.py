import pytest

from app.api import cache
from tests.serving import client_for, stored_market


@pytest.fixture(scope="session")
def postgresql_market(postgres, tmp_path_factory):
    with stored_market(tmp_path_factory.mktemp("market"), postgres.new_database()) as stored:
        yield stored


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def market(request):
    """The settings and database of `stored_market`, which tests only read. Each kind is filled once."""
    return request.getfixturevalue(f"{request.param}_market")


@pytest.fixture(scope="module")
def client(market):
    return client_for(*market)


@pytest.fixture
def own_client(settings, database, no_autoencoder, monkeypatch):
    """On an empty database, with `mine` as the default universe. Each request sees all that is stored by then."""
    monkeypatch.setattr(cache, "CHECK_AFTER", 0)
    monkeypatch.setattr(cache, "TRUSTED_FOR", 0)
    return client_for(settings, database, "mine")
