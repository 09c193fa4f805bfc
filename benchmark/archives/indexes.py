"""Byte ranges from the `.idx` file beside a GRIB file."""

import re

from benchmark.archives.client import Span, Unavailable

_LINE = re.compile(r"^\d+(?:\.\d+)?:(\d+):d=\d+(:.*)$", re.M)


def spans_of(index: str, wanted: re.Pattern[str], size: int) -> list[Span]:
    """Of the matching messages, with neighbours joined. Fields of one message share an offset."""
    lines = [(int(offset), about) for offset, about in _LINE.findall(index)]
    starts = sorted({offset for offset, _ in lines})
    if not starts or starts[-1] >= size:
        raise Unavailable("its index is damaged, or belongs to another version of the file")
    stops = dict(zip(starts, [*starts[1:], size], strict=True))
    spans: list[Span] = []
    for start in sorted({offset for offset, about in lines if wanted.match(about)}):
        first = spans.pop()[0] if spans and spans[-1][1] == start else start
        spans.append((first, stops[start]))
    if not spans:
        raise Unavailable("its index lists none of the wanted fields")
    return spans
