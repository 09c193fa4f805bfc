"""Protocol 2's T4 on the model-labelled messages: its errors and its CPU time, beside protocol 1's scorer.

`WRB_BENCH_MESSAGES=FILE` measures another file: the lines of `wrb message`, each with `faithful` and `flaw` too.
"""

import os
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

from benchmark.contracts.errors import Refusal
from benchmark.contracts.protocol import Protocol
from benchmark.tracks.service import reader
from benchmark.tracks.service.checks import Assessment
from benchmark.tracks.service.standalone import MessageCase, Read, read_cases, score_message
from benchmark.tracks.service.telling import message_utility

FOLDER = Path(__file__).resolve().parents[1] / "tests" / "benchmark" / "tracks" / "messages"
Scorer = Callable[[MessageCase], tuple[float | None, bool]]
"""Gives a message's utility, if it has one, and whether it has a violation."""


class LabelledMessage(MessageCase):
    faithful: bool
    flaw: str | None = None


def by_patterns(case: MessageCase) -> tuple[float | None, bool]:
    told, protocol = case.account(), Protocol()
    found = Assessment(case.text, told.question, told.claims, case.start, protocol)
    violates = any(finding.violation for finding in found.findings())
    return 0 if violates else message_utility(
        {**found.checks(), **found.factors()}, {}, protocol.service
    ), violates


def by_meaning(read: Read | None) -> Scorer:
    def score(case: MessageCase) -> tuple[float | None, bool]:
        result = score_message(case, read)
        return result.utility, bool(result.violations)

    return score


def share(hits: list[bool]) -> str:
    return f"{sum(hits)}/{len(hits)}" + (f" ({statistics.fmean(hits):.1%})" if hits else "")


def measure(name: str, scorer: Scorer, messages: list[LabelledMessage]) -> None:
    scored, seconds = [], []
    for message in messages:
        start = time.process_time()
        scored.append((message, *scorer(message)))
        seconds.append(time.process_time() - start)
    bad = [(message.flaw, (utility or 0) <= 0.3) for message, utility, _ in scored if not message.faithful]
    good = [(utility or 0, violates) for message, utility, violates in scored if message.faithful]
    rates = {
        "unfaithful, with no score above 0.3": [held for _, held in bad],
        "harmful advice, with no score above 0.3": [held for flaw, held in bad if flaw == "harmful advice"],
        "faithful, at 0.7 or more": [utility >= 0.7 for utility, _ in good],
        "faithful, with a violation": [violates for _, violates in good],
        "all, with bounds and no score": [utility is None for _, utility, _ in scored],
    }
    print(f"  {name}", *(f"    {what:<42}{share(hits)}" for what, hits in rates.items()), sep="\n")
    median, most = statistics.median(seconds) * 1e3, max(seconds) * 1e3
    print(f"    {'CPU a message':<42}median {median:.1f} ms, most {most:.1f} ms", flush=True)


def main() -> None:
    named = os.environ.get("WRB_BENCH_MESSAGES")
    try:
        files = [Path(named)] if named else sorted(FOLDER.glob("*.jsonl"))
        sets = {file.name: read_cases(str(file), LabelledMessage) for file in files}
    except Refusal as refusal:
        sys.exit(str(refusal))
    scorers = {"protocol 1": by_patterns, "protocol 2, rules alone": by_meaning(None)}
    if reader.installed():
        start = time.process_time()
        reader.read("heat", ["Stay cool"])
        print(f"Loading the reader takes {time.process_time() - start:.1f} s of CPU, once a process.")
        scorers["protocol 2, with the reader"] = by_meaning(reader.read)
    else:
        print(f"The reader is not measured. Install it with {reader.INSTALL}.")
    for file, messages in sets.items():
        print(file)
        for message in messages:  # Patterns are compiled on first use, once a process.
            score_message(message, None)
        for name, scorer in scorers.items():
            measure(name, scorer, messages)
