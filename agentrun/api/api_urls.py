from django.urls import path

from agentrun.api import views

urlpatterns = [
    path("tools/", views.Tools.as_view()),
    path("task-sets/", views.TaskSets.as_view()),
    path("runs/", views.Runs.as_view()),
    path("runs/<uuid:run_id>/", views.RunDetail.as_view()),
    path("runs/<uuid:run_id>/next/", views.NextEpisode.as_view()),
    path("runs/<uuid:run_id>/another/", views.AnotherEpisode.as_view()),
    path("runs/<uuid:run_id>/finish/", views.FinishRun.as_view()),
    path("runs/<uuid:run_id>/feedback/", views.Feedback.as_view()),
    path("episodes/<uuid:episode_id>/", views.EpisodeBrief.as_view()),
    path("episodes/<uuid:episode_id>/calls/", views.Calls.as_view()),
    path("episodes/<uuid:episode_id>/crash/", views.Crash.as_view()),
    path("episodes/<uuid:episode_id>/ledger/", views.EpisodeLedger.as_view()),
]
