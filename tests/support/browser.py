"""Chromium for tests of pages."""

import os
import shutil
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from django.conf import settings
from django.test import Client

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@contextmanager
def watched_page():
    """A page, and the list of its script errors, policy violations and requests to other hosts."""
    names = (os.environ.get("WRB_CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if not program:
        pytest.skip("Chromium is not on PATH, and WRB_CHROMIUM does not name it")
    from playwright.sync_api import sync_playwright

    faults = []

    def on_request(request):
        url = urlsplit(request.url)
        if url.scheme in ("http", "https") and url.hostname not in ("localhost", "127.0.0.1"):
            faults.append(f"request to another host: {request.url}")

    def on_console(message):
        if message.type == "error" and "Content Security Policy" in message.text:
            faults.append(message.text)

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=QUIET)
        page = browser.new_context(viewport={"width": 1366, "height": 800}).new_page()
        page.on(
            "pageerror", lambda error: faults.append(f"script error at {page.url}: {error.stack or error}")
        )
        page.on("request", on_request)
        page.on("console", on_console)
        yield page, faults
        browser.close()


def sign_in(page, user):
    """Gives the browser a session of this user on `live_server`."""
    client = Client()
    client.force_login(user)
    name = settings.SESSION_COOKIE_NAME
    cookie = {"name": name, "value": client.cookies[name].value, "path": "/"}
    page.context.add_cookies([{**cookie, "domain": host} for host in ("localhost", "127.0.0.1")])
