"""Every kind of page on the demo, at laptop size in both themes: a screenshot, axe-core's findings, and raw codes."""

import json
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


def visit(url: str, stops: Sequence[Sequence[str]], folder: Path) -> int:
    """Prints what is wrong, and returns how many faults that is."""
    from tests.support.accessibility import THEMES, open_page, protocol_words, use_theme, violations
    from tests.support.browser import watched_page

    count = 0
    with watched_page() as (page, script_faults):
        page.set_viewport_size(LAPTOP)
        for number, (template, address, session) in enumerate(stops):
            page.context.add_cookies([{"name": "sessionid", "value": session, "url": url}])
            open_page(page, url + address)
            for view in _views(page):
                for theme in THEMES:
                    use_theme(page, theme)
                    faults = [*violations(page), *script_faults]
                    faults += [f"protocol in the prose: {found}" for found in [protocol_words(page)] if found]
                    script_faults.clear()
                    name = f"{number:03}-{template.removesuffix('.html').replace('/', '-')}{view}-{theme}.png"
                    page.screenshot(path=folder / name, full_page=True)
                    for fault in faults:
                        print(f"{name}: {fault}", flush=True)
                    count += len(faults)
    return count


def main() -> None:
    from tests.support.stack import Stack

    folder, stack = Path(tempfile.mkdtemp(prefix="wrb-pages-")), Stack()
    print(f"The screenshots go to {folder}", flush=True)
    try:
        stack.up(demo=True, workers=1)
        while stack.sql("SELECT FROM jobs_job WHERE finished_at IS NULL"):
            time.sleep(1)
        stack.wrb("experiment", "E4", "--cube", "demo")
        stops = json.loads(stack.shell("from tests.support.tour import print_stops; print_stops()"))
        faults = visit(stack.url, stops, folder)
    finally:
        stack.close()
    known, reached = page_templates(), {template for template, _, _ in stops}
    print(
        f"{len(stops)} pages, of {len(known & reached)} of the {len(known)} page templates: {faults} faults"
    )
    print("Not reached:", ", ".join(sorted(known - reached)) or "none")
    sys.exit(bool(faults))
