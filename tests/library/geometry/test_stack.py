import numpy as np
import pytest
from scipy.spatial.distance import pdist

from marketdim.geometry.stack import Stack
from tests.reference.planted import planted


def stack_of(*tables):
    return Stack(list(tables), [table.shape[1] for table in tables])


@pytest.mark.parametrize("shape", [(60, 500), (60, 60), (60, 5), (300, 1), (1, 4), (2, 2)])
def test_scores_keep_every_distance_and_singular_value(shape):
    table = np.random.default_rng(0).normal(size=shape)
    stack = stack_of(table)
    assert stack.scores.shape == (1, shape[0], min(shape))
    np.testing.assert_allclose(pdist(stack.scores[0]), pdist(table), rtol=1e-9)
    for values in (stack.singular_values[0], np.linalg.norm(stack.scores[0], axis=0)):
        np.testing.assert_allclose(values, np.linalg.svd(table, compute_uv=False), rtol=1e-7)


@pytest.mark.parametrize("days, stocks", [(60, 500), (60, 3000), (100_000, 20)])
def test_rounding_noise_beyond_the_rank_is_zero(days, stocks):
    stack = stack_of(planted(3, 0, days, stocks))
    assert np.count_nonzero(stack.singular_values) == np.count_nonzero(stack.scores.any(axis=1)) == 3


def test_a_table_is_reduced_alike_in_any_company():
    tables = [planted(4, 1, stocks=stocks) for stocks in (7, 500, 60, 33)]
    together = stack_of(*tables)
    assert together.scores.shape == (4, 60, 60)
    for index, table in enumerate(tables):
        alone, padding = stack_of(table), (0, 60 - together.axes[index])
        assert np.array_equal(together.singular_values[index], np.pad(alone.singular_values[0], padding))
        assert np.array_equal(together.scores[index], np.pad(alone.scores[0], ((0, 0), padding)))


def test_singular_values_need_no_eigenvectors(monkeypatch):
    monkeypatch.delattr(np.linalg, "eigh")
    assert stack_of(np.diag([1.0, 2.0])).singular_values.tolist() == [[2.0, 1.0]]
