import gzip
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from app.files import limits
from app.files.members import read_members
from app.files.options import ReadOptions
from app.files.points import read_points
from app.files.prices import read_panel
from marketdim.data.limits import CELLS, DATES, STOCKS, TICKER_LENGTH, Limit
from marketdim.errors import MarketdimError
from marketdim.method import WINDOW


def read_prices(path, options):
    return read_panel([path], options)


def assert_past(limit, path, read=read_prices):
    with pytest.raises(MarketdimError) as refusal:
        read(path, ReadOptions())
    assert f"past the limit of {limit.most:,} {limit.of}" in str(refusal.value)


def long_text(stocks, dates):
    days = np.datetime64("1850-01-01") + np.arange(dates)
    return "date,ticker,close\n" + "".join(f"{days[n % dates]},S{n % stocks},5\n" for n in range(max(stocks, dates)))


@pytest.mark.parametrize(("limit", "read"), [(limits.FILE_BYTES, read_prices), (limits.MEMBERS_BYTES, read_members)])
def test_size(tmp_path, limit, read):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(limit.most + 1)
    assert_past(limit, tmp_path / "huge.csv", read)


def test_unpacked_size(tmp_path):
    long_lines = gzip.compress(b"2024-01-02,A,5" + b" " * 10**7 + b"\n")
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(long_text(3, 200).encode()) + long_lines * 101)
    assert_past(limits.UNPACKED_BYTES, tmp_path / "a.csv.gz")


def test_columns(write):
    def wide(stocks):
        return write("Date" + "".join(f",S{n}" for n in range(stocks)) + f"\n2024-01-02{',5' * stocks}")

    assert len(read_prices(wide(limits.COLUMNS.most - 1), ReadOptions()).tickers) == limits.COLUMNS.most - 1
    assert_past(limits.COLUMNS, wide(limits.COLUMNS.most))


@pytest.mark.parametrize("name", ["rows.csv", "rows.parquet"])
def test_rows(tmp_path, name):
    table = pd.DataFrame({"date": "2024-01-02", "A": np.full(limits.DATED_ROWS.most + 2, 5)})
    (table.to_csv if name.endswith("csv") else table.to_parquet)(tmp_path / name, index=False)
    assert_past(limits.DATED_ROWS, tmp_path / name)


def test_rows_of_points(write):
    assert_past(limits.POINT_ROWS, write("1\n" * (limits.POINT_ROWS.most + 1)), read_points)


def test_long_tables(write):
    assert_past(STOCKS, write(long_text(STOCKS.most + 1, 1)))
    assert_past(DATES, write(long_text(1, DATES.most + 1)))
    assert_past(CELLS, write(long_text(STOCKS.most, 25_000)))
    assert_past(TICKER_LENGTH, write(f"date,ticker,close\n2024-01-02,{'A' * 101},5\n"))


def test_a_stray_cell_in_a_sheets_far_corner(tmp_path):
    workbook = openpyxl.Workbook(write_only=False)
    workbook.active["A1"], workbook.active["XFD1048576"] = "Date", 1
    workbook.save(tmp_path / "stray.xlsx")
    assert_past(limits.WORKBOOK_CELLS, tmp_path / "stray.xlsx")


def test_each_limit_is_documented():
    page = (Path(__file__).parents[3] / "docs" / "files.md").read_text(encoding="utf-8")
    for most in (WINDOW.high, *(each.most for each in (vars(limits) | globals()).values() if isinstance(each, Limit))):
        spellings = (f"| {most:,} ", f"| {most / 10**6:g} million ", f"| {most / 10**6:g} MB", f"| {most / 10**9:g} GB")
        assert any(spelling in page for spelling in spellings), most
