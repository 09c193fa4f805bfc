import re

from wrb_web.discovery import SOURCE_ROOT

README = SOURCE_ROOT / "README.md"
PAGES = sorted((SOURCE_ROOT / "docs").glob("*.md"))


def links_of(page):
    """Each relative link, as its file and its anchor."""
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        yield ((page.parent / path).resolve() if path else page), anchor


def anchors_of(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_to_a_file_and_a_heading():
    broken = [
        f"{page.name}: {target.name}#{anchor}"
        for page in [README, *PAGES]
        for target, anchor in links_of(page)
        if not target.exists() or (anchor and anchor not in anchors_of(target))
    ]
    assert broken == []


def test_the_readme_links_every_page():
    assert PAGES and set(PAGES) <= {target for target, _ in links_of(README)}
