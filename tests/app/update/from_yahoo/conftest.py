import pytest


@pytest.fixture
def mine(feed):
    """Backfilled to row 80."""
    feed.add_universe().night(80)
    return feed
