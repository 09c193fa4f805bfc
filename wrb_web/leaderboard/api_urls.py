from django.urls import path

from wrb_web.leaderboard.views import api, boards

urlpatterns = [
    path("leaderboard/", boards.document),
    path("leaderboard/<str:name>/", boards.document, name="leaderboard-document"),
    path("systems/", api.Systems.as_view()),
    path("systems/<uuid:system_id>/seal/", api.Seal.as_view()),
    path("offerings/", api.Offerings.as_view()),
    path("submissions/", api.Submissions.as_view()),
]
