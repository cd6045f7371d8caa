"""Moving through the history with keys, mouse and touch."""

import re
from datetime import date
from urllib.parse import urlencode

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browsing import PHONE, drag, expect_day, labels, picture, point, swipe, view, wait_until_loaded
from tests.serving import CRASH, DATES, HOLE, ODD_NAME


def type_date(page, day, delay):
    page.locator("#date").click(position={"x": 16, "y": 16})
    page.keyboard.type(f"{date.fromisoformat(day):%m%d%Y}", delay=delay)


def test_a_date_typed_key_by_key_is_the_one_that_opens(visit):
    page = visit()
    expect_day(page, DATES[-1])
    for day, delay in [("2024-09-16", 0), ("2025-01-31", 60), ("2024-12-02", 150), ("2025-02-28", 700)]:
        type_date(page, day, delay)
        expect_day(page, day)
        expect(page.locator("#date")).to_have_value(day)
    expect(page.get_by_role("alert")).to_be_hidden()


def test_a_date_without_a_value_gets_the_services_own_sentence(visit, complaints):
    page = visit()

    def expect_refusal(day):
        expect(page.get_by_role("alert")).to_have_text(page.request.get(f"/v1/dimension/{day}").json()["detail"])
        expect(page.get_by_role("alert")).to_be_in_viewport()
        for part in ("#change", "#spectrum", "#outlook", "#legend time"):
            expect(page.locator(part)).to_be_hidden()

    for day in ("2024-13-45", "1999-01-04", "2031-01-06", DATES[HOLE]):
        page.goto(f"/?date={day}")
        expect_refusal(day)
    type_date(page, "2024-09-08", 20)
    page.keyboard.press("Enter")
    expect_refusal("2024-09-08")
    page.get_by_label("Previous day").click()
    expect_day(page, "2024-09-06")
    expect(page.get_by_role("alert")).to_be_hidden()
    complaints[:] = [each for each in complaints if "422" not in each]


def test_back_undoes_a_date_an_overlay_and_a_zoom_in_turn(visit):
    page = visit()
    expect_day(page, DATES[-1])
    whole = picture(page)
    drag(page, point(page, 0.5), point(page, 0.75))
    zoomed = view(page)
    assert DATES[205] < zoomed["from"] < DATES[215] and DATES[280] < zoomed["to"] < DATES[290]
    page.get_by_text("Compare", exact=True).click()
    page.get_by_label("Volatility").check()
    expect(page.locator("#legend")).to_contain_text("Volatility")
    page.keyboard.press("Escape")

    start, end, crash = (date.fromisoformat(day) for day in (zoomed["from"], zoomed["to"], DATES[CRASH]))
    x, y = point(page, (crash - start) / (end - start))
    drag(page, (x, y), (x + 1, y + 1))  # an unsteady click
    expect_day(page, DATES[CRASH])
    page.reload()
    expect_day(page, DATES[CRASH])
    for earlier in (zoomed | {"series": "volatility"}, zoomed, {}):
        page.go_back()
        assert view(page) == earlier
    expect_day(page, DATES[-1])
    expect(page.locator("#legend")).not_to_contain_text("Volatility")
    page.mouse.move(0, 0)
    assert picture(page) == whole


def test_a_zoom_names_its_year_and_keeps_the_chosen_date_in_view(visit):
    page = visit()
    expect_day(page, DATES[-1])
    drag(page, point(page, 0.3), point(page, 0.2))
    zoomed = view(page)
    *_, before, last = (day for day in DATES if day <= zoomed["to"])
    expect_day(page, last)
    expect(page.locator("#legend time")).to_have_attribute("datetime", last)
    assert "2024" in labels(page)
    page.keyboard.press("ArrowLeft")
    expect_day(page, before)
    assert view(page) == zoomed | {"date": before}
    page.locator("#history .u-over").dblclick()
    expect(page.get_by_role("button", name="All", exact=True)).to_have_attribute("aria-pressed", "true")


@pytest.mark.parametrize("options", [{}, PHONE])
def test_a_label_on_the_last_date_is_whole(visit, options):
    page = visit("?from=2024-07-01&to=2025-01-01", **options)
    wait_until_loaded(page)
    found = labels(page)
    assert "2025" in found and min(found.values()) >= 0


def test_the_keyboard_does_it_all(visit):
    page = visit()
    expect_day(page, DATES[-1])
    page.get_by_role("button", name="Download CSV").focus()
    for key in ("Tab", "ArrowLeft", "PageUp", "+"):
        page.keyboard.press(key)
    expect_day(page, DATES[-22])
    assert view(page)["from"] > DATES[200]
    page.keyboard.press("Home")
    expect_day(page, DATES[60])
    assert view(page)["from"] == DATES[60]
    page.keyboard.press("Escape")
    assert view(page) == {"date": DATES[60]}


def test_compare_closes_when_it_is_left_and_escape_then_spares_the_zoom(visit):
    page = visit("?span=3m")
    wait_until_loaded(page)
    page.get_by_text("Compare", exact=True).press("Enter")
    expect(page.locator("#overlays")).to_be_visible()
    while page.locator("#overlays").is_visible():
        page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    expect(page.locator("#history")).to_be_focused()
    page.keyboard.press("Escape")
    assert view(page) == {"span": "3m"}


def test_an_overlay_keeps_its_colour_and_unit_and_the_download_names_its_period(visit):
    page = visit("?span=3m&series=volatility")
    key = page.locator("#legend > span", has_text="Volatility")
    expect(key.locator("b")).to_have_text(page.locator("#others div", has_text="Volatility").locator("b").inner_text())
    assert any(text.endswith("%") for text in labels(page))
    style = key.locator("i").get_attribute("style")
    page.get_by_text("Compare", exact=True).click()
    page.get_by_label("Residual dimension").check()
    page.get_by_text("other methods").click()
    page.get_by_label("TwoNN").check()
    expect(page.locator("#legend")).to_contain_text(re.compile(r"Residual dimension\d.*TwoNN\d"))
    expect(key.locator("i")).to_have_attribute("style", style)
    with page.expect_download() as saving:
        page.get_by_role("button", name="Download CSV").click()
    table = pd.read_csv(saving.value.path())
    assert saving.value.suggested_filename == "marketdim-sp500-2025-03-09-to-2025-06-09.csv"
    assert (table["date"].iloc[-1], len(table)) == (DATES[-1], 64) and {"twonn", "regime"} <= set(table)


def test_switching_universe_keeps_the_period_and_back_returns(visit):
    period = {"from": DATES[70], "to": DATES[85]}
    page = visit(f"?{urlencode(period)}")
    expect_day(page, DATES[85])
    page.get_by_label("Universe", exact=True).select_option(ODD_NAME)
    expect(page.locator("#standing h1")).to_have_text(f"{ODD_NAME} has no regime yet")
    expect(page.locator("#notices")).to_contain_text("Thin coverage. Only 8 of 10 members")
    assert view(page) == {"universe": ODD_NAME, **period}
    page.go_back()
    expect(page.locator("#standing h1")).to_contain_text("The S&P 500")
    expect(page.locator("#notices")).to_be_empty()


def test_a_muddled_address_still_shows_something(visit):
    page = visit("?" + urlencode({"from": "2031-01-01", "to": "2024-02-31", "span": "constructor", "series": "<b>"}))
    expect_day(page, DATES[-1])
    page.goto("/?universe=gone")
    expect(page.get_by_role("alert")).to_contain_text("There is no universe 'gone'")
    page.get_by_label("Universe", exact=True).select_option("sp500")
    expect_day(page, DATES[-1])


def test_a_finger_taps_a_date_drags_to_zoom_and_still_scrolls(visit):
    page = visit(**PHONE)
    wait_until_loaded(page)
    page.touchscreen.tap(*point(page, 0.5))
    expect(page).to_have_url(re.compile("date=2024-1[01]"))
    swipe(page, point(page, 0.25), point(page, 0.75))
    expect(page).to_have_url(re.compile("from=2024-07.*to=2025-02"))
    (x, y), zoomed, scrolled = point(page, 0.5), view(page), page.evaluate("scrollY")
    swipe(page, (x, y), (x + 10, y - 150))
    page.wait_for_function("(before) => scrollY > before", arg=scrolled)
    assert view(page) == zoomed
