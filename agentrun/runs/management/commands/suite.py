from argparse import ArgumentParser
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.conf import settings

from benchmark.contracts.errors import Refusal
from wrb_web.cli import WrbCommand

if TYPE_CHECKING:
    from agentrun.evaluation.workers import ProgressBars, Workers
    from benchmark.suites.suite import Suite

_ACTIONS = {
    "list": "the suites, and whether each is built",
    "get": "build a suite into the cache, and show its card",
    "plan": "say what conus-1 would download, with no network",
    "check": "play the scripts and the informed agent, and compare with the shipped table",
    "load": "put a suite on the server, as a task set for each split",
}


class Command(WrbCommand):
    help = "List, build, check or load the named task sets."
    needs_database = False

    def add_options(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("action", choices=_ACTIONS, help="; ".join(f"{name}: {text}" for name, text in _ACTIONS.items()))
        add("name", nargs="?", help="such as sim-1")
        add(
            "--from",
            dest="origin",
            type=Path,
            metavar="FOLDER",
            help="find the input files anywhere under it",
        )
        add(
            "--draw",
            type=int,
            default=0,
            metavar="N",
            help="fresh weather by the recipe of a simulated suite",
        )
        add("--split", nargs="+", action="extend", choices=["train", "dev", "test"], help="to check or load")
        add("--events", type=int, metavar="N", help="of conus-1; default: 30, or all of a lock's")
        add("--lock", type=Path, metavar="FILE", help="build conus-1 as another lab did")
        add("--agent", nargs="+", action="extend", help="check only these")
        add("--out", type=Path, metavar="FILE", help="write the table that the check measures")
        add("--workers", type=int, metavar="N", help="processes; default: one a core")

    def run(self, **options: Any) -> dict[str, Any]:
        from agentrun.evaluation.workers import ProgressBars, Workers
        from benchmark.suites import cache
        from benchmark.suites.conus.recipe import LOCK, Conus1
        from benchmark.suites.conus.slots import DEFAULT_EVENTS

        self.action, name, draw = options["action"], options["name"], options["draw"]
        if self.action == "list":
            return {
                "suites": [
                    {"name": key, "summary": recipe.summary, "built": bool(cache.built(key))}
                    for key, recipe in cache.RECIPES.items()
                ]
            }
        if not name:
            raise Refusal(f"name the suite to {self.action}: {' or '.join(cache.RECIPES)}")
        recipe = cache.find_recipe(name)
        for count in ("events", "workers"):
            if options[count] is not None and options[count] < 1:
                raise Refusal(f"--{count} must be 1 or more")
        if self.action == "plan":
            if not isinstance(recipe, Conus1):
                raise Refusal(f"{name} has one size, so there is nothing to plan")
            return {"events": recipe.plan(options["events"] or DEFAULT_EVENTS)}
        wanted = {"origin": options["origin"], "events": options["events"] or 0, "lock": options["lock"]}
        with Workers(options["workers"]) as pool, closing(ProgressBars(shown=True)) as bars:
            if self.action == "get" and not cache.built(name, draw):
                for credit in recipe.credits:
                    self.progress(credit)
            if self.action == "get" or any(wanted.values()):
                cache.get_suite(
                    name, draw, **wanted, archives=settings.WRB_ARCHIVE_URLS, mapper=pool.map, progress=bars
                )
            suite = cache.open_suite(name, draw, mapper=pool.map, progress=bars)
            about = {"name": suite.name, "digest": suite.digest, **suite.card.model_dump()}
            about |= {"lock": cache.folder_of(name) / LOCK} if recipe.has_events else {}
            if self.action == "check":
                return about | _check(suite, options, pool, bars)
            return about | (self._load(suite, options, bars) if self.action == "load" else {})

    def _load(self, suite: "Suite", options: dict[str, Any], bars: "ProgressBars") -> dict[str, Any]:
        from agentrun.runs.suites import task_set_of
        from benchmark.tasks.selection import Selection
        from wrb_web.launcher.database import ensure_database

        ensure_database(say=self.progress)
        chosen = {
            split: Selection(suite=options["name"], draw=options["draw"], splits=(split,))
            for split in options["split"] or suite.card.splits
        }
        return {"task_sets": {split: task_set_of(suite, one, bars).pk for split, one in chosen.items()}}

    def failed(self, document: dict[str, Any]) -> bool:
        return bool(document.get("differences"))

    def describe(self, document: dict[str, Any]) -> str:
        if self.action == "list":
            return "\n".join(
                f"{one['name']:<9}{'built' if one['built'] else 'not built':<11}{one['summary']}"
                for one in document["suites"]
            )
        if self.action == "plan":
            return "\n".join(_plan_lines(document["events"]))
        weather = "SIMULATED" if document["simulated"] else "real"
        heading = f"{document['name']} ({weather} weather), digest {document['digest'][:16]}"
        lines = {"get": _card_lines, "check": _check_lines, "load": _load_lines}[self.action](document)
        return "\n".join([heading, *lines])


def _check(suite: "Suite", options: dict[str, Any], pool: "Workers", bars: "ProgressBars") -> dict[str, Any]:
    from agentrun.evaluation.reference import differences, play_agents, tabulate
    from benchmark.suites.reference import INFORMED, SCRIPTS, ReferenceTable, shipped_table

    known, shipped = (*SCRIPTS, INFORMED), shipped_table(suite.name)
    if unknown := [agent for agent in options["agent"] or () if agent not in known]:
        raise Refusal(f"the table has no agent {unknown[0]!r}; it has: {', '.join(known)}")
    splits = {
        split: tabulate(play_agents(suite, split, options["agent"] or known, pool, bars))
        for split in options["split"] or ("dev", "test")
    }
    table = ReferenceTable(digest=suite.digest, splits=splits)
    if options["out"]:
        try:
            options["out"].write_text(table.model_dump_json(indent=1) + "\n", "utf-8")
        except OSError as error:
            raise Refusal(f"{options['out']}: {error.strerror}") from error
    compared = shipped and splits.keys() <= shipped.splits.keys()
    return {
        "table": table,
        "differences": list(differences(table, shipped)) if shipped and compared else None,
    }


def _card_lines(document: dict[str, Any]) -> list[str]:
    import pandas as pd

    rows = {
        split: {
            name: "{families}, {decision_times}, {tasks}".format(**counts)
            for name, counts in (card["by_track"] | {"all": card}).items()
        }
        for split, card in document["splits"].items()
    }
    return [
        document["summary"],
        "Families, decision times and tasks:",
        pd.DataFrame.from_dict(rows, "index").to_string(na_rep="-"),
        *(f"{event}: {count} gaps" for event, count in document["gaps"].items()),
        *([f"The lock, which also names the gaps: {document['lock']}"] if "lock" in document else []),
        "Limits:",
        *(f"- {limit}" for limit in document["limits"]),
        *(["Sources:", *(f"- {credit}" for credit in document["credits"])] if document["credits"] else []),
    ]


def _check_lines(document: dict[str, Any]) -> list[str]:
    import pandas as pd

    lines = []
    for split, table in document["table"].splits.items():
        rows = {agent: {track: str(one) for track, one in own.items()} for agent, own in table.scores.items()}
        rows |= {"room": {track: str(one) for track, one in table.room.items()}} if table.room else {}
        frame = pd.DataFrame.from_dict(rows, "index").assign(credits=pd.Series(table.costs))
        lines.append(frame.rename_axis(columns=split).to_string(na_rep=""))
    if (found := document["differences"]) is None:
        return [*lines, "No table ships for this draw or split, so nothing was compared."]
    return (
        [*lines, *(f"DIFFERS: {text}" for text in found)]
        if found
        else [*lines, "It reproduces the shipped table."]
    )


def _load_lines(document: dict[str, Any]) -> list[str]:
    return [f"{split:<6}task set {key}" for split, key in document["task_sets"].items()]


def _plan_lines(events: list[dict[str, Any]]) -> list[str]:
    lines = [
        f"{one['number']:>4}  {one['split']:<6}{one['region']:<17}{one['bytes'] / 1e9:.2f} GB  "
        + (
            f"{one['hazard'].replace('_', ' ')} in {one['times'][0][:4]}"
            if one["hazard"]
            else f"{one['times'][0][:13]} UTC"
        )
        for one in events
    ]
    total = sum(one["bytes"] for one in events) / 1e9
    return [*lines, f"About {total:,.1f} GB to download, from: {', '.join(events[0]['sources'])}."]
