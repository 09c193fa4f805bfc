from django.urls import path

from annotation.desk.views import case, debrief, pages

app_name = "desk"
_CASE = "desk/cases/<uuid:assignment_id>/"
urlpatterns = [
    path("desk/", pages.home, name="home"),
    path("desk/practice/", pages.prepare_practice, name="practice"),
    path("desk/languages/", pages.languages, name="languages"),
    path("desk/start/<uuid:study_id>/", pages.start, name="start"),
    path(_CASE, case.case_page, name="case"),
    path(f"{_CASE}state/", case.state, name="state"),
    path(f"{_CASE}act/", case.act, name="act"),
    path(f"{_CASE}layer/", case.layer, name="layer"),
    path(f"{_CASE}tab/", case.tab, name="tab"),
    path(f"{_CASE}preview/", case.preview, name="preview"),
    path(f"{_CASE}after/", pages.after, name="after"),
    path(f"{_CASE}debrief/", debrief.debrief, name="debrief"),
    path(f"{_CASE}debrief/<int:position>/<int:layer>/<int:event>/", debrief.frame, name="debrief-frame"),
    path(f"{_CASE}debrief/<int:position>/", debrief.outcome, name="outcome"),
    path("studies/", pages.study_list, name="studies"),
    path("studies/<uuid:study_id>/", pages.study_page, name="study"),
]
