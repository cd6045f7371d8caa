"""A made-up market with known events, and the service on top of it."""

import socket
import threading
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import uvicorn
from fastapi.testclient import TestClient

from app import calendar
from app.api import create_app
from app.settings import load_settings
from app.storage.database import open_database
from app.storage.publications import load_workings, publish
from app.storage.universes import get_universe
from tests.markets import import_prices, made_up_prices

MARKUP = "<IMG SRC=X ONERROR=ALERT(1)>"
ODD_NAME = 'Fonds "é" <b>&'
# Rows of the prices. The files lack MISSING, and hold no price for most stocks on HOLE.
MISSING, HOLE, SPIN_OFF, CRASH, JOINS = 100, 110, 200, 250, 330


def eventful_prices():
    prices = made_up_prices(days=360, stocks=60).rename(columns={"S059": MARKUP})
    prices.iloc[CRASH:] *= 0.88
    prices.iloc[SPIN_OFF:, 7] *= 0.66
    prices.iloc[-30:, -1] *= 1.4
    prices.iloc[-20:, 3] = np.nan
    prices.iloc[HOLE, 5:] = np.nan
    return prices


DATES = [str(day.date()) for day in eventful_prices().index]


@contextmanager
def stored_market(folder, database_url=""):
    """Settings and a database with the eventful market as `sp500`, and a short, thinly priced one as ODD_NAME."""
    prices = eventful_prices()
    members = pd.DataFrame({"ticker": prices.columns, "start_date": "", "end_date": ""})
    members["sector"] = ["Energy", "Utilities", "<script>alert(1)</script>"] * 20
    members.loc[50:55, "start_date"] = DATES[JOINS]
    thin = made_up_prices(days=90, stocks=10)
    thin.iloc[-12:, :2] = np.nan
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for name in ("API_KEY", "CORS_ORIGINS", "CLUSTER", "WEBHOOK_URL", "NOTIFY"):
            patch.delenv(f"MARKETDIM_{name}", raising=False)
        for name, value in {"HOME": str(folder), "DATABASE_URL": database_url, "WORKERS": "1"}.items():
            patch.setenv(f"MARKETDIM_{name}", value)
        Path("members.csv").write_text(members.to_csv(index=False))
        import_prices(prices.drop(prices.index[MISSING]), "sp500", "--members", "members.csv", "--steps", 2)
        import_prices(thin, ODD_NAME, "--steps", 2)
        settings = load_settings()
    with closing(open_database(settings)) as database:
        yield settings, database


def client_for(settings, database, default_universe="sp500", **changes):
    app = create_app(settings.model_copy(update=changes), database, default_universe)
    return TestClient(app, base_url="http://127.0.0.1:8000", raise_server_exceptions=False)


def answer(client, path, **parameters):
    response = client.get(path, params=parameters or None)
    assert response.status_code == 200, response.text
    return response.json()


def problem(client, path, **parameters):
    return as_problem(client.get(path, params=parameters or None))


def as_problem(response):
    assert response.headers["content-type"] == "application/problem+json", response.text
    assert response.json()["status"] == response.status_code >= 400
    return response.json()


def republish(database, name, source, **changes):
    """Publish the stored answer for the date `source` again, with these fields changed."""
    with database.write() as connection:
        universe = get_universe(connection, name)
        publication, workings = load_workings(connection, universe, source, source)[source]
        publish(connection, universe, [(replace(publication, computed_at=calendar.now(), **changes), workings)])


@contextmanager
def listening(app):
    """The address of a real server in a thread."""
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread.start()
        try:
            yield address
        finally:
            server.should_exit = True
            thread.join()
