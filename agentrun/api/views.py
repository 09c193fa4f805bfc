"""A participant reaches only their own runs, and of those only the episodes that have been opened."""

from typing import TYPE_CHECKING, Any, cast
from uuid import UUID

from django.conf import settings
from django.db.models import QuerySet
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import NotFound
from rest_framework.generics import GenericAPIView, ListAPIView, get_object_or_404
from rest_framework.pagination import LimitOffsetPagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer
from rest_framework.throttling import UserRateThrottle

from agentrun.api import serializers as forms
from agentrun.api.idempotency import KEY_PARAMETER, idempotent
from agentrun.api.playing import LargeJsonParser, check_playable, in_turn
from agentrun.episode.interface import ToolError
from agentrun.runs import services
from agentrun.runs.models import Run, StoredEpisode
from benchmark.contracts.errors import Refusal
from benchmark.evidence.partner_access import (
    without_partner_data,
)
from benchmark.evidence.services import visible_cubes
from benchmark.tasks.building import Selection
from benchmark.tasks.models import OPEN_SPLITS, TaskSet
from wrb_web.accounts.api import HasRole, HasScope
from wrb_web.accounts.models import Role, Scope, User

if TYPE_CHECKING:
    from agentrun.runs.live import Live


class CallRate(UserRateThrottle):
    scope = "calls"

    def get_rate(self) -> str:
        return str(settings.WRB_API_RATES[self.scope])


class NewRunRate(CallRate):
    scope = "runs"

    def allow_request(self, request: Request, view: Any) -> bool:
        return request.method != "POST" or super().allow_request(request, view)


class Pages(LimitOffsetPagination):
    default_limit, max_limit = 100, 500

    def get_offset(self, request: Request) -> int:
        return min(super().get_offset(request), 10**9)


class ParticipantView(GenericAPIView[Any]):
    permission_classes = [HasRole(Role.RESEARCHER), HasScope(Scope.EPISODES)]
    throttle_classes = [CallRate]

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    def runs(self) -> QuerySet[Run]:
        return Run.objects.filter(owner=self.user, kind=Run.Kind.OUTSIDE).select_related("task_set")

    def run(self, run_id: UUID) -> Run:
        run = get_object_or_404(self.runs(), pk=run_id)
        services.notice_stopped_jobs(run)
        return run

    def opened_episodes(self) -> QuerySet[StoredEpisode]:
        mine = StoredEpisode.objects.filter(run__owner=self.user, run__kind=Run.Kind.OUTSIDE)
        return mine.exclude(state=StoredEpisode.State.PLANNED)

    def own_episode(self, episode_id: UUID) -> UUID:
        if not self.opened_episodes().filter(pk=episode_id).exists():
            raise NotFound
        return episode_id

    def playable_episode(self, episode_id: UUID) -> UUID:
        episodes = self.opened_episodes().select_related("run").only("run__state")
        check_playable(get_object_or_404(episodes, pk=episode_id).run)
        return episode_id


def _valid(form: type[Serializer[Any]], request: Request) -> dict[str, Any]:
    filled = form(data=request.data)
    filled.is_valid(raise_exception=True)
    return dict(filled.validated_data)


class Tools(ParticipantView):
    @extend_schema(parameters=[forms.ToolQuerySerializer], responses=forms.ToolSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Every tool of a protocol, with its arguments' JSON Schema. Under protocol 2, a brief names its task's."""
        from agentrun.episode.toolbox import described_tools

        query = forms.ToolQuerySerializer(data=request.query_params)
        query.is_valid(raise_exception=True)
        return Response(described_tools(query.validated_data["protocol"]))


class TaskSets(ParticipantView, ListAPIView[TaskSet]):
    """The task sets of the open splits."""

    serializer_class, pagination_class = forms.TaskSetSerializer, Pages
    queryset = TaskSet.objects.filter(hidden=False)


class Runs(ParticipantView, ListAPIView[Run]):
    serializer_class, pagination_class = forms.ListedRunSerializer, Pages
    throttle_classes = [CallRate, NewRunRate]
    queryset = Run.objects.none()

    def get_queryset(self) -> QuerySet[Run]:
        return self.runs().defer("summary")

    @extend_schema(
        request=forms.NewRunSerializer, responses={201: forms.RunSerializer}, parameters=[KEY_PARAMETER]
    )
    @idempotent
    def post(self, request: Request) -> Response:
        """Starts a run on a suite or a task set, or on tasks drawn from the dev split."""
        asked = _valid(forms.NewRunSerializer, request)
        chosen = services.RunSettings(
            **{k: v for k, v in asked.items() if k in services.RunSettings.model_fields}
        )
        tasks: Selection | TaskSet
        if "task_set" in asked:
            tasks = get_object_or_404(TaskSet.objects.filter(hidden=False), pk=asked["task_set"])
        elif asked["suite"]:
            tasks = Selection(suite=asked["suite"], tracks=asked["tracks"], limit=asked.get("limit"))
        else:
            cubes = asked["cubes"] or sorted(
                {
                    g or n
                    for n, g in without_partner_data(visible_cubes(self.user)).values_list("name", "group")
                }
            )
            if not cubes:
                raise Refusal("there is no cube yet; an admin makes one with `wrb ingest` or `wrb simulate`")
            tasks = Selection(
                cubes=cubes,
                tracks=asked["tracks"],
                splits=OPEN_SPLITS if asked["every_time"] else ("dev",),
                every_time=asked["every_time"],
                limit=asked.get("limit"),
                seed=chosen.seed,
                protocol=asked.get("protocol", 1),
            )
        return Response(
            forms.RunSerializer(services.start_run(self.user, chosen, tasks, kind=Run.Kind.OUTSIDE)).data, 201
        )


class RunDetail(ParticipantView):
    serializer_class = forms.RunSerializer

    def get(self, request: Request, run_id: UUID) -> Response:
        return Response(forms.RunSerializer(self.run(run_id)).data)


class NextEpisode(ParticipantView):
    @extend_schema(request=None, responses=forms.NextSerializer)
    @in_turn
    def post(self, request: Request, run_id: UUID) -> Response:
        """Opens the earliest episode that is not closed, or gives it again with the budget that it has left."""
        from agentrun.runs.live import open_next

        run = self.run(run_id)
        check_playable(run)
        return _opened(open_next(run), run)


class AnotherEpisode(ParticipantView):
    @extend_schema(request=None, responses=forms.NextSerializer, parameters=[KEY_PARAMETER])
    @in_turn
    @idempotent
    def post(self, request: Request, run_id: UUID) -> Response:
        """Opens one more episode, unrelated to those that are open. With none to be had, close one and ask again."""
        from agentrun.runs.live import open_another

        run = self.run(run_id)
        check_playable(run)
        return _opened(open_another(run), run)


def _opened(live: "Live | None", run: Run) -> Response:
    found = (
        {"episode": live.row.pk, "deadline": live.row.deadline, "brief": live.episode.brief()} if live else {}
    )
    return Response({"state": run.state, "episode": None, "deadline": None, "brief": None, **found})


class FinishRun(ParticipantView):
    @extend_schema(request=None, responses=forms.RunSerializer)
    def post(self, request: Request, run_id: UUID) -> Response:
        """Gives up what is left: each open task times out, and the run is scored."""
        run = self.run(run_id)
        services.give_up(run)
        return Response(forms.RunSerializer(run).data)


class Feedback(ParticipantView):
    @extend_schema(parameters=[forms.FeedbackQuerySerializer], responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, run_id: UUID) -> Response:
        """The truth and score of each closed task whose truth had arrived by the newest episode's decision time."""
        from agentrun.memory.feedback import feedback

        query = forms.FeedbackQuerySerializer(data=request.query_params)
        query.is_valid(raise_exception=True)
        return Response(feedback(self.run(run_id), query.validated_data["start"]))


class EpisodeBrief(ParticipantView):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    @in_turn
    def get(self, request: Request, episode_id: UUID) -> Response:
        """The open task, its answer's schema, the claims that it may read, and the budget left."""
        from agentrun.runs.live import held

        with held(self.own_episode(episode_id)) as live:
            return Response(live.episode.brief())


class Calls(ParticipantView):
    parser_classes, body_mib = [LargeJsonParser], 16  # For a grid of the whole United States.

    @extend_schema(
        request=forms.CallSerializer,
        responses={200: OpenApiTypes.OBJECT, 422: forms.ToolErrorSerializer},
        parameters=[KEY_PARAMETER],
    )
    @in_turn
    @idempotent
    def post(self, request: Request, episode_id: UUID) -> Response:
        """Runs a tool and returns its result."""
        from agentrun.runs.live import held

        call = _valid(forms.CallSerializer, request)
        try:
            with held(self.playable_episode(episode_id)) as live:
                return Response(live.episode.call(call["tool"], **call["arguments"]))
        except ToolError as error:
            return Response({"code": error.code, "detail": str(error)}, 422)


class Crash(ParticipantView):
    @extend_schema(request=forms.CrashSerializer, responses=OpenApiTypes.OBJECT, parameters=[KEY_PARAMETER])
    @in_turn
    @idempotent
    def post(self, request: Request, episode_id: UUID) -> Response:
        """Reports that the agent failed on the open task, which earns the worst utility. Returns the new brief."""
        from agentrun.runs.live import held

        reason = _valid(forms.CrashSerializer, request)["reason"]
        with held(self.playable_episode(episode_id)) as live:
            if not live.episode.closed:
                live.episode.fail("crashed", reason)
            return Response(live.episode.brief())


class EpisodeLedger(ParticipantView):
    @extend_schema(responses=forms.LedgerSerializer)
    def get(self, request: Request, episode_id: UUID) -> Response:
        """Of a closed episode. Until then it holds verdicts that the participant has not paid for."""
        ledger = get_object_or_404(self.opened_episodes(), pk=episode_id, state="closed").ledger()
        return Response({"head": ledger.head, "entries": [entry.text for entry in ledger.entries]})
