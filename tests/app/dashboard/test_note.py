"""The morning note in a browser. What it says is tested in tests/app/test_report.py."""

from playwright.sync_api import expect


def test_the_note_keeps_its_style_under_the_servers_policy_and_fits_a_phone(visit):
    page = visit("report", viewport={"width": 340, "height": 700})
    expect(page.locator(".figures b").first).to_have_css("font-size", "20px")
    expect(page.locator(".universe path").first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 340
