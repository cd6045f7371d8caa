import shutil
from contextlib import ExitStack, closing

import pytest
from playwright.sync_api import expect, sync_playwright

from app.api import create_app
from app.settings import load_settings
from app.storage.database import open_database
from tests.serving import listening

QUIET = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update --disable-sync"
PATIENCE = 30_000  # milliseconds
ABSENCE = "the server responded with a status of 404"  # how the page learns that a date has no value or forecast


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium on the PATH")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program, args=QUIET.split()) as it:
        yield it


@pytest.fixture(scope="session")
def market(sqlite_market):
    return sqlite_market


@pytest.fixture(scope="module")
def market_address(market):
    with listening(create_app(*market)) as address:
        yield address


@pytest.fixture
def empty(no_autoencoder):
    settings = load_settings()
    with closing(open_database(settings)) as database:
        yield settings, database


@pytest.fixture
def complaints():
    """Console errors, dialogs and requests to other hosts. A test that expects some must take them out."""
    found = []
    yield found
    assert [each for each in found if ABSENCE not in each] == []


@pytest.fixture
def visit(browser, complaints, request):
    """Opens the dashboard of the shared market, or of another `service`, in a zone where a careless date slips."""
    with ExitStack() as stack:

        def visit(query="", service=None, **options):
            if service:
                address = stack.enter_context(listening(create_app(*service)))
            else:
                address = request.getfixturevalue("market_address")
            options = {"base_url": address, "timezone_id": "America/Los_Angeles", "locale": "en-US", **options}
            page = stack.enter_context(browser.new_context(**options)).new_page()
            page.on("console", lambda line: line.type in ("error", "warning") and complaints.append(line.text))
            page.on("pageerror", lambda error: complaints.append(str(error)))
            page.on("dialog", lambda dialog: complaints.append(dialog.message))
            page.on("request", lambda request: address in request.url or complaints.append(request.url))
            page.goto(f"/{query}")
            return page

        yield visit
