from django.urls import path

from agentrun.viewer import episode_views, run_views

app_name = "viewer"
urlpatterns = [
    path("runs/", run_views.run_list, name="runs"),
    path("runs/new/", run_views.new_run, name="new-run"),
    path("runs/<uuid:run_id>/", run_views.run_page, name="run"),
    path("runs/<uuid:run_id>/progress/", run_views.progress, name="progress"),
    path("runs/<uuid:run_id>/cancel/", run_views.cancel, name="cancel"),
    path("runs/<uuid:run_id>/resume/", run_views.resume, name="resume"),
    path("runs/episodes/<uuid:episode_id>/", episode_views.episode_page, name="episode"),
    path(
        "runs/results/<uuid:result_id>/forecast/<int:event>/", episode_views.forecast_frame, name="forecast"
    ),
    path("runs/results/<uuid:result_id>/truth/<int:event>/", episode_views.truth_frame, name="truth"),
]
