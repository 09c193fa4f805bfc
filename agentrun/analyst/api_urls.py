from django.urls import path

from agentrun.analyst import api

urlpatterns = [
    path("analyst/data-sets/", api.DataSets.as_view()),
    path("analyst/data-sets/<uuid:pk>/", api.DataSetDetail.as_view()),
    path("analyst/data-sets/<uuid:pk>/files/", api.DataSetFiles.as_view()),
    path("analyst/regions/", api.Regions.as_view()),
    path("analyst/conversations/", api.Conversations.as_view()),
    path("analyst/conversations/<uuid:pk>/", api.ConversationDetail.as_view()),
    path("analyst/conversations/<uuid:pk>/questions/", api.Questions.as_view()),
    path("analyst/conversations/<uuid:pk>/reports/", api.Reports.as_view()),
    path("analyst/conversations/<uuid:pk>/watches/", api.Watches.as_view()),
    path("analyst/reports/<uuid:pk>/", api.ReportDetail.as_view()),
    path("analyst/notices/", api.Notices.as_view()),
]
