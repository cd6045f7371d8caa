import re
from contextlib import closing
from datetime import date
from urllib.parse import parse_qsl, urlencode, urlsplit

import pandas as pd
import pytest
from playwright.sync_api import expect
from pydantic import SecretStr

from app.settings import load_settings
from app.storage.database import open_database
from app.storage.runs import change_runs, start_run
from app.storage.universes import change_universe, get_universe
from tests.markets import import_prices, made_up_prices
from tests.serving import CRASH, DATES, MARKUP, ODD_NAME


@pytest.fixture
def empty(no_autoencoder):
    settings = load_settings()
    with closing(open_database(settings)) as database:
        yield settings, database


def view(page):
    return dict(parse_qsl(urlsplit(page.url).query))


def expect_day(page, day):
    day = date.fromisoformat(day)
    expect(page.locator("#day-title")).to_contain_text(f"{day:%A} {day.day} {day:%B %Y}")


def picture(page):
    return page.locator("#history canvas").evaluate(
        "async (canvas) => { await new Promise(requestAnimationFrame); return canvas.toDataURL(); }"
    )


def test_the_first_screen_tells_the_latest_value(visit, market):
    page = visit(*market)
    latest = page.request.get("/v1/dimension/latest").json()
    expect(page.locator("h1")).to_have_text(f"The S&P 500 moved in {latest['dimension']} independent directions")
    expect(page.locator("#headline .pill")).to_have_text(latest["context"]["regime"].capitalize())
    readings = [f"{latest['estimates']['mean_correlation']:.2f}", f"{latest['estimates']['volatility']:.1%}"]
    expect(page.locator(".reading")).to_have_text(readings)
    expect(page.locator("#legend")).to_contain_text("Stressed")
    expect(page.locator("#history canvas")).to_be_in_viewport(ratio=1)
    expect(page.locator("#fan canvas")).to_be_visible()
    expect(page.locator("#track-record tbody tr")).to_have_count(4)
    expect(page.locator(".notice:visible")).to_have_count(0)
    assert page.request.get("/").headers["content-security-policy"].startswith("default-src 'self';")


def test_zoom_and_a_clicked_date_stay_in_the_address(visit, market):
    page = visit(*market)
    expect_day(page, DATES[-1])
    whole, box = picture(page), page.locator("#history .u-over").bounding_box()
    x, y, width = box["x"], box["y"] + 50, box["width"]
    page.mouse.move(x + width * 0.5, y)
    page.mouse.down()
    page.mouse.move(x + width * 0.75, y, steps=4)
    page.mouse.up()
    expect(page).to_have_url(re.compile("from="))
    assert DATES[205] < view(page)["from"] < DATES[215] and DATES[280] < view(page)["to"] < DATES[290]
    assert "date" not in view(page) and picture(page) != whole

    start, end, crash = (date.fromisoformat(day) for day in (view(page)["from"], view(page)["to"], DATES[CRASH]))
    page.mouse.click(x + width * ((crash - start) / (end - start)), y)
    expect_day(page, DATES[CRASH])
    expect(page.locator("#change .driver")).to_contain_text("The day that entered")
    count = page.request.get(f"/v1/dimension/{crash}").json()["estimates"]["isomap_variance"]
    page.get_by_role("button", name="Isomap").click()
    expect(page.locator("#spectrum-note")).to_contain_text(f"the first {count} of")

    zoomed = picture(page)
    page.reload()
    expect_day(page, DATES[CRASH])
    assert picture(page) == zoomed
    page.locator("#history .u-over").dblclick()
    expect(page.get_by_role("button", name="All")).to_have_attribute("aria-pressed", "true")


def test_the_spectrum_and_the_leading_directions_give_the_same_share(visit, market):
    page = visit(*market, f"?date={DATES[CRASH]}")
    expect_day(page, DATES[CRASH])
    share = page.locator("#components b").first.inner_text()
    expect(page.locator("#spectrum-note")).to_contain_text(f"the largest has {share}.")


@pytest.mark.parametrize("width", [360, 1240])
def test_the_outlook_has_room_for_a_label_on_its_last_date(visit, market, width):
    page = visit(*market, viewport={"width": width, "height": 800})
    expect(page.locator("#fan canvas")).to_be_visible()
    canvas, plot = (page.locator(f"#fan {part}").bounding_box() for part in ("canvas", ".u-over"))
    label = page.locator("#fan canvas").evaluate(
        """() => Object.assign(new OffscreenCanvas(1, 1).getContext("2d"), {font: "12px Inter"})
            .measureText("May 2020").width"""
    )
    assert canvas["x"] + canvas["width"] - plot["x"] - plot["width"] >= label / 2


def test_the_keyboard_does_it_all(visit, market):
    page = visit(*market)
    expect_day(page, DATES[-1])
    page.get_by_role("button", name="Download CSV").focus()
    for key in ("Tab", "ArrowLeft", "PageUp", "+"):
        page.keyboard.press(key)
    expect_day(page, DATES[-22])
    assert view(page)["from"] > DATES[200]
    page.keyboard.press("Home")
    expect_day(page, DATES[60])
    assert view(page)["from"] == DATES[60]
    page.locator("#date").fill("2024-09-08")  # a Sunday
    expect_day(page, "2024-09-06")


def test_overlays_and_the_download(visit, market):
    page = visit(*market, "?span=3m")
    page.get_by_text("Compare").click()
    page.locator("input[value=twonn]").check()
    page.locator("input[value=volatility]").check()
    expect(page.locator("#legend")).to_contain_text(re.compile(r"twonn\d.*volatility \(right axis\)0\."))
    assert view(page) == {"span": "3m", "series": "twonn,volatility"}
    with page.expect_download() as saving:
        page.get_by_role("button", name="Download CSV").click()
    table = pd.read_csv(saving.value.path())
    assert (saving.value.suggested_filename, table["date"].iloc[-1], len(table)) == (
        "marketdim-sp500.csv",
        DATES[-1],
        64,
    )


def test_switching_universe_and_going_back(visit, market):
    page = visit(*market, f"?date={DATES[CRASH]}")
    expect_day(page, DATES[CRASH])
    page.get_by_label("Universe").select_option(ODD_NAME)
    expect(page.locator("h1")).to_contain_text(f"{ODD_NAME} moved in")
    expect_day(page, DATES[89])
    expect(page.locator("#notices")).to_contain_text("Thin coverage. Only 8 of 10 members")
    expect(page.locator("#outlook")).to_be_hidden()
    assert view(page) == {"universe": ODD_NAME}
    page.go_back()
    expect_day(page, DATES[CRASH])
    expect(page.locator("#notices")).to_be_empty()


def test_markup_in_tickers_and_sectors_stays_text(visit, market):
    page = visit(*market)
    expect(page.locator("#stocks")).to_contain_text(MARKUP)
    expect(page.locator("#components")).to_contain_text("<script>alert(1)</script>")
    expect(page.locator("main img, main script")).to_have_count(0)


def test_a_muddled_address_still_shows_something(visit, market, complaints):
    page = visit(
        *market, "?" + urlencode({"date": "2024-13-45", "from": "2031-01-01", "span": "constructor", "series": "<b>"})
    )
    expect_day(page, DATES[-1])
    page.goto("/?universe=gone")
    expect(page.get_by_role("alert")).to_contain_text("There is no universe 'gone'")
    page.get_by_label("Universe").select_option("sp500")
    expect_day(page, DATES[-1])
    complaints[:] = [each for each in complaints if "404" not in each]


def test_an_empty_database_then_progress_then_values(visit, empty):
    page, database = visit(*empty), empty[1]
    expect(page.locator("#empty")).to_contain_text(re.compile("No values yet.*No update has run.*marketdim demo"))
    with database.exclusive() as locked:
        with locked.write() as connection:
            run = start_run(connection, get_universe(connection, "sp500"))
            change_runs(connection, [run], activity="downloading prices", done=120, total=1000)
        expect(page.locator("#empty")).to_contain_text(re.compile("Downloading prices.*120 of 1,000"))
    import_prices(made_up_prices(days=61))
    page.locator("#empty").get_by_role("button", name="mine").click()
    expect(page.locator("h1:visible")).to_contain_text("mine moved in")
    expect(page.locator("#change")).to_contain_text("no change to explain")


@pytest.mark.parametrize(("source", "words"), [("simulated", "Simulated data."), ("yahoo", "Out of date. The newest")])
def test_simulated_and_stale_data_are_said_plainly(visit, empty, source, words):
    import_prices(made_up_prices(days=70))
    with empty[1].write() as connection:
        change_universe(connection, get_universe(connection, "mine"), source=source)
    expect(visit(*empty, default_universe="mine").locator("#notices")).to_contain_text(words)


def test_the_page_asks_for_the_key(visit, market, complaints):
    page = visit(market[0].model_copy(update={"api_key": SecretStr("sésame")}), market[1])
    for key, note in [("wrong", "close this tab"), ("sésame", "refused")]:
        expect(page.get_by_role("dialog")).to_contain_text(note)
        page.get_by_label("API key").fill(key)
        page.keyboard.press("Enter")
    expect_day(page, DATES[-1])
    page.reload()
    expect_day(page, DATES[-1])
    assert view(page) == {}
    complaints[:] = [each for each in complaints if "401" not in each]


def test_a_phone_in_the_dark(visit, market):
    phone = {"viewport": {"width": 360, "height": 740}, "device_scale_factor": 3, "has_touch": True, "is_mobile": True}
    page = visit(*market, color_scheme="dark", **phone)
    expect_day(page, DATES[-1])
    assert page.locator("#history canvas").evaluate("(canvas) => canvas.width / canvas.clientWidth") == 3
    page.locator("#history .u-over").tap()
    expect(page).to_have_url(re.compile("date=2024-1[01]"))
    page.get_by_text("Compare").tap()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    expect(page.locator("body")).to_have_css("background-color", "rgb(14, 17, 23)")
    dark = picture(page)
    page.emulate_media(color_scheme="light")
    page.wait_for_function("() => matchMedia('(prefers-color-scheme: light)').matches")
    assert picture(page) != dark


def test_the_api_reference_works_offline(visit, market):
    expect(visit(*market, "docs").get_by_text("/explain").first).to_be_visible()


def test_each_universe_is_described_with_its_own_parameters_and_spacing(visit, empty):
    weekly = made_up_prices(days=170).set_axis(pd.date_range(end="2025-06-06", periods=170, freq="W-FRI", name="date"))
    import_prices(made_up_prices(), "sp500")
    import_prices(weekly, "weekly", "--window", 25, "--variance-threshold", 0.995)
    page = visit(*empty)
    expect(page.locator("#headline")).to_contain_text("In the 60 trading days to")
    expect(page.locator("#overlays")).to_contain_text("explain 90% of")
    page.get_by_label("Universe").select_option("weekly")
    expect(page.locator("#headline")).to_contain_text("In the 25 weeks to")
    expect(page.locator("#tiles")).to_contain_text("20 weeks before")
    expect(page.locator("#track-record tbody tr").last).to_contain_text("20 weeks")
    expect(page.locator("#spectrum-note")).to_contain_text("to explain 99.5%.")
    expect(page.locator("#overlays")).to_contain_text("explain 99.5% of")
    expect(page.locator("#overlays")).not_to_contain_text("explain 90% of")
