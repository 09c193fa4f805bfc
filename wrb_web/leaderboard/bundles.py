"""Writes a version as a folder that anybody can check, and checks one."""

import json
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string

from agentrun.ledger.chain import BrokenChain, Ledger
from agentrun.runs.models import StoredEpisode
from benchmark.contracts.base import canonical_json
from benchmark.contracts.errors import Refusal
from benchmark.evidence.store import get_blob
from benchmark.ranking import bundle
from benchmark.ranking.boards import Json
from wrb_web.formatting import number
from wrb_web.leaderboard.items import PEOPLE
from wrb_web.leaderboard.models import Version
from wrb_web.leaderboard.presentation import citation, present
from wrb_web.leaderboard.publishing import stored_items


def is_open(item: Json, version: Version) -> bool:
    """An answer beside its score tells the label. A person's own work is never shown."""
    return item["entry"] != PEOPLE and (not item["hidden"] or version.release.labels_public_at is not None)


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
    episodes: dict[str, None] = {}
    (folder / "artifacts").mkdir()
    with (folder / "items.jsonl").open("w", encoding="utf-8") as stream:
        for item in items:
            if is_open(item, version):
                episodes[item["episode"]] = None
                for product in item["products"].values():
                    (folder / "artifacts" / f"{product['blob']}.zip").write_bytes(get_blob(product["blob"]))
            else:
                item = {**item, "answer": None, "products": {}}
            stream.write(canonical_json(item) + "\n")
    with (folder / "ledgers.jsonl").open("w", encoding="utf-8") as stream:
        for episode in episodes:
            texts = [entry.text for entry in StoredEpisode.objects.get(pk=episode).ledger().entries]
            stream.write(canonical_json({"episode": episode, "entries": texts}) + "\n")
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
        path.relative_to(folder).as_posix(): bundle.file_sha256(path)
        for path in sorted(folder.rglob("*"))
        if path.is_file()
    }
    manifest = {
        "format": bundle.FORMAT,
        "name": version.name,
        "version_sha256": version.sha256,
        "files": files,
    }
    (folder / "manifest.json").write_text(json.dumps(manifest, indent=1), encoding="utf-8")
    return manifest


def check(folder: Path) -> Json:
    manifest = bundle.read_manifest(folder)
    faults: list[str] = []
    items: list[Json] = []
    try:
        faults += islice(bundle.file_faults(folder, manifest), bundle.MOST_FAULTS)
        items = list(bundle.read_lines(folder / "items.jsonl"))
        faults += islice(bundle.figure_faults(folder, items), 2 * bundle.MOST_FAULTS)
        faults += islice(_page_faults(folder), bundle.MOST_FAULTS)
        faults += islice(_ledger_faults(folder, items), bundle.MOST_FAULTS)
    except (OSError, ValueError, LookupError, TypeError, AttributeError, ArithmeticError) as error:
        faults.append(f"the bundle cannot be recomputed: {type(error).__name__}: {error}")
    return {
        "name": manifest.get("name"),
        "sha256": manifest.get("version_sha256"),
        "items": len(items),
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


def _ledger_faults(folder: Path, items: list[Json]) -> Iterator[str]:
    """Each ledger must end in its items' hash, and bear out their outcomes, answers, violations and costs."""
    by_episode: dict[str, list[Json]] = defaultdict(list)
    for item in items:
        by_episode[item["episode"]].append(item)
    for line in bundle.read_lines(folder / "ledgers.jsonl"):
        if not (own := by_episode.pop(line["episode"], None)):
            yield f"ledgers.jsonl holds episode {line['episode']} twice, or without an item"
            continue
        try:
            ledger = Ledger.read(line["entries"], own[0]["head"])
        except BrokenChain as broken:
            yield f"the ledger of episode {line['episode']}: {broken}"
            continue
        outcomes = {entry["task"]: entry["outcome"] for entry in ledger.of_type("stop")}
        verdicts = {
            entry["task"]: entry["findings"] for entry in ledger.of_type("verdict") if not entry["asked"]
        }
        answers = {
            call["task"]: call["arguments"].get("answer")
            for call in ledger.of_type("call")
            if call["tool"] == "submit"
        }
        cost = sum(entry.body.get("charge", {}).get("cost", 0) for entry in ledger.of_type("result"))
        for item in own:
            violations = sorted(
                {finding["violation"] for finding in verdicts.get(item["position"], ())} - {None}
            )
            stated = (item["outcome"], item["violations"], round(item["costs"]["cost"], 4))
            if stated != (outcomes[item["position"]], violations, round(cost, 4)) or not _same_words(
                item["answer"], answers.get(item["position"])
            ):
                yield f"{bundle.describe_item(item)} is not what its ledger records"
            for product in item["products"].values():
                if (
                    bundle.file_sha256(folder / "artifacts" / f"{Path(product['blob']).name}.zip")
                    != product["blob"]
                ):
                    yield f"the artifact of {bundle.describe_item(item)} was altered"
    yield from (
        f"the ledger of episode {name} is missing" for name, own in by_episode.items() if not own[0]["hidden"]
    )


def _same_words(stored: Json | None, sent: Json | None) -> bool:
    """The stored answer is the sent one with defaults filled in, and with times in one spelling."""
    if stored is None or sent is None:
        return stored is None
    return all(
        stored.get(key) == value
        for key, value in sent.items()
        if type(value) is type(stored.get(key)) and key != "time"
    )
