"""The OpenAPI document and the manual, held against the running service."""

import json
import re
import shutil
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import httpx2
import pandas as pd
import pytest
import schemathesis
import yaml
from prometheus_client.parser import text_string_to_metric_families
from pydantic import SecretStr

from app.api import create_app
from app.api.cache import MAX_BYTES
from app.api.problems import CODES
from app.api.routes.metrics import GAUGES
from tests.serving import DATES, ODD_NAME, answer, listening

DOCS = Path(__file__).parents[3] / "docs"
MANUAL, RECIPES = (DOCS / "api.md").read_text(), (DOCS / "dashboard.md").read_text()
ADDRESS = "http://127.0.0.1:8000"


@pytest.fixture(scope="module")
def address(market):
    with listening(create_app(*market)) as address:
        yield address


def recipes(language, address):
    """With the manual's years moved into the made-up market's."""
    found = re.findall(rf"```{language}\n(.*?)```", RECIPES.replace(ADDRESS, address).replace("2011-", "2024-"), re.S)
    assert found
    return found


def test_the_manual_names_every_route_parameter_field_code_and_gauge(client):
    document = answer(client, "/openapi.json")
    operations = [operation for path in document["paths"].values() for operation in path.values()]
    names = {*document["paths"], *CODES, *(f"marketdim_{name}" for name in GAUGES)}
    names |= {each["name"] for operation in operations for each in operation.get("parameters", [])}
    for schema in document["components"]["schemas"].values():
        if schema["title"] != "Method":  # the method has a page of its own
            names |= set(schema["properties"])
    assert {name for name in names if f"`{name}`" not in MANUAL} == set()


def test_the_manual_gives_the_limits_on_memory():
    assert f"up to {MAX_BYTES >> 20} MB" in MANUAL


def test_swagger_loads_nothing_from_another_host(client):
    links = re.findall(r'(?:src|href)="(.*?)"', client.get("/docs").text)
    assert len(links) >= 2
    assert all(link.startswith("/") and client.get(link).status_code == 200 for link in links)


def test_schemathesis_finds_no_fault(address):
    Path("schemathesis.toml").write_text(
        # A start after the end fits the schema, which cannot compare two parameters.
        # Nor can it know which tickers have prices.
        "".join(
            f'[[operations]]\ninclude-path = "{path}"\nchecks.positive_data_acceptance.enabled = false\n'
            for path in ("/v1/dimension", "/v1/sectors/history", "/v1/portfolio")
        )
    )
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{address}/openapi.json"]
    options = ["--seed=1", "--max-examples=20", "--generation-database=none", "--suppress-health-check=all"]
    result = subprocess.run([*command, *options, "--phases=examples,coverage,fuzzing"], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_real_answers_fit_the_document(client):
    """Random requests seldom name a stored date."""
    schema = schemathesis.openapi.from_dict(answer(client, "/openapi.json"))
    tried = client.post("/v1/portfolio", json={"weights": {f"S01{number}": 1 for number in range(6)}})
    schema["/v1/portfolio"]["POST"].validate_response(tried.raise_for_status())
    for path in set(schema) - {"/v1/portfolio"}:
        for universe in ("sp500", ODD_NAME):
            for day in (DATES[60], DATES[89], DATES[-1], "2024-09-07"):
                response = client.get(path.replace("{date}", day), params={"universe": universe})
                schema[path]["GET"].validate_response(response)


def test_the_curl_recipes(address):
    if not shutil.which("curl"):
        pytest.skip("needs curl")
    for line in "".join(recipes("sh", address)).splitlines():
        if line.startswith("curl"):
            subprocess.run(line, shell=True, check=True, capture_output=True)
    assert len(pd.read_csv("dimension.csv")) > 100


def test_the_pandas_recipe(address, client):
    names = {}
    exec(recipes("python", address)[0], names)
    latest = answer(client, "/v1/dimension/latest")
    assert names["series"].loc[latest["date"], "pca_variance"] == latest["dimension"]
    assert isinstance(names["series"].index, pd.DatetimeIndex)


def test_the_excel_recipe(address):
    [url] = re.findall(r'Web.Contents\("(.*?)"', recipes("powerquery", address)[0])
    table = pd.read_csv(url)
    assert set(re.findall(r'\{"(\w+)", ', recipes("powerquery", address)[0])) <= set(table)
    assert table["date"].iloc[-1] == DATES[-1]


def test_the_grafana_recipe(address):
    query = json.loads(recipes("json", address)[0])
    url = query["url"]
    for macro, moment in (("${__from}", "2024-09-06T09:30Z"), ("${__to}", "2024-09-10T09:30Z")):
        url = url.replace(macro, str(int(datetime.fromisoformat(moment).timestamp() * 1000)))
    rows = httpx2.get(url).json()
    assert [row["date"] for row in rows] == ["2024-09-06", "2024-09-09", "2024-09-10"]
    assert list(rows[0]) == [column["selector"] for column in query["columns"]]


def test_the_grafana_recipe_with_a_key(market):
    settings, database = market
    with listening(create_app(settings.model_copy(update={"api_key": SecretStr("horse")}), database)) as address:
        [source] = yaml.safe_load(recipes("yaml", address)[0].replace("$MARKETDIM_API_KEY", "horse"))["datasources"]
        url = re.sub(r"(start|end)=\$\{\w+\}&", "", json.loads(recipes("json", address)[0])["url"])
        assert url.startswith(tuple(source["jsonData"]["allowedHosts"]))
        token = source["secureJsonData"][source["jsonData"]["auth_method"]]
        assert httpx2.get(url, headers={"Authorization": f"Bearer {token}"}).json()
        assert httpx2.get(url).status_code == 401


def test_the_prometheus_recipe(address, client):
    _, scraping, rules = recipes("yaml", address)
    response = httpx2.get(address + re.search(r"metrics_path: (\S+)", scraping)[1])
    assert response.headers["content-type"].startswith("text/plain; version=0.0.4")
    samples = {
        (sample.name, *sorted(sample.labels.values())): sample.value
        for family in text_string_to_metric_families(response.text)
        for sample in family.samples
    }
    assert set(re.findall(r"marketdim_\w+", rules)) <= {name for name, *_ in samples}
    latest = answer(client, "/v1/dimension/latest")
    assert samples["marketdim_dimension", "sp500"] == latest["dimension"]
    assert samples["marketdim_estimate", "sp500", "volatility"] == latest["estimates"]["volatility"]
    assert samples["marketdim_regime", *sorted([latest["context"]["regime"], "sp500"])] == 1
    assert samples["marketdim_coverage_ratio", ODD_NAME] == 0.8
    closed_at = datetime.fromisoformat(f"{DATES[-1]}T16:00-04:00").timestamp()
    assert samples["marketdim_value_timestamp_seconds", "sp500"] == closed_at
    assert samples["marketdim_value_age_seconds", "sp500"] == pytest.approx(
        datetime.now().timestamp() - closed_at, abs=600
    )
