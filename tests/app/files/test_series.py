import numpy as np
import pytest

from app.files.options import ReadOptions
from app.files.series import read_series
from marketdim.errors import MarketdimError

QUOTES = """\
Date,Open,Close,Adj Close,Note
01/16/2024,,$12,6,x
01/15/2024,null,null,null,closed
01/12/2024,9,$10,5,
01/12/2024,9,$10,5,again
"""


def read(path, column=None):
    return read_series(path, ReadOptions(), column)


def test_the_adjusted_close_oldest_first(write):
    series = read(write(QUOTES))
    assert (series.name, series.target.tolist()) == ("Adj Close", [5, 6])
    assert series.days.astype(str).tolist() == ["2024-01-12", "2024-01-16"]
    np.testing.assert_equal(series.others, {"Open": [9, np.nan], "Close": [10, 12]})


def test_a_column_in_any_letter_case(write):
    assert read(write(QUOTES), "close").target.tolist() == [10, 12]


def test_without_dates_or_header(write):
    path = write("3,30\n1,10\n2,20\n")
    assert (read(path).target.tolist(), read(path).days) == ([3, 1, 2], None)
    assert read(path, "2").target.tolist() == [30, 10, 20]


def test_months_and_counters_are_not_the_series(write):
    assert read(write("Month,Passengers\n1949-02,118\n1949-01,112\n")).target.tolist() == [112, 118]
    assert read(write("t,x\n0,1.5\n1,2.5\n2,0.5\n")).name == "x"
    assert read(write("Year,Spots\n1700,5\n1701,11\n1702,16\n")).name == "Spots"


def test_yfinance_header(write):
    series = read(write("Price,Open,Close\nTicker,A,A\nDate,,\n2024-01-02,1,2\n2024-01-03,3,4\n"))
    assert (series.name, series.target.tolist()) == ("Close", [2, 4])


@pytest.mark.parametrize(
    ("text", "column", "message"),
    [
        (QUOTES, "Note", "Choose from: 'Open', 'Close', 'Adj Close'"),
        (QUOTES + "01/16/2024,1,2,3,", None, "line 6.*also on line 2"),
        (QUOTES.replace("$12", "twelve"), None, "line 2, column 'Close': 'twelve'"),
    ],
)
def test_refused(write, text, column, message):
    with pytest.raises(MarketdimError, match=message):
        read(write(text), column)
