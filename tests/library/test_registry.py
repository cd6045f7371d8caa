import math

import numpy as np
import pytest

from marketdim.errors import MarketdimError
from marketdim.geometry.stack import Stack
from marketdim.geometry.table import stack_of
from marketdim.method import Method
from marketdim.registry import ESTIMATORS, estimators_for, nightly_series, parse_series
from tests.reference.manual import DOCS, catalogue
from tests.reference.measuring import run_estimator
from tests.reference.planted import planted

PUBLISHING = [name for name, estimator in ESTIMATORS.items() if estimator.series]


def assert_well_formed(name, estimate):
    assert list(estimate.values) == [series.name for series in ESTIMATORS[name].series]
    for series, value in zip(ESTIMATORS[name].series, estimate.values.values(), strict=True):
        if value is None:
            assert estimate.reason
        else:
            assert type(value) is (int if series.is_count else float)
            assert math.isfinite(value)
            assert value >= 0 or series.name == "mean_correlation"


@pytest.mark.parametrize("name", [name for name in PUBLISHING if not ESTIMATORS[name].trains])
def test_a_table_has_the_same_values_in_any_stack(name):
    doubled = np.tile(planted(4, 1, days=30), (2, 1))
    few = np.tile(planted(2, 1, days=5), (12, 1))
    pieces = planted(3, 0.1) + np.repeat([[-1], [1]], 30, axis=0)
    tables = [planted(3, 0.5), pieces, planted(9, 1, stocks=7), doubled, few, planted(2, 0, stocks=80)]
    together = run_estimator(name, Stack(tables, [600] * len(tables)), Method())
    for table, estimate in zip(tables, together, strict=True):
        [alone] = run_estimator(name, Stack([table], [600]), Method())
        assert_well_formed(name, estimate)
        assert estimate.values == alone.values
        np.testing.assert_array_equal(estimate.spectrum, alone.spectrum)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(60))
def test_awkward_tables_give_numbers_or_reasons(seed):
    random = np.random.default_rng(seed)
    rows, columns = random.choice([2, 3, 11, 21, 22, 60, 320]), random.choice([1, 2, 5, 70])
    points = random.standard_cauchy((rows, columns)) if seed % 2 else random.integers(3, size=(rows, columns)) * 0.1
    points[0, 0] = 7
    method = Method.of(preset=random.choice(["default", "paper"]), standardize=seed % 3 == 0, steps=2)
    stack = stack_of(points * 10.0 ** random.integers(-20, 20), method)
    for name in PUBLISHING:
        assert_well_formed(name, run_estimator(name, stack, method)[0])


def test_series_are_chosen_by_name():
    assert parse_series("mle, top_share,mle") == ("mle", "top_share")
    assert estimators_for(["top_share", "effective_rank", "mle"]) == ("mle", "concentration")
    assert "box_counting" not in nightly_series()
    with pytest.raises(MarketdimError, match=r"Unknown series 'pca'\. Choose from: pca_share"):
        parse_series("pca")


def test_the_manual_lists_every_series():
    assert catalogue() in (DOCS / "methods.md").read_text("utf-8")
