"""Sectors, stored portfolios and pasted ones."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browsing import PHONE, drag, expect_day, picture, point, view, violations, wait_until_loaded
from tests.markets import import_prices, made_up_prices
from tests.serving import CRASH, DATES, MARKUP

READ = """async (texts) => {
    const { readHoldings } = await import("/static/paste.js");
    return texts.map((text) => { try { return readHoldings(text).weights; } catch (error) { return error.message; } });
}"""
COLOURS = """(canvas) => {
    const { data, width } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const rows = [...document.querySelectorAll("#sector-rows li")];
    const at = (row, share) => 4 * (width * (row.offsetTop + row.offsetHeight / 2) + Math.round(width * share));
    return [0.2, 0.8].map((share) => rows.map((row) => [...data.slice(at(row, share), at(row, share) + 4)]));
}"""
BOOK = {"AAPL": 1250.5, "BRK.B": 800, "XOM": -50.25}
PASTED = [
    "AAPL\t1250.5\nBRK.B\t800\nXOM\t-50.25",
    "Name\tTicker\tShares\tMarket value\r\nApple, Inc.\tAAPL\t5\t $1,250.50 \r\nBerkshire\tBRK.B\t2\t$800\r\n"
    "Exxon\tXOM\t-1\t($50.25)\r\n\tCash\t\t12\r\nTotal\t\t6\t$2,012.25\r\n\r\n",
    "Aktie;Gewicht\nAAPL;1.250,50\nBRK.B;800\nXOM;−50,25",
    "AAPL\t1\u202f250,5 €\nBRK.B\t800 €\nXOM\t-50,25 €",
    '\ufeffticker,weight\nAAPL,"1,250.5"\nBRK.B, 800\n"XOM",-50.25\n',
    "Ticker Weight\naapl 1250,5\n  brk.b   800\nxom -50,25",
    "AAPL, 1000\nBRK.B, 800\nXOM, -50.25\nAAPL, 250.5",
    "AAPL\tApple\t1250.5%\nBRK.B\tBerkshire\t800 %\nXOM\tExxon\t(50.25%)",
    "AAPL\t1.2505E+03\nBRK.B\t8E+02\nXOM\t-5.025E+01",
]
REFUSED = {
    " \n": "Paste one ticker on each line",
    "AAPL\t5\n\nXOM\t#N/A": "Line 3: “#N/A” is not a weight.",
    "AAPL, XOM": "Line 1: “XOM” is not a weight.",
    "AAPL\t5\nXOM": "Line 2 has no weight.",
    "AAPL\t5\n\t7": "Line 2 has no ticker.",
    "AAPL\t5%\nXOM\t0.07": "Lines 1 and 2 differ",
    "AAPL\t1.5\nXOM\t2,5": "Line 2: “2,5” is not written like the other weights.",
    "AAPL\t5\t190\nXOM\t7\t110": "several columns of numbers",
    "AAPL 5 190\nXOM 7 110": "several columns of numbers",
    "Ticker\tQuantity\nAAPL\t5": "numbers of shares",
}


def test_sectors_show_a_crash_as_a_red_column_and_a_click_on_it_chooses_the_date(visit):
    page = visit(f"?from={DATES[CRASH - 10]}&to={DATES[CRASH + 10]}")
    wait_until_loaded(page)
    x, y = point(page, 0.52, "heat-map")
    page.mouse.click(x, y)
    day = view(page)["date"]
    assert day in DATES[CRASH : CRASH + 3]
    expect_day(page, day)
    sectors = page.request.get(f"/v1/sectors?date={day}").json()
    rows = [f"{each['sector']}{each['members']} stocks{each['fast_dimension']:.1f}Stressed" for each in sectors]
    expect(page.locator("#sector-rows li")).to_have_text(rows)

    wait_until_loaded(page)
    before, after = page.locator("#heat-map canvas").evaluate(COLOURS)
    darkest = [165, 29, 34, 255]
    assert after == [darkest] * len(rows) != before
    zoomed = picture(page, "heat-map")
    page.get_by_role("button", name="All", exact=True).click()
    assert picture(page, "heat-map") != zoomed


def test_a_portfolio_shows_its_bets_risk_shares_and_clusters(visit, empty):
    prices = made_up_prices(days=80, stocks=14)
    prices["TWIN"] = prices["S000"] * prices["S001"] ** 0.1
    prices.iloc[-5:, 9] *= 0.5
    weights = dict.fromkeys(prices, 1) | {"S000": 8, "TWIN": -3}
    Path("book.csv").write_text("ticker,weight\n" + "".join(f"{ticker},{size}\n" for ticker, size in weights.items()))
    import_prices(prices, "book", "--holdings", "book.csv")
    page = visit(service=(*empty, "book"))
    bets = page.request.get("/v1/dimension/latest").json()["estimates"]["bets"]
    expect(page.locator("#others")).to_contain_text(f"Bets{bets:.1f}")
    expect(page.locator("#risk-shares tbody tr")).to_have_count(10)
    page.get_by_role("button", name="Show all 15").click()
    positions = page.request.get("/v1/positions").json()
    rows = [f"{each['ticker']}{each['weight']:.1%}{each['risk_share']:.1%}{each['cluster']}" for each in positions]
    expect(page.locator("#risk-shares tbody tr")).to_have_text([row.replace("-", "−") for row in rows])
    expect(page.locator("#clusters")).to_contain_text("S000TWIN (short)")
    expect(page.locator("#checks")).to_contain_text(re.compile(r"In doubt: S009 −\d\d%"))
    expect(page.locator("#sectors")).to_be_hidden()
    assert violations(page) == {}


@pytest.mark.parametrize("options", [{}, PHONE], ids=["desktop", "phone"])
def test_a_pasted_portfolio_is_analysed_and_leaves_no_trace(visit, complaints, options):
    page, addresses = visit(permissions=["clipboard-write"], **options), []
    page.on("request", lambda request: addresses.append(request.url))
    page.get_by_role("button", name="Try a portfolio").click()
    expect(page.locator("#holdings")).to_be_focused()
    weights = {"S010": 30, "S011": 20, "S012": -10, "S013": 20, MARKUP: 15, "<B>GONE": 5}
    text = "Ticker\tWeight\r\n" + "".join(f"{ticker}\t{size}%\r\n" for ticker, size in weights.items())
    page.evaluate("(text) => navigator.clipboard.writeText(text)", text)
    page.keyboard.press("ControlOrMeta+V")
    page.get_by_role("button", name="Analyse").click()
    answer = page.request.post("/v1/portfolio", data={"weights": weights}).json()
    expect(page.locator("#standing h1")).to_contain_text("Your portfolio is")
    expect(page.locator(".number")).to_have_text(f"{answer['latest']['fast_dimension']:.1f}")
    expect(page.locator("#risk-shares tbody tr").first).to_contain_text(answer["positions"][0]["ticker"])
    expect(page.locator("#trial-notes")).to_contain_text("no prices here: <B>GONE")
    drag(page, point(page, 0.2), point(page, 0.8))
    assert set(view(page)) >= {"try", "from", "to"} and violations(page) == {}
    kept = page.evaluate("JSON.stringify([localStorage, sessionStorage, document.cookie, history.state])")
    assert not re.search("S01|GONE", " ".join([kept, page.url, *addresses]))

    page.locator("#holdings").press_sequentially("\nOTHER 900%")
    page.get_by_role("button", name="Analyse").click()
    expect(page.locator("#trial-notes")).to_contain_text("of the gross value")
    expect(page.locator("#standing")).to_be_hidden()
    page.get_by_role("button", name="Back to the dashboard").click()
    expect(page.locator("#standing h1")).to_contain_text("The S&P 500")
    wait_until_loaded(page)
    expect(page.locator("#positions")).to_be_hidden()
    complaints[:] = [each for each in complaints if "422" not in each]


@pytest.mark.parametrize(("locale", "thousand"), [("en-US", "1,250"), ("de-DE", "1.250")])
def test_holdings_are_read_as_people_paste_them_or_refused_with_the_line(visit, locale, thousand):
    page = visit("healthz", locale=locale)
    assert page.evaluate(READ, PASTED) == [BOOK] * len(PASTED)
    others = [f"7203\t{thousand}\n6758\t900", "AAPL\nXOM\n", "BP/ LN Equity\t1\nSHEL LN Equity\t1"]
    assert page.evaluate(READ, others) == [
        {"7203": 1250, "6758": 900},
        {"AAPL": 1, "XOM": 1},
        {"BP/ LN EQUITY": 1, "SHEL LN EQUITY": 1},
    ]
    for words, message in zip(REFUSED.values(), page.evaluate(READ, list(REFUSED)), strict=True):
        assert words in message
