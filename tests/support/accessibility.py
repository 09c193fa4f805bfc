"""axe-core on a page that is open in Chromium."""

import re

from axe_playwright_python.sync_playwright import Axe

THEMES = ("light", "dark")
_UNFINISHED = ".htmx-request, [aria-busy=true], [data-map]:not([data-loaded])"


def open_page(page, address):
    page.goto(address, wait_until="networkidle", timeout=120_000)
    settle(page)


def settle(page):
    """Waits for what scripts fetch and draw."""
    page.locator(_UNFINISHED).first.wait_for(state="hidden", timeout=120_000)


def use_theme(page, theme):
    page.emulate_media(color_scheme=theme)
    page.locator(f"html[data-theme={theme}]").wait_for()


def violations(page):
    """A line for each broken rule of axe's default set, and one if the page scrolls sideways."""
    lines = [
        f"{rule['id']}: {rule['help']}, in {len(rule['nodes'])} such as {rule['nodes'][0]['html'][:160]}"
        for rule in Axe().run(page).response["violations"]
    ]
    if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
        lines.append("The page is wider than the window")
    return lines


_PROSE = """() => {
    const walker = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT), found = [];
    while (walker.nextNode()) {
        const parent = walker.currentNode.parentElement;
        const exempt = parent.closest("code, pre, details, script, style, textarea, [hidden]");
        if (!exempt) found.push(walker.currentNode.data);
    }
    return found.join(" ");
}"""
_PROTOCOL = re.compile(
    r"\ba-[0-9a-f]{12}\b|\b[0-9a-f]{8}-[0-9a-f]{4}-\S*|\b[0-9a-f]{16,}\b|\d{4}-\d\d-\d\dT\d\d\S*"
    r"|(?<![\w./-])[a-z]+(?:_[a-z0-9]+)+\b(?!\.\w)|[{\[]['\"]\S*|\b(?:mm h|m s)-1\b|\bdeg[CF]\b"
)


def protocol_words(page):
    """The ids, variable codes, ISO stamps and JSON that stand outside `<code>`, `<pre>` and `<details>`."""
    return sorted(set(_PROTOCOL.findall(page.evaluate(_PROSE))))
