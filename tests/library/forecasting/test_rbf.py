import numpy as np
import pytest

from marketdim.forecasting import chain, rbf
from marketdim.forecasting.indicators import lagged
from marketdim.forecasting.scores import rmse
from tests.reference.shapes import henon, mackey_glass


@pytest.mark.parametrize("exponent", [2, 3, 4])
def test_a_network_is_its_formula_and_learns_a_smooth_surface(exponent):
    inputs = np.random.default_rng(0).uniform(-2, 2, (700, 2))
    outcomes = np.sin(2 * inputs[:, 0]) * inputs[:, 1]
    network = rbf.fit(inputs[:600], outcomes[:600], exponents=[exponent])
    apart = np.linalg.norm(inputs[600:, None] - network.centres, axis=2)
    plain = np.exp(-((apart / (network.multiple * network.spreads)) ** exponent)) @ network.weights + network.bias
    np.testing.assert_allclose(network(inputs[600:]), plain, atol=1e-6)
    assert rmse(plain - outcomes[600:]) < 0.05 * outcomes.std()


def test_a_rougher_function_gets_narrower_kernels():
    inputs = np.random.default_rng(0).uniform(-1, 1, (600, 1))
    smooth, rough = (rbf.fit(inputs, np.sin(speed * inputs[:, 0]), exponents=[2]) for speed in (1, 80))
    assert rough.multiple < smooth.multiple


def test_noise_is_not_learnt():
    random = np.random.default_rng(0)
    network = rbf.fit(random.normal(size=(800, 3)), random.normal(size=800))
    assert network(random.normal(size=(500, 3))).std() < 0.25


def test_inputs_that_are_all_alike_give_the_mean():
    assert rbf.fit(np.ones((40, 2)), np.arange(40.0))(np.zeros((1, 2))) == pytest.approx(19.5)


def error_over_linear(series, lags, fit):
    inputs, outcomes = lagged(series, lags)[lags:-1], series[lags + 1 :]
    table = np.c_[inputs, np.ones(len(inputs))]
    linear = table[1000:] @ np.linalg.lstsq(table[:1000], outcomes[:1000])[0]
    return rmse(fit(inputs[:1000], outcomes[:1000])(inputs[1000:]) - outcomes[1000:]) / rmse(linear - outcomes[1000:])


@pytest.mark.parametrize(("draw", "lags"), [(henon, 2), (mackey_glass, 6)])
def test_a_plain_network_on_lags_has_a_twentieth_of_the_linear_error(draw, lags):
    assert error_over_linear(draw(1500), lags, rbf.fit) < 1 / 20


def test_a_chain_that_cca_reduces_from_five_lags_to_two_still_forecasts_the_henon_map():
    assert error_over_linear(henon(1500), 5, lambda inputs, outcomes: chain.fit(inputs, outcomes, 2)) < 1 / 5
