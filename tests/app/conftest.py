import pytest

from tests.serving import stored_market


@pytest.fixture(scope="session")
def sqlite_market(tmp_path_factory):
    with stored_market(tmp_path_factory.mktemp("market")) as stored:
        yield stored
