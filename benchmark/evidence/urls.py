from django.urls import path

from benchmark.evidence.views import browser, cubes

app_name = "evidence"
urlpatterns = [
    path("cubes/", cubes.cube_list, name="cubes"),
    path("cubes/<uuid:cube_id>/", browser.browse, name="browse"),
    path("cubes/<uuid:cube_id>/scene/", browser.scene, name="scene"),
    path("cubes/<uuid:cube_id>/frame/", browser.frame, name="frame"),
    path("cubes/<uuid:cube_id>/tab/", browser.tab, name="tab"),
    path("maps/plot/", browser.plot, name="plot"),
]
