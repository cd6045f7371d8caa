"""A throwaway PostgreSQL server on 127.0.0.1, and PgBouncer in front of it."""

import itertools
import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

import psycopg
import pytest

PASSWORD = "p@ss%word"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def lacking(program):
    """Skip the test, unless whoever runs it has installed the programs and must not lose a test unnoticed."""
    (pytest.fail if os.environ.get("REQUIRE_PROGRAMS") else pytest.skip)(f"needs {program}")


def programs():
    """The folder of the server's programs, which Debian keeps off the PATH."""
    found = shutil.which("pg_ctl") or max(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), default=None)
    if found is None:
        lacking("PostgreSQL's server programs")
    return Path(found).parent


class Postgres:
    def __enter__(self):
        self.programs, self.port, self.names = programs(), free_port(), itertools.count()
        self.user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        self.folder = Path(tempfile.mkdtemp(prefix="marketdim-postgres-"))
        if self.user:
            shutil.chown(self.folder, self.user)
        (self.folder / "password").write_text(PASSWORD)
        self._run("initdb", "-U", "marketdim", "--pwfile=password", "-A", "md5", "-E", "UTF8", "--no-sync")
        self.start()
        return self

    def __exit__(self, *exception):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off"
        self._run("pg_ctl", "start", "-w", "-l", "log", "-o", options)

    def stop(self):
        self._run("pg_ctl", "stop", "-m", "fast")

    def restart(self):
        self.stop()
        self.start()

    def url(self, name):
        return f"postgres://marketdim:{quote(PASSWORD)}@127.0.0.1:{self.port}/{name}"

    def new_database(self):
        name = f"test{next(self.names)}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    @contextmanager
    def pooled(self, **settings):
        """The address of a new database behind a PgBouncer with these settings."""
        program = shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin") or lacking("PgBouncer")
        url, port = self.new_database(), free_port()
        settings |= {"listen_addr": "127.0.0.1", "listen_port": port, "unix_socket_dir": "", "auth_file": "users"}
        lines = ["[databases]", f"* = host=127.0.0.1 port={self.port}", "[pgbouncer]"]
        lines += [f"{name} = {value}" for name, value in settings.items()]
        (self.folder / "pgbouncer.ini").write_text("\n".join(lines))
        (self.folder / "users").write_text(f'"marketdim" "{PASSWORD}"')
        with subprocess.Popen([program, "--quiet", "pgbouncer.ini"], cwd=self.folder, user=self.user) as pooler:
            try:
                while pooler.poll() is None and not is_listening(port):
                    time.sleep(0.02)
                yield url.replace(f":{self.port}/", f":{port}/")
            finally:
                pooler.kill()

    def _run(self, program, *arguments):
        command = [self.programs / program, "-D", "data", *arguments]
        subprocess.run(command, cwd=self.folder, user=self.user, check=True, stdout=subprocess.DEVNULL)
