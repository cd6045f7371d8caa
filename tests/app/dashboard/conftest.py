import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from app.api import create_app
from tests.serving import listening, stored_market

QUIET = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update --disable-sync"
PATIENCE = 30_000  # milliseconds


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium on the PATH")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program, args=QUIET.split()) as it:
        yield it


@pytest.fixture(scope="module")
def market(browser, tmp_path_factory):
    with stored_market(tmp_path_factory.mktemp("market")) as stored:
        yield stored


@pytest.fixture
def complaints():
    """Console errors, dialogs and requests to other hosts. A test that expects some must take them out."""
    found = []
    yield found
    assert found == []


@pytest.fixture
def visit(browser, complaints):
    """Opens the dashboard of a service, west of Greenwich, where a careless date slips by a day."""
    with ExitStack() as stack:

        def visit(settings, database, query="", default_universe="sp500", **options):
            address = stack.enter_context(listening(create_app(settings, database, default_universe)))
            options = {"base_url": address, "timezone_id": "America/Los_Angeles", **options}
            page = stack.enter_context(browser.new_context(**options)).new_page()
            page.on("console", lambda line: line.type in ("error", "warning") and complaints.append(line.text))
            page.on("pageerror", lambda error: complaints.append(str(error)))
            page.on("dialog", lambda dialog: complaints.append(dialog.message))
            page.on("request", lambda request: address in request.url or complaints.append(request.url))
            page.goto(f"/{query}")
            return page

        yield visit
