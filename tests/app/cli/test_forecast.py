import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from app.cli import main
from tests.reference.shapes import henon, random_walk


def forecast(table, *arguments):
    pd.DataFrame(table).to_csv("series.csv", index=False)
    return CliRunner().invoke(main, ["forecast", "series.csv", *arguments])


def test_the_scores_follow_from_the_written_forecasts_of_a_file_that_runs_backwards():
    days, values = pd.bdate_range("2020-01-01", periods=200).strftime("%Y-%m-%d"), henon(202)
    table = pd.DataFrame({"date": days, "other": random_walk(200), "x": values[:200]})
    result = forecast(table[::-1], "--column", "x", "--horizon", "2", "-o", "out.csv", "--plot", "out.svg")
    report, written = json.loads(result.stdout), pd.read_csv("out.csv", index_col="date")
    known, series = written.dropna(), table.set_index("date")["x"]
    assert known["actual"].tolist() == pytest.approx(series[known["target_date"]].tolist())
    assert known["target_date"].tolist() == written.index[2:].tolist()
    assert written["no_change"].tolist() == pytest.approx(series[written.index].tolist())
    for name in ("model", "no_change", "linear", "chain"):
        assert report["rmse"][name] == pytest.approx(np.sqrt(np.mean((known[name] - known["actual"]) ** 2)), rel=1e-5)
    assert report["forecaster"] == "chain"
    assert report["forecast"]["origin"] == days[-1]
    assert report["forecast"]["value"] == pytest.approx(values[-1], abs=0.05)
    assert report["correct_signs"]["model"]["low"] > 0.8
    assert "2 ahead" in Path("out.svg").read_text()


def test_it_says_when_it_falls_back_on_a_baseline():
    result = forecast({"x": random_walk(200)}, "-o", "out.json", "--plot", "out.png")
    report = json.loads(result.stdout)
    assert report["forecaster"] == "no_change"
    assert 'the forecast is "no change"' in result.stderr
    assert report["forecast"]["value"] == report["forecast"]["last"]
    written = pd.read_json("out.json").set_index("row")
    assert written.index[-1] == 200
    assert all(row["model"] == row[row["forecaster"]] for _, row in written.iterrows())


@pytest.mark.parametrize(
    ("values", "arguments", "message"),
    [
        (random_walk(30), [], "too short"),
        (np.full(200, 4.5), [], "constant, at 4.5"),
        (["up", "down"] * 100, [], "of numbers"),
        (random_walk(200), ["--column", "y"], "column 'y'"),
        (random_walk(200), ["--horizon", "501"], "between 1 and 500"),
    ],
)
def test_a_series_that_cannot_be_forecast_gets_its_cause(values, arguments, message):
    result = forecast({"x": values}, *arguments)
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr
