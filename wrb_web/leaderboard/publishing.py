"""Previews and publishes a version."""

import json
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from django.db import IntegrityError, transaction
from django.utils import timezone

from agentrun.runs.models import Run
from benchmark.contracts.base import canonical_json, digest, iso
from benchmark.contracts.errors import Refusal
from benchmark.contracts.protocol import Protocol
from benchmark.evidence.store import staging
from benchmark.ranking.boards import BOARD_RULES, Json, build_boards
from benchmark.ranking.bundle import with_pooled
from benchmark.ranking.published import Board, Cell
from benchmark.ranking.withholding import BLANK, blank_means
from wrb_web.accounts.models import User
from wrb_web.leaderboard.checks import Verdict, run_checks
from wrb_web.leaderboard.disclosure import publishable_runs as publishable_runs
from wrb_web.leaderboard.items import Gathered, gather
from wrb_web.leaderboard.listing import list_items
from wrb_web.leaderboard.models import Release, Version

FORMAT = 1


@dataclass(frozen=True)
class Draft:
    verdicts: list[Verdict]
    public: Gathered
    boards: list[Board]
    partner: Json

    @property
    def faults(self) -> list[str]:
        return [fault for verdict in self.verdicts for fault in verdict.faults]

    @property
    def fingerprint(self) -> str:
        """Of all that a preview shows, so that a publication can tell whether it still holds."""
        return digest(canonical_json([self.public.card, self.public.entries, self.boards, self.partner]))


def _boards(gathered: Gathered, protocol: Protocol) -> list[Board]:
    boards = build_boards(with_pooled(gathered.items, gathered.pooled), gathered.entries, protocol)
    blank_means(boards, gathered.pooled, gathered.entries)
    return boards


def draft(runs: Sequence[Run], folder: Path) -> Draft:
    """Its items are kept in the folder."""
    if not any(run.kind != Run.Kind.PERSON for run in runs):
        raise Refusal("there is no finished run of an agent to publish; make one with `wrb run`")
    verdicts = run_checks(runs)
    if verdicts[0].faults:
        return Draft(verdicts, gather([], folder)[0], [], {})
    assert runs[0].task_set
    protocol, (public, partner) = runs[0].task_set.protocol.rules, gather(runs, folder)
    restricted = {"boards": _boards(partner, protocol), "entries": partner.entries, "cubes": partner.cubes}
    return Draft(verdicts, public, _boards(public, protocol), restricted)


def preview(runs: Sequence[Run], last: Version | None) -> Json:
    with staging() as scratch:
        made = draft(runs, scratch.folder)
    return {
        "verdicts": [asdict(verdict) for verdict in made.verdicts],
        "faults": made.faults,
        "fingerprint": made.fingerprint,
        "boards": made.boards,
        "entries": made.public.entries,
        "partner_boards": len(made.partner.get("boards", ())),
        "last": last and last.name,
        "changes": changes(last.document["boards"], made.boards) if last else [],
    }


def check_name(name: str) -> None:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,59}", name):
        raise Refusal(
            f"{name!r} cannot name a version: use up to 60 letters, digits, dots and hyphens, such as v1"
        )
    if Version.objects.filter(name=name).exists():
        raise Refusal(f"the version {name!r} is published and cannot change; give a correction a new name")


def check_correction(corrected: Version | None, note: str) -> None:
    if corrected is None:
        return
    if later := Version.objects.filter(supersedes=corrected).values_list("name", flat=True).first():
        raise Refusal(f"{corrected} is already corrected by {later}; correct that one instead")
    if not note.strip():
        raise Refusal("a correction needs an erratum that says what was wrong")


def publish(
    admin: User,
    name: str,
    runs: Sequence[Run],
    *,
    note: str = "",
    supersedes: Version | None = None,
    public: bool = False,
    previewed: str = "",
) -> Version:
    """Makes a version for good. Given the fingerprint of a preview, it refuses to publish anything else."""
    check_name(name)
    check_correction(supersedes, note)
    with staging() as scratch:
        if (made := draft(runs, scratch.folder)).faults:
            raise Refusal(f"{name} cannot be published: {'; '.join(made.faults)}")
        if previewed and previewed != made.fingerprint:
            raise Refusal(f"the boards of {name} have changed since their preview; preview them again")
        return _store(made, admin, name, runs, note, supersedes, public)


def _store(
    made: Draft,
    admin: User,
    name: str,
    runs: Sequence[Run],
    note: str,
    supersedes: Version | None,
    public: bool,
) -> Version:
    assert runs[0].task_set
    protocol, now = runs[0].task_set.protocol, timezone.now()
    document = {
        "format": FORMAT,
        "board_rules": BOARD_RULES,
        "hidden_means": BLANK,
        "name": name,
        "published": iso(now),
        "note": note.strip(),
        "supersedes": supersedes.name if supersedes else None,
        "protocol": {"number": protocol.number, "sha256": protocol.sha256},
        "checks": [verdict.title for verdict in made.verdicts],
        "card": made.public.card,
        "entries": made.public.entries,
        "boards": made.boards,
        "items_sha256": made.public.items.seals.digest(),
    }
    stored = {
        "text": (text := canonical_json(document)),
        "sha256": digest(text),
        "partner_text": canonical_json(made.partner),
        "items": made.public.items.store(made.public.pooled),
    }
    try:
        with transaction.atomic():
            version = Version.objects.create(
                name=name,
                protocol=protocol,
                supersedes=supersedes,
                published_by=admin,
                published_at=now,
                **stored,
            )
            version.runs.set(runs)
            list_items(version, made.boards, made.public.items)
            Release.objects.create(version=version, public=public)
    except IntegrityError:  # Another publication came first.
        check_name(name)
        check_correction(supersedes, note)
        raise
    return version


def changes(before: Sequence[Board], after: Sequence[Board]) -> list[Json]:
    """Each score that is new, gone or different."""

    def scores(boards: Sequence[Board]) -> dict[tuple[str, ...], Cell]:
        return {
            (canonical_json(board["axes"]), row["entry"], name): score
            for board in boards
            for row in board["rows"]
            for name, score in row["scores"].items()
        }

    old, new = scores(before), scores(after)
    return [
        {
            "axes": json.loads(key[0]),
            "entry": key[1],
            "score": key[2],
            "before": old.get(key),
            "after": new.get(key),
        }
        for key in sorted(old.keys() | new.keys())
        if old.get(key) != new.get(key)
    ]
