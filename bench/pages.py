"""Every kind of page on the demo, at laptop size in both themes: a screenshot, axe-core's findings, and raw codes."""

import json
import os
import re
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from wrb_web.discovery import SOURCE_ROOT

if TYPE_CHECKING:
    from playwright.sync_api import Page

    from tests.support.stack import Stack

LAPTOP = {"width": 1366, "height": 768}


def page_templates() -> set[str]:
    """Those that extend another, and that none extends."""
    folder = SOURCE_ROOT / "templates"
    parents = {
        file.relative_to(folder).as_posix(): found[1]
        for file in folder.rglob("*.html")
        if (found := re.search(r'{% extends "(.+?)"', file.read_text()))
    }
    return set(parents) - set(parents.values())


def _views(page: "Page") -> Iterator[str]:
    """Shows the page as it opens, then with each other tab below its map. Yields a suffix for each."""
    from tests.support.accessibility import settle

    yield ""
    for tab in page.locator("#tabs .tabs button").all()[1:]:
        tab.click()
        settle(page)
        yield f"-{tab.get_attribute('value')}"


def _faults(page: "Page", address: str, script_faults: list[str], picture: Path) -> Iterator[str]:
    from playwright.sync_api import Error

    from tests.support.accessibility import THEMES, open_page, protocol_words, use_theme, violations

    try:
        open_page(page, address)
        for view in _views(page):
            if found := protocol_words(page):
                yield f"{picture.name}{view}: protocol in the prose: {found}"
            for theme in THEMES:
                use_theme(page, theme)
                name = f"{picture.name}{view}-{theme}.png"
                yield from (f"{name}: {fault}" for fault in (*violations(page), *script_faults))
                script_faults.clear()
                page.screenshot(path=picture.with_name(name), full_page=True)
    except Error as error:
        yield f"{picture.name}: {error.message}"


def visit(url: str, stops: Sequence[Sequence[str]], folder: Path) -> int:
    """Prints what is wrong, and returns how many faults that is."""
    from tests.support.browser import watched_page

    count = 0
    with watched_page() as (page, script_faults):
        page.set_viewport_size(LAPTOP)
        for number, (template, address, session) in enumerate(stops):
            page.context.add_cookies([{"name": "sessionid", "value": session, "url": url}])
            picture = folder / f"{number:03}-{template.removesuffix('.html').replace('/', '-')}"
            for fault in _faults(page, url + address, script_faults, picture):
                print(f"{fault} ({address})", flush=True)
                count += 1
    return count


def _start_demo(stack: "Stack") -> None:
    started = time.monotonic()
    stack.up(demo=True)
    while stack.sql("SELECT FROM jobs_job WHERE finished_at IS NULL"):
        time.sleep(1)
    assert stack.sql("SELECT FROM leaderboard_version"), stack.sql(
        "SELECT error FROM jobs_job WHERE error > ''"
    )
    print(f"The demo and its board were there after {time.monotonic() - started:.0f} s", flush=True)


def main() -> None:
    from tests.support.stack import Stack

    folder, stack = Path(tempfile.mkdtemp(prefix="wrb-pages-")), Stack(home=os.environ.get("WRB_BENCH_HOME"))
    print(f"The screenshots go to {folder}", flush=True)
    try:
        _start_demo(stack)
        if not stack.sql("SELECT FROM experiments_experiment"):
            stack.wrb("experiment", "E4", "--cube", "demo")
        stops = json.loads(stack.shell("from tests.support.tour import print_stops; print_stops()"))
        print(f"Opening {len(stops)} pages", flush=True)
        faults = visit(stack.url, stops, folder)
    finally:
        stack.close()
    known, reached = page_templates(), {template for template, _, _ in stops}
    print(
        f"{len(stops)} pages, of {len(known & reached)} of the {len(known)} page templates: {faults} faults"
    )
    print("Not reached:", ", ".join(sorted(known - reached)) or "none")
    sys.exit(bool(faults))
