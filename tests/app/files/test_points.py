import logging

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from app.files.options import ReadOptions
from app.files.points import read_points
from marketdim.errors import MarketdimError
from tests.data import data_file

POINTS = np.random.default_rng(0).normal(size=(12, 3))
NAMED = pd.DataFrame(POINTS, columns=["x", "y", "z"])


def read(path, **options):
    return read_points(path, ReadOptions(**options))


WAYS = {
    "named.csv": lambda path: NAMED.to_csv(path, index=False),
    "row numbers.csv": NAMED.to_csv,
    "bare.csv.gz": lambda path: NAMED.to_csv(path, index=False, header=False),
    "counted header.csv": lambda path: pd.DataFrame(POINTS).to_csv(path, index=False),
    "counted both ways.csv": pd.DataFrame(POINTS).to_csv,
    "years.csv": lambda path: NAMED.set_axis([2019, 2020, 2021], axis=1).rename(index="p{}".format).to_csv(path),
    "numpy.txt": lambda path: np.savetxt(path, POINTS),
    "numpy's header.csv": lambda path: np.savetxt(path, POINTS, delimiter=",", header="x,y,z"),
    "german.csv": lambda path: NAMED.to_csv(path, index=False, header=False, sep=";", decimal=","),
    "labels.csv": lambda path: NAMED.assign(kind="NA x", date="2024-01-02").to_csv(path, index=False),
    "R.txt": lambda path: NAMED.rename(index="p{}".format).to_csv(path, sep="\t", index_label=False),
    "total.csv": lambda path: pd.concat([NAMED, NAMED.sum().to_frame("Total").T]).to_csv(path),
    "named.parquet": NAMED.set_axis(np.arange(12) ** 2).to_parquet,
    "named.xlsx": NAMED.to_excel,
}


@pytest.mark.parametrize("name", WAYS)
def test_ways_of_saving(tmp_path, name):
    WAYS[name](tmp_path / name)
    np.testing.assert_allclose(read(tmp_path / name).values, POINTS, rtol=1e-14)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(
    values=arrays(float, array_shapes(min_dims=2, max_dims=2, max_side=5), elements=st.floats(-1e300, 1e300)),
    header=st.booleans(),
    separator=st.sampled_from(",\t|"),
)
def test_every_number_comes_back_exactly(tmp_path_factory, values, header, separator):
    path = tmp_path_factory.getbasetemp() / "points.csv"
    pd.DataFrame(values).add_prefix("x").to_csv(path, index=False, header=header, sep=separator)
    np.testing.assert_array_equal(read(path).values, values)


def test_names_and_labels(write, caplog):
    with caplog.at_level(logging.INFO):
        assert read(write("kind,x,day,y\na,1,2024-01-02,2\nb,3,2024-01-03,4\n")).columns == ["x", "y"]
    assert "Set aside as labels: 'kind', 'day'." in caplog.text
    table = read(write("0\n1\n2\n"))
    assert (table.columns, table.values.tolist()) == (["column 1"], [[0], [1], [2]])
    assert read(write("0,1\n1,1\n2,0\n")).values.tolist() == [[0, 1], [1, 1], [2, 0]]


def test_one_column_with_decimal_commas(write):
    path = write("x\n1,5\n-2,25\n")
    with pytest.raises(MarketdimError, match="--decimal comma"):
        read(path)
    assert read(path, decimal="comma").values.tolist() == [[1.5], [-2.25]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y\n1,2\n3,\n5,6\n", "line 3, column 'y': the empty cell"),
        ("x,y\n1,2\n\n3,n/a\n", "line 4, column 'y': 'n/a'"),
        ("x,y\n1,2\nn/a,n/a\n3,4\n", "line 3, column 'x': 'n/a'"),
        ("x,y\ninf,2\n3,4\n", "line 2, column 'x': 'inf'"),
        ("x,y\n1,2\n3,4O\n5,6\n", "line 3, column 'y': '4O'"),
        ("x,y\nabout 1,2\n3,4\n5,6\n", "line 2, column 'x': 'about 1'"),
        ("1.5-,2.5-\n3.5,4.5\n5.5,6.5\n", "line 1, column 1: '1.5-'"),
        ("n/a,2\n3,4\n5,6\n", "line 1, column 1: 'n/a'"),
        (",2.5\n3.5,4.5\n5.5,6.5\n", "line 1, column 1: the empty cell"),
        ("x\nabout 1.5\n2.5\n3.5\n", "line 2, column 'x': 'about 1.5'"),
        ("x\n1.5\n2.5\noops\n", "line 4, column 'x': 'oops'"),
        ("x\n1.5\n\n2.5\n", "line 3, column 'x': the empty cell"),
        ("x,y\n1,2\n3\n5,6\n", "line 3.*has 1 cells"),
        ("x;y\n1,234;5,678\n2,345;6,789\n", "line 2.*--decimal"),
        ("a,b\nc,d\n", "no rows of numbers"),
    ],
)
def test_refused(write, text, message):
    with pytest.raises(MarketdimError, match=message):
        read(write(text))


def test_mnist():
    path = data_file("mnist_5k.csv.gz")
    np.testing.assert_array_equal(read(path).values, np.loadtxt(path, delimiter=","))
