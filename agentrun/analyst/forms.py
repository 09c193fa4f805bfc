"""The page and the API take the same input."""

from typing import Any

from rest_framework import serializers

from agentrun.analyst import sources
from agentrun.analyst.models import Conversation, DataSet, Notice, Region, Report, Watch
from benchmark.contracts.errors import Refusal
from benchmark.evidence.services import visible_cubes
from benchmark.readers.corrections import Corrections


def valid(form: type[serializers.Serializer[Any]], data: Any) -> dict[str, Any]:
    filled = form(data=data)
    if not filled.is_valid():
        raise Refusal("; ".join(f"{name}: {next(iter(faults))!s}" for name, faults in filled.errors.items()))
    return dict(filled.validated_data)


class DataSetUploadSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=100, allow_blank=True, default="")
    simulated = serializers.BooleanField(default=False)
    files = serializers.ListField(
        child=serializers.FileField(allow_empty_file=True), help_text=sources.LIMITS
    )
    corrections = serializers.JSONField(
        required=False,
        help_text="Any of sheet, header_row, encoding, columns, units, missing, dates and rain_window.",
    )

    def validate_corrections(self, given: Any) -> Corrections:
        return Corrections.of(given)


def corrections_of(posted: Any, file: dict[str, Any]) -> Corrections:
    """From the page's form: what was said before, and each role or unit that differs from the one shown."""
    earlier = file["corrections"]
    given = {name: posted.get(name, "").strip() for name in ("sheet", "encoding", "dates", "rain_window")}
    given |= {"header_row": posted.get("header_row") or None, "missing": posted.get("missing", "").split()}
    moved = any(
        str(given[name] or "") != str(earlier.get(name, "")) for name in ("sheet", "encoding", "header_row")
    )
    if moved:  # The columns are others now.
        return Corrections.of(given)
    columns = file["read"][0].get("columns", ()) if file["read"] else ()
    for plural, part in (("columns", "role"), ("units", "unit")):
        given[plural] = dict(earlier.get(plural, {}))
        for number, column in enumerate(columns, 1):
            if (said := posted.get(f"{part}-{number}", column[part]).strip()) != column[part]:
                given[plural][column.get("key", column["name"])] = said
    return Corrections.of(given)


class DataSetSerializer(serializers.ModelSerializer[DataSet]):
    class Meta:
        model = DataSet
        fields = ["id", "name", "shared", "simulated", "files"]
        read_only_fields = ["simulated", "files"]


class NewRegionSerializer(serializers.Serializer[Any]):
    names = serializers.CharField(max_length=300, help_text="Aliases, with commas between them.")
    box = serializers.CharField(
        max_length=100, allow_blank=True, default="", help_text="West south east north."
    )
    outline = serializers.FileField(required=False, help_text="GeoJSON.")
    shared = serializers.BooleanField(default=False)


class RegionSerializer(serializers.ModelSerializer[Region]):
    class Meta:
        model = Region
        fields = ["id", "names", "shared"]


class NewConversationSerializer(serializers.Serializer[Any]):
    data_set = serializers.UUIDField(required=False)
    cube = serializers.CharField(required=False, help_text="A cube's name.")
    at = serializers.DateTimeField(
        required=False, allow_null=True, help_text="For a cube: the decision time."
    )


def source_of(user: Any, data: Any) -> dict[str, Any]:
    given = valid(NewConversationSerializer, data)
    if "cube" in given and (cube := visible_cubes(user).filter(name=given["cube"]).first()):
        return {"cube": cube, "at": given.get("at")}
    if "data_set" in given and (
        data_set := sources.visible_data_sets(user).filter(pk=given["data_set"]).first()
    ):
        return {"data_set": data_set}
    raise Refusal("Name a data set or a cube that you may see.")


class AnalystQuestionSerializer(serializers.Serializer[Any]):
    question = serializers.CharField(max_length=500)


class AnalystReplySerializer(serializers.Serializer[Any]):
    status = serializers.CharField(help_text="answered, clarify or refused.")
    answer = serializers.CharField()
    pieces = serializers.ListField(
        child=serializers.DictField(), help_text="The answer; a number names its field."
    )
    calls = serializers.ListField(child=serializers.DictField())
    options = serializers.ListField(child=serializers.CharField())
    layers = serializers.DictField()
    worded_by = serializers.CharField()
    objections = serializers.ListField(child=serializers.CharField())


class AnalystTurnSerializer(serializers.Serializer[Any]):
    question = serializers.CharField()
    reply = AnalystReplySerializer()


class ConversationSerializer(serializers.ModelSerializer[Conversation]):
    turns = AnalystTurnSerializer(many=True, read_only=True)

    class Meta:
        model = Conversation
        fields = ["id", "data_set", "cube", "at", "turns"]


class AnalystReportSerializer(serializers.ModelSerializer[Report]):
    every_days = serializers.IntegerField(min_value=0, max_value=366, default=0)
    sections = AnalystTurnSerializer(many=True, read_only=True)

    class Meta:
        model = Report
        fields = ["id", "every_days", "ran_at", "sections"]
        read_only_fields = ["ran_at"]


class WatchSerializer(serializers.ModelSerializer[Watch]):
    class Meta:
        model = Watch
        fields = ["id", "condition", "days_passed", "fault"]
        read_only_fields = ["days_passed", "fault"]


class AnalystNoticeSerializer(serializers.ModelSerializer[Notice]):
    class Meta:
        model = Notice
        fields = ["id", "conversation", "created_at", "text"]
