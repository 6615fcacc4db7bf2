"""A real PostgreSQL server, started once for the tests that ask for a database."""

import os
import shutil
import signal
import subprocess
import tempfile
import time
from itertools import count
from pathlib import Path

import pytest

from tests.broker import free_ports


class Postgres:
    def __init__(self, programs, folder):
        self._programs, self._folder, self._numbers = programs, folder, count()
        self._user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        self.port = free_ports(1)[0]
        if self._user:
            shutil.chown(folder, self._user)
        options = ["--username=tracker", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync"]
        assert self._spawn("initdb", *options).wait() == 0, (folder / "log").read_text()
        self.start()

    def _spawn(self, program, *options):
        with (self._folder / "log").open("a") as log:
            command = [self._programs / program, "-D", self._folder / "data", *options]
            return subprocess.Popen(command, user=self._user, cwd=self._folder, stdout=log, stderr=log)

    def start(self):
        import psycopg

        self._server = self._spawn("postgres", "-F", "-h", "127.0.0.1", "-p", str(self.port), "-k", "")
        while True:
            try:
                return psycopg.connect(self._url()).close()
            except psycopg.OperationalError:
                assert self._server.poll() is None, (self._folder / "log").read_text()
                time.sleep(0.02)

    def stop(self):
        self._server.send_signal(signal.SIGINT)
        self._server.wait()

    def new_database(self):
        """A schema stands in for one, which would take hundreds of files."""
        import psycopg

        name = f"archive_{next(self._numbers)}"
        with psycopg.connect(self._url(), autocommit=True) as connection:
            connection.execute(f"CREATE SCHEMA {name}")
        return f"{self._url()}?options=-csearch_path%3D{name}"

    def _url(self):
        return f"postgresql://tracker@127.0.0.1:{self.port}/postgres"


def postgres_programs():
    """Debian keeps them off the path."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return found and Path(found).resolve().parent


@pytest.fixture(scope="session")
def postgres():
    if not (programs := postgres_programs()):
        pytest.skip("PostgreSQL is not installed")
    with tempfile.TemporaryDirectory(prefix="postgres-") as folder:
        server = Postgres(programs, Path(folder))
        yield server
        server.stop()


@pytest.fixture
def postgres_url(postgres):
    """Of a new, empty database."""
    return postgres.new_database()
