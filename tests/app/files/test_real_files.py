"""Files as people downloaded them, each against returns worked out separately with the csv module."""

import csv
import math
from datetime import datetime

import numpy as np
import pandas as pd
import pytest

from app.files.options import ReadOptions
from app.files.prices import read_panel
from marketdim.errors import MarketdimError
from tests.data import data_file

ISO = "%Y-%m-%d"
# name -> lines above the data, form of the date, the price's column (None: all), the ticker or its column
FORMATS = {
    "french_10_daily_no_titles": (1, "%Y%m%d", None, None),
    "investing_daily": (1, "%b %d, %Y", 1, "INVESTING_DAILY"),
    "kaggle_long": (1, ISO, 4, 6),
    "long_adj_close": (1, ISO, 5, 7),
    "nasdaq_2020": (1, "%m/%d/%Y", 1, "NASDAQ_2020"),
    "quandl_wiki": (1, ISO, 11, "QUANDL_WIKI"),
    "stooq": (1, ISO, 4, "STOOQ"),
    "tz_timestamps": (1, "%Y-%m-%d %H:%M:%S%z", 5, "TZ_TIMESTAMPS"),
    "yahoo_download": (1, ISO, 5, "YAHOO_DOWNLOAD"),
    "yahoo_legacy_descending": (1, ISO, 6, "YAHOO_LEGACY_DESCENDING"),
    "yfinance_3_header_rows": (3, ISO, 1, "^GSPC"),
    "yfinance_history_dividends": (1, ISO, 4, "YFINANCE_HISTORY_DIVIDENDS"),
    "yfinance_wide_close": (1, ISO, None, None),
    "yfinance_wide_mixed_calendars": (1, ISO, None, None),
}


def values_by_ticker(path, skipped, form, price, ticker):
    rows = list(csv.reader(path.read_text("utf-8-sig").splitlines()))
    values = {}
    for row in rows[skipped:]:
        day = datetime.strptime(row[0], form).date()
        if price is None:
            cells = zip(rows[0][1:], row[1:], strict=True)
        else:
            cells = [(row[ticker] if isinstance(ticker, int) else ticker, row[price])]
        for name, cell in cells:
            if cell:
                values.setdefault(name.upper(), {})[day] = float(cell.strip(" $").replace(",", ""))
    return values


def test_every_format_is_listed():
    assert {path.stem for path in data_file("formats").iterdir()} == set(FORMATS)


@pytest.mark.parametrize("name", FORMATS)
def test_returns_of_each_format(name):
    path, is_percent = data_file(f"formats/{name}.csv"), name.startswith("french")
    expected = {}
    for ticker, values in values_by_ticker(path, *FORMATS[name]).items():
        previous = None
        for day, value in sorted(values.items()):
            move = math.log(value / previous) if previous and not is_percent else math.inf
            expected[ticker, day] = math.log1p(value / 100) if is_percent else move
            previous = value
    panel = read_panel([path], ReadOptions(returns="percent" if is_percent else None))
    found = {
        (panel.tickers[stock], panel.days[row].item()): float(panel.moves[row, stock])
        for row, stock in np.argwhere(panel.priced)
    }
    assert found == pytest.approx(expected, abs=1e-7)


def test_frenchs_returns_are_refused_as_prices():
    with pytest.raises(MarketdimError, match="--returns"):
        read_panel([data_file("formats/french_10_daily_no_titles.csv")], ReadOptions())


def test_a_dirty_download_is_read(tmp_path):
    path = data_file("sp500_dirty.parquet")
    table = pd.read_parquet(path).sort_index(axis=1)
    np.testing.assert_array_equal(read_panel([path], ReadOptions()).priced, table > 0)
    worst = table[np.log(table.abs()).diff().std().nlargest(3).index.union([table.min().idxmin()])]
    worst.to_csv(tmp_path / "worst.csv")
    np.testing.assert_array_equal(read_panel([tmp_path / "worst.csv"], ReadOptions()).priced, worst > 0)
