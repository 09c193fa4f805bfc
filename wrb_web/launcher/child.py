"""One process of `wrb up`: `python -m wrb_web.launcher.child KIND ARGUMENT...`."""

import os
import signal
import socket
import sys
import threading
import warnings

_QUIET_WORKER = ["--without-gossip", "--without-mingle", "--without-heartbeat"]


def _end_with_parent() -> None:
    """Standard input is a pipe from the supervisor, which closes however that process ends."""
    os.read(0, 1)
    os.killpg(0, signal.SIGKILL)


def _web(descriptor: str) -> None:
    import uvicorn
    from django.urls import get_resolver

    from wrb_web.asgi import application

    get_resolver().check()  # Imports every view now, so that the first visitor does not wait.
    config = uvicorn.Config(
        application, lifespan="off", log_config=None, access_log=False, timeout_graceful_shutdown=2
    )
    uvicorn.Server(config).run(sockets=[socket.socket(fileno=int(descriptor))])


def _celery(*arguments: str) -> None:
    from django.conf import settings

    from wrb_web.celery import app

    warnings.filterwarnings("ignore", message="(?s).*superuser privileges")
    app.start(["--quiet", *arguments, "--loglevel", settings.WRB_LOG_LEVEL])


def _worker(queues: str, processes: str) -> None:
    if queues != "interactive":
        os.nice(5)  # People come first when the cores are full.
    _celery("worker", "--queues", queues, "--concurrency", processes, *_QUIET_WORKER)


def _spare() -> None:
    import django

    django.setup()
    from wrb_web.jobs.spare import stand_by

    stand_by()


def _beat() -> None:
    # The schedule stays in memory: the default file is a pickle, and a kill can corrupt it.
    _celery("beat", "--scheduler", "celery.beat:Scheduler")


def _command(*arguments: str) -> None:
    from wrb_web.main import main

    sys.argv = ["wrb", *arguments]
    main()


if __name__ == "__main__":
    threading.Thread(target=_end_with_parent, daemon=True).start()
    kind, *rest = sys.argv[1:]
    kinds = {"web": _web, "worker": _worker, "spare": _spare, "beat": _beat, "command": _command}
    kinds[kind](*rest)  # type: ignore[operator]
