import pytest

from app.api import cache
from tests.serving import client_for, stored_market


@pytest.fixture(scope="session", params=["sqlite", "postgresql"])
def market(request, tmp_path_factory):
    """The settings and database of `stored_market`, which tests only read."""
    url = request.getfixturevalue("postgres").new_database() if request.param == "postgresql" else ""
    with stored_market(tmp_path_factory.mktemp("market"), url) as stored:
        yield stored


@pytest.fixture(scope="session")
def client(market):
    return client_for(*market)


@pytest.fixture
def own_client(settings, database, no_autoencoder, monkeypatch):
    """On an empty database, with `mine` as the default universe. Each request sees all that is stored by then."""
    monkeypatch.setattr(cache, "CHECK_AFTER", 0)
    monkeypatch.setattr(cache, "TRUSTED_FOR", 0)
    return client_for(settings, database, "mine")
