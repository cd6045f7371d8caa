"""A service that hangs, fails, wants a key, or has nothing yet."""

import re

import pytest
from playwright.sync_api import expect
from pydantic import SecretStr

from app.storage.runs import change_runs, start_run
from app.storage.schema import price_sets
from app.storage.universes import add_price_set, add_universe, get_universe
from marketdim.method import Method
from tests.browsing import expect_day, view, violations, wait_until_loaded
from tests.markets import import_prices, made_up_prices
from tests.serving import DATES, ODD_NAME


@pytest.mark.parametrize("fault", ["hangs", "fails"])
@pytest.mark.parametrize("switch", ["universe", "date"])
def test_a_failed_switch_shows_an_error_and_a_retry_and_no_old_numbers(visit, complaints, switch, fault):
    page = visit()
    page.clock.install()
    page.reload()
    wait_until_loaded(page)
    held = []
    page.route("**/v1/dimension/**", held.append if fault == "hangs" else lambda route: route.fulfill(status=502))
    with page.expect_request(re.compile(f"dimension/({DATES[-2]}|latest.*Fonds)")):
        if switch == "universe":
            page.get_by_label("Universe", exact=True).select_option(ODD_NAME)
        else:
            page.get_by_label("Previous day").click()
    old = page.locator("#standing" if switch == "universe" else "#change")
    expect(old).to_be_hidden()
    if fault == "hangs":
        page.clock.fast_forward(10_000)
    alert = page.get_by_role("alert")
    expect(alert).to_contain_text("no answer in 10 seconds" if fault == "hangs" else "answered 502")
    expect(alert).to_be_in_viewport(ratio=1)
    expect(old).to_be_hidden()

    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 1)  # or the page would try again by itself
    page.unroute_all(behavior="ignoreErrors")
    alert.get_by_role("button", name="Retry").click()
    page.clock.resume()
    expect_day(page, DATES[89] if switch == "universe" else DATES[-2])
    expect(old).to_be_visible()
    expect(alert).to_be_hidden()
    complaints[:] = [each for each in complaints if "502" not in each]


def test_with_a_key_the_page_asks_for_it_and_the_reference_takes_it(visit, market, complaints):
    page = visit(service=(market[0].model_copy(update={"api_key": SecretStr("sésame")}), market[1]))
    for key, note in [("wrong", "close this tab"), ("sésame", "refused")]:
        expect(page.get_by_role("dialog")).to_contain_text(note)
        page.keyboard.type(key)
        page.keyboard.press("Enter")
    expect_day(page, DATES[-1])
    page.reload()
    expect_day(page, DATES[-1])
    assert view(page) == {}
    with page.expect_download() as saving:
        page.get_by_role("link", name="Morning note").click()
    assert "sp500" in saving.value.path().read_text()
    page.get_by_role("link", name="API").click()
    expect(page.get_by_role("button", name="Authorize", exact=True)).to_be_visible()
    complaints[:] = [each for each in complaints if "401" not in each]


def test_the_reference_has_plain_types_and_lets_the_service_word_errors(visit, complaints):
    page = visit("docs")
    route = page.locator("#operations-Values-date_range")
    route.locator(".opblock-summary-control").click()
    expect(route.locator(".parameter__type")).to_have_text(["string"] * 6)
    expect(route.locator("tr.response[data-code='401'] code").last).to_contain_text('"unauthorized"')
    route.get_by_role("button", name="Try it out").click()
    route.get_by_placeholder("series").press_sequentially("volatilty")
    expect(route.get_by_placeholder("series")).to_have_value("volatilty")
    page.wait_for_timeout(500)  # Swagger UI takes typed text after a pause
    route.get_by_role("button", name="Execute").click()
    expect(route.locator(".live-responses-table")).to_contain_text("Unknown series 'volatilty'. Choose from")
    complaints[:] = [each for each in complaints if "422" not in each]


def test_an_empty_database_then_progress_then_imported_values(visit, empty):
    page, database = visit(service=empty), empty[1]
    advice = "No values yet.*No update has run.*marketdim import.*marketdim demo"
    expect(page.locator("#empty")).to_contain_text(re.compile(advice))
    assert violations(page) == {}
    with database.exclusive() as locked:
        with locked.write() as connection:
            run = start_run(connection, get_universe(connection, "sp500"))
            change_runs(connection, [run], activity="downloading prices", done=120, total=1000)
        expect(page.locator("#empty")).to_contain_text(re.compile("Downloading prices.*120 of 1,000"))
    import_prices(made_up_prices(days=61))
    expect(page.locator("#standing h1")).to_have_text("mine has no regime yet")
    expect(page.locator("#change")).to_contain_text("no change to explain")
    expect(page.locator("#outlook")).to_contain_text("A forecast needs 139 values, and there are 1.")


def test_a_starting_demo_does_not_ask_to_be_started(visit, empty):
    with empty[1].write() as connection:
        add_universe(connection, "demo", add_price_set(connection, "simulated"), Method(kind="market"))
    page = visit(service=(*empty, "demo"))
    expect(page.locator("#empty")).to_contain_text("Working out the first values")
    expect(page.locator("#empty code")).to_have_count(0)


@pytest.mark.parametrize(("source", "words"), [("simulated", "Simulated data."), ("yahoo", "Out of date. The newest")])
def test_simulated_and_stale_data_are_said_plainly(visit, empty, source, words):
    import_prices(made_up_prices(days=70))
    with empty[1].write() as connection:
        connection.execute(price_sets.update().values(source=source))
    expect(visit(service=(*empty, "mine")).locator("#notices")).to_contain_text(words)
