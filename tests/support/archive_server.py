"""A server on loopback that answers as S3, Iowa State's folders and the IEM's two services do."""

import io
import re
import threading
import zipfile
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

PAGE_KEYS = 2


class Archive:
    def __init__(self):
        self.files = {}
        self.uploaded = {}
        self.products = []
        """Each a name as `TOROAX_202404262243.txt`, and the text."""
        self.networks = {}
        self.busy = Counter()
        self.cut_short = Counter()
        """How many more answers for a path are 503, or break off half way."""
        self.honours_ranges = True
        self.log = []
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), type("Bound", (Handler,), {"archive": self}))
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{self.server.server_port}"
        self.addresses = {
            "buckets": f"{url}/{{bucket}}",
            "iem": f"{url}/iem",
            "mtarchive": f"{url}/mtarchive",
        }

    def put(self, path, content, uploaded="2025-05-20T18:07:12"):
        self.files[path], self.uploaded[path] = content, uploaded

    def close(self):
        self.server.shutdown()
        self.server.server_close()


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *details):
        pass

    def do_GET(self):
        url, archive = urlsplit(self.path), self.archive
        path, query = unquote(url.path[1:]), {key: values[0] for key, values in parse_qs(url.query).items()}
        archive.log.append((path, self.headers["Range"], self.headers["Authorization"]))
        if archive.busy[path] > 0:
            archive.busy[path] -= 1
            self.answer(503, b"SlowDown")
        elif "list-type" in query:
            self.answer(200, self.listing(path, query))
        elif path == "iem/cgi-bin/afos/retrieve.py":
            self.answer(200, self.texts(query))
        elif path == "iem/cgi-bin/request/asos.py":
            self.answer(200, archive.networks.get(query["network"], b"station,valid,tmpf\n"))
        elif path in archive.files:
            self.file(path)
        elif names := [
            key.removeprefix(path) for key in archive.files if key.startswith(path) and path[-1] == "/"
        ]:
            self.answer(
                200, "".join(f'<a href="{name}">{name}</a>' for name in ["?C=N", "../", *names]).encode()
            )
        else:
            self.answer(404, b"NoSuchKey")

    def answer(self, status, body, sent=None):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:sent])

    def file(self, path):
        body, status = self.archive.files[path], 200
        if self.archive.honours_ranges and (
            span := re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers["Range"] or "")
        ):
            body, status = body[int(span[1]) : int(span[2]) + 1 if span[2] else None], 206
        self.archive.cut_short[path] -= 1
        self.answer(status, body, len(body) // 2 if self.archive.cut_short[path] >= 0 else None)

    def listing(self, bucket, query):
        keys = sorted(key for key in self.archive.files if key.startswith(bucket + query["prefix"]))
        first = int(query.get("continuation-token", "a+/=0")[4:])
        more = first + PAGE_KEYS < len(keys)
        contents = "".join(
            f"<Contents><Key>{key.removeprefix(bucket)}</Key>"
            f"<LastModified>{self.archive.uploaded[key]}.000Z</LastModified><ChecksumType>FULL_OBJECT</ChecksumType>"
            f"<Size>{len(self.archive.files[key])}</Size></Contents>"
            for key in keys[first : first + PAGE_KEYS]
        )
        token = f"<NextContinuationToken>a+/={first + PAGE_KEYS}</NextContinuationToken>" * more
        return (
            '<?xml version="1.0" encoding="UTF-8"?><ListBucketResult xmlns="http://s3.amazonaws.com/doc/2006-03-01/">'
            f"{token}<IsTruncated>{str(more).lower()}</IsTruncated>{contents}</ListBucketResult>"
        ).encode()

    def texts(self, query):
        start, end = (re.sub(r"\D", "", query[edge]) for edge in ("sdate", "edate"))
        found = [p for p in self.archive.products if p[0][:3] == query["pil"] and start <= p[0][-16:-4] < end]
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
            for name, text in found[: int(query["limit"])]:
                archive.writestr(name, text)
        return buffer.getvalue()
