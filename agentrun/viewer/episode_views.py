"""One episode: its chain, claim graph and ledger; and two side by side."""

import json
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any
from uuid import UUID

from django.db.models import QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render

from agentrun.ledger.chain import BrokenChain, Ledger
from agentrun.ledger.graph import ClaimGraph, claim_graph
from agentrun.runs.models import Result, Run, StoredEpisode
from agentrun.viewer.caution import shows_truth
from agentrun.viewer.layout import lay_out
from agentrun.viewer.timeline import Step, side_by_side, steps_of
from benchmark.contracts.errors import Refusal
from benchmark.contracts.findings import VIOLATION_TITLES
from benchmark.evidence.services import record_sighting
from benchmark.truth import open_cube
from wrb_web.accounts.access import Role, SignedInRequest, roles_required

if TYPE_CHECKING:
    from benchmark.presentation.base import Presentation
    from benchmark.tracks.contract import Setting

researchers = roles_required(Role.RESEARCHER)


def readable_episodes(request: SignedInRequest) -> QuerySet[StoredEpisode]:
    closed = StoredEpisode.objects.filter(run__in=Run.objects.readable_by(request.user), state="closed")
    return closed.select_related("run", "cube")


def open_episode(request: SignedInRequest, episode_id: UUID) -> tuple[StoredEpisode, Ledger]:
    episode = get_object_or_404(readable_episodes(request), pk=episode_id)
    record_sighting(request.user, episode.cube, None)  # A score tells of the truth.
    try:
        return episode, episode.ledger()
    except BrokenChain as broken:
        raise Refusal(f"This episode's ledger is not the one that was written: {broken}.") from None


def _chain(results: Sequence[Result]) -> list[dict[str, Any]]:
    from benchmark.ranking.item import below_floor

    links: list[dict[str, Any]] = [
        {"result": r, "wrong": bool(r.violations) or below_floor(r.track, r.utility, r.floor)}
        for r in results
    ]
    violating = [link for link in links if link["result"].violations]
    first = next((link for link in violating or links if link["wrong"]), None)
    return [{**link, "first_error": link is first} for link in links]


@researchers
@shows_truth
def episode_page(request: SignedInRequest, episode_id: UUID) -> HttpResponse:
    from agentrun.viewer.nowcast_views import forecast_beside_truth
    from agentrun.viewer.reviews import attempt_of, review_of

    episode, ledger = open_episode(request, episode_id)
    results = list(episode.results.select_related("task").order_by("position"))
    chain, steps, graph = _chain(results), steps_of(ledger), claim_graph(ledger)
    positions = {str(result.position + 1): result for result in results}
    result = positions.get(request.GET.get("task", "")) or next(
        (c["result"] for c in chain if c["first_error"]), results[0]
    )
    presentation, setting = _presented(episode, ledger, result)
    same_tasks = readable_episodes(request).filter(
        results__task=results[0].task_id, task_ids=episode.task_ids
    )
    context = {
        "episode": episode,
        "run": episode.run,
        "chain": chain,
        "result": result,
        "findings": _findings(steps, graph),
        "review": review_of(
            presentation, attempt_of(result, episode.run.agent), setting, ledger, result.position
        ),
        "has_places": bool(presentation.places()),
        "steps": steps,
        "graph": lay_out(graph, result.position),
        "comparison": forecast_beside_truth(request, result),
        "others": same_tasks.exclude(pk=episode.pk).defer("run__summary").order_by("-run__created_at")[:20],
    }
    return render(request, "viewer/episode.html", context)


def _presented(episode: StoredEpisode, ledger: Ledger, result: Result) -> tuple["Presentation", "Setting"]:
    from agentrun.viewer.reviews import claims_at
    from benchmark.presentation.registry import presentation_of
    from benchmark.tracks.contract import Setting

    stored = result.task
    cube = open_cube(episode.cube, stored.cube_version)
    truth = (open_cube(episode.cube, episode.truth_version) if episode.truth_version else cube).truth()
    setting = Setting(cube.at(stored.decision_time), truth, stored.protocol.rules)
    return presentation_of(stored.task, claims_at(ledger, result.position)), setting


@researchers
def outcome(request: SignedInRequest, episode_id: UUID, position: int) -> HttpResponse:
    from agentrun.viewer.reviews import outcome_response

    episode, ledger = open_episode(request, episode_id)
    result = get_object_or_404(episode.results.defer("metrics"), position=min(position, 999))
    presentation, setting = _presented(episode, ledger, result)
    return outcome_response(request, result.pk, presentation, setting, simulated=episode.cube.simulated)


def _findings(steps: Sequence[Step], graph: ClaimGraph) -> list[dict[str, Any]]:
    """What the verifier found in the answers: each fault once, with its tasks and the step that brought it in."""
    found: dict[tuple[str, str], dict[str, Any]] = {}
    for step in steps:
        for finding in step.findings if step.title == "submit" else ():
            made = graph.nodes[finding["subject"]].seq if finding["subject"] in graph.nodes else step.seq
            cause = max(earlier.seq for earlier in steps if earlier.seq <= made)
            described = {
                **finding,
                "title": finding["violation"] and VIOLATION_TITLES.get(finding["violation"]),
                "cause": cause,
                "tasks": [],
            }
            found.setdefault((finding["subject"], finding["message"]), described)["tasks"].append(
                step.task + 1
            )
    return list(found.values())


@researchers
def pair_page(request: SignedInRequest, episode_id: UUID, other_id: UUID) -> HttpResponse:
    from agentrun.viewer.differences import differing_evidence, names_apart

    (left, left_ledger), (right, right_ledger) = (
        open_episode(request, episode_id),
        open_episode(request, other_id),
    )
    if left.task_ids != right.task_ids:
        raise Http404
    results = zip(
        *(episode.results.defer("metrics").order_by("position") for episode in (left, right)), strict=True
    )
    rows = side_by_side(steps_of(left_ledger), steps_of(right_ledger))
    if diverging := next((row for row in rows if "changes" in row), None):
        diverging["changes"] += differing_evidence((left, right), diverging["steps"])
    context = {
        "episodes": (left, right),
        "sides": list(zip((left, right), names_apart(left.run, right.run), strict=True)),
        "results": list(results),
        "rows": rows,
        "same": left.head == right.head,
    }
    return render(request, "viewer/pair.html", context)


def download(text: str, name: str, content_type: str) -> HttpResponse:
    return HttpResponse(
        text, content_type=content_type, headers={"Content-Disposition": f'attachment; filename="{name}"'}
    )


@researchers
def ledger_file(request: SignedInRequest, episode_id: UUID) -> HttpResponse:
    """Each line is the exact text that was hashed."""
    episode, ledger = open_episode(request, episode_id)
    return download(
        "".join(f"{entry.text}\n" for entry in ledger.entries),
        f"ledger-{episode.pk}.jsonl",
        "application/jsonl",
    )


def export_lines(run: Run) -> Iterator[str]:
    """One JSON line an episode, with its scores and its ledger."""
    fields = (
        "track",
        "contract",
        "outcome",
        "reason",
        "utility",
        "floor",
        "oracle",
        "violations",
        "traced",
        "answer",
    )
    closed = run.episodes.filter(state="closed").select_related("cube").order_by("position")
    for episode in closed.prefetch_related("results", "entries").iterator(100):
        line = {
            "format": 1,
            "episode": str(episode.pk),
            "agent": run.agent,
            "cube": episode.cube.name,
            "simulated": episode.cube.simulated,
            "decision_time": episode.decision_time.isoformat(),
            **{
                name: getattr(episode, name)
                for name in ("repeat", "manifest", "cost", "calls", "tokens", "head")
            },
            "results": [
                {name: getattr(r, name) for name in fields}
                for r in sorted(episode.results.all(), key=lambda r: r.position)
            ],
            "ledger": [entry.text for entry in sorted(episode.entries.all(), key=lambda entry: entry.seq)],
        }
        yield json.dumps(line, ensure_ascii=False) + "\n"
