import json

from agentrun.controller.proposers import due_steps
from agentrun.controller.specialists import Dossier
from agentrun.episode.tools.workflows import WORKFLOWS
from benchmark.contracts.base import canonical_json


def test_the_radar_workflow_calls_for_its_fallback_only_when_radar_fails():
    [workflow] = (
        json.loads(canonical_json(w.model_dump(mode="json"))) for w in WORKFLOWS if "T1" in w.tracks
    )
    dossiers = {"mosaic": Dossier("radar", 0, 5), "flashes": Dossier("lightning", 1, 1)}
    assert due_steps(workflow, dossiers) == {"mosaic": "main"}
    dossiers["mosaic"].usable = False
    assert due_steps(workflow, dossiers) == {"mosaic": "main", "flashes": "fallback"}
