import io
import itertools
import json
import os

import pytest
from django.conf import settings as django_settings
from django.core.management import call_command, get_commands, load_command_class
from django.db import connections
from django.db.backends.postgresql.operations import DatabaseOperations
from django.test import Client

from tests.support import browser
from tests.support.stack import Stack
from wrb_web.accounts.services import create_user
from wrb_web.discovery import SOURCE_ROOT
from wrb_web.jobs.services import Job, run_inline
from wrb_web.launcher.postgres import PrivatePostgres


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Modules with real servers take minutes, so they go first, and no worker is left alone with one at the end."""
    slow = {
        item.path
        for item in items
        if hasattr(item.module, "Stack") or {"stack", "installation"} & set(item.fixturenames)
    }
    items.sort(key=lambda item: item.path not in slow)


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    skipped = reporter.stats.get("skipped") if reporter else None
    if skipped and os.environ.get("WRB_FORBID_SKIPS") == "1" and not hasattr(session.config, "workerinput"):
        reporter.write_line(f"\n{len(skipped)} skipped, which WRB_FORBID_SKIPS=1 makes a failure", red=True)
        session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session")
def django_db_modify_db_settings():
    """A PostgreSQL server of this process's own, started when a test first needs it."""
    server = PrivatePostgres(django_settings.WRB_HOME, durable=False)
    server.start()
    flush = DatabaseOperations.execute_sql_flush
    with pytest.MonkeyPatch.context() as patch:
        # Append-only tables refuse TRUNCATE by trigger. Only the clean-up between tests gets past that.
        past_triggers = "SET LOCAL session_replication_role = replica"
        patch.setattr(
            DatabaseOperations, "execute_sql_flush", lambda ops, sql: flush(ops, [past_triggers, *sql])
        )
        yield
    server.destroy()


@pytest.fixture(scope="session")
def django_db_keepdb():
    """The whole server is thrown away, so there is no need to drop the database first."""
    return True


@pytest.fixture(autouse=True)
def store_folder(settings, tmp_path_factory):
    folder = tmp_path_factory.mktemp("store")
    settings.WRB_STORE_URL = str(folder)
    return folder


@pytest.fixture(scope="session")
def real_data():
    folder = SOURCE_ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip(f"real data is absent: there is no {folder}")
    return folder


@pytest.fixture
def make_user(db):
    numbers = itertools.count(1)

    def make(*roles, username=None, **details):
        return create_user(username or f"{'-'.join(roles) or 'user'}-{next(numbers)}", roles, **details)

    return make


@pytest.fixture
def client_as(make_user):
    """A client signed in as a new user with these roles, who is its `.user`."""

    def make(*roles, **details):
        client = Client()
        client.user = make_user(*roles, **details)
        client.force_login(client.user)
        return client

    return make


@pytest.fixture
def wrb(db):
    """Runs a command in this process and returns its JSON document. Bad input raises Refusal."""

    def run(name, *args):
        output = io.StringIO()
        command = load_command_class(get_commands()[name], name)
        call_command(command, *map(str, args), "--json", stdout=output)
        return json.loads(output.getvalue())

    return run


@pytest.fixture
def run_jobs(db):
    """Does a worker's work: runs queued jobs, and those they queue, in this process."""

    def run():
        while job := Job.objects.filter(state=Job.State.QUEUED).order_by("created_at").first():
            run_inline(job)

    return run


@pytest.fixture
def page(request, monkeypatch):
    """A Chromium page. A script error or a request to another host fails the test."""
    if "live_server" in request.fixturenames or "db" in request.fixturenames:
        request.getfixturevalue("transactional_db")  # Before Playwright's event loop starts.
    # Playwright runs an event loop in this thread, which Django takes for async code.
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
    with browser.watched_page() as (page, faults):
        yield page
        connections.close_all()
    assert not faults, "\n".join(faults)


@pytest.fixture
def sign_in():
    return browser.sign_in


@pytest.fixture
def installation():
    """An empty WRB_HOME for commands in subprocesses, with nothing started."""
    stack = Stack()
    yield stack
    stack.close()


@pytest.fixture(scope="module")
def stack():
    """A running `wrb up --no-demo`, shared by the tests of one module."""
    stack = Stack()
    try:
        stack.up()
        yield stack
    finally:
        stack.close()
