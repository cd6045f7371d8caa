import pytest

from tests.workers import stand_in
from tests.workers.processes import SITE


@pytest.fixture
def stand_ins(monkeypatch, tmp_path):
    """The stand-in estimators, in this process and in those that it starts."""
    monkeypatch.setenv("STAND_IN_FOLDER", str(tmp_path))
    monkeypatch.syspath_prepend(SITE)
    stand_in.install(monkeypatch.setitem)
