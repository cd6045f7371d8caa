from datetime import date

import pandas as pd
import pytest

from app.files.members import read_members
from app.files.options import ReadOptions
from marketdim.data.membership import Spell
from marketdim.data.tickers import canonical_ticker
from marketdim.errors import MarketdimError
from tests.data import data_file

HISTORY = [Spell("NA", date(2001, 2, 13)), Spell("BRK.B", None, date(2010, 3, 4)), Spell("BRK.B", date(2012, 1, 5))]
HOLDINGS = """\
Fund holdings as of,"Jan 02, 2024"
Shares outstanding,"1,000"

Name,Ticker,Sector,Weight (%),As of
National Bank,NA,Financials,40.1,2024-01-02
Berkshire Hathaway,BRK/B,Financials,30.2,2024-01-02
TrueCar,TRUE,-,20.3,2024-01-02
Cash,-,Cash,9.4,2024-01-02
Total,,,100,

"Holdings may change, and are no advice."
"""


def read(path, **options):
    return read_members(path, ReadOptions(**options))


@pytest.mark.parametrize("text", ["BRK.B", "brk-b", " Brk/B ", "BRK B", "\u200bＢＲＫ.B\u00a0"])
def test_a_share_class_has_one_spelling(text):
    assert canonical_ticker(text) == "BRK.B"


@pytest.mark.parametrize("ticker", ["BTC-USD", "AKBNK.IS", "VOD.L", "VOLV-B.ST", "BAC-PL", "^GSPC", "GC=F", "0005.HK"])
def test_other_symbols_stay_as_yahoo_spells_them(ticker):
    assert canonical_ticker(ticker.lower()) == ticker


@pytest.mark.parametrize(
    "text",
    [
        "NA\nBRK.B\nTRUE",
        "\ufeffna\r\n\r\n brk-b \r\ntrue\r\nNA\r\n",
        "Ticker\nNA\nBRK.B\nTRUE\n",
        "My portfolio\n\nSYMBOL\nNA\nBRK.B\nTRUE\n",
        "stocks\nNA\nBRK.B\nTRUE\n",
        "# mine\nNA,\nBRK.B,\nTRUE,\n",
        "NA, BRK.B, TRUE\n",
        "NA BRK.B TRUE\n",
        "NA,BRK.B,\nTRUE\n",
        "NA;0,5\nBRK.B;0,3\nTRUE;0,2\n",
        ",0\n0,NA\n1,BRK.B\n2,TRUE\n",
        "0\nNA\nBRK.B\nTRUE\n",
        ",ticker\n0,NA\n1,BRK.B\n2,TRUE\n",
        HOLDINGS,
    ],
)
def test_lists(write, text):
    assert read(write(text)).spells == [Spell("NA"), Spell("BRK.B"), Spell("TRUE")]


def test_a_first_ticker_is_no_heading(write):
    assert [spell.ticker for spell in read(write("SYM\nID\nFUND\n")).spells] == ["SYM", "ID", "FUND"]


def test_sectors(write):
    assert read(write(HOLDINGS)).sectors == {"NA": "Financials", "BRK.B": "Financials"}
    assert read(write("NA\nLOW\n")).sectors == {}


@pytest.mark.parametrize(
    "text",
    [
        "ticker,start_date,end_date\nNA,2001-02-13,\nBRK.B,,2010-03-04\nBRK.B,2012-01-05,\n",
        "NA,2001-02-13\nBRK.B,,2010-03-04\nBRK.B,2012-01-05,NaT\n",
        "To;Symbol;From\npresent;NA;13.02.2001\n04.03.2010;BRK-B;\n;BRK-B;05.01.2012\n",
    ],
)
def test_histories(write, text):
    assert read(write(text)).spells == HISTORY


def test_workbook_and_parquet(tmp_path):
    table = pd.DataFrame([spell[:3] for spell in HISTORY], columns=["Ticker", "Start date", "End date"])
    with pd.ExcelWriter(tmp_path / "members.xlsx") as workbook:
        pd.DataFrame({"Notes": ["none"]}).to_excel(workbook, sheet_name="Cover")
        table.to_excel(workbook, sheet_name="Members", startrow=2, startcol=1)
    table.to_parquet(tmp_path / "members.parquet")
    assert read(tmp_path / "members.xlsx").spells == read(tmp_path / "members.parquet").spells == HISTORY


def test_a_bare_list_in_a_workbook(tmp_path):
    pd.DataFrame(["NA", True, 7203]).to_excel(tmp_path / "list.xlsx", header=False, index=False, startcol=1)
    assert read(tmp_path / "list.xlsx").spells == [Spell("NA"), Spell("TRUE"), Spell("7203")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no members"),
        ("ticker,start_date,end_date\n", "no members"),
        ("ticker,start_date\nA,01/02/2020\n", "line 2.*--date-order"),
        ("ticker,start_date\nA,2020-01-01\nB,soon\n", "line 3: 'soon' is not a date"),
        ("ticker,start_date,end_date\nA,2020-01-02,2019-01-02\n", "line 2.*before it starts"),
        ("ticker,in,out\nA,2020-01-02,2021-01-04\nB,2020-01-02,\n", "start_date and end_date"),
        ("ticker,start_date,gone\nA,2020-01-02,2021-01-04\n", "'gone'"),
        ('fund,tickers\nmine,"A,B,C"\n', "line 2.*one ticker"),
        ("date,ticker,action\n2020-01-02,A,Buy\n2020-01-03,A,Sell\n", "lists trades or changes"),
        ('date,tickers\n2020-01-02,"A,B,C"\n,"A,B,D"\n', "line 3: the date is missing"),
        ("what,why\nA,cheap stock\nB,grows\n", "none is called 'ticker'"),
    ],
)
def test_refused(write, text, message):
    with pytest.raises(MarketdimError, match=message):
        read(write(text))


def test_the_index_files():
    history = pd.read_csv(data_file("members.csv"), keep_default_na=False)
    spells = read(data_file("members.csv")).spells
    assert [[ticker, str(start), str(end or "")] for ticker, start, end, _ in spells] == history.to_numpy().tolist()
    current = pd.read_csv(data_file("constituents_current.csv"), index_col="Symbol")
    members = read(data_file("constituents_current.csv"))
    assert members.spells == [Spell(ticker) for ticker in current.index]
    assert members.sectors == current["GICS Sector"].to_dict()
