"""Anonymous HTTP to the archives, with paging, retries and resumed downloads."""

import functools
import html
import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Self, TypeVar
from urllib.parse import quote, urlsplit
from xml.etree import ElementTree

import httpx

from benchmark.contracts.errors import Refusal

ATTEMPTS = 5
FIRST_PAUSE_SECONDS = 0.5
MAX_DOWNLOAD_BYTES = 2 * 2**30
MAX_ANSWER_BYTES = 256 * 2**20
_LONGEST_PAUSE_SECONDS = 60
_SETTINGS = {"buckets": "WRB_BUCKET_URL", "iem": "WRB_IEM_URL", "mtarchive": "WRB_MTARCHIVE_URL"}

Result = TypeVar("Result")
Span = tuple[int, int]
"""The first byte, and the one after the last."""


class Unavailable(Exception):
    """One file or listing cannot be had. The fetch goes on and reports a gap."""


class _Busy(Exception):
    def __init__(self, cause: str, pause: float = 0) -> None:
        super().__init__(cause)
        self.pause = pause


@dataclass(frozen=True)
class Entry:
    url: str
    name: str
    size: int | None = None
    uploaded: datetime | None = None


class Client:
    def __init__(self, addresses: Mapping[str, str]) -> None:
        self.addresses = addresses
        self.simulated = False
        """Whether an archive has said, in a header, that its weather is simulated."""
        hosts = {urlsplit(address).hostname for address in addresses.values() if address}
        self.http = httpx.Client(
            timeout=httpx.Timeout(120, connect=10),
            headers={"User-Agent": "WeatherReliabilityBench", "Accept-Encoding": "identity"},
            trust_env=not hosts <= {"127.0.0.1", "localhost", "::1"},  # A proxy cannot reach this machine.
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.http.close()

    def base(self, archive: str, bucket: str = "") -> str:
        if not (address := self.addresses.get(archive)):
            raise Refusal(f"this archive is switched off, since {_SETTINGS[archive]} is empty")
        return address.replace("{bucket}", bucket).rstrip("/")

    def listing(self, bucket: str, prefix: str) -> Iterator[Entry]:
        base, query, tokens = self.base("buckets", bucket), {"list-type": "2", "prefix": prefix}, set()
        while True:
            try:
                page = ElementTree.fromstring(self.get(f"{base}/", query))
                for item in page.iterfind("{*}Contents"):
                    key, size, uploaded = (
                        item.findtext(f"{{*}}{n}", "") for n in ("Key", "Size", "LastModified")
                    )
                    name = key.rpartition("/")[2]
                    yield Entry(f"{base}/{quote(key)}", name, int(size), datetime.fromisoformat(uploaded))
            except (ElementTree.ParseError, ValueError) as error:
                raise Unavailable(f"the listing of {bucket}/{prefix} cannot be read ({error})") from error
            if page.findtext("{*}IsTruncated") != "true":
                return
            if not (token := page.findtext("{*}NextContinuationToken")) or token in tokens:
                raise Unavailable(f"the listing of {bucket}/{prefix} does not go on to its next page")
            tokens.add(token)
            query["continuation-token"] = token

    def index_page(self, url: str) -> Iterator[Entry]:
        """The files of a web server's folder."""
        for name in dict.fromkeys(re.findall(r'href="([^"/?]+)"', self.get(url).decode(errors="replace"))):
            yield Entry(url + html.unescape(name), html.unescape(name))

    def get(self, url: str, query: Mapping[str, str | Sequence[str]] | None = None) -> bytes:
        def attempt() -> bytes:
            content = bytearray()
            with self.http.stream("GET", url, params=query) as response:
                _check(response)
                self.simulated |= "WRB-Simulated" in response.headers
                for block in response.iter_bytes():
                    content += block
                    if len(content) > MAX_ANSWER_BYTES:
                        raise Unavailable(f"the answer is over the limit of {MAX_ANSWER_BYTES // 2**20} MiB")
            return bytes(content)

        return _retried(attempt, url)

    def download(self, entry: Entry, target: Path, spans: Sequence[Span] = ()) -> None:
        """The whole file, or its spans end to end. Goes on from whatever an earlier try left."""
        partial = target.with_name(f".{target.name}.partial")
        partial.touch()
        done = 0
        parts: Sequence[tuple[int, int | None]] = spans if spans else [(0, entry.size)]
        for first, stop in parts:
            _retried(functools.partial(self._append, entry, partial, (first, stop), done), entry.url)
            done += (stop or 0) - first
        partial.replace(target)

    def _append(self, entry: Entry, partial: Path, span: tuple[int, int | None], done: int) -> None:
        first, stop = span
        at = first + partial.stat().st_size - done
        if stop is not None and at >= stop:
            return
        ranged = at > 0 or stop != entry.size
        headers = {"Range": f"bytes={at}-{'' if stop is None else stop - 1}"} if ranged else {}
        with self.http.stream("GET", entry.url, headers=headers) as response, partial.open("ab") as stream:
            if response.status_code == 416 and stop is None:
                return
            _check(response)
            position = at if response.status_code == 206 else 0  # A server may ignore the range.
            for block in response.iter_raw():
                stream.write(block[max(at - position, 0) : None if stop is None else max(stop - position, 0)])
                position += len(block)
                if stream.tell() > MAX_DOWNLOAD_BYTES:
                    partial.unlink()
                    raise Unavailable(f"it is over the limit of {MAX_DOWNLOAD_BYTES // 2**30} GiB")
                if stop is not None and position > stop:
                    break
        if stop is not None and position < stop:
            raise _Busy(f"it ended at byte {position:,} of {stop:,}")


def _check(response: httpx.Response) -> None:
    status = response.status_code
    if status in (408, 429) or status >= 500:
        pause = response.headers.get("Retry-After", "")
        raise _Busy(f"HTTP {status}", float(pause) if pause.isdigit() else 0)
    if status not in (200, 206):
        raise Unavailable(
            "it is not in the archive" if status == 404 else f"the archive answered HTTP {status}"
        )


def _retried(attempt: Callable[[], Result], url: str) -> Result:
    for number in range(ATTEMPTS):
        try:
            return attempt()
        except (httpx.RequestError, _Busy) as error:
            failure = error
        if number < ATTEMPTS - 1:
            pause = max(FIRST_PAUSE_SECONDS * 2**number, getattr(failure, "pause", 0))
            time.sleep(min(pause, _LONGEST_PAUSE_SECONDS))
    if isinstance(
        failure, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError | httpx.UnsupportedProtocol
    ):
        raise Refusal(f"{urlsplit(url).netloc or url} cannot be reached ({failure}); a later fetch resumes")
    raise Unavailable(f"it failed {ATTEMPTS} times ({failure})")
