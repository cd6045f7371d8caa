"""Prices among other tables, workings and fields. Each form must give the returns that pandas works out."""

import csv
import io
import logging

import numpy as np
import openpyxl
import pandas as pd
import pytest

from app.files.options import ReadOptions
from app.files.points import read_points
from app.files.prices import read_panel
from app.files.series import read_series
from marketdim.errors import MarketdimError
from tests.app.files.test_prices import assert_same, long, read, sheets


@pytest.fixture(params=[30, 150])
def prices(request):
    """Within the rows in which a header is sought, and beyond them."""
    steps = np.random.default_rng(1).normal(0, 0.02, (request.param, 4))
    days = pd.bdate_range("2024-01-02", periods=request.param, name="Date")
    return pd.DataFrame([12, 150, 990, 40] * np.exp(steps.cumsum(axis=0)), days, ["ALFA", "LOW", "MAX", "PE"]).round(4)


def volumes(prices):
    return prices * 0 + np.random.default_rng(2).integers(1000, 9000, prices.shape)


def measures(prices, close="Close", **others):
    parts = {"Dividend Yield": 250 / prices, close: prices, "Volume": volumes(prices), "Market Cap": prices * 1e6}
    return pd.concat(parts | {"P/E": prices / 7} | others, axis=1, names=["Field", "Ticker"])


def flat(table, pattern):
    return table.set_axis([pattern.format(*pair).strip(" _") for pair in table.columns], axis=1)


def bars(closes):
    opens = closes.shift().bfill() * 1.001
    both = pd.concat([opens, closes], axis=1)
    columns = {"Open": opens, "High": both.max(axis=1) * 1.01, "Low": both.min(axis=1) * 0.99, "Close": closes}
    return pd.DataFrame(columns).assign(Volume=np.arange(len(closes)) % 7 * 100 + 500)


def statistics(prices):
    return prices.agg(["mean", "std", "skew"]).set_axis(["Average", "St. Dev.", "Lopsidedness"]).to_csv(header=False)


SECTIONS = {
    "statistics": lambda p: p.to_csv() + statistics(p),
    "statistics after a gap": lambda p: p.to_csv() + ",,,,\n" + statistics(p),
    "statistics without labels": lambda p: p.to_csv() + "\n" + p.describe().set_axis([""] * 8).to_csv(header=False),
    "correlations": lambda p: p.to_csv() + "\n" + statistics(p) + "\nCorrelation matrix\n" + p.corr().to_csv(),
    "correlations at once": lambda p: p.to_csv() + p.corr().to_csv(),
    "narrow workings": lambda p: p.to_csv() + "\nRate,0.04\nDays,252\nBest day,2024-01-05,0.03\n",
    "wide workings": lambda p: p.to_csv() + "\n" + p.describe().T.to_csv(),
    "long notes": lambda p: p.to_csv() + "\nNotes\n" + "1,Prices are adjusted as of 2024\n" * 15,
    "monthly averages between": lambda p: p[:22].to_csv() + "Average,1,2,3,4\n" + p[22:].to_csv(header=False),
    "last dates as a spreadsheet's days": lambda p: (
        p[:-3].to_csv() + p[-3:].set_axis((p.index[-3:] - pd.Timestamp("1899-12-30")).days).to_csv(header=False)
    ),
    "volumes below": lambda p: p.to_csv() + "\n" + volumes(p).to_csv(),
    "volumes above": lambda p: "Volume\n" + volumes(p).to_csv() + "\nPrices\n" + p.to_csv(),
    "returns below": lambda p: "Prices\n" + p.to_csv() + "\nDaily returns\n" + p.pct_change().to_csv(),
    "adjusted below": lambda p: "Close\n" + (p + 5).to_csv() + "\nAdjusted close\n" + p.to_csv(),
    "month ends below": lambda p: p.to_csv() + "\nRebased\n" + (p / p.iloc[0])[::7].to_csv(),
    "a portfolio below": lambda p: p.to_csv() + "\n" + p.sum(axis=1).rename("Portfolio").to_csv(),
    "dividends below": lambda p: p.to_csv() + "\n" + long(p[:3] / 99, "Amount").to_csv(index=False),
    "weights above": lambda p: "Ticker,Weight\nALFA,0.4\nLOW,0.3\nMAX,0.2\nPE,0.1\n\n" + p.to_csv(),
    "other stocks below": lambda p: p.iloc[:, :2].to_csv() + "\n" + p.iloc[:, 2:].to_csv(),
    "pages": lambda p: "Page one\n" + p[:20].to_csv() + "\nPage two\n" + p[20:].to_csv(),
    "columns in another order": lambda p: p[:20].to_csv() + p[20:].iloc[:, ::-1].to_csv(),
    "a long table for each stock": lambda p: "\n".join(long(p[[name]]).to_csv(index=False) for name in p),
    "bars below each ticker": lambda p: "\n".join(f"{name}\n{bars(p[name]).to_csv()}" for name in p),
    "workings beside": lambda p: p.assign(
        **{"": None, "Statistic": pd.Series(["Rate", "Days"], p.index[:2]), "Result": pd.Series([4, 252], p.index[:2])}
    ).to_csv(),
    "returns beside": lambda p: pd.concat([p, p.pct_change()], axis=1).to_csv(),
    "volumes beside, under a title": lambda p: ",Volume,,,,Level,,,\n" + pd.concat([volumes(p), p], axis=1).to_csv(),
    "an average beside": lambda p: p.assign(Average=p.mean(axis=1), Year=2024).to_csv(),
}
FIELDS = {
    "stacked": lambda p: measures(p).to_csv(),
    "stacked by ticker": lambda p: measures(p, "Last").swaplevel(axis=1).sort_index(axis=1).to_csv(),
    "ticker, then field": lambda p: flat(measures(p, "Price", **{"Target Price": p + 9}), "{1} {0}").to_csv(),
    "field, then ticker": lambda p: flat(measures(p), "{0}_{1}").to_csv(),
    "fields in brackets": lambda p: flat(measures(p, "Last Price"), "{1} ({0})").to_csv(),
    "a terminal's codes": lambda p: flat(measures(p, "PX_LAST", EQY_DVD_YLD_12M=p / 9), "{1} {0}").to_csv(),
    "bare tickers": lambda p: flat(measures(p, "", **{"Short Interest": p / 3}), "{1} {0}").to_csv(),
    "bare tickers and returns": lambda p: p.join(p.pct_change().add_suffix("_return")).to_csv(),
    "Datastream's codes": lambda p: flat(pd.concat({"DY": 9 / p, "P": p, "MV": p * 9}, axis=1), "{1}({0})").to_csv(),
    "a bond's yield": lambda p: p.assign(**{"US 10Y Yield": 4 + p["PE"] / 99}).to_csv(),
    "one stock's volume": lambda p: p.assign(**{"ALFA Volume": volumes(p)["ALFA"]}).to_csv(),
    "bare fields": lambda p: pd.concat(
        [part for name in p for part in (p[name], volumes(p)[name].rename("Volume"))], axis=1
    ).to_csv(),
    "long": lambda p: measures(p).stack().to_csv(),
    "long with a column of fields": lambda p: measures(p).stack([0, 1]).rename("Value").to_csv(),
    "long with a stray full stop": lambda p: long(p).to_csv(index=False).replace("ALFA", "ALFA.", 1),
    "long without a header": lambda p: long(p).to_csv(index=False, header=False),
    "long bars without a header": lambda p: pd.concat({name: bars(p[name]) for name in p}).to_csv(header=False),
    "shares beside bonds": lambda p: pd.concat(
        [long(p[:9]).assign(Series="EQ"), long(p[9:]).assign(Series="BE"), long(p / 3).assign(Series="N1")]
    ).to_csv(index=False),
    "Compustat": lambda p: (
        long(p, "prccd", "tic")
        .assign(gvkey="001234", iid="01", ajexdi=1, cshtrd=900, trfd=1.2)
        .rename(columns={"Date": "datadate"})
        .to_csv(index=False, date_format="%Y%m%d")
    ),
    "CRSP's newer names": lambda p: (
        long(p * np.where(volumes(p) > 8000, -1, 1), "DlyPrc")
        .assign(DlyVol=900)
        .rename(columns={"Date": "DlyCalDt"})
        .to_csv(index=False)
    ),
}


@pytest.mark.parametrize("way", SECTIONS | FIELDS)
def test_text(prices, write, way):
    assert_same(read(write((SECTIONS | FIELDS)[way](prices))), prices)


@pytest.mark.parametrize("prices", [30], indirect=True)
@pytest.mark.parametrize("way", SECTIONS)
def test_sheets(prices, tmp_path, way):
    workbook = openpyxl.Workbook()
    for row in csv.reader(io.StringIO(SECTIONS[way](prices))):
        workbook.active.append([cell or None for cell in row])
    workbook.save(tmp_path / "book.xlsx")
    assert_same(read(tmp_path / "book.xlsx"), prices)


@pytest.mark.parametrize(
    "way", ["correlations", "volumes below", "a portfolio below", "workings beside", "bare tickers"]
)
def test_what_is_left_out_is_said(prices, write, way, caplog):
    with caplog.at_level(logging.INFO):
        read(write((SECTIONS | FIELDS)[way](prices)))
    assert "left out" in caplog.text.lower()


@pytest.mark.parametrize("way", ["statistics", "correlations", "wide workings", "volumes below", "pages"])
def test_series_and_points(prices, write, way):
    path = write(SECTIONS[way](prices))
    assert read_series(path, ReadOptions(), "LOW").target.tolist() == prices["LOW"].tolist()
    assert read_points(path, ReadOptions()).values.tolist() == prices.to_numpy().tolist()


@pytest.mark.parametrize(
    "below", [statistics, lambda p: "\n" + p.describe().to_csv(), lambda p: "\nCorrelations\n" + p.corr().to_csv()]
)
def test_workings_below_labelled_points(prices, write, below):
    points = prices.reset_index(drop=True).rename(index="p{}".format)
    text = points.to_csv() + below(points).replace("Lopsidedness", "Skewness")
    assert read_points(write(text), ReadOptions()).values.tolist() == prices.to_numpy().tolist()


@pytest.mark.parametrize(
    "names",
    [
        ["ABC.MC", "BAC", "BAC-PE", "BAC-PL"],
        ["BHP AU Equity", "BHP LN Equity", "RIO AU Equity", "SPX Index"],
        ["SPDR Gold", "SPDR High Yield", "Vanguard Growth", "Vanguard High Dividend Yield"],
        ["beta", "eps", "max", "pe"],
        ["MSCI Europe", "MSCI Japan", "MSCI World", "MSCI World Small Cap"],
        ["Total", "Total Return Bond", "Vinci", "Vivendi"],
    ],
)
def test_stocks_that_look_like_fields_stay(prices, write, names):
    panel = read(write(prices.set_axis(names, axis=1).to_csv()))
    assert_same(panel, prices.set_axis([name.upper() for name in names], axis=1))


def test_the_column_that_tells_repeated_rows_apart_is_named(prices, write):
    table = pd.concat([long(prices).assign(Venue="New York"), long(prices * 0.9).assign(Venue="Frankfurt")])
    with pytest.raises(MarketdimError, match="differ in the column 'Venue'"):
        read(write(table.to_csv(index=False)))


def test_a_fault_in_a_later_page_is_named_by_its_line(prices, write):
    with pytest.raises(MarketdimError, match=f"line {len(prices) + 6}, column 'LOW': '1O2'"):
        read(write(SECTIONS["pages"](prices) + "2025-01-02,1,1O2,3,4\n"))


def test_permno_names_stocks_whose_tickers_are_shared(prices, write):
    prices.columns = ["10001", "10002", "10003", "10004"]
    assert_same(read(write(long(prices, "PRC", "PERMNO").assign(TICKER="BRK").to_csv(index=False))), prices)


@pytest.mark.parametrize(
    "form",
    [
        lambda closes: closes,
        lambda closes: bars(closes).assign(Time="00:00").iloc[:, [5, 0, 1, 2, 3, 4]],
        lambda closes: bars(closes)[::-1],
        lambda closes: bars(closes)[["Close", "High", "Low", "Open", "Volume"]],
        lambda closes: bars(closes * np.where(np.arange(len(closes)) < 9, 2, 1)).assign(Adjusted=closes),
    ],
)
def test_a_file_without_a_header_for_each_stock(prices, write, tmp_path, form):
    paths = [write(form(prices[name]).to_csv(header=False), f"{name}1440.csv") for name in prices]
    assert_same(read(*paths), prices)


def test_a_series_of_bars_without_a_header(prices, write):
    path = write(bars(prices["LOW"]).to_csv(header=False))
    assert read_series(path, ReadOptions(), None).target.tolist() == prices["LOW"].tolist()


@pytest.mark.parametrize("names", [("Price Data", "Sector Data"), ("Sheet1", "Sheet2"), ("DATA", "INDEX")])
def test_a_workbook_for_each_stock(prices, tmp_path, names):
    for ticker in prices:
        sheets(tmp_path / f"{ticker}.xlsx", **{names[0]: bars(prices[ticker]), names[1]: bars(prices.sum(axis=1))})
    assert_same(read(tmp_path), prices)


def test_workbooks_for_periods_with_a_sheet_for_each_stock(prices, tmp_path):
    for name, part in {"early": prices[:20], "late": prices[15:]}.items():
        sheets(tmp_path / f"{name}.xlsx", **{ticker: bars(part[ticker]) for ticker in part})
    assert_same(read(tmp_path), prices)


def in_utc(prices, zone, hour=0):
    return prices.set_axis((prices.index + pd.Timedelta(hours=hour)).tz_localize(zone).tz_convert("UTC"))


@pytest.mark.parametrize("zone", ["Europe/Berlin", "Europe/London", "Asia/Tokyo", "Asia/Kolkata", "Pacific/Auckland"])
def test_midnights_saved_in_utc(prices, write, tmp_path, zone):
    east, west = in_utc(prices.iloc[:, :2], zone), in_utc(prices.iloc[:, 2:], "America/New_York")
    wide = pd.concat([east, west], axis=1, sort=True)
    wide.to_parquet(tmp_path / "wide.parquet")
    unix = wide.set_axis(pd.Index(wide.index.as_unit("s").astype(int), name="timestamp"))
    for path in (
        write(wide.to_csv()),
        write(long(wide).dropna().to_csv(), "long.csv"),
        write(unix.to_csv(), "unix.csv"),
    ):
        assert_same(read(path), prices)
    assert_same(read(tmp_path / "wide.parquet"), prices)


@pytest.mark.parametrize(
    ("zone", "hour", "week"),
    [
        ("America/New_York", 16, "Mon Tue Wed Thu Fri"),
        ("America/New_York", 17, "Mon Tue Wed Thu Fri"),
        ("Asia/Riyadh", 15, "Sun Mon Tue Wed Thu"),
        ("Asia/Riyadh", 0, "Sun Mon Tue Wed Thu"),
        ("Asia/Jerusalem", 17.4, "Sun Mon Tue Wed Thu"),
    ],
)
def test_other_hours_in_utc_give_the_exchanges_date(prices, write, zone, hour, week):
    prices.index = pd.bdate_range("2024-01-02", periods=len(prices), freq="C", weekmask=week, name="Date")
    assert_same(read_panel([write(in_utc(prices, zone, hour).to_csv())], ReadOptions()), prices)
