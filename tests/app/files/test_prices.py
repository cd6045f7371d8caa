"""Every way of saving one table must give the returns that pandas works out from the table itself."""

import logging

import numpy as np
import pandas as pd
import pytest

from app.files.options import ReadOptions
from app.files.prices import read_panel
from marketdim.errors import MarketdimError


def read(*paths, **options):
    return read_panel(paths, ReadOptions(**options))


def assert_same(panel, prices):
    assert panel.tickers == tuple(prices.columns)
    assert panel.days.tolist() == prices.index.date.tolist()
    np.testing.assert_allclose(panel.moves[1:], np.log(prices).diff()[1:], atol=1e-6)


def long(prices, value="Close", ticker="Ticker"):
    return prices.rename_axis(columns=ticker).stack().rename(value).reset_index()


def fields(prices):
    """As yfinance.download gives them."""
    parts = {"Adj Close": prices, "Close": prices + 5, "Open": prices + 1, "Volume": prices * 0 + 1000}
    return pd.concat(parts, axis=1, names=["Price", "Ticker"])


def joined(prices, pattern):
    table = fields(prices)
    return table.set_axis([pattern.format(*pair) for pair in table.columns], axis=1)


def zoned(prices, zone, hour=0):
    return prices.set_axis((prices.index + pd.Timedelta(hours=hour)).tz_localize(zone))


def written(prices, pattern, marks=",."):
    return prices.map(lambda price: pattern.format(price).translate(str.maketrans(",.", marks)))


def numbered(prices, numbers):
    return prices.set_axis(pd.Index(numbers, name="Date"))


def with_line(text, number, line):
    lines = text.splitlines()
    return "\n".join([*lines[: number - 1], line, *lines[number - 1 :]])


TEXTS = {
    "wide": lambda p: p.to_csv(),
    "no name for the dates": lambda p: p.rename_axis(None).to_csv(),
    "R's short header": lambda p: p.to_csv(index_label=False),
    "row numbers": lambda p: p.reset_index().to_csv(),
    "row numbers saved twice": lambda p: p.reset_index().rename_axis("Unnamed: 0").reset_index().to_csv(),
    "dates last": lambda p: p.reset_index().iloc[:, ::-1].to_csv(index=False),
    "newest first": lambda p: p[::-1].to_csv(),
    "shuffled": lambda p: p.sample(frac=1, random_state=0).to_csv(),
    "trailing commas below another name": lambda p: (
        p.to_csv(index_label="Tag").replace("\n", ",\n").replace(",\n", "\n", 1)
    ),
    "sideways": lambda p: p.T.to_csv(),
    "lower case and spaces": lambda p: p.set_axis([" brk-b", "low ", "na", "true"], axis=1).to_csv(),
    "BOM and Windows lines": lambda p: "\ufeff" + p.to_csv(lineterminator="\r\n"),
    "old Mac lines": lambda p: p.to_csv(lineterminator="\r"),
    "all quoted": lambda p: p.to_csv(quoting=1),
    "tabs": lambda p: p.to_csv(sep="\t"),
    "bars": lambda p: p.to_csv(sep="|"),
    "spaces": lambda p: p.to_csv(sep=" "),
    "spaces after commas": lambda p: p.to_csv().replace(",", ", "),
    "trailing commas": lambda p: p.to_csv().replace("\n", ",\n"),
    "trailing commas below the header": lambda p: p.to_csv().replace("\n", ",\n").replace(",\n", "\n", 1),
    "German": lambda p: p.to_csv(sep=";", decimal=",", date_format="%d.%m.%Y"),
    "German with three decimals": lambda p: p.clip(upper=2000).to_csv(sep=";", decimal=",", float_format="%.3f"),
    "semicolons with three decimals": lambda p: p.to_csv(sep=";", float_format="%.3f"),
    "quoted decimal commas": lambda p: p.to_csv(decimal=","),
    "Excel's separator line": lambda p: "sep=;\n" + p.to_csv(sep=";"),
    "dollars": lambda p: written(p, "${:,.2f}").to_csv(),
    "accounting": lambda p: written(p, " $ {:,.2f} ").to_csv(),
    "euros": lambda p: written(p, "{:,.2f} €", ".,").to_csv(sep=";"),
    "French": lambda p: written(p, "{:,.2f}", "\u202f,").to_csv(sep=";"),
    "Swiss": lambda p: written(p, "CHF {:,.2f}", "'.").to_csv(sep=";"),
    "exponents": lambda p: p.to_csv(float_format="%.8E"),
    "titles": lambda p: "Prices, adjusted\nExported,2024-03-01\nRows,30\n\n" + p.to_csv(),
    "padded titles": lambda p: "Prices,,,,\nVersion,1.2,,,\n2024-03-01,,,,\n,,,,\n" + p.to_csv(),
    "long preamble": lambda p: "# a line of small print\n" * 60 + p.to_csv(),
    "groups above the header": lambda p: ",Value,,Growth,\n" + p.to_csv(),
    "names above the header": lambda p: ",Berkshire,Lowe's,National,TrueCar\n" + p.to_csv(),
    "units": lambda p: with_line(p.to_csv(), 2, ",USD,USD,CAD,USD"),
    "empty rows": lambda p: with_line(with_line(p.to_csv(), 5, ",,,,"), 9, "  ") + "\n\n,,,,\n",
    "totals and small print": lambda p: (
        p.to_csv() + "Average,1.5,2,3,4\n\nSource: a vendor, 2024\nIndicative only,,,,\n"
    ),
    "a column of notes": lambda p: p.assign(Note=["split, 2:1\nsee memo"] + [""] * 29).to_csv(),
    "two overlapping files pasted together": lambda p: p[:20].to_csv() + p[15:].to_csv(),
    "Tokyo's midnight": lambda p: zoned(p, "Asia/Tokyo").to_csv(),
    "a late hour in Los Angeles": lambda p: zoned(p, "America/Los_Angeles", 23).to_csv(),
    "spreadsheet days": lambda p: numbered(p, (p.index - pd.Timestamp("1899-12-30")).days).to_csv(),
    "Unix seconds": lambda p: numbered(p, p.index.as_unit("s").astype(int)).to_csv(),
    "Unix milliseconds": lambda p: numbered(p, p.index.as_unit("ms").astype(int)).to_csv(),
    "long": lambda p: long(p).to_csv(index=False),
    "long with row numbers": lambda p: long(p).to_csv(),
    "long by ticker": lambda p: long(p).sort_values("Ticker")[["Ticker", "Date", "Close"]].to_csv(index=False),
    "long as melted": lambda p: long(p, "value", "variable").to_csv(index=False),
    "long under other names": lambda p: long(p, "level", "what").to_csv(index=False),
    "long with names and both closes": lambda p: long(p, "ADJ_CLOSE", "SYMBOL").assign(Name="x", CLOSE=7).to_csv(),
    "yfinance by field": lambda p: fields(p).to_csv(),
    "yfinance by ticker": lambda p: fields(p).swaplevel(axis=1).sort_index(axis=1).to_csv(),
    "yfinance's closes": lambda p: fields(p)[["Adj Close"]].to_csv(),
    "old yfinance": lambda p: fields(p).rename_axis(columns=[None, None]).to_csv(),
    "Bloomberg": lambda p: with_line(p.rename_axis(None).to_csv(), 2, "Dates" + ",PX_LAST" * 4),
    "ticker, then field": lambda p: joined(p, "{1}.{0}").to_csv(),
    "field, then ticker": lambda p: joined(p, "{0}_{1}").to_csv(),
} | {
    f"dates as {form}": lambda p, form=form: p.to_csv(date_format=form)
    for form in (
        *("%d/%m/%Y", "%m/%d/%Y", "%m/%d/%y", "%d-%m-%Y", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d", "%d-%b-%y", "%d%b%Y"),
        *("%d %B %Y", "%b %d, %Y", "%A, %B %d, %Y", "%Y-%m-%dT%H:%M:%S.000Z", "%m/%d/%Y %I:%M:%S %p", "%Y-%b-%d"),
    )
}


@pytest.mark.parametrize("way", TEXTS)
def test_text(prices, write, way):
    assert_same(read(write(TEXTS[way](prices))), prices)


def sheets(path, **tables):
    with pd.ExcelWriter(path) as workbook:
        for name, table in tables.items():
            table.to_excel(workbook, sheet_name=name)


FILES = {
    "wide.csv.gz": lambda p, path: p.to_csv(path),
    "wide.csv.bz2": lambda p, path: p.to_csv(path),
    "wide.parquet": lambda p, path: p.to_parquet(path),
    "unnamed.PARQUET": lambda p, path: p.rename_axis(None).astype("float32").to_parquet(path),
    "tokyo.parquet": lambda p, path: zoned(p, "Asia/Tokyo").to_parquet(path),
    "los angeles.parquet": lambda p, path: zoned(p, "America/Los_Angeles", 23).to_parquet(path),
    "text.parquet": lambda p, path: p.reset_index().astype(str).to_parquet(path),
    "filtered.parquet": lambda p, path: p.reset_index().sample(frac=1, random_state=0).to_parquet(path),
    "long.parquet": lambda p, path: long(p).astype({"Ticker": "category"}).to_parquet(path),
    "fields.parquet": lambda p, path: fields(p).to_parquet(path),
    "wide.xlsx": lambda p, path: p.to_excel(path),
    "offset.xlsx": lambda p, path: p.to_excel(path, startrow=3, startcol=2),
    "boolean.xlsx": lambda p, path: p.rename(columns={"TRUE": True}).to_excel(path),
    "long.xlsx": lambda p, path: long(p).to_excel(path, index=False),
    "merged.xlsx": lambda p, path: fields(p).to_excel(path),
    "merged by ticker.xlsx": lambda p, path: fields(p).swaplevel(axis=1).sort_index(axis=1).to_excel(path),
    "merged dates.xlsx": lambda p, path: long(p).set_index(["Date", "Ticker"]).to_excel(path),
    "merged tickers.xlsx": lambda p, path: long(p).set_index(["Ticker", "Date"]).sort_index().to_excel(path),
    "sideways.xlsx": lambda p, path: p.T.to_excel(path),
    "cover.xlsx": lambda p, path: sheets(path, Notes=pd.DataFrame({"weight": [0.5, 0.5]}), Data=p),
    "with returns.xlsx": lambda p, path: sheets(path, Returns=p.pct_change(), Prices=p),
    "by period.xlsx": lambda p, path: sheets(path, January=p[:22], February=p[22:]),
    "by stock.xlsx": lambda p, path: sheets(path, **{name: p[name].rename("Close") for name in p}),
}


@pytest.mark.parametrize("name", FILES)
def test_file(prices, tmp_path, name):
    FILES[name](prices, tmp_path / name)
    assert_same(read(tmp_path / name), prices)


def test_folder_of_one_file_for_each_stock(prices, tmp_path, write, caplog):
    for ticker, name in zip(prices, ["brk-b.csv", "LOW.CSV", "deeper/NA.txt", "TRUE.csv"], strict=True):
        write(fields(prices).xs(ticker, axis=1, level=1).to_csv(), name)
    for name in ("members.csv", ".hidden.csv", "~$lock.xlsx", "notes.md"):
        write("ticker\nLOW\n", name)
    with caplog.at_level(logging.INFO):
        assert_same(read(tmp_path), prices)
    assert "Took the column 'Adj Close'" in caplog.text
    assert "hold no numbers: 'members.csv'." in caplog.text


@pytest.mark.parametrize("title", ["Closing price", ",Price,,,Trading", "Ticker,NA"])
def test_a_title_does_not_turn_one_stocks_fields_into_stocks(prices, write, title):
    text = fields(prices).xs("NA", axis=1, level=1).to_csv()
    assert_same(read(write(f"{title}\n{text}", "na.csv")), prices[["NA"]])


def test_a_ticker_column_names_the_stock_before_the_file_does(prices, write):
    table = prices[["NA"]].set_axis(["<CLOSE>"], axis=1).assign(**{"<TICKER>": "NA", "<TIME>": "000000"})
    assert_same(read(write(table.to_csv(date_format="%Y%m%d", index_label="<DATE>"))), prices[["NA"]])


@pytest.mark.parametrize(
    "tickers", [["6758", "7203", "8306", "9984"], ["ID", "LAST", "OPEN", "SYM"], ["DAY", "HIGH", "NAV", "PX"]]
)
@pytest.mark.parametrize("way", ["wide", "no name for the dates", "titles", "long", "dates last", "dates as %Y%m%d"])
def test_tickers_that_look_like_something_else(prices, write, tickers, way):
    prices.columns = tickers
    assert_same(read(write(TEXTS[way](prices))), prices)


@pytest.mark.parametrize("way", ["wide", "long", "German", "titles", "yfinance by field", "dollars", "row numbers"])
def test_two_rows_are_enough(prices, write, way):
    assert_same(read(write(TEXTS[way](prices[10:12]))), prices[10:12])


@pytest.mark.parametrize("blank", ["", "null", "NaN", "#N/A N/A", "#DIV/0!", "-", "0", "-3.5"])
@pytest.mark.parametrize("row", [0, 5])
def test_missing_prices(prices, write, blank, row):
    table = prices.astype(object)
    table.iloc[row, 0] = blank
    panel = read(write(table.to_csv()))
    assert np.argwhere(~panel.priced).tolist() == [[row, 0]]


def test_a_stock_that_starts_late(prices, write):
    table = pd.concat([prices] * 10).set_axis(pd.bdate_range("2020-01-01", periods=300))
    table.iloc[:250, 1:] = np.nan
    assert read(write(table.to_csv())).priced.sum(axis=0).tolist() == [300, 50, 50, 50]


RETURNS = {
    "simple": ("simple", lambda r: r),
    "log": ("log", np.log1p),
    "percent": ("percent", lambda r: r * 100),
    "percent signs": ("percent", lambda r: r.map("{:+.6%}".format, na_action="ignore")),
    "percent signs as simple": ("simple", lambda r: r.map("{:.6%}".format, na_action="ignore")),
    "brackets": ("simple", lambda r: r.map(lambda x: f"({-x:.8f})" if x < 0 else x)),
    "true minus signs": ("simple", lambda r: r.map(lambda x: f"{x:.8f}".replace("-", "−"))),
    "long": ("simple", lambda r: long(r, "Return").assign(Close=50).set_index("Date")),
}


@pytest.mark.parametrize("way", RETURNS)
def test_returns(prices, write, way):
    kind, spell = RETURNS[way]
    panel = read(write(spell(prices.pct_change()).to_csv()), returns=kind)
    assert_same(panel, prices)
    assert not panel.from_prices


def test_the_missing_values_of_kenneth_frenchs_library(write):
    panel = read(write(",A,B\n19260701,  0.50, -99.99\n19260702, -0.30,  -999\n"), returns="percent")
    assert panel.priced.tolist() == [[True, False], [True, False]]


def test_options_settle_what_a_file_cannot(prices, write, tmp_path):
    early = prices[:5]
    assert_same(read(write(early.to_csv(date_format="%d/%m/%Y")), date_order="dmy"), early)
    assert_same(read(write(early.to_csv(date_format="%m/%d/%Y")), date_order="mdy"), early)
    for encoding in ("cp1252", "utf-16"):
        assert_same(read(write("Kurse in €\n" + prices.to_csv(), encoding=encoding), encoding=encoding), prices)
    path = write("Date;A\n2024-01-02;998\n2024-01-03;1.002\n")
    assert read(path, decimal="comma").moves[1, 0] == pytest.approx(np.log(1002 / 998))
    assert read(path, decimal="point").moves[1, 0] == pytest.approx(np.log(1.002 / 998))
    sheets(tmp_path / "two.xlsx", One=prices + 1, Two=prices)
    assert_same(read(tmp_path / "two.xlsx", sheet="two"), prices)


REFUSED = {
    "line 2.*'02/01/2024'.*--date-order": lambda p: p[:5].to_csv(date_format="%d/%m/%Y"),
    "line 32.*'02/14/2024' is not a date in the order dmy": lambda p: (
        p.to_csv(date_format="%d/%m/%Y") + "02/14/2024,1,2,3,4"
    ),
    "year first": lambda p: p[:20].to_csv(date_format="%y/%m/%d"),
    "line 6.*'2024-02-30' is not a date": lambda p: with_line(p.to_csv(), 6, "2024-02-30,1,2,3,4"),
    "line 2.*'2O24-01-01' is not a date": lambda p: with_line(p.to_csv(), 2, "2O24-01-01,1,2,3,4"),
    "line 32.*'tomorrow' is not a date": lambda p: p.to_csv() + "tomorrow,1,2,3,4",
    "line 7.*empty cell is not a date": lambda p: with_line(p.to_csv(), 7, ",1,2,3,4"),
    "line 9, column 'LOW': '1O2' is not a number": lambda p: (
        "Title\n\n" + with_line(with_line(p.to_csv(), 4, "note"), 7, "2023-01-02,1,1O2,3,4")
    ),
    "line 4.*'1,5' is not a number with a decimal point": lambda p: with_line(p.to_csv(), 4, '2023-01-02,"1,5",2,3,4'),
    "line 3.*'1.002' may hold decimals or thousands.*--decimal": lambda p: "Date;A\n2024-01-02;998\n2024-01-03;1.002\n",
    "line 3.*'1,002' may hold decimals or thousands": lambda p: 'Date,A\n2024-01-02,998\n2024-01-03,"1,002"\n',
    "line 31.*has 3 cells, where the other rows have 5": lambda p: p.to_csv().rsplit(",", 2)[0],
    "line 2.*has 2 cells": lambda p: with_line(p.to_csv(), 2, "2024-01-01,1.5"),
    "column 6 has numbers, but no ticker": lambda p: p.to_csv(header=["A", "B", "C", "D"]).replace(".", ","),
    "line (2|32): conflicting duplicates for 'BRK.B' on 2024-01-02": lambda p: p.to_csv() + "2024-01-02,1,2,3,4",
    "conflicting duplicates for 'LOW'": lambda p: p.set_axis(["A", "LOW", "low", "B"], axis=1).to_csv(),
    "conflicting duplicates for 'NA'": lambda p: long(p).to_csv(index=False) + "2024-01-02,na,5",
    "different dates in columns 1 and 6": lambda p: p.assign(Date2=p.index.shift(1), Other=p["NA"]).to_csv(),
    "no header": lambda p: p.to_csv(header=False),
    "no column of dates": lambda p: p.to_csv(index=False),
    "no column called 'close'": lambda p: long(p, "Open").assign(Volume=5).to_csv(),
    "should hold a ticker": lambda p: long(p).to_csv(index=False) + "2024-01-02,,5",
    "control character": lambda p: p.rename(columns={"LOW": "\x1b[31mLOW"}).to_csv(),
    "empty": lambda p: "",
    "no rows of numbers": lambda p: p[:0].to_csv(),
    "no price above zero": lambda p: (p * 0).to_csv(),
    "negative.*--returns": lambda p: p.pct_change().to_csv(),
    "returns, not prices": lambda p: (p.pct_change()[1:3] * 100).to_csv(),
    "small and erratic": lambda p: p.pct_change()[1:3].abs().to_csv(),
    "'GAIN' seems to hold returns": lambda p: p.assign(GAIN=p["NA"].pct_change()).to_csv(),
    "gross returns": lambda p: pd.concat([p, p.shift(60, "D")[::-1]]).pct_change().add(1).to_csv(),
    "is no price.*--returns percent": lambda p: p.pct_change().map("{:.2%}".format, na_action="ignore").to_csv(),
}


@pytest.mark.parametrize("message", REFUSED)
def test_refused(prices, write, message):
    with pytest.raises(MarketdimError, match=message):
        read(write(REFUSED[message](prices)))


@pytest.mark.parametrize("rows", [2, 30])
@pytest.mark.parametrize("scale", [1, 0.001])
@pytest.mark.parametrize("kind", ["simple", "log", "percent"])
def test_prices_are_no_returns(prices, write, kind, scale, rows):
    with pytest.raises(MarketdimError, match="prices, not returns"):
        read(write((prices[:rows] * scale).to_csv()), returns=kind)


@pytest.mark.parametrize(("scale", "kind", "fix"), [(100, "simple", "percent"), (1, "percent", "simple")])
def test_returns_in_the_wrong_unit(prices, write, scale, kind, fix):
    with pytest.raises(MarketdimError, match=f"Pass --returns {fix}"):
        read(write((prices.pct_change() * scale).to_csv()), returns=kind)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("rows_before", [0, 200])
def test_text_that_is_not_utf8(write, encoding, rows_before):
    rows = "2024-01-02,A,1.5\n" * rows_before * 10 + "2024-01-02,Société,2.5\n"
    with pytest.raises(MarketdimError, match=r"not UTF-8.*--encoding"):
        read(write("date,ticker,close\n" + rows, encoding=encoding))


@pytest.mark.parametrize("name", ["broken.xlsx", "broken.xls", "broken.parquet", "broken.csv.gz", "broken.zip"])
def test_broken_files_are_named(prices, write, name):
    with pytest.raises(MarketdimError, match=name):
        read(write(prices.to_csv(), name))


def test_conflicts_between_files(prices, write):
    with pytest.raises(MarketdimError, match=r"b\.csv, line 2: conflicting duplicates"):
        read(write(prices[:20].to_csv(), "a.csv"), write((prices[19:] * 0.99).to_csv(), "b.csv"))
