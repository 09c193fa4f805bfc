import json
import os
import signal
import socket
from argparse import ArgumentParser
from contextlib import ExitStack
from http.client import HTTPConnection, HTTPException
from typing import Any

from django.conf import settings
from django.urls import reverse

from benchmark.contracts.errors import Refusal
from benchmark.evidence import store
from wrb_web.accounts import services as accounts
from wrb_web.cli import WrbCommand
from wrb_web.jobs.services import workers_running
from wrb_web.launcher import instance
from wrb_web.launcher.database import ensure_database
from wrb_web.launcher.locks import exclusive
from wrb_web.launcher.supervisor import Child, Supervisor
from wrb_web.site.seeding import unseeded_apps

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Command(WrbCommand):
    help = "Run the database, the workers and the web server until Ctrl-C."

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=instance.DEFAULT_PORT, help="default: %(default)s")
        parser.add_argument("--no-demo", action="store_true", help="do not add the simulated demo")
        parser.add_argument(
            "--workers",
            type=int,
            default=min(os.cpu_count() or 1, 4),
            metavar="N",
            help="processes for long work (default: %(default)s)",
        )
        parser.add_argument(
            "--concurrency", type=int, metavar="N", help="a language model's episodes at once, in each worker"
        )
        parser.add_argument(
            "--only", choices=["web", "workers"], help="one part, where machines share a database"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        if options["workers"] < 1:
            raise Refusal(f"--workers {options['workers']}: at least one is needed.")
        if (at_once := options["concurrency"]) is not None:
            if not 1 <= at_once <= 512:
                raise Refusal(f"--concurrency {at_once}: give 1 to 512.")
            os.environ["WRB_LLM_CONCURRENCY"] = str(at_once)
        port = None if options["only"] == "workers" else options["port"]
        with ExitStack() as held:
            held.enter_context(instance.claim(settings.WRB_HOME, port))
            listener = None if port is None else held.enter_context(instance.listen(port))
            supervisor = Supervisor(self.progress)
            try:
                _on_stop_signals(_interrupt_once)
                with exclusive(instance.starting_lock(settings.WRB_HOME)):
                    self._start(supervisor, listener, options)
                    self._announce(self._sign_in() if listener else {}, options)
                supervisor.watch()
            except KeyboardInterrupt:
                pass
            finally:
                _on_stop_signals(_carry_on)
                supervisor.stop()
        self.progress("Stopped. The data is kept.")

    def _start(self, supervisor: Supervisor, listener: socket.socket | None, options: dict[str, Any]) -> None:
        ensure_database(say=self.progress)
        self._check_shared_services(options["only"])
        self.progress("Starting")
        if listener:
            supervisor.start(Child("web server", ["web", str(listener.fileno())], [listener.fileno()]))
            supervisor.start(Child("scheduler", ["beat"]))
        if options["only"] != "web":
            supervisor.start(Child("interactive worker", ["worker", "interactive", "2"]))
            supervisor.start(Child("worker", ["worker", "default,bulk", str(options["workers"])]))
            supervisor.wait_until(workers_running, "The workers")
            supervisor.start(Child("spare worker", ["spare"]))
        if listener:
            supervisor.wait_until(lambda: _answers(options["port"]), "The web server")
        wants_demo = not (options["no_demo"] or options["only"]) and unseeded_apps()
        if wants_demo and not supervisor.run_command("demo"):
            self.progress("The demo is incomplete. The next start, or `wrb demo`, takes it up again.")

    def _check_shared_services(self, only: str | None) -> None:
        unshared = [name for name in ("WRB_DATABASE_URL", "WRB_STORE_URL") if not os.environ.get(name)]
        if only and unshared:
            self.progress(f"Without {' and '.join(unshared)}, this part shares nothing with other machines")
        if "://" in settings.WRB_STORE_URL:
            store.current().check_reachable()
        if settings.WRB_BROKER_URL:
            from wrb_web.celery import app

            try:
                with app.connection_for_write() as broker:
                    broker.ensure_connection(max_retries=1)
            except Exception as error:  # Each broker's client has errors of its own, or is not installed.
                raise Refusal(f"The broker cannot be reached (see WRB_BROKER_URL): {error}") from error

    def _sign_in(self) -> dict[str, Any]:
        admin, base = self.admin, instance.base_url()
        return {
            "url": f"{base}/",
            "username": admin.username,
            "password": None if admin.has_usable_password() else accounts.reset_password(admin),
            "link": base + reverse("accounts:link", args=[accounts.issue_sign_in_link(admin)]),
        }

    def _announce(self, sign_in: dict[str, Any], options: dict[str, Any]) -> None:
        if options["json"]:
            self.stdout.write(json.dumps(sign_in))
        elif sign_in:
            earlier = f"as before (`wrb user reset-password {sign_in['username']}` makes a new one)"
            self.stdout.write(
                f"\nWeatherReliabilityBench is ready at {sign_in['url']}\n\n"
                f"  Username: {sign_in['username']}\n"
                f"  Password: {sign_in['password'] or earlier}\n"
                f"  Or sign in once with {sign_in['link']}\n\n"
                f"The data is in {settings.WRB_HOME}. Ctrl-C stops everything."
            )
        else:
            self.stdout.write("The workers are ready. Ctrl-C stops them.")
        self.stdout.flush()


def _on_stop_signals(handler: Any) -> None:
    for number in _STOP_SIGNALS:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup keeps its meaning.
            signal.signal(number, handler)


def _interrupt_once(*_: Any) -> None:
    _on_stop_signals(_carry_on)
    raise KeyboardInterrupt


def _carry_on(*_: Any) -> None:
    """A second Ctrl-C must not cut the clean-up short."""


def _answers(port: int) -> bool:
    """Any status will do: /healthz says 503 until the start is over."""
    server = HTTPConnection(instance.HOST, port, timeout=5)
    try:
        server.request("GET", "/healthz")
        server.getresponse().read()
    except (OSError, HTTPException):
        return False
    finally:
        server.close()
    return True
