"""Writes a version as a folder that anybody can check, and checks one."""

import json
import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, islice
from operator import itemgetter
from pathlib import Path

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string

from agentrun.ledger.chain import BrokenChain, Ledger
from agentrun.runs.models import StoredEpisode
from benchmark.contracts.base import canonical_json, file_sha256
from benchmark.contracts.errors import Refusal
from benchmark.evidence.store import get_blob
from benchmark.ranking import bundle
from benchmark.ranking.boards import Json
from benchmark.ranking.published import PublishedItem
from wrb_web.formatting import number
from wrb_web.leaderboard.disclosure import as_exported
from wrb_web.leaderboard.disclosure import is_open as is_open
from wrb_web.leaderboard.item_file import stored_items
from wrb_web.leaderboard.models import Version
from wrb_web.leaderboard.presentation import citation, present


def export(version: Version, folder: Path) -> Json:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise Refusal(f"{folder}: it is not an empty folder; name a new one")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            (partial := Path(scratch) / "bundle").mkdir()
            manifest = _write(version, partial)
            partial.replace(folder)
    except OSError as error:
        raise Refusal(f"{folder}: it cannot be written: {error.strerror}") from None
    return manifest


def _write(version: Version, folder: Path) -> Json:
    pooled, items = stored_items(version)
    (folder / "artifacts").mkdir()
    with (
        (folder / "items.jsonl").open("w", encoding="utf-8") as stream,
        (folder / "ledgers.jsonl").open("w", encoding="utf-8") as ledgers,
    ):
        written, withheld = None, 0
        for item in (as_exported(item, version) for item in items):
            withheld += "withheld" in item
            if is_open(item, version) and item["episode"] != written:
                ledger = StoredEpisode.objects.get(pk=(written := item["episode"])).ledger()
                texts = [entry.text for entry in ledger.entries]
                ledgers.write(canonical_json({"episode": written, "entries": texts}) + "\n")
            for product in item["products"].values():
                (folder / "artifacts" / f"{product['blob']}.zip").write_bytes(get_blob(product["blob"]))
            stream.write(canonical_json(item) + "\n")
    styles = "".join(
        Path(str(finders.find(f"css/{name}.css"))).read_text() for name in ("wrb", "leaderboard")
    )
    boards = [present(board, version.document["entries"]) for board in version.document["boards"]]
    context = {
        "version": version,
        "document": version.document,
        "boards": boards,
        "styles": styles,
        "citation": citation(version),
        "withheld": withheld,
    }
    texts_by_name = {
        "version.json": version.text,
        "protocol.json": version.protocol.document,
        "pooled.jsonl": "".join(canonical_json(row) + "\n" for row in pooled),
        "index.html": render_to_string("leaderboard/static.html", context),
    }
    for name, text in texts_by_name.items():
        (folder / name).write_text(text, encoding="utf-8")
    files = {
        path.relative_to(folder).as_posix(): file_sha256(path)
        for path in sorted(folder.rglob("*"))
        if path.is_file()
    }
    manifest = {
        "format": bundle.WITHHOLDING_FORMAT if withheld else bundle.FORMAT,
        "name": version.name,
        "version_sha256": version.sha256,
        "files": files,
    }
    (folder / "manifest.json").write_text(json.dumps(manifest, indent=1), encoding="utf-8")
    return manifest


def check(folder: Path) -> Json:
    manifest = bundle.read_manifest(folder)
    faults: list[str] = []
    kinds: Counter[bool] = Counter()
    try:
        faults += islice(bundle.file_faults(folder, manifest), bundle.MOST_FAULTS)
        kinds.update("withheld" in item for item in bundle.read_items(folder))
        faults += islice(bundle.figure_faults(folder), 2 * bundle.MOST_FAULTS)
        faults += islice(_page_faults(folder), bundle.MOST_FAULTS)
        faults += islice(_ledger_faults(folder), bundle.MOST_FAULTS)
    except (OSError, ValueError, LookupError, TypeError, AttributeError, ArithmeticError) as error:
        faults.append(f"the bundle cannot be recomputed: {type(error).__name__}: {error}")
    return {
        "name": manifest.get("name"),
        "sha256": manifest.get("version_sha256"),
        "items": kinds.total(),
        "withheld": kinds[True],
        "faults": faults,
    }


def _page_faults(folder: Path) -> Iterator[str]:
    """Most readers open only the page. Its scores are compared, not its markup, which releases change."""
    page = (folder / "index.html").read_text("utf-8")
    shown = iter(re.findall(r'<span class="score">([^<]*)</span>', page))
    for board in json.loads((folder / "version.json").read_bytes())["boards"]:
        for row, column in ((row, column) for row in board["rows"] for column in board["columns"]):
            stated, found = number(row["scores"].get(column, {}).get("value"), 3), next(shown, "nothing")
            if found != stated:
                yield f"index.html shows {found} for {row['entry']} on {column.upper()}, not {stated}"


def _ledger_faults(folder: Path) -> Iterator[str]:
    stray = "ledgers.jsonl holds episode {} twice, or without an item"
    with (folder / "ledgers.jsonl").open("rb") as stream:
        offsets: dict[str, int] = {}
        offset = 0
        for line, text in zip(bundle.read_lines(folder / "ledgers.jsonl"), stream, strict=True):
            if offsets.setdefault(line["episode"], offset) != offset:
                yield stray.format(line["episode"])
            offset += len(text)
        for episode, group in groupby(bundle.read_items(folder), itemgetter("episode")):
            items = list(group)
            if episode in offsets:
                stream.seek(offsets.pop(episode))
                yield from _episode_faults(folder, items, json.loads(stream.readline())["entries"])
            elif not items[0]["hidden"]:
                yield f"the ledger of episode {episode} is missing"
    yield from map(stray.format, offsets)


def _episode_faults(folder: Path, items: list[PublishedItem], entries: list[str]) -> Iterator[str]:
    """A ledger must end in its items' hash, and bear out their outcomes, answers, violations and costs."""
    try:
        ledger = Ledger.read(entries, items[0]["head"])
    except BrokenChain as broken:
        yield f"the ledger of episode {items[0]['episode']}: {broken}"
        return
    outcomes = {entry["task"]: entry["outcome"] for entry in ledger.of_type("stop")}
    verdicts = {entry["task"]: entry["findings"] for entry in ledger.of_type("verdict") if not entry["asked"]}
    answers = {
        call["task"]: call["arguments"].get("answer")
        for call in ledger.of_type("call")
        if call["tool"] == "submit"
    }
    cost = sum(entry.body.get("charge", {}).get("cost", 0) for entry in ledger.of_type("result"))
    for item in items:
        violations = sorted({finding["violation"] for finding in verdicts.get(item["position"], ())} - {None})
        stated = (item["outcome"], item["violations"], round(item["costs"]["cost"], 4))
        if stated != (outcomes[item["position"]], violations, round(cost, 4)) or not _same_words(
            item["answer"], answers.get(item["position"])
        ):
            yield f"{bundle.describe_item(item)} is not what its ledger records"
        for product in item["products"].values():
            artifact = folder / "artifacts" / f"{Path(product['blob']).name}.zip"
            if file_sha256(artifact) != product["blob"]:
                yield f"the artifact of {bundle.describe_item(item)} was altered"


def _same_words(stored: Json | None, sent: Json | None) -> bool:
    """The stored answer is the sent one with defaults filled in, and with times in one spelling."""
    if stored is None or sent is None:
        return stored is None
    return all(
        stored.get(key) == value
        for key, value in sent.items()
        if type(value) is type(stored.get(key)) and key != "time"
    )
