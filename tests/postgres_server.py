"""A throwaway PostgreSQL server on loopback, run from the programs in BABBLEBOT_TEST_POSTGRES_BIN."""

import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from pathlib import Path


class PostgresServer:
    def __init__(self, programs):
        self._programs = Path(programs)
        self._folder = Path(tempfile.mkdtemp(prefix="babblebot-postgres-"))
        # PostgreSQL refuses to run as root.
        self._user = "postgres" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
        if self._user:
            shutil.chown(self._folder, self._user)
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self._port = probe.getsockname()[1]
        self.url = f"postgresql://babblebot@127.0.0.1:{self._port}"

    def __enter__(self):
        self._run(
            "initdb",
            "-D",
            "data",
            "-U",
            "babblebot",
            "--auth=trust",
            "-E",
            "UTF8",
            "--no-locale",
            "--no-sync",
        )
        self.start()
        return self

    def __exit__(self, *_):
        try:
            self.crash()
        finally:
            shutil.rmtree(self._folder)

    def start(self):
        options = f"-p {self._port} -c listen_addresses=127.0.0.1 -c unix_socket_directories="
        options += " -c fsync=off"  # Only the server crashes here, never the machine.
        self._run("pg_ctl", "start", "-D", "data", "--wait", "-l", "log", "-o", options)

    def crash(self):
        """Stops without a checkpoint, so that the next start has to recover."""
        self._run("pg_ctl", "stop", "-D", "data", "--wait", "-m", "immediate")

    def new_database(self):
        name = f"test_{uuid.uuid4().hex}"
        self._run("createdb", f"--maintenance-db={self.url}/postgres", name)
        return f"{self.url}/{name}"

    def drop_database(self, url):
        self._run("dropdb", f"--maintenance-db={self.url}/postgres", "--force", url.rpartition("/")[2])

    def _run(self, program, *arguments):
        command = [self._programs / program, *arguments]
        subprocess.run(command, cwd=self._folder, user=self._user, check=True, stdout=subprocess.DEVNULL)
