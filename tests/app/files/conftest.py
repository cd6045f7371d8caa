import numpy as np
import pandas as pd
import pytest

from marketdim.wording import AS_FLAGS


@pytest.fixture
def prices():
    """Thirty days of four stocks, with tickers that libraries like to misread and prices on both sides of 1,000."""
    steps = np.random.default_rng(1).normal(0, 0.02, (30, 4))
    days = pd.bdate_range("2024-01-02", periods=30, name="Date")
    return pd.DataFrame([12, 150, 990, 40] * np.exp(steps.cumsum(axis=0)), days, ["BRK.B", "LOW", "NA", "TRUE"]).round(
        2
    )


@pytest.fixture
def write(tmp_path):
    def write(text, name="table.csv", encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode(encoding))
        return path

    return write


@pytest.fixture(autouse=True)
def _as_on_the_command_line():
    outside = AS_FLAGS.set(True)
    yield
    AS_FLAGS.reset(outside)
