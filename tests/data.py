"""The real data, for tests: they skip where it is absent."""

import pytest

from tests.reference.real_data import DATA


def data_file(name):
    if not (DATA / name).exists():
        pytest.skip(f"needs the real data file {name}; set MARKETDIM_TEST_DATA to its folder")
    return DATA / name
