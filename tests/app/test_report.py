"""The morning note, from the command and from the route."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from app.api.routes import alerts as route
from app.report import note
from app.report.chart import chart_of
from app.settings import load_settings
from app.storage.database import open_database
from tests.markets import exported, import_prices, made_up_prices, marketdim
from tests.serving import MARKUP, ODD_NAME, answer, client_for, problem

pytestmark = pytest.mark.usefixtures("no_autoencoder")

SERVED = """
import sys
from fastapi.testclient import TestClient
from app.api import create_app
from app.settings import load_settings
from app.storage.database import open_database
client = TestClient(create_app(load_settings(), open_database(load_settings())), base_url="http://127.0.0.1")
print(client.get("/report").status_code, {"torch", "pandas"} & set(sys.modules))
"""


def read(html):
    return BeautifulSoup(html, "html.parser")


def words(element):
    return " ".join(element.get_text(" ").split())


def report(*options):
    return read(marketdim("report", *options).stdout)


def own_client():
    return client_for(load_settings(), open_database(load_settings()))


@pytest.fixture
def dates():
    """Of a quiet portfolio, and of the market ODD_NAME, which crashes on the last."""
    prices = made_up_prices(days=200, stocks=50).rename(columns={"S049": MARKUP})
    import_prices(prices.iloc[:, :10], "quiet", "--window", 20)
    import_prices(prices.iloc[:-1], ODD_NAME, "--window", 20)
    marketdim("alert", "add", "<i>low</i>", "fast_dimension < 2", "--universe", ODD_NAME)
    prices.iloc[-1] *= 0.8
    prices.iloc[-1, -1] *= 0.9
    import_prices(prices, ODD_NAME)
    return [str(day.date()) for day in prices.index]


def test_the_note_gives_what_the_api_gives_and_needs_nothing_else(settings, database, dates):
    marketdim("report", "-o", "note.html")
    client, html = client_for(settings, database), Path("note.html").read_text()
    page, served = read(html), client.get("/report")
    assert served.headers["content-type"] == "text/html; charset=utf-8"
    assert read(served.text).main == page.main
    assert words(page.h1) == f"1 of 2 universes is stressed: {ODD_NAME}."

    value = answer(client, "/v1/dimension/latest", universe=ODD_NAME)
    estimates, [first, _] = value["estimates"], page.select(".lines tbody tr")
    fast = exported(ODD_NAME)["fast_dimension"]
    assert value["context"]["fast_percentile"] < 1
    assert [words(cell) for cell in first.select("td")[1:]] == [
        f"{estimates['fast_dimension']:.1f}",
        f"−{fast.iloc[-2] - fast.iloc[-1]:.1f}",
        "<1",
        str(value["dimension"]),
        f"{estimates['residual_dimension']:.1f}",
    ]
    summary = answer(client, "/v1/dimension/latest/explain", universe=ODD_NAME)["summary"]
    assert MARKUP in summary
    assert summary in words(page.select_one(".universe"))
    assert page.li.get_text().startswith(f'{ODD_NAME}: "<i>low</i>" (fast_dimension < 2) became true on {dates[-1]}')

    assert page.select("script, img, i, a, iframe, object, [src]") == []
    assert [link["href"] for link in page.select("[href]")] == ["data:,"]
    assert not re.search(r"url\(|@import|https?:", html)


def test_a_market_shows_its_stressed_sectors_and_a_portfolio_its_largest_risks():
    prices = made_up_prices(days=160, stocks=50)
    prices.iloc[-1, :25] *= 0.8
    rows = [f"{ticker},{'<b>Oil</b>' if number < 25 else 'Food'}" for number, ticker in enumerate(prices)]
    Path("members.csv").write_text("\n".join(["ticker,sector", *rows]))
    Path("book.csv").write_text("ticker,weight\nS000,0.5\nS001,0.3\nS002,-0.2")
    import_prices(prices, "market", "--members", "members.csv", "--window", 20)
    import_prices(prices.iloc[:, :3], "book", "--holdings", "book.csv", "--window", 20)
    client, [market, book] = own_client(), map(words, report().select(".universe"))
    regimes = {each["sector"]: each["regime"] for each in answer(client, "/v1/sectors", universe="market")}
    assert (regimes["<b>Oil</b>"], regimes["Food"] == "stressed") == ("stressed", False)
    assert "Sectors. 1 of 2 is stressed, the lowest percentile first: <b>Oil</b>." in market
    first, second, hedge = answer(client, "/v1/positions", universe="book")
    assert f"S000 {first['risk_share']:.0%} (weight 50.0%) , S001 {second['risk_share']:.0%} (weight 30.0%) ." in book
    assert hedge["risk_share"] < 0
    assert subprocess.run([sys.executable, "-c", SERVED], capture_output=True, text=True).stdout == "200 set()\n"


def test_an_earlier_date_knows_nothing_of_later_ones(dates):
    page, client = report("--date", dates[-2]), own_client()
    assert read(client.get("/report", params={"date": dates[-2]}).text).main == page.main
    assert f"{exported(ODD_NAME)['fast_dimension'].iloc[-2]:.1f}" in [words(b) for b in page.select(".figures b")]
    assert page.li is None
    assert "no regime yet" in words(report("--date", dates[30]).h1)

    sunday = report("--date", "2024-09-08")
    assert "Friday 6 September 2024" in words(sunday.main)
    assert "No universe has a value for 8 Sep 2024" in words(sunday.select_one(".warning"))
    for day, told in (("2020-01-02", f"the first is for {dates[20]}"), ("9999-12-31", "in the future")):
        assert told in marketdim("report", "--date", day, exits=1).stderr
        assert problem(client, "/report", date=day)["code"] == "out_of_range"
    assert problem(client, "/report", day=dates[-2])["code"] == "invalid_parameter"


def test_many_universes_get_a_line_each_and_the_route_names_those_it_leaves_out(dates, monkeypatch):
    monkeypatch.setattr(note, "IN_FULL", 1)
    monkeypatch.setattr(route, "MOST_DATES", 100)
    page = report()
    assert [words(each.h2).startswith(ODD_NAME) for each in page.select(".universe")] == [True]
    assert [words(row.th) for row in page.select(".lines tbody tr")] == [ODD_NAME, "quiet"]
    served = read(own_client().get("/report").text)
    assert "leaves out 1 of 2 universes" in words(served.select_one(".warning"))
    assert words(served.select("section")[-1]) == "Left out of this page quiet"


def test_stale_values_are_marked_with_the_cause(feed):
    feed.add_universe().night(80)
    assert report().select(".warning") == []
    feed.yahoo.faults = dict.fromkeys(feed.prices, "rate_limit")
    feed.night(81, exits=1)
    told = words(report().select_one(".warning"))
    assert told.startswith(f"mine is stale. The newest value is for {feed.dates[80]}, and {feed.dates[81]} is due.")
    assert "429" in told
    assert report("--date", feed.dates[80]).select(".warning") == []


def test_a_universe_that_ends_earlier_is_shown_with_its_own_date():
    prices = made_up_prices(days=30)
    import_prices(prices, "new", "--window", 20)
    import_prices(prices.iloc[:21], "old", "--window", 20)
    assert [words(row.th) for row in report().select(".lines tbody tr")] == ["new", "old on 31 Jan 2024"]


def test_an_empty_database_and_a_wrong_output():
    assert words(report().h1) == "There are no values yet."
    assert "must end in .html" in marketdim("report", "-o", "note.pdf", exits=2).stderr
    assert "does not exist" in marketdim("report", "-o", "no/note.html", exits=1).stderr


def test_the_charts_line_breaks_where_a_value_is_missing():
    chart = chart_of(range(5), [2.0, 4.0, None, 3.0, 2.0], [False, True, True, False, False])
    assert (chart.line, chart.shaded) == ("M0.0 100.0L25.0 0.0M75.0 50.0L100.0 100.0", [(12.5, 50)])
