from django.urls import path

from benchmark.archives import views

app_name = "archives"
urlpatterns = [
    path("cubes/new/", views.new_cube, name="new"),
    path("cubes/fetches/<uuid:job_id>/", views.fetch_status, name="fetch"),
    path("cubes/<uuid:cube_id>/manifest/", views.manifest, name="manifest"),
]
