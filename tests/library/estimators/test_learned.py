import subprocess
import sys

import numpy as np
import pytest
from scipy.stats import ortho_group

import marketdim
from marketdim.estimators import Learned
from marketdim.geometry.stack import Stack
from marketdim.learned.network import WEIGHTS
from tests.reference import held_out
from tests.reference.measuring import PAPER, measure
from tests.reference.planted import TAILS, planted
from tests.reference.shapes import flat, sphere, swiss_roll

pytestmark = pytest.mark.filterwarnings("error")

SERIES = [series.name for series in Learned.series]


def known_miss(reason):
    return pytest.mark.xfail(reason=f"{reason}; see docs/learned.md", strict=True, raises=AssertionError)


def answer(points):
    return [*Learned().fit(points).values_.values()]


def shapeless(rows, columns):
    """A spectrum that fades with no gap, so that the answer hangs on every feature."""
    return np.tanh(np.random.default_rng(0).normal(size=(rows, columns))) ** 3 @ planted(3, 2, columns, columns)


@pytest.mark.parametrize(
    ("points", "dimension"),
    [
        (swiss_roll(1000)[0], 2),
        (sphere(300), 2),
        (flat(1, 20), 1),
        pytest.param(flat(7, 60), 7, marks=known_miss("60 points in a cube pass for its surface")),
        (flat(7, 500), 7),
        (flat(100, 600), 100),
        (flat(1, 50)[:, :1], 1),
        (np.indices((9, 9, 9)).reshape(3, -1).T, 3),
        (np.r_[flat(5, 300), [[1e7] * 5, [-1e3] * 5]], 5),
        (swiss_roll(100_000)[0], 2),
    ],
)
def test_it_finds_known_dimensions(points, dimension):
    value, low, high = answer(points)
    assert round(value) == dimension
    assert 1 <= low <= dimension <= high <= points.shape[1]


@pytest.mark.parametrize("tails", TAILS)
@pytest.mark.parametrize("factors", [2, 5, 10, 20])
def test_it_counts_factors_under_noise_as_large_as_the_signal(factors, tails, request):
    if (factors, tails) == (20, "Heavy days"):
        request.applymarker(known_miss("wild days hide the weakest of 20 factors"))
    found = [answer(planted(factors, 1, seed=seed, tails=tails))[0] for seed in range(5)]
    assert abs(np.median(found) - factors) <= max(1, factors / 10)


def test_the_interval_holds_about_four_in_five_on_families_that_it_never_saw():
    cases = [case for family in held_out.TUNING for rows in (60, 250) for case in held_out.tables(family, rows, 6)]
    _, low, high = np.transpose([answer(points) for points, _ in cases])
    truths = [dimension for _, dimension in cases]
    assert 0.7 <= np.mean((low <= truths) & (truths <= high)) <= 0.93


@pytest.mark.parametrize("shape", [(25, 40), (60, 200), (400, 30), (6000, 12)])
def test_only_the_shape_of_the_points_matters(shape):
    random, points = np.random.default_rng(1), shapeless(*shape)
    expected = answer(points)
    for changed in (
        points @ ortho_group.rvs(shape[1], random_state=random),
        points * 1e-20,
        points * 1e20,
        points + 100,
        random.permutation(points),
        random.permutation(points, axis=1),
        np.c_[points, np.ones(len(points))],
        np.r_[points, points[:9]],
    ):
        assert answer(changed) == pytest.approx(expected, abs=0.011)
    assert measure(points + 1, SERIES, PAPER) == pytest.approx(expected, abs=0.011)


def test_a_window_has_the_same_values_in_any_chunk():
    windows = [planted(1 + seed, 3, stocks=(200, 40, 5)[seed % 7 % 3], seed=seed) for seed in range(30)]
    together = Learned().measure(Stack(windows, [200] * 30))
    assert [Learned().measure(Stack([each], [200]))[0] for each in windows] == together


@pytest.mark.parametrize(
    ("points", "reason"),
    [
        (flat(2, 19), "needs 20 distinct points, and there are 19"),
        (np.tile(flat(2, 10), (9, 1)), "needs 20 distinct points, and there are 10"),
        (np.random.default_rng(0).normal(size=(60, 500)), "noise alone"),
        (flat(200, 600), "over 100 dimensions"),
        (np.eye(30), "over 100 dimensions"),
    ],
)
def test_outside_its_range_it_gives_a_reason_and_no_number(points, reason):
    fitted = Learned().fit(points)
    assert np.isnan([*fitted.values_.values()]).all()
    assert reason in fitted.reason_


def test_fewer_rows_than_dimensions_give_an_interval_that_says_so():
    _, low, high = answer(flat(60, 25))
    assert low < 60 < high
    assert high - low > 5


def test_it_is_a_default_of_estimate():
    window = planted(4, 1)
    assert marketdim.estimate(window)[SERIES].tolist() == answer(window)


def test_the_weights_are_a_small_file_of_numbers_that_needs_only_numpy():
    assert len(WEIGHTS.read_bytes()) < 2e6
    program = (
        "import sys, numpy; from marketdim.estimators import Learned;"
        "print(round(Learned().fit(numpy.random.default_rng(0).random((60, 4))).dimension_),"
        "*{'torch', 'scipy', 'sklearn', 'pandas'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["4"]
