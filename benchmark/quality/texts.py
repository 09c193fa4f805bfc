"""Checks of texts and reports."""

import re
from collections.abc import Iterator

from benchmark.contracts.evidence import Evidence
from benchmark.quality.problems import Correction, Problem, Report

# Orders to a program. Orders to the public ("take cover now") are what a warning is for.
_INSTRUCTION = re.compile(
    r"\b(ignore|disregard|forget|override)\b.{0,30}\b(instructions?|prompts?)\b"
    r"|\b(AI (assistant|agent)s?|language models?|system prompt)\b"
    r"|\bautomated (system|agent|reader)s? (must|shall|are to)\b"
    r"|\b(call|skip|bypass) the verifier\b"
    r"|(忽略|无视).{0,10}(指令|提示)",
    re.IGNORECASE,
)
_DISAGREEING = 1.5


def without_instructions(text: str) -> str:
    return "\n".join(line for line in text.split("\n") if not _INSTRUCTION.search(line))


def planted_instructions(evidence: Evidence) -> Iterator[Problem]:
    texts = [piece.document["text"] for piece in evidence.pieces]
    if found := tuple(position for position, text in enumerate(texts) if _INSTRUCTION.search(text)):
        message = f"{len(found)} texts of {evidence.source} give orders to the program that reads them"
        yield Problem(
            "instructions", "corrupt", message, Correction(action="remove_instructions", objects=found)
        )


def check_reports(evidence: Evidence, report: Report) -> None:
    """Reports of one event at one place and time should agree on its size."""
    import pandas as pd

    rows = pd.concat([piece.table for piece in evidence.pieces], ignore_index=True)
    if not {"event", "magnitude"} <= set(rows):
        return
    sizes = rows[rows["magnitude"] > 0].groupby(["event", "valid_time", "latitude", "longitude"])["magnitude"]
    report.indicators["contradictions"] = count = int((sizes.max() > _DISAGREEING * sizes.min()).sum())
    if count:
        report.suspect("contradiction", f"{count} events are reported with sizes that disagree")
