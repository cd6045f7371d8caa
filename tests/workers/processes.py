"""Real processes for tests: any command, and a Dask cluster on 127.0.0.1."""

import os
import subprocess
import sys
from pathlib import Path

from app.deployment.first_start import write_secrets
from tests.markets import wait_for
from tests.postgres import free_port
from workers.options import ComputeOptions, Tls

SITE = Path(__file__).parent / "site"
BIN = Path(sys.executable).parent


class Processes:
    """Starts commands in `folder`, each with a log there, and kills those that are left on exit."""

    def __init__(self, folder):
        self.folder, self.logs = folder, {}

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        for process in reversed(self.logs):
            process.kill()
            process.wait()
        if exception[0]:
            for process in self.logs:
                print(process.args, self.log(process), sep="\n")

    def start(self, *command, **settings):
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("MARKETDIM_")}
        defaults = {"PYTHONPATH": SITE, "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", "MARKETDIM_HOME": self.folder}
        env = {name: str(value) for name, value in (inherited | defaults | settings).items()}
        log = self.folder / f"{len(self.logs)}.log"
        with log.open("w") as output:
            process = subprocess.Popen(
                list(map(str, command)), env=env, cwd=self.folder, stdout=output, stderr=output, start_new_session=True
            )
        self.logs[process] = log
        return process

    def log(self, process):
        return self.logs[process].read_text()

    def run(self, *command, **settings):
        """The exit status, and all that was printed."""
        process = self.start(*command, **settings)
        return process.wait(300), self.log(process)

    def await_line(self, process, text):
        wait_for(lambda: text in self.log(process) or process.poll() is not None)
        assert text in self.log(process)


class Cluster(Processes):
    """A scheduler and workers that talk over mutual TLS."""

    def __init__(self, folder):
        super().__init__(folder)
        write_secrets(folder / "secrets", "127.0.0.1:5432")
        self.tls = Tls(*(folder / "secrets" / "tls" / f"{name}.pem" for name in ("ca", "cert", "key")))
        self.port = free_port()
        self.address = f"tls://127.0.0.1:{self.port}"
        self.options = ComputeOptions(cluster=self.address, tls=self.tls)
        self.settings = {f"MARKETDIM_TLS_{name.upper()}": path for name, path in vars(self.tls).items()}
        self.settings["MARKETDIM_CLUSTER"] = self.address

    def scheduler(self):
        process = self.start(
            *("dask", "scheduler", "--protocol", "tls", "--host", "127.0.0.1", "--port", self.port),
            *("--tls-ca-file", self.tls.ca, "--tls-cert", self.tls.cert, "--tls-key", self.tls.key),
            *("--no-dashboard", "--dashboard-address", "127.0.0.1:0"),
        )
        self.await_line(process, "Scheduler at")
        return process

    def worker(self, wait=True, **settings):
        settings = self.settings | {"MARKETDIM_WORKERS": 1, "MARKETDIM_DEVICE": "cpu"} | settings
        process = self.start("marketdim", "worker", self.address, "--host", "127.0.0.1", **settings)
        if wait:
            self.await_line(process, "Working for")
        return process
