from django.urls import path

from agentrun.analyst import views

app_name = "analyst"
urlpatterns = [
    path("analyst/", views.home, name="home"),
    path("analyst/data-sets/", views.upload, name="upload"),
    path("analyst/data-sets/<uuid:pk>/", views.change_data_set, name="data-set"),
    path("analyst/data-sets/<uuid:pk>/reading/", views.reading, name="reading"),
    path("analyst/data-sets/<uuid:pk>/corrections/", views.correct, name="correct"),
    path("analyst/regions/", views.add_region, name="regions"),
    path("analyst/conversations/", views.start, name="start"),
    path("analyst/conversations/<uuid:pk>/", views.conversation, name="conversation"),
    path("analyst/conversations/<uuid:pk>/ask/", views.ask, name="ask"),
    path("analyst/conversations/<uuid:pk>/watches/", views.add_watch, name="watch"),
    path("analyst/conversations/<uuid:pk>/reports/", views.make_report, name="make-report"),
    path("analyst/reports/<uuid:pk>/", views.report, name="report"),
    path("analyst/reports/<uuid:pk>/run/", views.run_report, name="run-report"),
    path("analyst/remove/<slug:kind>/<uuid:pk>/", views.remove, name="remove"),
]
