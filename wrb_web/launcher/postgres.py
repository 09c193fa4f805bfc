"""The private PostgreSQL server of one WRB_HOME, on a Unix socket that only its owner can reach."""

import os
import pwd
import re
import shutil
import stat
import subprocess
import time
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import psycopg

from benchmark.contracts.errors import Refusal
from wrb_web.home import installation_id, socket_folder
from wrb_web.launcher.addresses import PRIVATE_NAME, PRIVATE_PORT
from wrb_web.launcher.binaries import NEW_CLUSTER_VERSION, SYSTEM_FOLDER, postgres_bin, system_folder
from wrb_web.launcher.locks import exclusive


class PrivatePostgres:
    def __init__(
        self, home: Path, say: Callable[[str], None] = lambda text: None, *, durable: bool = True
    ) -> None:
        """`durable=False` skips flushing to disk, for a database that is thrown away."""
        self.home = home
        self.say = say
        self.durable = durable
        self.sockets = socket_folder(home)
        self._outside = SYSTEM_FOLDER / "databases" / installation_id(home)

    def start(self) -> None:
        """Returns once the database takes connections. Any number of processes may call it at once."""
        if self.answers():
            return
        with exclusive(self.home / "postgres.lock"):
            if self.answers():
                return
            self._make_folders()
            if not self.data.exists():
                self._initialise()
            if self._running() and not self._wait_until_answering():
                self._stop()  # Its socket is gone, as after a clean-up of /tmp.
                self._make_folders()
            if not self._running():
                self._launch()
            with self._connect("postgres") as server:
                if not server.execute(
                    "SELECT 1 FROM pg_database WHERE datname = %s", [PRIVATE_NAME]
                ).rowcount:
                    server.execute(f"CREATE DATABASE {PRIVATE_NAME}")

    def stop(self) -> bool:
        """Whether there was a server to stop."""
        with exclusive(self.home / "postgres.lock"):
            if not self._running():
                return False
            self._stop()
            return True

    def destroy(self) -> None:
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)
        shutil.rmtree(self.sockets, ignore_errors=True)

    def answers(self, database: str = PRIVATE_NAME) -> bool:
        if not self.sockets.exists():
            return False
        self._check_socket_folder()
        try:
            self._connect(database).close()
        except psycopg.OperationalError:
            return False
        return True

    @cached_property
    def account(self) -> pwd.struct_passwd | None:
        """Whom the server runs as when we are root, which PostgreSQL refuses to be."""
        if os.geteuid() != 0:
            return None
        if self.folder_if_made and (owner := self.folder_if_made.stat().st_uid):
            return pwd.getpwuid(owner)
        known = {entry.pw_name: entry for entry in pwd.getpwall()}
        for name in ("postgres", "nobody", "daemon"):
            if name in known:
                return known[name]
        raise Refusal("PostgreSQL cannot run as root, and there is no `postgres` or `nobody` account.")

    @property
    def folder_if_made(self) -> Path | None:
        return next((path for path in (self.home / "postgres", self._outside) if os.path.exists(path)), None)  # noqa: PTH110

    @cached_property
    def folder(self) -> Path:
        if made := self.folder_if_made:
            return made
        if self.account and self._run(["test", "-x", str(self.home)]).returncode:
            return self._outside
        return self.home / "postgres"

    @property
    def data(self) -> Path:
        return self.folder / "data"

    @cached_property
    def bin(self) -> Path:
        """The programs of the major version that wrote the data."""
        stamp = self.data / "PG_VERSION"
        version = stamp.read_text().strip() if stamp.exists() else NEW_CLUSTER_VERSION
        return postgres_bin(self.home, version, self.say)

    def _connect(self, database: str) -> psycopg.Connection[Any]:
        return psycopg.connect(
            host=str(self.sockets), port=PRIVATE_PORT, user=PRIVATE_NAME, dbname=database, autocommit=True
        )

    def _make_folders(self) -> None:
        if self.folder == self._outside and not self.folder.exists():
            system_folder("databases")
            self.say(f"PostgreSQL's account cannot reach {self.home}, so the database is in {self.folder}")
            (self.home / "database-location.txt").write_text(f"{self.folder}\n")
        for folder in (self.folder, self.sockets):
            if not folder.exists():
                folder.mkdir(mode=0o700)
            if self.account and folder.lstat().st_uid == 0:
                os.chown(folder, self.account.pw_uid, self.account.pw_gid, follow_symlinks=False)
        self._check_socket_folder()

    def _check_socket_folder(self) -> None:
        """The folder's mode is the database's only guard, and anybody can make a folder in /tmp."""
        found = self.sockets.lstat()
        owners = {os.geteuid(), self.account.pw_uid if self.account else None}
        if not stat.S_ISDIR(found.st_mode) or found.st_uid not in owners or found.st_mode & 0o077:
            raise Refusal(f"{self.sockets}: the database's socket folder is not private to this account.")

    def _initialise(self) -> None:
        # Made aside and renamed, so that an interrupted first start leaves no half-made cluster.
        draft = self.folder / "data.new"
        shutil.rmtree(draft, ignore_errors=True)
        options = ["-U", PRIVATE_NAME, "--auth=trust", "-E", "UTF8", "--locale=C"]
        version = re.search(r"\) (\d+)", self._program("initdb", "--version"))
        if version and int(version[1]) >= 17:
            options += ["--locale-provider=builtin", "--builtin-locale=C.UTF-8"]
        self._program("initdb", "-D", str(draft), *options, *([] if self.durable else ["--no-sync"]))
        draft.rename(self.data)

    def _launch(self) -> None:
        log = self.folder / "server.log"
        options = f"-k {self.sockets} -p {PRIVATE_PORT} -c listen_addresses= -c max_connections=200"
        options += (
            " -c random_page_cost=1.1"  # For solid-state disks. The default makes pages scan whole tables.
        )
        options += " -c timezone=UTC -c jit=off" + ("" if self.durable else " -c fsync=off")
        try:
            self._program("pg_ctl", "start", "-w", "-D", str(self.data), "-l", str(log), "-o", options)
        except Refusal as refusal:
            tail = log.read_text(errors="replace").splitlines()[-4:] if log.exists() else []
            raise Refusal("\n".join([str(refusal), f"{log} ends:", *tail])) from None

    def _running(self) -> bool:
        if not (self.data / "postmaster.pid").exists():
            return False
        return self._run([str(self.bin / "pg_ctl"), "status", "-D", str(self.data)]).returncode == 0

    def _wait_until_answering(self) -> bool:
        """Gives a server that is recovering, or stopping, time to do so."""
        deadline = time.monotonic() + 60
        while time.monotonic() < deadline and any(self.sockets.iterdir()) and self._running():
            if self.answers("postgres"):
                return True
            time.sleep(0.2)
        return False

    def _stop(self) -> None:
        if self._running():
            self._program("pg_ctl", "stop", "-w", "-m", "fast", "-D", str(self.data))
        shutil.rmtree(self.sockets, ignore_errors=True)

    def _program(self, name: str, *arguments: str) -> str:
        done = self._run([str(self.bin / name), *arguments])
        if done.returncode:
            raise Refusal(f"{self.folder}: PostgreSQL's {name} failed: {done.stderr.strip()}")
        return done.stdout

    def _run(self, command: list[str]) -> subprocess.CompletedProcess[str]:
        identity: dict[str, Any] = {}
        if self.account:
            identity = {"user": self.account.pw_uid, "group": self.account.pw_gid, "extra_groups": []}
        try:
            return subprocess.run(
                command,
                cwd="/",
                env={"PATH": os.defpath, "LC_ALL": "C"},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                start_new_session=True,  # Ctrl-C in one command must not reach the server that others use.
                **identity,
            )
        except OSError as error:
            raise Refusal(
                f"{command[0]}: the database's account cannot run it ({error.strerror})."
            ) from error
