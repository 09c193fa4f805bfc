"""Has a submitted message read, and keeps the reader's reply in the ledger so that a replay needs no model."""

import logging
from contextlib import suppress
from dataclasses import replace
from typing import Any

from agentrun.episode.interface import Json, ToolError
from agentrun.episode.workspace import Workspace
from benchmark.contracts.errors import Refusal
from benchmark.tracks.contract import Submission
from benchmark.tracks.service import reader
from benchmark.tracks.service.meaning.account import Account
from benchmark.tracks.service.telling import draft_of


def _installed_reader(request: Json) -> Json:
    if not reader.installed():
        return {"unavailable": True}
    try:
        return {"reader": reader.NAME, "readings": reader.read(request["hazard"], request["passages"])}
    except Refusal as refusal:  # That is no fault of the participant's.
        logging.getLogger(__name__).warning("%s", refusal)
        return {"unavailable": True, "reason": str(refusal)}


def read_message(work: Workspace, submission: Submission[Any]) -> tuple[Submission[Any], list[Json]]:
    """The submission with its readings, and its sentences' verdicts for the ledger. Only protocol 2's T4 has any."""
    if work.task.track != "T4" or work.protocol.format == 1:
        return submission, []
    account = draft_of(Account, work.task, submission, work.protocol)
    if passages := account.passages():
        with suppress(ToolError):  # With no reader, the message gets bounds.
            reply = work.ask("reader", {"hazard": account.hazard, "passages": passages}, _installed_reader)
            submission = replace(submission, readings=reply["readings"])
    return submission, [said.model_dump() for said in account.verdicts(submission.readings)]
