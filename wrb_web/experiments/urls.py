from django.urls import path

from wrb_web.experiments import views

app_name = "experiments"
urlpatterns = [
    path("experiments/", views.experiment_list, name="list"),
    path("experiments/gates/", views.gates, name="gates"),
    path("experiments/new/<slug:name>/", views.start, name="start"),
    path("experiments/<uuid:experiment_id>/", views.experiment_page, name="experiment"),
    path("experiments/<uuid:experiment_id>/progress/", views.progress, name="progress"),
    path("experiments/<uuid:experiment_id>/report.html", views.download, {"suffix": "html"}, name="report"),
    path("experiments/<uuid:experiment_id>/items.csv", views.download, {"suffix": "csv"}, name="items"),
    path("experiments/<uuid:experiment_id>/cancel/", views.cancel, name="cancel"),
    path("experiments/<uuid:experiment_id>/resume/", views.resume, name="resume"),
]
