"""Starts the processes of `wrb up`, starts again those that die, and stops them all."""

import os
import signal
import subprocess
import sys
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from django.conf import settings
from django.db import Error, connection

from benchmark.contracts.errors import Refusal
from wrb_web.discovery import SOURCE_ROOT
from wrb_web.jobs.running import HOLDER_VARIABLE
from wrb_web.jobs.services import release
from wrb_web.launcher.postgres import PrivatePostgres

GRACE_SECONDS = 3
RESTART_SECONDS = 5
_THRIFTY_HEAP = {"MALLOC_ARENA_MAX": "2", "MALLOC_MMAP_THRESHOLD_": str(4 * 2**20)}
"""Otherwise glibc keeps hundreds of megabytes of freed grids, in a heap for each of the web server's threads."""


@dataclass
class Child:
    name: str
    arguments: list[str]
    descriptors: list[int] = field(default_factory=list)

    def start(self) -> None:
        self.holder = uuid.uuid4().hex
        self.started = time.monotonic()
        path = os.pathsep.join(filter(None, [str(SOURCE_ROOT), os.environ.get("PYTHONPATH")]))
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "wrb_web.launcher.child", *self.arguments],
            env={
                **(_THRIFTY_HEAP if self.arguments[0] == "web" else {}),
                **os.environ,
                "WRB_HOME": str(settings.WRB_HOME),
                "PYTHONPATH": path,
                HOLDER_VARIABLE: self.holder,
            },
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,  # Logs go to standard error.
            pass_fds=self.descriptors,
            start_new_session=True,  # Ctrl-C reaches only the supervisor, which stops things in order.
        )

    @property
    def alive(self) -> bool:
        return self.process.poll() is None

    def clear_away(self, *, crashed: bool) -> None:
        """Ends what is left of its process group, and hands its jobs back to the queue."""
        if not self.holder:
            return
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()
        connection.close()  # It may be stale, or Ctrl-C may have cut a query short.
        with suppress(Error):  # Their leases run out anyway.
            release(self.holder, crashed=crashed)
        self.holder = ""


class Supervisor:
    def __init__(self, say: Callable[[str], None]) -> None:
        self.say = say
        self.children: list[Child] = []
        self.database = None if settings.WRB_DATABASE_URL else PrivatePostgres(settings.WRB_HOME, say)

    def start(self, child: Child) -> None:
        child.start()
        self.children.append(child)

    def wait_until(self, ready: Callable[[], bool], what: str, seconds: float = 180) -> None:
        """While starting, a process that dies would only die again, so that ends the start."""
        deadline = time.monotonic() + seconds
        while not ready():
            for child in self.children:
                if not child.alive:
                    raise Refusal(f"The {child.name} could not start. Its own message is above.")
            if time.monotonic() > deadline:
                raise Refusal(f"{what} did not answer within {seconds:.0f} s.")
            time.sleep(0.1)

    def run_command(self, *arguments: str) -> bool:
        """Whether a `wrb` command succeeded. It has its own process, which takes its memory with it."""
        child = Child(arguments[0], ["command", *arguments])
        child.start()
        try:
            return child.process.wait() == 0
        finally:
            child.clear_away(crashed=False)

    def watch(self) -> None:
        """Returns only by an exception, such as Ctrl-C's."""
        while True:
            time.sleep(1)
            if self.database and not self.database.answers():
                self.say("The database stopped; starting it again")
                try:
                    self.database.start()
                except (Refusal, OSError) as error:
                    self.say(str(error))
                    time.sleep(RESTART_SECONDS)
            for child in self.children:
                if not child.alive and time.monotonic() - child.started > RESTART_SECONDS:
                    self.say(
                        f"The {child.name} stopped (status {child.process.returncode}); starting it again"
                    )
                    child.clear_away(crashed=True)
                    child.start()

    def stop(self) -> None:
        for child in self.children:
            child.process.terminate()
        deadline = time.monotonic() + GRACE_SECONDS
        while time.monotonic() < deadline and any(child.alive for child in self.children):
            time.sleep(0.05)
        for child in self.children:
            child.clear_away(crashed=False)
        connection.close()
        if self.database:
            self.database.stop()
