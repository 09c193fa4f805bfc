from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmark.contracts.errors import Refusal
from wrb_web.cli import WrbCommand
from wrb_web.formatting import number

_ARGUMENTS = {"publish": ("NAME",), "export": ("NAME", "DIR"), "check": ("DIR",)}


class Command(WrbCommand):
    help = "Publish finished runs as a version, export its bundle, or check a bundle without a database."

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("action", choices=_ARGUMENTS)
        parser.add_argument(
            "names", nargs="+", metavar="NAME|DIR", help="publish NAME; export NAME DIR; check DIR"
        )
        parser.add_argument(
            "--run",
            nargs="+",
            action="extend",
            help="default: the corrected version's, or all finished under the newest protocol except outside trials"
            " and unreleased submissions",
        )
        parser.add_argument("--note", default="", help="for a correction, the erratum")
        parser.add_argument("--supersedes", help="the version that this one corrects")
        parser.add_argument("--public", action="store_true", help="let it be read without signing in")
        parser.add_argument(
            "--preview", action="store_true", help="show the runs, checks and boards, and publish nothing"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        if len(options["names"]) != len(wanted := _ARGUMENTS[options["action"]]):
            raise Refusal(f"write: wrb leaderboard {options['action']} {' '.join(wanted)}")
        self.needs_database = options["action"] != "check"
        super().handle(*args, **options)

    def run(self, **options: Any) -> dict[str, Any]:
        from agentrun.runs.models import Run
        from wrb_web.leaderboard import bundles, publishing
        from wrb_web.leaderboard.disclosure import UNRELEASED
        from wrb_web.leaderboard.presentation import gap_notice, title_of

        name, folder = options["names"][0], Path(options["names"][-1])
        if options["action"] == "check":
            return bundles.check(folder)
        if options["action"] == "export":
            manifest = bundles.export(_version(name), folder)
            return {
                "name": name,
                "folder": folder,
                "files": len(manifest["files"]),
                "sha256": manifest["version_sha256"],
            }
        corrected = _version(options["supersedes"]) if options["supersedes"] else None
        runs = _runs(options["run"], corrected)
        if not options["run"] and (left_out := Run.objects.filter(UNRELEASED, state="finished").count()):
            self.progress(f"Finished submissions left out, since their scores are not released: {left_out}")
        if options["preview"]:
            return _preview(name, runs, corrected, options["note"])
        version = publishing.publish(
            self.admin, name, runs, note=options["note"], supersedes=corrected, public=options["public"]
        )
        for board in version.document["boards"]:
            if notice := gap_notice(board):
                self.progress(
                    f"{title_of(board['axes'])}: {notice} To mend it, use --supersedes {name} with --run."
                )
        boards = [
            {
                "title": title_of(board["axes"]),
                **board,
                "rows": [{k: v for k, v in row.items() if k != "tracks"} for row in board["rows"]],
            }
            for board in version.document["boards"]
        ]
        return {
            "name": name,
            "sha256": version.sha256,
            "runs": len(runs),
            "card": version.document["card"],
            "boards": boards,
        }

    def describe(self, document: dict[str, Any]) -> str:
        if "verdicts" in document:
            return "\n".join(_describe_preview(document))
        if "faults" in document:
            held = "All figures of {name} follow from its {items} items. SHA-256 {sha256}".format(**document)
            if document["withheld"]:
                held = (
                    "{withheld} of the {items} items of {name} are withheld until its answers are released, so the "
                    "scores that rest on them were not recomputed. All else holds. SHA-256 {sha256}"
                ).format(**document)
            return "\n".join(document["faults"]) or held
        if "folder" in document:
            return f"Wrote {document['files']} files to {document['folder']}. Check them with `wrb leaderboard check`."
        boards = [
            f"  {b['title']}: {len(b['rows'])} {'entry' if len(b['rows']) == 1 else 'entries'}"
            + ("" if b["reliable"] else ", too few families to be reliable")
            for b in document["boards"]
        ]
        return "\n".join(
            [f"Published /leaderboard/{document['name']}/ from {document['runs']} runs.", *boards]
        )

    def failed(self, document: dict[str, Any]) -> bool:
        return bool(document.get("faults"))


def _preview(name: str, runs: list[Any], corrected: Any, note: str) -> dict[str, Any]:
    from wrb_web.leaderboard import publishing
    from wrb_web.leaderboard.models import Version

    publishing.check_name(name)
    publishing.check_correction(corrected, note)
    listed = [{"run": str(run.pk), "title": str(run), "owner": run.owner.username} for run in runs]
    return {"name": name, "runs": listed, **publishing.preview(runs, corrected or Version.objects.first())}


def _describe_preview(document: dict[str, Any]) -> Iterator[str]:
    from wrb_web.leaderboard.presentation import title_of

    yield f"A preview of {document['name']}. Nothing was published."
    yield from (f"  {run['run'][:8]}  {run['title']}, by {run['owner']}" for run in document["runs"])
    for verdict in document["verdicts"]:
        yield f"{'FAIL' if verdict['faults'] else 'ok':<6}{verdict['title']}"
        yield from (f"        {fault}" for fault in verdict["faults"])
    for board in document["boards"]:
        yield title_of(board["axes"])
        for row in board["rows"]:
            scores = (f"{name.upper()} {number(cell['value'], 3)}" for name, cell in row["scores"].items())
            yield f"  {row['entry']}: {', '.join(scores) or row['unranked']}"
    if document["last"]:
        yield f"Scores that differ from {document['last']}: {len(document['changes'])}"


def _runs(named: list[str] | None, corrected: Any) -> list[Any]:
    from agentrun.runs.services import find_run
    from wrb_web.leaderboard.publishing import publishable_runs

    if named:
        return list(dict.fromkeys(map(find_run, named)))
    if corrected:
        return list(publishable_runs().filter(versions=corrected))
    finished = list(publishable_runs().exclude(kind="outside", submission=None))
    newest = max((run.task_set.protocol_id for run in finished if run.task_set), default=0)
    return [run for run in finished if run.task_set and run.task_set.protocol_id == newest]


def _version(name: str) -> Any:
    from wrb_web.leaderboard.models import Version

    if version := Version.objects.filter(name=name).first():
        return version
    known = ", ".join(Version.objects.values_list("name", flat=True)) or "none"
    raise Refusal(f"there is no version {name!r}; there are: {known}")
