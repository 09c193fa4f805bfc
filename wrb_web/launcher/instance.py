"""The one `wrb up` that a WRB_HOME may have: claiming the place, finding it and stopping it."""

import errno
import fcntl
import json
import os
import signal
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from django.conf import settings

from benchmark.contracts.errors import Refusal
from wrb_web.launcher.locks import is_held

DEFAULT_PORT = 8000
HOST = "127.0.0.1"


def running(home: Path) -> dict[str, Any] | None:
    """The `pid` and `port` of the instance. The lock says that it lives, so a stale file misleads nobody."""
    for _ in range(20):
        if not is_held(home / "up.lock"):
            return None
        with suppress(ValueError):  # Its holder has not written to it yet.
            return json.loads((home / "up.lock").read_text())
        time.sleep(0.05)
    return None


@contextmanager
def claim(home: Path, port: int | None) -> Iterator[None]:
    with (home / "up.lock").open("a") as handle:
        while True:
            try:
                fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if other := running(home):
                    where = f" at http://{HOST}:{other['port']}/" if other["port"] else ""
                    raise Refusal(
                        f"{home}: `wrb up` is already running here{where} (process {other['pid']}). "
                        "Stop it with `wrb down`, or set another WRB_HOME."
                    ) from None
        handle.truncate(0)
        handle.write(json.dumps({"pid": os.getpid(), "port": port}))
        handle.flush()
        try:
            yield
        finally:
            handle.truncate(0)


def listen(port: int) -> socket.socket:
    """Bound before anything starts, and kept while the web server restarts."""
    if not 1 <= port <= 65535:
        raise Refusal(f"--port {port}: a port is a number from 1 to 65535.")
    try:
        return socket.create_server((HOST, port), backlog=1024)
    except OSError as error:
        cause = (
            "is taken by another program"
            if error.errno == errno.EADDRINUSE
            else "is not open to this account"
        )
        raise Refusal(f"Port {port} {cause}. Choose another with `wrb up --port N`.") from error


def stop(home: Path) -> bool:
    """Whether there was an instance to stop."""
    if not (instance := running(home)):
        return False
    # Its children end by themselves when it is killed.
    for request, patience in ((signal.SIGTERM, 30), (signal.SIGKILL, 5)):
        with suppress(ProcessLookupError):
            os.kill(instance["pid"], request)
        deadline = time.monotonic() + patience
        while time.monotonic() < deadline:
            if running(home) != instance:
                return True
            time.sleep(0.1)
    raise Refusal(f"{home}: process {instance['pid']} does not stop.")


def starting_lock(home: Path) -> Path:
    """Held until `wrb up` is ready, which /healthz reports."""
    return home / "starting.lock"


def base_url() -> str:
    port = (running(settings.WRB_HOME) or {}).get("port") or DEFAULT_PORT
    return settings.WRB_PUBLIC_URL or f"http://{HOST}:{port}"
