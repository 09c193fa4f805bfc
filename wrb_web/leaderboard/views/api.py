"""Systems and submissions over HTTP. A submission's run is then played through the episode API."""

from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from agentrun.api.views import ParticipantView
from wrb_web.leaderboard import submissions
from wrb_web.leaderboard.models import Feed, Offering, Submission, System


class SystemSerializer(serializers.ModelSerializer[System]):
    class Meta:
        model = System
        fields = [
            "id",
            "name",
            "container_digest",
            "model_snapshot",
            "prompts_sha256",
            "model_class",
            "memory",
            "sealed_at",
        ]


class OfferingSerializer(serializers.ModelSerializer[Offering]):
    tasks = serializers.IntegerField(source="task_set.card.tasks", read_only=True)

    class Meta:
        model = Offering
        fields = ["name", "budget", "mode", "tasks"]


class OpenSerializer(serializers.Serializer[Any]):
    offerings = OfferingSerializer(many=True)
    feeds = serializers.ListField(child=serializers.CharField())
    submissions_left = serializers.IntegerField()


class NewSubmissionSerializer(serializers.Serializer[Any]):
    system = serializers.UUIDField()
    offering = serializers.CharField(required=False, help_text="By name.")
    feed = serializers.CharField(required=False, help_text="By name, to enter the Frontier instead.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("offering" in attrs) == ("feed" in attrs):
            raise serializers.ValidationError("name an offering or a feed, and not both")
        return attrs


class SubmissionSerializer(serializers.ModelSerializer[Submission]):
    state = serializers.CharField(source="run.state")
    aggregates = serializers.SerializerMethodField()

    class Meta:
        model = Submission
        fields = ["id", "system", "offering", "season", "run", "state", "aggregates"]

    def get_aggregates(self, submission: Submission) -> dict[str, Any] | None:
        """Null until release."""
        return submissions.aggregates(submission)


class Systems(ParticipantView):
    serializer_class = SystemSerializer

    @extend_schema(responses=SystemSerializer(many=True))
    def get(self, request: Request) -> Response:
        return Response(SystemSerializer(System.objects.filter(owner=self.user), many=True).data)

    @extend_schema(responses={201: SystemSerializer})
    def post(self, request: Request) -> Response:
        (form := SystemSerializer(data=request.data)).is_valid(raise_exception=True)
        form.save(owner=self.user)
        return Response(form.data, 201)


class Seal(ParticipantView):
    @extend_schema(request=None, responses=SystemSerializer)
    def post(self, request: Request, system_id: UUID) -> Response:
        """Fixes a system for good."""
        submissions.seal(system := get_object_or_404(System.objects.filter(owner=self.user), pk=system_id))
        return Response(SystemSerializer(system).data)


class Offerings(ParticipantView):
    serializer_class = OpenSerializer

    def get(self, request: Request) -> Response:
        """What a sealed system can be submitted to."""
        feeds = Feed.objects.filter(active=True).values_list("name", flat=True)
        found = {"offerings": submissions.open_offerings(self.user), "feeds": feeds}
        return Response(
            OpenSerializer({**found, "submissions_left": submissions.submissions_left(self.user)}).data
        )


class Submissions(ParticipantView):
    @extend_schema(responses=SubmissionSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The newest 200."""
        own = Submission.objects.filter(system__owner=self.user).select_related(
            "offering__task_set", "season", "run"
        )
        return Response(
            SubmissionSerializer(
                own.defer("run__summary", "offering__task_set__weights")[:200], many=True
            ).data
        )

    @extend_schema(request=NewSubmissionSerializer, responses={201: SubmissionSerializer, 202: None})
    def post(self, request: Request) -> Response:
        """Gives the same submission if sent again. 202: entered for a feed whose season has not begun."""
        from wrb_web.leaderboard.frontier import enter

        (form := NewSubmissionSerializer(data=request.data)).is_valid(raise_exception=True)
        asked = form.validated_data
        system = get_object_or_404(System.objects.filter(owner=self.user), pk=asked["system"])
        if "offering" in asked:
            made: Submission | None = submissions.submit(
                system, get_object_or_404(Offering, name=asked["offering"])
            )
        else:
            made = enter(system, get_object_or_404(Feed.objects.filter(active=True), name=asked["feed"]))
        return Response(SubmissionSerializer(made).data, 201) if made else Response(status=202)
