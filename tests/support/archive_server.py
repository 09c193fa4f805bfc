"""A server on loopback that answers as S3, Iowa State's folders and the IEM's two services do."""

import io
import json
import re
import threading
import zipfile
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit


class Archive:
    page_keys = 2

    def __init__(self):
        self.files = {}
        self.uploaded = {}
        self.products = []
        """Each a name as `TOROAX_202404262243.txt`, and the text."""
        self.networks = {}
        self.stations = {}
        """By network: each station's longitude, latitude and forecast office."""
        self.headers = {}
        self.down = False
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

    def reports(self, query):
        return self.networks.get(query["network"], b"station,valid,tmpf\n")

    def sites(self, network):
        return self.stations.get(network, ())

    def texts(self, product, start, end):
        return self.products

    def listed(self, prefix):
        """Each key with its size and time of upload."""
        return [
            (key, len(self.files[key]), self.uploaded[key]) for key in self.files if key.startswith(prefix)
        ]

    def content(self, path):
        return self.files.get(path)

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
        if archive.down:
            self.answer(503, b"Down")
        elif archive.busy[path] > 0:
            archive.busy[path] -= 1
            self.answer(503, b"SlowDown")
        elif "list-type" in query:
            self.answer(200, self.listing(path, query))
        elif path == "iem/cgi-bin/afos/retrieve.py":
            self.answer(200, self.texts(query))
        elif path == "iem/cgi-bin/request/asos.py":
            self.answer(200, archive.reports(query))
        elif path == "iem/geojson/network.py":
            features = [
                {"properties": {"wfo": office}, "geometry": {"type": "Point", "coordinates": position}}
                for *position, office in archive.sites(query["network"])
            ]
            self.answer(200, json.dumps({"type": "FeatureCollection", "features": features}).encode())
        elif (content := archive.content(path)) is not None:
            self.file(path, content)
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
        for name, value in self.archive.headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[:sent])

    def file(self, path, body):
        status = 200
        if self.archive.honours_ranges and (
            span := re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers["Range"] or "")
        ):
            body, status = body[int(span[1]) : int(span[2]) + 1 if span[2] else None], 206
        self.archive.cut_short[path] -= 1
        self.answer(status, body, len(body) // 2 if self.archive.cut_short[path] >= 0 else None)

    def listing(self, bucket, query):
        keys = sorted(self.archive.listed(bucket + query["prefix"]))
        first = int(query.get("continuation-token", "a+/=0")[4:])
        more = first + self.archive.page_keys < len(keys)
        contents = "".join(
            f"<Contents><Key>{key.removeprefix(bucket)}</Key>"
            f"<LastModified>{uploaded}.000Z</LastModified><ChecksumType>FULL_OBJECT</ChecksumType>"
            f"<Size>{size}</Size></Contents>"
            for key, size, uploaded in keys[first : first + self.archive.page_keys]
        )
        token = f"<NextContinuationToken>a+/={first + self.archive.page_keys}</NextContinuationToken>" * more
        return (
            '<?xml version="1.0" encoding="UTF-8"?><ListBucketResult xmlns="http://s3.amazonaws.com/doc/2006-03-01/">'
            f"{token}<IsTruncated>{str(more).lower()}</IsTruncated>{contents}</ListBucketResult>"
        ).encode()

    def texts(self, query):
        start, end = (re.sub(r"\D", "", query[edge]) for edge in ("sdate", "edate"))
        found = [
            p
            for p in self.archive.texts(query["pil"], query["sdate"], query["edate"])
            if p[0][:3] == query["pil"] and start <= p[0][-16:-4] < end
        ]
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
            for name, text in found[: int(query["limit"])]:
                archive.writestr(name, text)
        return buffer.getvalue()
