"""Finds pages as a visitor would, by following links."""

import html
import re
from collections import Counter, deque
from urllib.parse import parse_qs, urljoin, urlsplit

from django.urls import Resolver404, resolve

_ADDRESSES = re.compile(r'\b(?:href|hx-get|data-[\w-]*url)="([/?][^"#]*)')


def crawl(get, starts=("/",), each=1):
    """Yields (address, route, text) for up to `each` pages of a route and set of query names.

    `get(address)` gives the text of a page, or None to pass it over.
    """
    waiting, queued, visits = deque(starts), set(starts), Counter()
    while waiting:
        parts = urlsplit(address := waiting.popleft())
        try:
            route = "/" + resolve(parts.path).route
        except Resolver404:
            continue
        kind = route, *sorted(parse_qs(parts.query))
        if visits[kind] >= each or (text := get(address)) is None:
            continue
        visits[kind] += 1
        yield address, route, text
        for link in _ADDRESSES.findall(text):
            if (found := urljoin(address, html.unescape(link))) not in queued:
                queued.add(found)
                waiting.append(found)
