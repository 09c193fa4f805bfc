import re
from importlib import import_module

from wrb_web.discovery import PACKAGES, SOURCE_ROOT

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


def sub_packages():
    return [
        f"{top}.{file.parent.name}" for top in PACKAGES for file in (SOURCE_ROOT / top).glob("*/__init__.py")
    ]


def test_the_api_page_lists_exactly_what_its_modules_export():
    sections = re.findall(
        r"^## `(.+?)`$(.*?)(?=^## |\Z)", (SOURCE_ROOT / "docs/api.md").read_text(), re.M | re.S
    )
    listed = {}
    for module, text in sections:
        first_cells = " ".join(re.findall(r"^\| (`.+?) \|", text, re.M))
        listed[module] = sorted(re.findall(r"`(\w+)`", first_cells))
    exporting = [name for name in (*PACKAGES, *sub_packages()) if hasattr(import_module(name), "__all__")]
    assert listed == {name: sorted(import_module(name).__all__) for name in (*listed, *exporting)}
    assert all(hasattr(import_module(module), name) for module, names in listed.items() for name in names)


def test_every_package_has_its_line():
    text = (SOURCE_ROOT / "docs/developing.md").read_text()
    assert [name for name in sub_packages() if f"| `{name}` |" not in text] == []
