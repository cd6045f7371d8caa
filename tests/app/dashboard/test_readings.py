"""What the page says, held against the API."""

import re
from datetime import date

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browsing import PHONE, expect_day, picture, point, violations, wait_until_loaded
from tests.feed import Feed
from tests.markets import import_prices, made_up_prices
from tests.serving import CRASH, DATES, MARKUP, ODD_NAME

TOO_SMALL = """() => [...document.querySelectorAll("a, button, select, summary, label, textarea, #date")]
    .filter((each) => each.checkVisibility() && Math.min(each.offsetWidth, each.offsetHeight) < 44)
    .map((each) => each.outerHTML)"""


def test_the_first_screen_leads_with_the_regime_and_says_what_was_counted(visit):
    page = visit(viewport={"width": 1280, "height": 860})
    latest = page.request.get("/v1/dimension/latest").json()
    values, regime = latest["estimates"], latest["context"]["regime"]
    expect(page.locator("h1:visible")).to_have_text(re.compile(f"The S&P 500 is .*{regime}"))
    expect(page.locator(".number")).to_have_text(f"{values['fast_dimension']:.1f}")
    expect(page.locator("#standing")).to_contain_text("Low means stress")
    expect(page.locator(".reading")).to_have_text([str(latest["dimension"]), f"{values['residual_dimension']:.1f}"])
    expect(page.locator("#tiles")).to_contain_text("explain 90% of the variance in the last 60 trading days")
    expect(page.locator("#others")).to_contain_text(f"Volatility{values['volatility']:.1%}")
    expect(page.locator("#history canvas")).to_be_in_viewport(ratio=1)
    wait_until_loaded(page)
    expect(page.locator(".notice:visible")).to_have_count(0)
    assert page.request.get("/").headers["content-security-policy"].startswith("default-src 'self';")


def test_the_overview_shows_every_universe_and_opens_one(visit):
    page = visit()
    for name in ("sp500", ODD_NAME):
        latest = page.request.get("/v1/dimension/latest", params={"universe": name}).json()
        card = page.locator("#overview button", has_text=name)
        expect(card).to_contain_text(f"Fast {latest['estimates']['fast_dimension']:.1f}")
    card.click()
    expect_day(page, DATES[89])
    expect(card).to_have_attribute("aria-pressed", "true")


def test_the_learned_dimension_comes_with_its_band(visit):
    page = visit("?series=learned_dimension")
    values = page.request.get("/v1/dimension/latest").json()["estimates"]
    middle, low, high = (f"{values[f'learned_dimension{end}']:.1f}" for end in ("", "_low", "_high"))
    for part in ("#others", "#legend"):
        expect(page.locator(part)).to_contain_text(re.compile(f"Learned dimension{middle} ?{low}–{high}"))
    expect(page.locator("#overlays input[value^=learned]")).to_have_count(1)


def test_the_legend_gives_the_regime_of_the_day_under_the_mouse(visit):
    page = visit(f"?date={DATES[CRASH]}")
    expect(page.locator("#legend .pill")).to_have_text("Stressed")
    rows = page.request.get("/v1/dimension?series=regime").json()
    first, last, calm = (
        date.fromisoformat(day)
        for day in (DATES[60], DATES[-1], next(r["date"] for r in rows if r["regime"] == "calm"))
    )
    page.mouse.move(*point(page, (calm - first) / (last - first)))
    expect(page.locator("#legend time")).to_have_attribute("datetime", str(calm))
    expect(page.locator("#legend .pill")).to_have_text("Calm")
    expect(page.locator("#legend")).not_to_contain_text("Stressed")


def test_a_crash_is_explained_when_it_comes_and_when_it_leaves(visit):
    page = visit(f"?date={DATES[CRASH]}")
    before, after = (page.request.get(f"/v1/dimension/{day}").json() for day in DATES[CRASH - 1 : CRASH + 1])
    fast = " to ".join(f"{each['estimates']['fast_dimension']:.1f}" for each in (before, after))
    headline = f"{before['dimension']} to {after['dimension']}"
    expect(page.locator("#change")).to_contain_text(f"dimension fell from {fast}. The headline fell from {headline}")
    movers = page.request.get(f"/v1/dimension/{DATES[CRASH]}/explain").json()["change"]["movers"]
    expect(page.locator("#movers tbody td:first-child")).to_have_text([each["ticker"] for each in movers])
    expect(page.locator("#movers")).to_contain_text(f"{movers[0]['simple_return']:+.1%}".replace("-", "−"))

    share = page.locator("#components b").first.inner_text()
    expect(page.locator("#spectrum-note")).to_contain_text(f"the largest has {share}.")
    count = after["estimates"]["isomap_variance"]
    page.get_by_role("button", name=f"Isomap {count}").click()
    expect(page.locator("#spectrum-note")).to_contain_text(re.compile(f"the first {count} of.*Isomap measures"))
    page.goto(f"/?date={DATES[CRASH + 60]}")
    expect(page.locator("#change .lead")).to_contain_text(re.compile("left the window.*no sign of a calmer market"))


def test_the_outlook_is_the_chosen_dates_with_its_outcome_and_its_record_under_stress(visit):
    page = visit(f"?date={DATES[CRASH + 25]}")
    forecast = page.request.get(f"/v1/forecast?origin={DATES[CRASH + 25]}").json()
    [outlook, *_], [record, *_] = forecast["outlooks"], forecast["track_record"]
    ahead, earlier = (page.locator("#track-record table").nth(n).locator("tbody tr").first for n in (0, 1))
    expect(ahead.locator("td").nth(1)).to_have_text(f"{outlook['value']:.1f}")
    expect(ahead.locator("td").last).to_have_text(re.compile(rf"^{outlook['actual']}\b"))
    expect(earlier.locator("b")).to_have_text(f"{record['stressed_coverage']:.0%}")
    expect(page.locator("#outlook-facts")).to_contain_text("made afterwards")
    expect(page.locator("#track-record")).to_contain_text("This date was stressed")


def test_markup_in_tickers_and_sectors_stays_text(visit):
    page = visit()
    expect(page.locator("#checks")).to_contain_text(MARKUP)
    expect(page.locator("#components")).to_contain_text("<script>alert(1)</script>")
    wait_until_loaded(page)
    expect(page.locator("main img, main script")).to_have_count(0)


@pytest.mark.parametrize("options", [{}, PHONE], ids=["desktop", "phone"])
def test_the_page_is_accessible_in_both_themes(visit, options):
    page = visit(f"?date={DATES[CRASH]}&series=volatility", color_scheme="dark", **options)
    wait_until_loaded(page)
    page.locator("#show-revisions").click()
    expect(page.locator("body")).to_have_css("background-color", "rgb(14, 17, 23)")
    assert violations(page) == {}
    dark = picture(page)
    page.emulate_media(color_scheme="light")
    page.get_by_text("Compare", exact=True).click()
    assert violations(page) == {}
    assert picture(page) != dark
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]
    if options:
        assert page.evaluate(TOO_SMALL) == []


def test_each_universe_is_described_with_its_own_parameters_and_spacing(visit, empty):
    weekly = made_up_prices(days=170).set_axis(pd.date_range(end="2025-06-06", periods=170, freq="W-FRI", name="date"))
    import_prices(made_up_prices(), "sp500")
    import_prices(weekly, "weekly", "--window", 25, "--variance-threshold", 0.995)
    page = visit(service=empty)
    expect(page.locator("#overlays")).to_contain_text("explain 90% of")
    page.get_by_label("Universe", exact=True).select_option("weekly")
    expect(page.locator("#tiles")).to_contain_text("99.5% of the variance in the last 25 weeks")
    expect(page.locator("#standing")).to_contain_text("half-life of 10 weeks")
    expect(page.locator("#track-record tbody tr").last).to_contain_text("20 weeks")
    expect(page.locator("#spectrum-note")).to_contain_text("to explain 99.5%.")
    expect(page.locator("#overlays")).to_contain_text("explain 99.5% of")
    expect(page.locator("#overlays")).not_to_contain_text("explain 90% of")


def test_a_database_fills_from_yahoo_then_forecasts_live_and_revises_a_date(visit, empty, yahoo, monkeypatch):
    feed = Feed(yahoo, made_up_prices(days=200, stocks=6), monkeypatch).add_universe()
    page = visit(service=(*empty, "mine"))
    expect(page.locator("#empty")).to_contain_text("No values yet")
    feed.night(198)
    expect_day(page, str(feed.dates[198]))
    expect(page.locator("#standing")).to_contain_text("up to date")
    expect(page.locator("#outlook")).to_contain_text("It was made live")
    expect(page.locator("#show-revisions")).to_have_text("Never revised")

    corrected = feed.prices.copy()
    corrected.iloc[197, 2] *= 1.08
    feed.serve(corrected)
    feed.night(199)
    page.goto(f"/?date={feed.dates[198]}")
    page.get_by_role("button", name="1 revision").click()
    old, new = page.request.get(f"/v1/dimension/{feed.dates[198]}/revisions").json()
    move = " → ".join(f"{each['estimates']['fast_dimension']:.1f}" for each in (old, new))
    expect(page.locator("#revisions li")).to_contain_text(["First published", re.compile(f"Prices changed.*{move}")])
    expect(page.locator("#revisions .chip")).to_have_text(["S002"])
