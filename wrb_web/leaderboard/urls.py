from django.urls import path

from wrb_web.leaderboard.views import boards, downloads, manage, publishing, systems

app_name = "leaderboard"
urlpatterns = [
    path("leaderboard/", boards.latest, name="latest"),
    path("leaderboard/<str:name>/", boards.version_page, name="version"),
    path("leaderboard/<str:name>/<int:board>/<int:row>/", boards.entry_page, name="entry"),
    path("leaderboard/<str:name>/episodes/<uuid:episode_id>/", boards.episode_page, name="episode"),
    path("versions/new/", publishing.new_version, name="new"),
    path("versions/<str:name>/release/", publishing.release, name="release"),
    path("leaderboard/<str:name>/bundle/", downloads.public_bundle, name="public-bundle"),
    path("versions/<str:name>/bundle/", publishing.bundle_file, name="bundle"),
    path("systems/", systems.system_list, name="systems"),
    path("systems/<uuid:system_id>/", systems.act, name="system"),
    path("manage/", manage.task_sets, name="task-sets"),
    path("manage/splits/", manage.splits, name="splits"),
    path("manage/protocols/", manage.protocols, name="protocols"),
    path("manage/sources/", manage.sources, name="sources"),
    path("manage/sources/<uuid:cube_id>/<int:number>/", manage.sources, name="source"),
    path("manage/offerings/", manage.offerings, name="offerings"),
    path("manage/offerings/<uuid:offering_id>/", manage.change_offering, name="offering"),
    path("manage/partners/", manage.partners, name="partners"),
    path("manage/partners/<uuid:group_id>/", manage.partners, name="partner"),
    path("manage/frontier/", manage.frontier, name="frontier"),
    path("manage/frontier/<uuid:feed_id>/", manage.frontier, name="feed"),
]
