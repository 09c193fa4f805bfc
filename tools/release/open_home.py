"""Run by today's code on the release's home: all of it must open, and give the figures in FOLDER/expected.json."""

import json
import math
import sys
from collections.abc import Container, Iterator
from pathlib import Path
from typing import Any

from in_process import start, wrb

_OF_ONE_PLAYING = ("run", "wall_seconds")


def differences(old: Any, new: Any, place: str, ignored: Container[str] = ()) -> Iterator[str]:
    """Where a figure of the release is gone or has changed. Keys may have been added."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old:
            if key not in ignored:
                yield from differences(old[key], new.get(key, "absent"), f"{place}.{key}", ignored)
    elif isinstance(old, list) and isinstance(new, list | tuple) and len(old) == len(new):
        for number, pair in enumerate(zip(old, new, strict=True)):
            yield from differences(*pair, f"{place}[{number}]", ignored)
    elif old != new and not (
        isinstance(old, float) and isinstance(new, float) and math.isclose(old, new, abs_tol=1e-9)
    ):
        yield f"{place} was {str(old)[:80]}, and is {str(new)[:80]}"


def _runs(expected: dict[str, Any]) -> Iterator[str]:
    from pydantic import TypeAdapter

    from agentrun.ledger.events import Event
    from agentrun.runs.analysis import summary_of
    from agentrun.runs.models import LedgerEntry, Run
    from benchmark.ranking.summary import Summary

    events = TypeAdapter(Event)
    for text in LedgerEntry.objects.values_list("text", flat=True):
        events.validate_json(text, strict=True, extra="forbid")
    for name, made in expected["runs"].items():
        run = Run.objects.get(pk=made["document"]["run"])
        wrb("rescore", run.pk)
        Summary.model_validate(run.summary)
        yield from differences(run.summary, summary_of(run).model_dump(), f"the summary of {name}")
        if name not in ("rival", "oracle"):
            again = wrb("run", "--agent", *made["arguments"])
            yield from differences(made["document"], again, f"wrb run of {name}", _OF_ONE_PLAYING)
    if not Run.objects.get(agent="oracle-health").unranked:
        yield "the oracle's run is no longer unranked"
    pair = (expected["runs"][name]["document"]["run"] for name in ("clean", "rival"))
    yield from differences(expected["comparison"], wrb("compare", *pair), "wrb compare")


def _study(expected: dict[str, Any]) -> Iterator[str]:
    """Its intervals are worked out for each visit, and are not published."""
    from annotation.desk import results
    from annotation.desk.models import Study

    study = Study.objects.get(name="study")
    found = results.comparisons(study, results.counted(study))
    yield from differences(expected["study"], found, "the study", ["interval"])


def _versions(expected: dict[str, Any], folder: Path) -> Iterator[str]:
    """A new version of the same runs has the same scores. Its ranks and its people's rows follow newer rules."""
    wrb("leaderboard", "check", folder / "bundle")
    boards = wrb("leaderboard", "publish", "v2", "--run", *expected["published"])["boards"]
    yield from differences(expected["boards"], boards, "a new version's boards", ["rank", "people"])
    for name in ("v1", "v2"):
        wrb("leaderboard", "export", name, folder / name)
        wrb("leaderboard", "check", folder / name)
    for file in ("version.json", "items.jsonl"):
        if (folder / "v1" / file).read_bytes() != (folder / "bundle" / file).read_bytes():
            yield f"{file} of the published version has changed"


def _pages(expected: dict[str, Any]) -> Iterator[str]:
    from django.test import Client

    from agentrun.runs.models import StoredEpisode
    from annotation.desk.models import Study
    from wrb_web.accounts.services import first_admin

    runs = {name: made["document"]["run"] for name, made in expected["runs"].items()}
    chain = StoredEpisode.objects.filter(run=runs["chains"])[0]
    (client := Client(headers={"host": "localhost"})).force_login(first_admin())
    for path in (
        *(
            "/runs/",
            "/agents/",
            "/campaigns/",
            "/leaderboard/v1/",
            f"/studies/{Study.objects.get(name='study').pk}/",
        ),
        *(f"/runs/{runs['clean']}/", f"/runs/episodes/{chain.pk}/", f"/memory/{runs['memory']}/"),
    ):
        if (status := client.get(path).status_code) != 200:
            yield f"{path} answers {status}"


def main(folder: Path) -> None:
    start()
    expected = json.loads((folder / "expected.json").read_bytes())
    wrb("audit")
    wrb("certificate", folder / "certificate.json")
    wrb("manifest", "check", folder / "manifest.json")
    if faults := [*_versions(expected, folder), *_study(expected), *_runs(expected), *_pages(expected)]:
        sys.exit("\n".join(faults[:50]))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
