"""The product as its users run it: separate processes on a WRB_HOME of their own."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psycopg

from wrb_web.discovery import SOURCE_ROOT
from wrb_web.home import socket_folder
from wrb_web.launcher.postgres import PrivatePostgres

SHARED = ("WRB_DATABASE_URL", "WRB_BROKER_URL", "WRB_STORE_URL", "WRB_PUBLIC_URL")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def eventually(condition):
    deadline = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return value


class Stack:
    def __init__(self, program=(sys.executable, str(SOURCE_ROOT / "manage.py")), home=None, **environment):
        """A `home` that is given is used as it stands, and is kept."""
        self.program, self.kept = program, bool(home)
        self.home = Path(home or tempfile.mkdtemp(prefix="wrb stack ")).resolve()
        self.home.mkdir(parents=True, exist_ok=True)
        self.home.chmod(0o711)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.env = {name: value for name, value in os.environ.items() if name not in SHARED}
        self.env |= {"WRB_HOME": str(self.home), **environment}
        self.env.pop("DJANGO_ALLOW_ASYNC_UNSAFE", None)
        self.process = None
        self.commands = []

    def command(self, *args):
        return [*self.program, *map(str, args)]

    def run(self, *args):
        """The finished process of a command, whatever its exit status."""
        return subprocess.run(self.command(*args), env=self.env, capture_output=True, text=True, timeout=600)

    def wrb(self, *args):
        """The JSON document of a command that must succeed."""
        return self.finish(self.start(*args))

    def start(self, *args):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        self.commands.append(subprocess.Popen(self.command(*args, "--json"), env=self.env, **pipes))
        return self.commands[-1]

    def finish(self, command):
        output, errors = command.communicate(timeout=600)
        assert command.returncode == 0, errors
        return json.loads(output)

    def shell(self, script):
        """What a Python script prints."""
        done = self.run("shell", "-v", "0", "-c", script)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    @property
    def output(self):
        return (self.home / "up.out").read_text()

    def up(self, *, demo=False, workers=2, only=None):
        command = self.command(
            "up", "--port", self.port, "--workers", workers, *([] if demo else ["--no-demo"])
        )
        command += ["--only", only] if only else []
        with (self.home / "up.out").open("w") as output:
            self.process = subprocess.Popen(command, env=self.env, stdout=output, stderr=subprocess.STDOUT)
        deadline = time.monotonic() + 300
        while "Ctrl-C" not in self.output:
            assert self.process.poll() is None and time.monotonic() < deadline, self.output
            time.sleep(0.1)

    def interrupt(self):
        self.process.send_signal(signal.SIGINT)
        return self.process.wait(60)

    def connect(self):
        private = f"host={socket_folder(self.home)} port=5432 user=wrb dbname=wrb"
        return psycopg.connect(self.env.get("WRB_DATABASE_URL", private))

    def sql(self, query, *values):
        with self.connect() as database:
            return database.execute(query, values).fetchall()

    def sign_in(self, page, username="admin"):
        page.goto(self.url + self.wrb("user", "link", username)["path"])
        page.get_by_role("button", name="Continue").click()
        page.get_by_role("button", name="Sign out").wait_for()

    def close(self):
        for command in self.commands:
            command.kill()
        if self.process and self.process.poll() is None:
            self.interrupt()
        if not self.kept:
            PrivatePostgres(self.home).destroy()
            shutil.rmtree(self.home, ignore_errors=True)
