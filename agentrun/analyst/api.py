from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework.generics import GenericAPIView, get_object_or_404
from rest_framework.parsers import JSONParser, MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from agentrun.analyst import forms, services, sources
from agentrun.analyst.models import Conversation, DataSet, Notice, Report
from wrb_web.accounts.api import HasRole
from wrb_web.accounts.models import Role
from wrb_web.bodies import takes_files


class AnalystView(GenericAPIView[Any]):
    permission_classes = [HasRole(Role.ANALYST, Role.RESEARCHER)]
    parser_classes = [JSONParser, MultiPartParser]
    pagination_class = None

    def own(self, model: Any, pk: UUID) -> Any:
        return get_object_or_404(model.objects.filter(owner=self.request.user), pk=pk)

    def show(self, item: Any, status: int = 200, *, many: bool = False) -> Response:
        return Response(self.get_serializer(item, many=many).data, status)


@takes_files(sources.MAX_USER_MIB)
class DataSets(AnalystView):
    serializer_class = forms.DataSetSerializer

    @extend_schema(responses=serializer_class(many=True))
    def get(self, request: Request) -> Response:
        return self.show(sources.visible_data_sets(request.user), many=True)

    @extend_schema(request=forms.DataSetUploadSerializer, responses={201: serializer_class})
    def post(self, request: Request) -> Response:
        """Uploads files as a private data set."""
        given = forms.valid(forms.DataSetUploadSerializer, request.data)
        files, corrections = given.pop("files"), given.pop("corrections", None)
        return self.show(
            sources.add_files(DataSet(**given | {"owner": request.user}), files, corrections), 201
        )


class DataSetDetail(AnalystView):
    serializer_class = forms.DataSetSerializer

    def patch(self, request: Request, pk: UUID) -> Response:
        """Renames or shares a data set."""
        form = self.get_serializer(self.own(DataSet, pk), request.data, partial=True)
        form.is_valid(raise_exception=True)
        return self.show(form.save())

    def delete(self, request: Request, pk: UUID) -> Response:
        sources.delete_data_set(self.own(DataSet, pk))
        return Response(status=204)


@takes_files(sources.MAX_USER_MIB)
class DataSetFiles(AnalystView):
    serializer_class = forms.DataSetSerializer

    @extend_schema(request=forms.DataSetUploadSerializer)
    def post(self, request: Request, pk: UUID) -> Response:
        """Adds files, or replaces those of the same name."""
        data_set = self.own(DataSet, pk)
        given = forms.valid(forms.DataSetUploadSerializer, request.data)
        return self.show(sources.add_files(data_set, given["files"], given.get("corrections")))


@takes_files(sources.MAX_OUTLINE_MIB)
class Regions(AnalystView):
    serializer_class = forms.RegionSerializer

    @extend_schema(responses=serializer_class(many=True))
    def get(self, request: Request) -> Response:
        return self.show(sources.visible_regions(request.user), many=True)

    @extend_schema(request=forms.NewRegionSerializer, responses={201: serializer_class})
    def post(self, request: Request) -> Response:
        return self.show(
            sources.add_region(request.user, **forms.valid(forms.NewRegionSerializer, request.data)), 201
        )


class Conversations(AnalystView):
    serializer_class = forms.ConversationSerializer

    @extend_schema(request=forms.NewConversationSerializer, responses={201: serializer_class})
    def post(self, request: Request) -> Response:
        return self.show(services.start(request.user, **forms.source_of(request.user, request.data)), 201)


class ConversationDetail(AnalystView):
    serializer_class = forms.ConversationSerializer

    def get(self, request: Request, pk: UUID) -> Response:
        return self.show(self.own(Conversation, pk))


class Questions(AnalystView):
    serializer_class = forms.AnalystReplySerializer

    @extend_schema(request=forms.AnalystQuestionSerializer)
    def post(self, request: Request, pk: UUID) -> Response:
        """One turn."""
        conversation = self.own(Conversation, pk)
        return self.show(
            services.ask(conversation, **forms.valid(forms.AnalystQuestionSerializer, request.data)).reply
        )


class Reports(AnalystView):
    serializer_class = forms.AnalystReportSerializer

    @extend_schema(responses={201: serializer_class})
    def post(self, request: Request, pk: UUID) -> Response:
        return self.show(
            services.make_report(
                self.own(Conversation, pk), **forms.valid(self.serializer_class, request.data)
            ),
            201,
        )


class ReportDetail(AnalystView):
    serializer_class = forms.AnalystReportSerializer

    def get(self, request: Request, pk: UUID) -> Response:
        return self.show(self.own(Report, pk))


class Watches(AnalystView):
    serializer_class = forms.WatchSerializer

    @extend_schema(responses={201: serializer_class})
    def post(self, request: Request, pk: UUID) -> Response:
        return self.show(
            services.add_watch(
                self.own(Conversation, pk), **forms.valid(self.serializer_class, request.data)
            ),
            201,
        )


class Notices(AnalystView):
    serializer_class = forms.AnalystNoticeSerializer

    @extend_schema(responses=serializer_class(many=True))
    def get(self, request: Request) -> Response:
        return self.show(
            Notice.objects.filter(owner=request.user.pk).order_by("-created_at")[:200], many=True
        )
