import numpy as np
import pytest

from marketdim.errors import MarketdimError
from marketdim.forecasting.walk import walk_forward
from tests.reference.shapes import henon, mackey_glass, quadratic, random_walk

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def walked(series, horizon=1, others=None):
    return walk_forward(series, np.empty((len(series), 0)) if others is None else others, horizon)


def forecasters(walk):
    return {fit.choice.forecaster for fit in walk.fits}


@pytest.mark.parametrize(("draw", "known"), [(henon, 1.22), (mackey_glass, 2.1)])
def test_chaos_is_forecast_with_a_fifth_of_the_linear_error(draw, known):
    walk = walked(draw(1500))
    errors, design = walk.rmse(), walk.fits[-1].choice.design
    assert errors["model"] < errors["linear"] / 5
    assert design.correlation_dimension == pytest.approx(known, abs=0.15)
    assert design.dimension == np.ceil(known)
    assert design.dimension <= design.lags <= 2 * design.dimension + 1
    best = min(design.errors_by_dimension.values())
    close = [size for size, error in design.errors_by_dimension.items() if 0.95 * error <= best]
    assert design.a_posteriori_dimension == min(close)


def test_the_noisy_quadratic_series_is_forecast_better_than_linearly():
    series = quadratic(1500, seed=3)
    walk = walked(series)
    origins, errors = walk.origins[:-1], walk.rmse()
    noise = walk.outcomes - (series[origins] ** 2 - 0.9 * series[origins - 2])
    assert noise.std() < errors["model"] < errors["linear"]


@pytest.mark.parametrize(("seed", "horizon"), [(0, 1), (1, 1), (2, 5)])
def test_random_walks_show_no_skill(seed, horizon):
    walk = walked(random_walk(600, seed), horizon)
    errors, signs = walk.rmse(), walk.signs()["chain"]
    assert min(errors.values()) > 0.97 * errors["no_change"]
    assert forecasters(walk) == {"no_change"}
    assert signs.low < 0.5


@pytest.mark.parametrize("horizon", [1, 4])
def test_changing_or_dropping_what_follows_an_origin_leaves_its_forecast(horizon):
    random = np.random.default_rng(0)
    target = 5 + henon(380)
    others = np.c_[np.exp(random_walk(380) / 10), np.where(random.random(380) < 0.1, np.nan, random.normal(size=380))]
    walk = walked(target, horizon, others)
    origin = walk.fits[-1].origin  # the fit that comes closest to the changed rows
    kept = walk.origins <= origin
    cut = walked(target[: origin + 1], horizon, others[: origin + 1])
    target[origin + 1 :], others[origin + 1 :] = -1e4 * random.random(379 - origin), [-7, np.nan]
    changed = walked(target, horizon, others)
    assert changed.fits == cut.fits[-len(walk.fits) :] == walk.fits
    for name, forecasts in walk.forecasts.items():
        np.testing.assert_array_equal(changed.forecasts[name][kept], forecasts[kept])
        np.testing.assert_allclose(cut.forecasts[name][-kept.sum() :], forecasts[kept], rtol=1e-7)


def test_a_linear_process_is_left_to_the_linear_model():
    series = np.sin(np.arange(300) / 3) + np.arange(300) / 50
    walk = walked(series, 3)
    assert forecasters(walk) == {"linear"}
    np.testing.assert_allclose(walk.forecasts["model"][:-3], series[walk.origins[:-3] + 3], atol=1e-6)


def test_a_leading_column_is_found_among_many_despite_a_gap_at_its_start():
    others = np.random.default_rng(0).normal(size=(200, 30))
    target = np.r_[0, others[:-1, 17].cumsum()]
    others[0, 17] = others[:, 3] = np.nan
    walk = walked(target, others=others)
    assert 17 in walk.fits[-1].others
    assert walk.rmse()["model"] < 1e-6


def test_the_chain_uses_another_column_where_no_line_can():
    driver = np.random.default_rng(0).uniform(-1, 1, 401)
    walk = walked(driver[:-1] ** 2, others=driver[1:, None])
    assert walk.fits[-1].choice.design.inputs != "lags"
    assert walk.rmse()["model"] < walk.rmse()["linear"] / 2


def test_growth_is_modelled_in_logarithms_and_survives_a_fall_below_zero():
    prices = np.exp(np.arange(200) / 30 + random_walk(200) / 50)
    prices[190] = -1
    walk = walked(prices)
    assert walk.fits[0].in_logs
    assert all(np.isfinite(each).all() for each in walk.forecasts.values())


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_the_unit_does_not_matter(scale):
    errors = walked(henon(150) * scale).rmse()
    assert 0 < errors["model"] < errors["linear"] / 5


@pytest.mark.parametrize("series", [np.arange(200) > 190, np.arange(200) == 30, np.arange(200) % 3, np.arange(200)])
def test_steps_spikes_cycles_and_lines_do_no_worse_than_no_change(series):
    errors = walked(series.astype(float)).rmse()
    assert errors["model"] <= errors["no_change"]


@pytest.mark.parametrize(("horizon", "needed"), [(1, 80), (20, 194)])
def test_the_shortest_series_is_the_one_that_the_message_names(horizon, needed):
    assert len(walked(random_walk(needed), horizon).outcomes) == 20
    with pytest.raises(MarketdimError, match=f"too short.* needs {needed} values, and it has {needed - 1}"):
        walked(random_walk(needed - 1), horizon)
