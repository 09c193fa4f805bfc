from django.urls import path

from agentrun.viewer import episode_views, evidence_views, nowcast_views, run_views, suite_views

app_name = "viewer"
_EPISODE, _RESULT = "runs/episodes/<uuid:episode_id>/", "runs/results/<uuid:result_id>/"
urlpatterns = [
    path("runs/", run_views.run_list, name="runs"),
    path("suites/", suite_views.suite_list, name="suites"),
    path("suites/<slug:name>/load/", suite_views.load_suite, name="load-suite"),
    path("runs/new/", run_views.new_run, name="new-run"),
    path("runs/<uuid:run_id>/", run_views.run_page, name="run"),
    path("runs/<uuid:run_id>/progress/", run_views.progress, name="progress"),
    path("runs/<uuid:run_id>/cancel/", run_views.cancel, name="cancel"),
    path("runs/<uuid:run_id>/resume/", run_views.resume, name="resume"),
    path("runs/<uuid:run_id>/export/", run_views.export, name="export"),
    path("runs/<uuid:run_id>/against/<uuid:other_id>/", run_views.against, name="against"),
    path(_EPISODE, episode_views.episode_page, name="episode"),
    path(f"{_EPISODE}ledger/", episode_views.ledger_file, name="ledger"),
    path(f"{_EPISODE}outcome/<int:position>/", episode_views.outcome, name="outcome"),
    path(f"{_EPISODE}beside/<uuid:other_id>/", episode_views.pair_page, name="pair"),
    path(f"{_EPISODE}nodes/<slug:name>/", evidence_views.node_panel, name="node"),
    path(f"{_EPISODE}nodes/<slug:name>/frames/<int:index>/", evidence_views.node_frame, name="node-frame"),
    path(f"{_EPISODE}nodes/<slug:name>/certificate/", evidence_views.certificate, name="certificate"),
    path(f"{_RESULT}forecast/<int:event>/", nowcast_views.forecast_frame, name="forecast"),
    path(f"{_RESULT}truth/<int:event>/", nowcast_views.truth_frame, name="truth"),
]
