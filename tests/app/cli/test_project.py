import io
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.manifold import trustworthiness

from app.cli import main
from tests.reference.shapes import swiss_roll

ROLL = swiss_roll(1000)[0]


def project(*arguments):
    np.savetxt("roll.csv", ROLL, delimiter=",")
    return CliRunner().invoke(main, ["project", "roll.csv", *arguments])


def test_it_estimates_the_dimension_prints_the_rows_in_order_and_reports_their_quality():
    result = project()
    table = pd.read_csv(io.StringIO(result.stdout))
    assert list(table) == ["x1", "x2"]
    assert "using --dim 2" in result.stderr
    reported = [float(each) for each in re.search(r"worthiness (.+), continuity (\S+)", result.stderr).groups()]
    expected = trustworthiness(ROLL, table, n_neighbors=10), trustworthiness(table, ROLL, n_neighbors=10)
    assert reported == pytest.approx(expected, abs=1e-4)
    assert min(reported) > 0.98


@pytest.mark.parametrize("dim", [1, 3])
def test_it_writes_a_file_and_a_chart(dim):
    result = project("--method", "pca", "--dim", str(dim), "-o", "map.parquet", "--plot", "map.svg")
    assert (result.exit_code, result.stdout) == (0, "")
    assert pd.read_parquet("map.parquet").shape == (1000, dim)
    assert "roll.csv by pca" in Path("map.svg").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--dim", "4"], "number of columns, 3"),
        (["--plot", "map.txt"], "must end in"),
        (["-o", "no/map.csv"], "folder"),
    ],
)
def test_a_refusal_names_its_cause_and_prints_no_rows(arguments, message):
    result = project(*arguments)
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr
