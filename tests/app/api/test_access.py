import signal
import socket
import subprocess
import sys
from contextlib import closing

import httpx2
import pytest
from pydantic import SecretStr

from app.api import cache, create_app
from app.api.server import serve
from app.settings import Settings
from app.storage.database import open_database
from marketdim.errors import MarketdimError
from tests.postgres import PASSWORD, Postgres
from tests.serving import answer, as_problem, client_for, problem

KEY = SecretStr("correct horse")


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:8000", "127.0.0.1:1", "[::1]:8000"])
def test_loopback_names_are_served(client, host):
    assert client.get("/v1/dimension/latest", headers={"Host": host}).status_code == 200


@pytest.mark.parametrize("host", ["example.com", "localhost.example.com", "127.0.0.1.example.com:8000", ""])
def test_a_foreign_host_header_is_refused_without_a_key(client, host):
    for path in ("/", "/v1/dimension/latest"):
        assert as_problem(client.get(path, headers={"Host": host}))["code"] == "foreign_host"


def test_a_key_guards_all_but_health_static_files_and_the_reference(market):
    client = client_for(*market, api_key=KEY)
    right = {"Authorization": "bearer correct horse", "Host": "example.com"}
    routes = [path.replace("{date}", "latest") for path in client.app.openapi()["paths"]]
    for path in set(routes) - {"/healthz", "/readyz", "/v1/portfolio"}:
        assert client.get(path, headers=right).status_code == 200  # first, so that the answer is kept
        for wrong in ({}, {"Authorization": "Bearer correct"}, {"Authorization": b"Bearer \xff"}):
            response = client.get(path, headers=wrong)
            assert (as_problem(response)["code"], response.headers["www-authenticate"]) == ("unauthorized", "Bearer")
    for path in ("/", "/static/main.js", "/docs", "/openapi.json", "/healthz", "/readyz"):
        assert client.get(path).status_code == 200


def test_cors_is_off_unless_set(market, client):
    origin = {"Origin": "https://risk.example"}
    assert "access-control-allow-origin" not in client.get("/v1/dimension/latest", headers=origin).headers
    shared = client_for(*market, api_key=KEY, cors_origins="https://other.example, https://risk.example/")
    asking = {"Access-Control-Request-Method": "GET", "Access-Control-Request-Headers": "authorization"}
    assert shared.options("/v1/dimension/latest", headers=origin | asking).status_code == 200
    for name, allowed in [("risk", "https://risk.example"), ("third", None), ("other", "https://other.example")]:
        headers = {"Origin": f"https://{name}.example", "Authorization": "Bearer correct horse"}
        assert shared.get("/v1/dimension/latest", headers=headers).headers.get("access-control-allow-origin") == allowed


def test_only_reading_is_allowed(client):
    path = "/v1/dimension/latest"
    assert client.head(path).headers["etag"] == client.get(path).headers["etag"]
    for response in (client.post(path), client.delete(path), client.put("/static/main.js")):
        assert (as_problem(response)["code"], response.headers["allow"]) == ("method_not_allowed", "GET, HEAD")


def test_a_fault_shows_no_detail(client, monkeypatch):
    def broken(*_):
        raise ValueError("secret")

    monkeypatch.setattr("app.api.routes.health.recent_runs", broken)
    found = problem(client, "/v1/runs")
    assert (found["status"], found["code"], "secret" in str(found)) == (500, "internal_error", False)


def test_a_database_that_is_down_gives_503_and_heals(monkeypatch):
    monkeypatch.setattr(cache, "CHECK_AFTER", 0)
    monkeypatch.setattr(cache, "TRUSTED_FOR", 0)
    with Postgres() as server:
        settings = Settings(database_url=server.new_database())
        with closing(open_database(settings)) as database:
            client, paths = client_for(settings, database), ("/v1/dimension", "/v1/status", "/readyz")
            before = [answer(client, path) for path in paths]
            server.stop()
            try:
                down = [problem(client, path) for path in paths]
                assert answer(client, "/healthz")
            finally:
                server.start()
            assert [answer(client, path) for path in paths] == before
    assert {(each["status"], each["code"]) for each in down} == {(503, "database_unavailable")}
    assert PASSWORD not in str(down) and str(server.port) not in str(down)


def test_a_database_that_does_not_answer_gives_503(postgres, monkeypatch):
    settings = Settings(database_url=postgres.new_database())
    with closing(open_database(settings)) as database:
        client = client_for(settings, database)
        with database.write() as connection, monkeypatch.context() as patch:
            patch.setattr(cache, "PATIENCE", 0.1)
            connection.exec_driver_sql("LOCK TABLE universes")
            assert [problem(client, path)["status"] for path in ("/readyz", "/v1/dimension")] == [503, 503]
        assert answer(client, "/v1/dimension") == []


def test_serve_refuses_a_busy_port_and_an_open_door():
    settings = Settings()
    with closing(open_database(settings)) as database, socket.create_server(("127.0.0.1", 0)) as busy:
        app, port = create_app(settings, database), busy.getsockname()[1]
        with pytest.raises(MarketdimError, match=f"Port {port} is in use"):
            serve(app, settings, "127.0.0.1", port, pytest.fail)
        with pytest.raises(MarketdimError, match="MARKETDIM_API_KEY"):
            serve(app, settings, "0.0.0.0", port, pytest.fail)


SERVER = """
import logging, sys
from app.api import create_app, server
from app.settings import load_settings
from app.storage.database import open_database
logging.getLogger("app").addHandler(logging.StreamHandler(sys.stdout))
logging.getLogger("app").setLevel("INFO")
settings = load_settings()
server.serve(create_app(settings, open_database(settings)), settings, "127.0.0.1", 0, lambda: print("started"))
print("returned", {"torch", "pandas", "scipy", "yfinance"} & set(sys.modules))
"""


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_serve_returns_on_a_signal_and_loads_nothing_heavy(market, stop, monkeypatch):
    monkeypatch.setenv("MARKETDIM_DATABASE_URL", market[1].engine.url.render_as_string(hide_password=False))
    with subprocess.Popen([sys.executable, "-uc", SERVER], stdout=subprocess.PIPE, text=True) as process:
        try:
            address = process.stdout.readline().split()[-1]
            for path in ("/v1/dimension/latest/explain", "/v1/forecast", "/v1/dimension?format=csv", "/metrics"):
                httpx2.get(address + path, timeout=60).raise_for_status()
        finally:
            process.send_signal(stop)
        assert process.communicate()[0] == "started\nreturned set()\n"
    assert process.returncode == 0
