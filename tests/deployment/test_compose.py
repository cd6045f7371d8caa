"""docker-compose.yml, as Compose reads it and as local processes."""

import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import httpx2
import psycopg
import yaml

import tests.postgres
from tests.markets import made_up_prices, wait_for
from tests.postgres import free_port, lacking
from tests.workers.processes import BIN, Processes

FILE = Path(__file__).parents[2] / "docker-compose.yml"
SERVICES = yaml.safe_load(FILE.read_text())["services"]


def compose_program():
    """A `docker` client may lack the plug-in, and Debian's `docker-compose` is too old."""
    for name, *arguments in (["docker-compose"], ["docker", "compose"]):
        if found := shutil.which(name, path=f"{BIN}{os.pathsep}{os.environ['PATH']}"):
            answer = subprocess.run([found, *arguments, "version", "--short"], capture_output=True, text=True)
            version = [*map(int, re.findall(r"\d+", answer.stdout))]  # conda-forge's build says only "dev"
            if answer.returncode == 0 and (not version or version >= [2, 20]):
                return [found, *arguments]
    return lacking("Docker Compose 2.20 or later")


def test_compose_accepts_the_file_and_publishes_only_the_api_on_loopback():
    command = [*compose_program(), "--file", FILE, "--profile", "gpu", "config", "--format", "json"]
    services = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)["services"]
    ports = [(name, port["host_ip"]) for name, service in services.items() for port in service.get("ports", [])]
    assert ports == [("api", "127.0.0.1")]
    assert {name for name, service in services.items() if "healthcheck" not in service} == {"secrets"}
    assert services["gpu-worker"]["environment"]["MARKETDIM_DEVICE"] == "cuda"
    for name in ("dask", "worker", "gpu-worker"):
        assert [volume["source"] for volume in services[name]["volumes"]] == ["tls"]
        assert list(services[name]["networks"]) == ["cluster"]


class Containers(Processes):
    """Each service's command and settings, with only its own volumes, on 127.0.0.1 and free ports."""

    def __init__(self, folder):
        super().__init__(folder)
        self.ports = {port: str(free_port()) for port in ("5432", "8000", "8786", "8787")}
        for name, service in SERVICES.items():
            for volume, target, *_ in (each.split(":") for each in service["volumes"]):
                (folder / "volumes" / volume).mkdir(parents=True, exist_ok=True)
                mount = folder / name / target.lstrip("/")
                mount.parent.mkdir(parents=True, exist_ok=True)
                mount.symlink_to(folder / "volumes" / volume)

    def local(self, name, text):
        text = re.sub(r"\$\{\w+:-\}", "", text)
        text = re.sub(r"\b(dask|postgres)(?=:)|^0\.0\.0\.0$|^dask$", "127.0.0.1", text)
        text = re.sub(r"\b\d{4}\b", lambda port: self.ports[port[0]], text)
        return re.sub("^/secrets", str(self.folder / name / "secrets"), text)

    def exec(self, name, command):
        program, *arguments = shlex.split(command) if isinstance(command, str) else command
        settings = {key: self.local(name, value) for key, value in SERVICES[name].get("environment", {}).items()}
        return self.start(program, *(self.local(name, each) for each in arguments), **settings)

    def up(self, name):
        process = self.exec(name, SERVICES[name]["command"])
        check = SERVICES[name]["healthcheck"]["test"][1:]
        wait_for(lambda: process.poll() is not None or self.exec(name, check).wait() == 0)
        assert process.poll() is None
        return process


def test_the_services_start_and_the_api_answers(tmp_path, monkeypatch):
    made_up_prices(70).to_parquet(tmp_path / "prices.parquet")
    with Containers(tmp_path) as containers:
        assert containers.exec("secrets", SERVICES["secrets"]["command"]).wait() == 0

        database = SERVICES["postgres"]["environment"]
        password = Path(containers.local("postgres", database["POSTGRES_PASSWORD_FILE"])).read_text()
        monkeypatch.setattr(tests.postgres, "PASSWORD", password)
        monkeypatch.setattr(tests.postgres, "free_port", lambda: int(containers.ports["5432"]))
        with tests.postgres.Postgres() as postgres:
            with psycopg.connect(postgres.url("postgres"), autocommit=True) as connection:
                connection.execute(f"CREATE DATABASE {database['POSTGRES_USER']}")  # as its image does
            containers.up("dask")
            assert containers.exec("worker", SERVICES["worker"]["healthcheck"]["test"][1:]).wait() == 1
            containers.up("api")

            # Files take the place of Yahoo. With no worker yet the import only stores them, so the scheduler computes.
            importing = containers.exec("scheduler", "marketdim import prices.parquet --universe sp500")
            containers.await_line(importing, "worker has joined")
            importing.kill()
            containers.up("worker")
            containers.up("scheduler")

            url = f"http://127.0.0.1:{containers.ports['8000']}/v1/dimension"
            key = (tmp_path / "volumes" / "settings" / "marketdim_api_key").read_text()
            with httpx2.Client(headers={"Authorization": f"Bearer {key}"}, trust_env=False) as client:
                wait_for(lambda: (answer := client.get(url)).is_success and len(answer.json()) == 10)
                assert client.get(f"{url}/latest").json()["estimates"]["autoencoder_share"] >= 1
            assert httpx2.get(url, trust_env=False).status_code == 401
