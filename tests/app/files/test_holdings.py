"""One book in many forms: long 50 ALFA at 100 and 60 BRVO at 50, and short 100 CHRL at 20."""

import io
import logging
from datetime import date

import pandas as pd
import pytest

from app.files.holdings import read_holdings
from app.files.members import read_members
from app.files.options import ReadOptions
from marketdim.data.membership import Spell
from marketdim.errors import MarketdimError

BOOK = {"ALFA": 0.5, "BRVO": 0.3, "CHRL": -0.2}


def table(header, *cells, delimiter=","):
    return "\n".join([header, *(f"{ticker}{delimiter}{each}" for ticker, each in zip(BOOK, cells, strict=True))]) + "\n"


FORMS = {
    "fractions": table("ticker,weight", 0.5, 0.3, -0.2),
    "percent": table("Symbol,Weight (%)", 50, 30, -20),
    "percent signs": table("Symbol,% of Portfolio", "50%", "30.0 %", "(20%)"),
    "leverage and cash": table("ticker,weight", 1.0, 0.6, -0.4) + "CASH,-0.2\nTotal,1\n",
    "a total without a label": table("ticker,weight", 0.5, 0.3, -0.2) + ",0.6\n",
    "subtotals of sectors": "Ticker,Weight\nHealth Care,80\nALFA,50\nBRVO,30\nReal Estate,-20\nCHRL,-20\n",
    "a zero weight": table("ticker,weight", 0.5, 0.3, -0.2) + "DLTA,0\n",
    "too small to state": table("Ticker,% of fund*", "50%", "30%", "-20%") + "DLTA,<0.01%\n",
    "weights before values": table("ticker,market value,weight", "1,0.5", "1,0.3", "1,-0.2"),
    "values before quantities": table("ticker,quantity,price,market_value", "1,1,5000", "1,1,3000", "-1,1,-2000"),
    "values": table("Symbol,Market Value", '"$5,000.00"', '"$3,000.00"', '"($2,000.00)"'),
    "a terminal's": table("Security,Position,Price", "50,100", "60,50", "-100,20") + "USD Curncy,900,1\n",
    "a trailing minus": table("Symbol,MV", "5000.00", "3000.00", "2000.00-"),
    "a typographic minus": table("Symbol,Exposure", 5000, 3000, "−2000"),
    "quantities": table("Symbol,Cost Price,Shares,Last Price", "1,50,100", "1,60,50", "1,-100,20"),
    "a sign on the quantity alone": table("Symbol,Qty,Value", "50,5000", "60,3000", "-100,2000"),
    "a side": table("Symbol,Side,Weight", "Long,50", "long,30", "SHORT,20"),
    "a side and a sign": table("Symbol,Long/Short,Weight", "L,50", "L,30", "S,-20"),
    "a side called position": table("Symbol,Position,Shares,Price", "Long,50,100", "Long,60,50", "Short,100,20"),
    "a side under any heading": table("Symbol,Term,Sleeve,Weight", "Short,Long,50", "Long,Long,30", "Long,Short,20"),
    "a flag for shorts": table("Symbol,is_short,NMV", "False,5", "False,3", "True,2"),
    "whole dollars": table("Symbol,Value", '"1,250"', 750, -500),
    "a percentage of something else": table("Symbol,Value,Gain,%", "5,1,25", "3,-1,-25", "-2,1,100"),
    "a percentage alone": table("Symbol,Percent", 25, 15, -10),
    "faults in columns that are not used": table("Symbol,Weight,Shares,Value", "5,?!,1.2M", "3,1,1", "2,-1k,1"),
    "a column for each side": table("Symbol,Long Value,Short Value", "5000,", "3000,", ",2000"),
    "a heading for each side": "Symbol,Value\nLONG\nALFA,5000\nBRVO,3000\nShort positions:\nCHRL,2000\n",
    "a table for each side": "Longs\nSymbol,Weight\nALFA,50\nBRVO,30\n\nShorts\nSymbol,Weight\nCHRL,20\n",
    "a hundred percent for each side": table(
        "Symbol,PercentOfNAV,PositionValue", "62.5,5000", "37.5,3000", "100,-2000"
    ),
    "lots": table("Symbol,Date Acquired,Value", "2020-01-02,1000", "2020-02-03,3000", "2021-03-04,-2000")
    + "ALFA,2022-05-06,4000\n",
    "lots that offset": table("Symbol,Value", 5000, 3000, -2000) + "DLTA,700\nDLTA,-700\n",
    "a closed position": table("Symbol,Quantity,Value", "50,5000", "60,3000", "-100,-2000") + "DLTA,0,--\n",
    "a value left out": table("Symbol,Quantity,Price,Value", "50,100,5000", "60,50,", "-100,20,-2000"),
    "an empty column of weights": table("Symbol,Weight,Value", ",5000", ",3000", ",-2000"),
    "no header": table("", 0.5, 0.3, -0.2),
    "a saved Series": table(",0", 0.5, 0.3, -0.2),
    "a named Series": table(",weight", 0.5, 0.3, -0.2),
    "an unknown heading": table("ticker,Andel", 50, 30, -20),
    "amounts of money": table("ticker,amount", "$5000", "$3000", "-$2000"),
    "money in cents": table("ticker,amount", 500.5, 300.3, -200.2),
    "one row": "ALFA,BRVO,CHRL\n0.5,0.3,-0.2\n",
    "decimal commas": table("Ticker;Gewichtung (%)", "50,00", "30,00", "-20,00", delimiter=";"),
    "thousands with points": table("Symbol;Stück;Kurs", "5.000;1,00", "600;5,00", "-1.000;2,00", delimiter=";"),
    "euros": table("Symbol;Wert in EUR", "5.000,00 €", "3.000,00 €", "-2.000,00 €", delimiter=";"),
    "a benchmark beside it": table("Ticker,% Wgt (Bmrk),Active Weight,% Wgt (Port)", "1,49,50", "1,29,30", "1,-21,-20"),
    "a target beside it": table("Ticker,Target Weight,Current Weight", "1,50", "1,30", "1,-20"),
    "a gain in percent beside it": table("Ticker,Gain %,Value", "1%,5000", "2%,3000", "3%,-2000"),
    "converted values": table(
        "Symbol,Currency,Qty,Price,Value", "USD,50,100,5000", "EUR,54,50,3000", "JPY,-100,3000,-2000"
    ),
    "values in the base currency": table(
        "Symbol,Currency,Local Value,Market Value (USD)", "USD,5000,5000", "EUR,2700,3000", "JPY,-300000,-2000"
    ),
    "weights of stocks in several currencies": table("Symbol,Currency,Weight", "USD,50", "EUR,30", "JPY,-20"),
    "each account's own percentages": (
        "Account Number,Symbol,Description,Quantity,Last Price,Current Value,Percent Of Account,Type\n"
        "X1,ZZAXX**,HELD IN MONEY MARKET,,,$1000.00,20.00%,Cash,\n"
        "X1,ALFA,ALFA INC,40,$100.00,$4000.00,80.00%,Cash,\n"
        "X2,ALFA,ALFA INC,10,$100.00,$1000.00,50.00%,Margin,\n"
        "X2,BRVO,BRVO INC,60,$50.00,$3000.00,150.00%,Margin,\n"
        "X2,CHRL,CHRL INC,-100,$20.00,-$2000.00,-100.00%,Short,\n"
        'X2,Pending Activity,,,,-$20.00,\n\n"Date downloaded 04/05/2024 7:00 AM ET"\n'
    ),
    "a table for each account": (
        '"Positions for All-Accounts as of 07:00 AM ET, 04/05/2024"\n\n"Individual ...123"\n'
        '"Symbol","Qty (Quantity)","Price","Mkt Val (Market Value)","% of Acct (% of Account)","Security Type"\n'
        '"ALFA","50","$100.00","$5,000.00","100%","Equity"\n"Account Total","--","--","$5,000.00","--","--"\n\n'
        '"Roth ...456"\n'
        '"Symbol","Qty (Quantity)","Price","Mkt Val (Market Value)","% of Acct (% of Account)","Security Type"\n'
        '"BRVO","60","$50.00","$3,000.00","60%","Equity"\n"CHRL","-100","$20.00","-$2,000.00","N/A","Equity"\n'
        '"Cash & Cash Investments","--","--","$4,000.00","40%","Cash and Money Market"\n'
    ),
    "a statement with summaries and lots": (
        "Statement,Header,Field Name,Field Value\nStatement,Data,Period,April 2024\n"
        "Open Positions,Header,DataDiscriminator,Asset Category,Currency,Symbol,Quantity,Cost Price,Close Price,Value\n"
        "Open Positions,Data,Summary,Stocks,USD,ALFA,50,1,100,5000\n"
        "Open Positions,Data,Lot,Stocks,USD,ALFA,20,1,100,2000\nOpen Positions,Data,Lot,Stocks,USD,ALFA,30,1,100,3000\n"
        "Open Positions,Data,Summary,Stocks,USD,BRVO,60,1,50,3000\n"
        "Open Positions,Data,Summary,Stocks,USD,CHRL,-100,1,20,-2000\nOpen Positions,Total,,Stocks,USD,,,,,6000\n"
    ),
    "a rate to the base currency": table(
        "Symbol,CurrencyPrimary,FXRateToBase,Quantity,MarkPrice,PositionValue",
        *("USD,1,50,100,5000", "EUR,1.25,60,40,2400", "JPY,0.01,-100,2000,-200000"),
    ),
    "a fund": (
        'Example ETF\nFund Holdings as of,"Apr 25, 2024"\nInception Date,"May 15, 2000"\nShares,"1,000.00"\n'
        " \nTicker,Name,Asset Class,Market Value,Weight (%),Notional Value,Shares,Price,Currency,Market Currency\n"
        'ALFA,ALFA INC,Equity,"5,000.00",45.00,"5,000.00",50.00,100.00,USD,USD\n'
        'BRVO,BRVO INC,Equity,"3,000.00",27.00,"3,000.00",60.00,50.00,USD,EUR\n'
        'CHRL,CHRL INC,Equity,"-2,000.00",-18.00,"-2,000.00",-100.00,20.00,USD,USD\n'
        "USD,USD CASH,Cash,10.00,10.00,10.00,10.00,100.00,USD,USD\n-,ESCROW CORP,Equity,1.00,0.01,1.00,1,1,USD,USD\n"
    ),
}


def spells(path, **options):
    return read_holdings(path, ReadOptions(**options)).spells


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_book_gives_the_same_weights(write, form):
    assert sorted(spells(write(FORMS[form]))) == [Spell(ticker, weight=weight) for ticker, weight in BOOK.items()]


@pytest.mark.parametrize(("name", "save"), [("book.xlsx", "to_excel"), ("book.parquet", "to_parquet")])
@pytest.mark.parametrize("form", ["fractions", "quantities", "a side", "values"])
def test_workbooks_and_parquet(write, tmp_path, form, name, save):
    getattr(pd.read_csv(io.StringIO(FORMS[form])), save)(tmp_path / name)
    assert spells(tmp_path / name) == spells(write(FORMS[form]))


FAULTS = {
    "line 3.*'a lot' is not a number": table("ticker,weight", 0.5, "a lot", 0.2),
    "line 4: the weight of 'CHRL' is missing": table("ticker,weight", 0.5, 0.3, ""),
    "line 2 and those after it: no size is a number": table("ticker,weight", "#N/A", "#N/A", "#N/A"),
    "line 2.*'high' is not a number": table("ticker,weight", "high", "low", "low"),
    "line 3: the size of 'BRVO' is not a number": table("ticker,weight", 0.5, "inf", 0.2),
    "line 4: the size of 'CHRL' is not a number": table("ticker,value", 1, 2, "n/a"),
    "line 2.*every weight is zero": table("ticker,weight", 0, 0.0, "0%"),
    "line 3: '30' has no percent sign": table("ticker,weight", "50%", 30, "20%"),
    "line 2 has more cells than the header": table("ticker,value", "5,000", "3,000", 700),
    "line 4: 'CHRL' is called long, and its size is negative": table("ticker,side,weight", "L,5", "L,3", "L,-2"),
    "line 3: the side 'flat' is neither": table("ticker,side,weight", "L,5", "flat,3", "S,2"),
    "line 3: 'BRVO' has a quantity, and no price": table("ticker,shares,price", "5,1", "3,", "2,1"),
    "decimals or thousands": table("ticker;value", "5.000", "3.000", 700, delimiter=";"),
    "does not say how large": table("ticker,price", 100, 50, 20),
    "may be shares, money or prices": table("", 50, 60, 100),
    "shares, money or prices.*'weight'": "date,A,B,C\n"
    + "".join(f"2024-01-{n:02},9{n}.5,52.1,20.3\n" for n in range(1, 25)),
    "quantities and no prices.*back-adjusted": table("ticker,shares", 50, 60, -100),
    "no prices.*back-adjusted": table("ticker,shares,adj close", "50,100", "60,50", "-100,20"),
    "values in mixed currencies.*line 2 is in USD.*line 4 is in EUR": table("ticker,value", "$5", "$3", "€2"),
    "values in mixed currencies.*JPY": table("ticker,currency,value", "USD,5", "USD,3", "JPY,200"),
    "values in mixed currencies.*CAD": table("ticker,ccy,qty,price,value", "USD,1,$5,$5", "USD,1,$3,$3", "CAD,1,$2,$2"),
    "prices in mixed currencies.*GBX": table("ticker,currency,qty,price", "GBP,1,5", "GBP,1,3", "GBp,1,200"),
    "prices in mixed currencies.*'SHEL.L'": "ticker,qty,price\nALFA,1,5\nBRVO,1,3\nSHEL.L,1,2500\n",
    "shares of each account": "account,ticker,weight\n1,A,60\n1,B,40\n2,A,10\n2,C,90\n",
    "line 3 has no ticker.*30%": "ticker,weight\nALFA,50\n,30\nCHRL,20\n",
    "line 2 has no ticker.*60%": "ticker,weight\nAlfa Widgets,60\nBRVO,30\nCHRL,10\n",
    "line 4 has no ticker.*20%": "ticker,name,weight\nALFA,ALFA INC,50\nBRVO,BRVO INC,30\n,CHRL INC,20\n",
    "not those of snapshots": table("ticker,date,value", "2020-01-02,5", "2020-03-04,3", "2021-05-06,2"),
    "line 4: the date is missing": table("ticker,date,value", "2020-01-02,5", "2020-01-02,3", ",2"),
    "lists trades": "date,action,ticker,quantity,price\n2020-01-02,Buy,A,5,1\n2020-01-03,Sell,A,2,1\n",
    "lists no stocks": "ticker,weight\nCASH,1\n",
    "no stocks": "",
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_doubtful_file_is_refused_with_the_cause(write, message):
    with pytest.raises(MarketdimError, match=message):
        spells(write(FAULTS[message]))


def test_lots_add_up_with_a_message_and_sectors_are_kept(write, caplog):
    found = read_holdings(write("ticker,sector,value\nA,Energy,1\nbrk-b,-,2\na,Energy,1\n"), ReadOptions())
    assert found.spells == [Spell("A", weight=0.5), Spell("BRK.B", weight=0.5)]
    assert found.sectors == {"A": "Energy"}
    assert "Added up several lots of 'A'" in caplog.text


FIRST, SECOND = date(2024, 1, 31), date(2024, 2, 29)
HISTORIES = {
    "long": "date,ticker,weight\n2024-02-29,A,.25\n2024-02-29,C,.5\n2024-02-29,D,-.25\n"
    "2024-01-31,A,50\n2024-01-31,B,30\n2024-01-31,C,20\n",
    "under a heading for starts": "From,ticker,value\n2024-01-31,A,5\n2024-01-31,B,3\n2024-01-31,C,2\n"
    "2024-02-29,A,1\n2024-02-29,C,2\n2024-02-29,D,-1\n",
    "values as of": "Symbol,As of,Value\nA,31/01/2024,5\nB,31/01/2024,3\nC,31/01/2024,2\nCASH,31/01/2024,9\n"
    "A,29/02/2024,1\nB,29/02/2024,0\nC,29/02/2024,2\nD,29/02/2024,-1\n",
    "a column for each stock": "date,A,B,C,D,CASH\n2024-01-31,0.5,0.3,0.2,,0\n2024-02-29,0.25,0,0.5,-0.25,0.5\n",
    "the same in percent, with a title": "My weights\n\n,A,B,C,D\n20240131,50,30,20,NaN\n20240229,25,,50,-25\n",
    "the same in values, by its title": "Market values\ndate,A,B,C,D\n2024-01-31,500,300,200,\n2024-02-29,9,,18,-9\n",
    "the same with notes, and days of a spreadsheet": "A,B,C,D,Total,Note,As of\n%,%,%,%,,,\n50,30,20,,100,ok,45322\n"
    "25,,50,-25,50,ok,45351\n37,15,35,-12,,,Average\n",
    "a column for each date": "Ticker,Name,2024-01-31,2024-02-29\nA,A Inc,50%,25%\nB,B Inc,30%,\nC,C Inc,20%,50%\n"
    "D,D Inc,-,-25%\nTotal,,100%,50%\n",
    "a table for each date": "Holdings as of 2024-01-31\nSymbol,Value\nA,5\nB,3\nC,2\n\n"
    "Holdings as of 2024-02-29\nSymbol,Value\nA,1\nC,2\nD,-1\n",
    "starts and ends": "ticker,value,start_date,end_date\nA,5,2024-01-31,2024-02-29\nB,3,2024-01-31,2024-02-29\n"
    "C,2,2024-01-31,\nA,1,2024-02-29,\nD,-1,2024-02-29,\n",
}
HISTORY = [
    *(Spell("A", FIRST, SECOND, 0.5), Spell("B", FIRST, SECOND, 0.3), Spell("C", FIRST, SECOND, 0.2)),
    *(Spell("A", SECOND, None, 0.25), Spell("C", SECOND, None, 0.5), Spell("D", SECOND, None, -0.25)),
]


@pytest.mark.parametrize("form", HISTORIES)
def test_each_snapshot_holds_until_the_next(write, form):
    assert {*spells(write(HISTORIES[form]))} == {*HISTORY}


def test_a_sheet_for_each_date(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as workbook:
        for day, rows in pd.read_csv(io.StringIO(HISTORIES["long"])).groupby("date"):
            rows.to_excel(workbook, sheet_name=f"Book {day[:7]}", index=False)
    assert {*spells(tmp_path / "book.xlsx")} == {*HISTORY}


def test_another_sheet_of_holdings_is_not_dropped_in_silence(tmp_path, caplog):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as workbook:
        for form in ("fractions", "values"):
            pd.read_csv(io.StringIO(FORMS[form])).to_excel(workbook, sheet_name=form, index=False)
    assert len(spells(tmp_path / "book.xlsx")) == 3
    assert "first of 2 sheets" in caplog.text


def test_sheets_that_may_be_accounts_or_dates_are_refused(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as workbook:
        for name in ("One", "Two"):
            pd.read_csv(io.StringIO(FORMS["values"])).to_excel(workbook, sheet_name=name, index=False)
    with pytest.raises(MarketdimError, match="2 sheets of holdings"):
        spells(tmp_path / "book.xlsx")


def test_a_snapshot_of_cash_alone_ends_the_positions(write):
    assert {spell.end for spell in spells(write(HISTORIES["long"] + "2024-03-28,CASH,1\n"))} == {
        SECOND,
        date(2024, 3, 28),
    }


def test_snapshots_may_share_no_stock(write):
    rows = [f"{day},{ticker},1" for day, held in ((FIRST, "ABC"), (SECOND, "DEF")) for ticker in held]
    found = spells(write("\n".join(["date,ticker,weight", *rows])))
    assert [(spell.start, spell.end) for spell in found] == [(FIRST, SECOND)] * 3 + [(SECOND, None)] * 3


@pytest.mark.parametrize(
    ("form", "is_told"), [("fractions", True), ("quantities", True), ("no header", True), ("", False)]
)
def test_members_say_that_they_ignore_weights(write, caplog, form, is_told):
    with caplog.at_level(logging.WARNING):
        assert read_members(write(FORMS.get(form, "ticker\nALFA\nBRVO\nCHRL\n")), ReadOptions()).spells == [
            *map(Spell, BOOK)
        ]
    assert ("ignored" in caplog.text and "--holdings" in caplog.text) == is_told
