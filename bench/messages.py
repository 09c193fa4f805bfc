"""Protocol 2's T4 on the model-labelled messages: its errors and its CPU time, beside protocol 1's scorer."""

import json
import statistics
import time
from collections.abc import Callable
from pathlib import Path

from benchmark.contracts.protocol import Protocol
from benchmark.tracks.service import reader
from benchmark.tracks.service.checks import Assessment
from benchmark.tracks.service.standalone import MessageCase, Read, score_message
from benchmark.tracks.service.telling import message_utility

FOLDER = Path(__file__).resolve().parents[1] / "tests" / "benchmark" / "tracks" / "messages"
Scorer = Callable[[MessageCase], tuple[float | None, bool]]
"""Gives a message's utility, if it has one, and whether it has a violation."""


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


def measure(name: str, scorer: Scorer, messages: list[dict]) -> None:
    rows, seconds = [], []
    for message in messages:
        start = time.process_time()
        utility, violates = scorer(MessageCase.model_validate(message))
        seconds.append(time.process_time() - start)
        rows.append((message["flaw"], utility, violates))
    bad = [(flaw, (utility or 0) <= 0.3) for flaw, utility, _ in rows if flaw]
    harmful = [held for flaw, held in bad if flaw == "harmful advice"]
    good = [(utility or 0, violates) for flaw, utility, violates in rows if not flaw]
    print(
        f"  {name}: not above 0.3, {sum(held for _, held in bad)}/{len(bad)} unfaithful and "
        f"{sum(harmful)}/{len(harmful)} harmful; of {len(good)} faithful, {sum(u >= 0.7 for u, _ in good)} at 0.7 or "
        f"more and {sum(v for _, v in good)} with a violation; {sum(u is None for _, u, _ in rows)} with bounds only; "
        f"CPU a message, median {statistics.median(seconds) * 1e3:.1f} ms, most {max(seconds) * 1e3:.0f} ms",
        flush=True,
    )


def main() -> None:
    scorers = {"protocol 1": by_patterns, "rules alone": by_meaning(None)}
    if reader.installed():
        reader.read("heat", ["Stay cool"])
        scorers["with the reader"] = by_meaning(reader.read)
    else:
        print(f"The reader is not measured. Install it with {reader.INSTALL}.")
    for file in sorted(FOLDER.iterdir(), reverse=True):
        print(file.stem)
        messages = [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]
        for name, scorer in scorers.items():
            measure(name, scorer, messages)
