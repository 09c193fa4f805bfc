"""A node of the claim graph, with its evidence as the participant had it: the episode is replayed for that."""

import json
from typing import TYPE_CHECKING, Any
from uuid import UUID

from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from agentrun.ledger.chain import BrokenChain, Ledger
from agentrun.ledger.graph import claim_graph
from agentrun.runs.models import StoredEpisode
from agentrun.viewer.episode_views import download, open_episode, researchers
from benchmark.contracts.errors import Refusal
from benchmark.contracts.memo import Memo
from wrb_web.accounts.access import SignedInRequest

if TYPE_CHECKING:
    from agentrun.ledger.record import CaseRecord

_replays: "Memo[CaseRecord]" = Memo(8)


def replayed(episode: StoredEpisode, ledger: Ledger) -> "CaseRecord":
    from agentrun.episode.engine import Episode
    from agentrun.runs.cases import stage

    try:
        return _replays.get(episode.pk, lambda: Episode.replay(stage(episode).case, ledger).work.record)
    except BrokenChain as broken:
        raise Refusal(f"This episode cannot be rebuilt with the tools of this release: {broken}.") from None


@researchers
def node_panel(request: SignedInRequest, episode_id: UUID, name: str) -> HttpResponse:
    from agentrun.viewer.exhibits import exhibit

    episode, ledger = open_episode(request, episode_id)
    if not (node := claim_graph(ledger).nodes.get(name)):
        raise Http404
    context: dict[str, Any] = {
        "episode": episode,
        "node": node,
        "details": json.dumps(node.details, indent=1, ensure_ascii=False),
    }
    if node.tool:
        product = replayed(episode, ledger).artifacts[name].product
        context |= exhibit(
            product,
            lambda index: reverse("viewer:node-frame", args=[episode.pk, name, index]),
            simulated=episode.cube.simulated,
        )
    return render(request, "viewer/node.html", context)


@researchers
def node_frame(request: SignedInRequest, episode_id: UUID, name: str, index: int) -> HttpResponse:
    from agentrun.viewer.exhibits import pictures
    from benchmark.evidence.maps import frame_response

    artifact = replayed(*open_episode(request, episode_id)).artifacts.get(name)
    if not artifact or index >= len(found := pictures(artifact.product)):
        raise Http404
    return frame_response(request, found[index].values(), found[index].scale)


@researchers
def certificate(request: SignedInRequest, episode_id: UUID, name: str) -> HttpResponse:
    from agentrun.ledger.certificate import issue_certificate

    episode, ledger = open_episode(request, episode_id)
    issued = issue_certificate(
        ledger, replayed(episode, ledger), episode.seed, name, simulated=episode.cube.simulated
    )
    return download(
        json.dumps(issued, indent=1, ensure_ascii=False), f"certificate-{name}.json", "application/json"
    )
