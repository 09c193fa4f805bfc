from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from benchmark.contracts.errors import Refusal
from wrb_web.cli import WrbCommand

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
            help="default: the corrected version's, or all finished under the newest protocol except outside trials",
        )
        parser.add_argument("--note", default="", help="for a correction, the erratum")
        parser.add_argument("--supersedes", help="the version that this one corrects")
        parser.add_argument("--public", action="store_true", help="let it be read without signing in")

    def handle(self, *args: Any, **options: Any) -> None:
        if len(options["names"]) != len(wanted := _ARGUMENTS[options["action"]]):
            raise Refusal(f"write: wrb leaderboard {options['action']} {' '.join(wanted)}")
        self.needs_database = options["action"] != "check"
        super().handle(*args, **options)

    def run(self, **options: Any) -> dict[str, Any]:
        from wrb_web.leaderboard import bundles, publishing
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
        if "faults" in document:
            held = "All figures of {name} follow from its {items} items. SHA-256 {sha256}".format(**document)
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


def _runs(named: list[str] | None, corrected: Any) -> list[Any]:
    from agentrun.runs.services import find_run
    from wrb_web.leaderboard.publishing import publishable_runs

    if named:
        runs = list(dict.fromkeys(map(find_run, named)))
        for run in runs:
            if run.state == run.State.FINISHED and not publishable_runs().filter(pk=run.pk).exists():
                raise Refusal(
                    f"{run} cannot be published: it is an experiment's, a simulated person's or spoiled"
                )
        return runs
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
