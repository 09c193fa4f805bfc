from typing import Any, get_args

from rest_framework import serializers

from agentrun.episode.interface import ErrorCode
from agentrun.runs.items import task_scores
from agentrun.runs.models import Run
from agentrun.runs.services import closed_count
from benchmark.contracts.protocol import BudgetName
from benchmark.contracts.task import TRACKS, Mode
from benchmark.tasks.models import TaskSet


class TaskSetSerializer(serializers.ModelSerializer[TaskSet]):
    class Meta:
        model = TaskSet
        fields = ["id", "title", "protocol", "card", "simulated", "created_at"]


class NewRunSerializer(serializers.Serializer[Any]):
    agent = serializers.CharField(max_length=120, help_text="Your agent's name.")
    task_set = serializers.UUIDField(
        required=False, help_text="Without it, tasks are drawn from the dev split."
    )
    suite = serializers.CharField(
        max_length=40, default="", help_text="Such as sim-1: its dev split, in place of cubes."
    )
    cubes = serializers.ListField(
        child=serializers.CharField(max_length=120),
        max_length=100,
        default=list,
        help_text="To draw from; default all.",
    )
    tracks = serializers.ListField(child=serializers.ChoiceField(TRACKS), max_length=5, default=list)
    every_time = serializers.BooleanField(
        default=False,
        help_text="Every decision time of train and dev, as a memory needs; not a sample of dev.",
    )
    limit = serializers.IntegerField(
        min_value=1, max_value=10**6, required=False, help_text="Of episodes drawn."
    )
    protocol = serializers.IntegerField(
        min_value=1, max_value=2, required=False, help_text="Of tasks drawn; default 1."
    )
    budget = serializers.ChoiceField(get_args(BudgetName), default="standard")
    mode = serializers.ChoiceField(get_args(Mode), default="oracle")
    fault = serializers.CharField(max_length=200, default="", allow_blank=True)
    severity = serializers.FloatField(min_value=0.01, max_value=1, default=0.7)
    memory = serializers.ChoiceField(["frozen", "autonomous", "governed"], default="frozen")
    model = serializers.CharField(max_length=200, default="", allow_blank=True)
    seed = serializers.IntegerField(min_value=0, max_value=2**31, default=0)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        chooses = attrs["suite"] or attrs["cubes"] or attrs["tracks"] or attrs["every_time"]
        if "task_set" in attrs and (chooses or attrs.keys() & {"limit", "protocol"}):
            raise serializers.ValidationError(
                "give a task_set, or cubes, tracks, every_time, limit and protocol, but not both"
            )
        if attrs["suite"] and (attrs["cubes"] or attrs["every_time"]):
            raise serializers.ValidationError("a suite brings its own cubes and decision times")
        return attrs


class RunSerializer(serializers.ModelSerializer[Run]):
    closed = serializers.SerializerMethodField()
    summary = serializers.SerializerMethodField()
    fault = serializers.SerializerMethodField()
    items = serializers.SerializerMethodField()

    class Meta:
        model = Run
        fields = [
            *("id", "agent", "task_set", "budget", "mode", "memory", "seed", "fault", "model"),
            *("state", "error", "planned", "closed", "summary", "items", "created_at"),
        ]

    def get_closed(self, run: Run) -> int:
        return closed_count(run)

    def get_summary(self, run: Run) -> dict[str, Any] | None:
        """Null until the run is finished, and on hidden tasks."""
        return None if not run.task_set or run.task_set.hidden else run.summary

    def get_fault(self, run: Run) -> str | None:
        """Null on hidden tasks."""
        return None if run.task_set and run.task_set.hidden else run.fault

    def get_items(self, run: Run) -> list[dict[str, Any]] | None:
        """Each task's outcome, utility, floor and oracle. Null while the summary is."""
        return task_scores(run) if self.get_summary(run) else None


class ListedRunSerializer(serializers.ModelSerializer[Run]):
    class Meta:
        model = Run
        fields = ["id", "agent", "task_set", "budget", "mode", "state", "planned", "created_at"]


class NextSerializer(serializers.Serializer[Any]):
    state = serializers.ChoiceField(
        Run.State.choices, help_text="Of the run. While it is preparing, ask again."
    )
    episode = serializers.UUIDField(allow_null=True)
    deadline = serializers.DateTimeField(allow_null=True)
    brief = serializers.DictField(allow_null=True)


class FeedbackQuerySerializer(serializers.Serializer[Any]):
    start = serializers.IntegerField(
        min_value=0, max_value=10**9, default=0, help_text="The last reply's `next`."
    )


class ToolQuerySerializer(serializers.Serializer[Any]):
    protocol = serializers.IntegerField(min_value=1, max_value=2, default=1)


class CallSerializer(serializers.Serializer[Any]):
    tool = serializers.CharField(max_length=100)
    arguments = serializers.DictField(default=dict)


class ToolErrorSerializer(serializers.Serializer[Any]):
    code = serializers.ChoiceField(get_args(ErrorCode))
    detail = serializers.CharField()


class CrashSerializer(serializers.Serializer[Any]):
    reason = serializers.CharField(max_length=2000)


class ToolSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    description = serializers.CharField()
    schema = serializers.DictField()


class LedgerSerializer(serializers.Serializer[Any]):
    head = serializers.CharField()
    entries = serializers.ListField(
        child=serializers.CharField(), help_text="Each the exact text that was hashed."
    )
