import numpy as np
import pytest
import torch

from marketdim.learned.features import Features
from marketdim.learned.network import answers, logits, shipped_weights
from marketdim.learned.training import shapes
from marketdim.learned.training.__main__ import main
from marketdim.learned.training.draws import Draws
from marketdim.learned.training.examples import simulated
from marketdim.learned.training.tables import market


@pytest.fixture(scope="module")
def unseen():
    features, dimensions = simulated(1, range(25))
    return Features(*(each.astype(np.float32) for each in features)), dimensions


def error(weights, features, dimensions):
    return np.nanmean(np.abs(np.log(answers(weights, features)[:, 0] / dimensions)))


def test_the_command_learns_and_one_seed_gives_one_model(tmp_path, unseen):
    models = []
    for epochs in (1, 30, 30):
        main([str(tmp_path / "weights.npz"), "--lots", "25", "--epochs", str(epochs), "--keep", str(tmp_path)])
        models.append(dict(np.load(tmp_path / "weights.npz", allow_pickle=False)))
    assert error(models[1], *unseen) < 0.7 * error(models[0], *unseen)
    np.testing.assert_equal(models[1], models[2])
    assert {name: it.shape for name, it in models[1].items()} == {n: it.shape for n, it in shipped_weights().items()}


def test_a_seed_settles_the_simulations():
    np.testing.assert_equal(simulated(3, range(2)), simulated(3, range(2)))


def test_the_shipped_weights_fit_these_features(unseen):
    assert error(shipped_weights(), *unseen) < 0.25


def test_numpy_and_torch_agree(unseen):
    weights = {name: torch.from_numpy(each) for name, each in shipped_weights().items()}
    theirs = logits(weights, Features(*map(torch.from_numpy, unseen[0])), torch)
    np.testing.assert_allclose(logits(shipped_weights(), unseen[0]), theirs, atol=2e-3, rtol=1e-4)


def test_simulated_manifolds_have_the_dimension_that_they_claim():
    """Where points are dense, the offsets to a few neighbours span the tangent space and little more."""
    found = []
    for seed in range(40):
        points = shapes.manifold(Draws(np.random.PCG64(seed)), 6000, dimension := 1 + seed % 2)
        offsets = points - points[:15, None]
        nearest = np.square(offsets).sum(axis=2).argsort(axis=1)[:, :9, None]
        lengths = np.linalg.svd(np.take_along_axis(offsets, nearest, axis=1), compute_uv=False)
        found.append(np.median((lengths > 0.15 * lengths[:, :1]).sum(axis=1)) == dimension)
    assert np.mean(found) >= 0.9


def test_simulated_markets_have_heavy_tails_and_clustered_volatility():
    indices = [market(Draws(np.random.PCG64(seed)), 1000, 3, 40).std(axis=1) for seed in range(30)]
    memory = [np.corrcoef(each[1:], each[:-1])[0, 1] for each in indices]
    assert min(memory) < 0.05 and max(memory) > 0.5
    assert max(each.max() / np.median(each) for each in indices) > 10
