"""Exports in the forms of brokers and funds, with invented names. The stocks held are ALFA, BRVO and CHRL."""

import logging
from datetime import date

import pytest

from app.files.members import read_members
from app.files.options import ReadOptions
from marketdim.data.membership import Members, Spell


def rows(pattern, tickers=("ALFA", "BRVO", "CHRL")):
    return "".join(pattern.replace("@", ticker) + "\n" for ticker in tickers)


EXPORTS = {
    "an account type that says cash": (
        "Account Number,Account Name,Symbol,Description,Quantity,Last Price,Current Value,Type\n"
        "X1,Individual,ZZAXX**,HELD IN MONEY MARKET,,,$50.00,Cash,\n"
        + rows("X1,Individual,@,@ INC,10,$100.00,$1000.00,Cash,", ["ALFA", "BRVO"])
        + "X1,Individual,CHRL,CHRL INC,10,$100.00,$1000.00,Margin,\n"
        "X1,Individual, -ALFA240621C190,ALFA JUN 21 2024 $190 CALL,1,$2.00,$200.00,Margin,\n"
        "X1,Individual,912000AA1,UNITED STATES TREAS BILLS,1000,$99.00,$990.00,Cash,\n"
        "X1,Individual,Pending Activity,,,,-$20.00,\n\n"
        '"The data in this spreadsheet is for your own use, and is not to be passed on."\n\n'
        '"Date downloaded 04/25/2024 7:00 AM ET"\n'
    ),
    "several accounts": (
        '"Positions for All-Accounts as of 07:00 AM ET, 04/25/2024"\n\n"Individual ...123"\n'
        '"Symbol","Description","Qty (Quantity)","Price","Security Type"\n'
        + rows('"@","@ INC","10","$100.00","Equity"', ["ALFA", "BRVO"])
        + '"ALFA 06/21/2024 190.00 C","CALL ALFA INC $190","1","$2.00","Option"\n'
        '"Cash & Cash Investments","--","--","--","Cash and Money Market"\n"Account Total","--","--","--","--"\n\n'
        '"Roth ...456"\n"Symbol","Description","Qty (Quantity)","Price","Security Type"\n'
        '"CHRL","CHRL BOND FUND","10","$100.00","ETFs & Closed End Funds"\n'
        '"ZZVXX","VALUE ADVANTAGE","10","$1.00","Cash and Money Market"\n"Account Total","--","--","--","--"\n'
    ),
    "trades first": (
        "Account,Trade Date,Settlement Date,Transaction Type,Investment Name,Symbol,Shares,Net Amount,\n"
        + rows("1,03/14/2024,03/18/2024,Sell,@ INC,@,-10,990,", ["OLDA", "OLDB", "OLDC", "OLDD"])
        + "\n\nAccount,Investment Name,Symbol,Shares,Share Price,Total Value,\n"
        "1,FEDERAL MONEY MARKET,ZZFXX,50,1,50,\n" + rows("1,@ INC,@,10,100,1000,")
    ),
    "a statement in sections": (
        "Statement,Header,Field Name,Field Value\nStatement,Data,Period,April 2024\n"
        "Performance,Header,Asset Category,Symbol,Prior Quantity,Current Quantity,Prior Price,Current Price,P/L,Code\n"
        + rows("Performance,Data,Stocks,@,10,0,99,100,10,", ["ALFA", "OLDB", "OLDC"])
        + "Open Positions,Header,DataDiscriminator,Asset Category,Currency,Symbol,Quantity,Value\n"
        + rows("Open Positions,Data,Summary,Stocks,USD,@,10,1000")
        + "Open Positions,Total,,Stocks,USD,,,3000\n"
        "Open Positions,Header,DataDiscriminator,Asset Category,Currency,Symbol,Quantity,Value\n"
        "Open Positions,Data,Summary,Futures,USD,ZZM4,1,5000\n"
        "Forex Balances,Header,Asset Category,Currency,Code,Description,Quantity,Value\n"
        "Forex Balances,Data,Forex,USD,,SEK,10,1\n"
        "Trades,Header,DataDiscriminator,Asset Category,Currency,Symbol,Date/Time,Quantity,Proceeds\n"
        'Trades,Data,Order,Stocks,USD,OLDC,"2024-04-02, 10:00:00",-10,990\n'
        "Instruments,Header,Asset Category,Symbol,Description,Conid\n"
        + rows("Instruments,Data,Stocks,@,@ INC,1", ["ALFA", "OLDB", "OLDC"])
    ),
    "a fund with classes": (
        'Example ETF\nFund Holdings as of,"Apr 25, 2024"\nStock,"-"\nCash,"-"\n\u00a0\n'
        "Ticker,Name,Sector,Asset Class,Weight (%)\n"
        + rows("@,@ INC,Industrials,Equity,30")
        + "XTSLA,CSH FND TREASURY SL AGENCY,Cash and/or Derivatives,Money Market,1\n"
        "NOK,NOK/USD,Cash and/or Derivatives,FX,0\nT,TREASURY NOTE,Treasury,Fixed Income,1\n"
        "MSFUT,CASH COLLATERAL,Cash and/or Derivatives,Cash Collateral and Margins,0\n"
        '\u00a0\n"The content contained herein is owned or licensed, and is no advice."\n'
    ),
    "a fund without classes": (
        "Fund Name:,Example Trust\nTicker Symbol:,EXT\nHoldings:,As of 25-Apr-2024\n\n"
        "Name,Ticker,Identifier,Weight,Sector,Shares Held\n"
        + rows("@ INC,@,000000001,30,-,10")
        + "US DOLLAR,CASH_USD,CASH_USD,1,-,5\nUS DOLLAR,USD,999USDZ92,1,-,5\nINDEX EMINI JUN24,ZZM4,ADI1,0,-,1\n"
        "INSTITUTIONAL US GOV MONEY MARKET,GVMM,1,1,-,5\n\nPast performance is no guarantee of anything.\n"
    ),
    "the fund's ticker and a date on each row": (
        "Fund Ticker,Holding Ticker,Shares/Par Value,Weight,Name,Class of Shares,Date\n"
        + rows("EXT,@ ,10,30,@ Inc,Common Stock,04/25/2024")
        + "EXT,USD,10,1,Cash/Receivables/Payables,Currency,04/25/2024\n"
        "EXT,ZZM4,1,0,Index Future,Index Future,04/25/2024\n"
    ),
    "weights alone": "ticker,weight\n" + rows("@,0.3") + "CASH,0.05\nUSD,0.05\nTOTAL,1\n",
    "weights without a header": rows("@,0.3") + "CASH,0.1\nTotal,1\n",
    "names alone": "Symbol,Name\n" + rows("@,@ Inc") + "CASH,Cash\nUSD,US Dollar\n",
    "prices alone": "Symbol,Qty,Price\n" + rows("@,5,10") + "CASH,5,1.00\nEUR,5,1.08\nZZM4,1,5000\n",
    "a list": rows("@") + "Cash\nTotal\n",
    "a summary below": "Symbol,Weight\n" + rows("@,0.3") + "\nSector,Share\nEnergy,0.6\nUtilities,0.3\n",
    "a table for each kind": (
        "Stocks\nSymbol,Quantity,P/E\n" + rows("@,10,15", ["ALFA", "BRVO"]) + "\nFunds\nSymbol,Quantity\nCHRL,5\n"
        "\nWatch list\nSymbol,Price\n" + rows("@,10", ["OLDA", "OLDB", "OLDC"])
    ),
}


def spells(path):
    return read_members(path, ReadOptions()).spells


@pytest.mark.parametrize("form", EXPORTS)
def test_only_the_stocks_held_are_members(write, form, caplog):
    with caplog.at_level(logging.INFO):
        assert spells(write(EXPORTS[form])) == [Spell("ALFA"), Spell("BRVO"), Spell("CHRL")]
    assert "left out" in caplog.text.lower()


LOOKALIKES = {
    "CASH": "Pathward Financial",
    "USD": "Ultra Semiconductors",
    "TOTAL": "Total Transport Systems",
    "ALL": "Allstate",
    "NOK": "Nokia",
    "DG": "Dollar General",
    "FUTR": "Future plc",
    "ABEV3": "Ambev",
    "IDXX": "Idexx",
    "NOVO B": "Novo Nordisk",
    "BND": "Total Bond Market",
    "VTI": "Total Stock Market",
    "COWZ": "US Cash Cows 100",
    "7203": "Toyota",
}


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("", "{0}"),
        ("ticker,start_date", "{0},2020-01-02"),
        ("Symbol,Name,Weight", "{0},{1},5"),
        ("Symbol,Asset Class,Weight", "{0},Equity,5"),
        ("Symbol,Sector,Weight", "{0},Financials,5"),
        ("Symbol,Description,Quantity,Type", "{0},{1},5,Cash"),
    ],
)
def test_stocks_that_look_like_something_else_stay(write, header, row):
    text = "\n".join([header, *(row.format(*stock) for stock in LOOKALIKES.items())])
    assert [spell.ticker for spell in spells(write(text))] == [it.replace("NOVO B", "NOVO.B") for it in LOOKALIKES]


def test_a_bond_fund_is_a_member(write):
    text = "Symbol,Asset Class,Weight\nALFA,Equity,50\nAGG,Fixed Income,30\nBTC-USD,Currency,20\n"
    assert [spell.ticker for spell in spells(write(text))] == ["ALFA", "AGG", "BTC-USD"]


SNAPSHOTS = {
    "2020-01-02": ["A", "BRK-B", "OLD"],
    "2021-01-04": ["A", "BRK-B", "NEW"],
    "2022-01-03": ["A", "NEW", "OLD"],
}


@pytest.mark.parametrize(
    ("header", "lines"),
    [
        ("date,tickers", lambda day, held: [f'{day},"{",".join(held)}"']),
        ("date,tickers", lambda day, held: [f"{day},{','.join(held)}"]),
        ("date,tickers", lambda day, held: [f"{day},{';'.join(held)}"]),
        ("Date,Constituents", lambda day, held: [f"{day},{' '.join(held)}"]),
        ("symbols,as of", lambda day, held: [f'"{held}",{day}']),
        ("", lambda day, held: [f'{day},"{", ".join(held)}"']),
        ("date,ticker", lambda day, held: [f"{day},{ticker}" for ticker in held]),
        ("ticker,weight,date", lambda day, held: [f"{ticker},0.3,{day}" for ticker in [*held, "CASH"]]),
    ],
)
@pytest.mark.parametrize("order", [list, reversed])
def test_each_snapshot_gives_the_members_from_its_date_on(write, header, lines, order):
    text = "\n".join([header, *(line for snapshot in order(SNAPSHOTS.items()) for line in lines(*snapshot))])
    first, second, third = map(date.fromisoformat, SNAPSHOTS)
    assert spells(write(text)) == [
        Spell("A", first),
        Spell("BRK.B", first, third),
        Spell("NEW", second),
        Spell("OLD", first, second),
        Spell("OLD", third),
    ]


def test_dates_of_purchase_are_no_snapshots(write):
    text = "date,ticker\n2020-01-02,A\n2020-01-02,B\n2021-01-04,C\n2021-01-04,D\n2022-01-03,A\n"
    assert spells(write(text)) == list(map(Spell, "ABCD"))


def test_members_take_the_spelling_of_the_prices():
    members = Members(list(map(Spell, ["BRKB", "BF.B", "ALFA", "FOXA", "GONE"])), {"BRKB": "Financials"})
    matched = members.spelled_as(["BRK.B", "BFB", "ALFA US EQUITY", "FOXA", "FOX.A"])
    assert matched == Members(
        list(map(Spell, ["BRK.B", "BFB", "ALFA US EQUITY", "FOXA", "GONE"])), {"BRK.B": "Financials"}
    )
    assert [spell.ticker for spell in members.spelled_for_yahoo().spells] == ["BRK.B", "BF.B", "ALFA", "FOXA", "GONE"]
