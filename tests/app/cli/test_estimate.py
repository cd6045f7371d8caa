import json

import numpy as np
import pytest
from click.testing import CliRunner

from app.cli import main
from marketdim.registry import table_series
from tests.reference.planted import planted
from tests.reference.shapes import sphere


@pytest.fixture
def run(tmp_path):
    def run(points, *options, header=""):
        np.savetxt(tmp_path / "points.csv", points, delimiter=",", header=header, comments="")
        return CliRunner().invoke(main, ["estimate", str(tmp_path / "points.csv"), *map(str, options)])

    return run


def test_it_prints_every_table_series(run):
    result = run(planted(3, 0.01, stocks=80))
    values = json.loads(result.stdout)
    assert list(values) == [*table_series(), "distance_concentration"]
    assert "fast_dimension" not in values
    assert values["pca_share"] == values["signal_factors"] == 3
    assert [name for name, value in values.items() if value is None] == ["volatility"]
    assert "volatility is null: it assumes that rows are daily returns" in result.stderr


def test_volatility_is_given_when_asked_for(run):
    returns = planted(1, 1, stocks=1)
    values = json.loads(run(returns, "--series", "volatility").stdout)
    assert values["volatility"] == pytest.approx(returns.std(ddof=1) * 252**0.5, rel=1e-5)


def test_a_header_changes_nothing(run):
    with_header, without = (run(sphere(200), "--series", "twonn,pca_share", header=it).stdout for it in ("x,y,z", ""))
    assert with_header == without
    assert list(json.loads(without)) == ["twonn", "pca_share", "distance_concentration"]


@pytest.mark.parametrize(("options", "count"), [((), 2), (("--preset", "paper"), 1), (("--standardize",), 3)])
def test_centring_and_standardizing(run, options, count):
    points = np.column_stack([sphere(300) * [1, 1, 0.001] + 100, np.full(300, 0.1)])
    assert json.loads(run(points, "--series", "pca_variance", *options).stdout)["pca_variance"] == count


def test_an_undefined_value_is_null_with_its_reason(run):
    result = run(sphere(8), "--series", "mle")
    assert (result.exit_code, json.loads(result.stdout)["mle"]) == (0, None)
    assert "mle is null: 20 neighbours need 21 distinct points, and there are 8." in result.stderr


def test_an_isomap_count_above_the_number_of_columns_is_given_only_when_asked_for(run):
    unasked, asked = run(sphere(200)), run(sphere(200), "--series", "isomap_cumulative")
    assert json.loads(unasked.stdout)["isomap_cumulative"] is None
    assert "isomap_cumulative is null: the graph's detours" in unasked.stderr
    assert json.loads(asked.stdout)["isomap_cumulative"] > 3


@pytest.mark.parametrize(
    ("points", "options", "message"),
    [
        (np.full((30, 3), 0.1), (), "The table is constant"),
        (np.full((30, 3), 0.1), ("--preset", "paper"), "The table is constant"),
        (sphere(1), (), "at least 2 rows"),
        (sphere(30) * 1e200, (), "rescale the table"),
        (sphere(30), ("--series", "pca"), "Unknown series 'pca'"),
        (sphere(30), ("--plot", "chart.txt"), "must end in .png"),
        (sphere(30), ("--plot", "no/such/chart.png"), "does not exist"),
    ],
)
def test_bad_input_is_named(run, points, options, message):
    result = run(points, *options)
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr


def test_the_chart_shows_the_printed_values(run, tmp_path):
    series = "pca_variance,isomap_share,correlation_dimension,twonn,box_counting"
    values = json.loads(run(sphere(1000)[:, :2], "--series", series, "--plot", tmp_path / "chart.svg").stdout)
    chart = (tmp_path / "chart.svg").read_text("utf-8")
    assert f"share: {values['isomap_share']} " in chart
    for name in ("correlation_dimension", "twonn", "box_counting"):
        assert f"fitted range: dimension {values[name]:.2f}" in chart
    assert "mathdefault" not in chart


def test_a_chart_of_two_points_leaves_out_what_is_undefined(run, tmp_path):
    run(sphere(2), "--series", "pca_share,isomap_share,twonn", "--plot", tmp_path / "chart.svg")
    chart = (tmp_path / "chart.svg").read_text("utf-8")
    assert [title in chart for title in ("PCA", "Isomap", "TwoNN")] == [True, False, False]
