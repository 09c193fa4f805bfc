from django.urls import path

from agentrun.training import views

app_name = "training"
urlpatterns = [
    path("agents/", views.agents_page, name="agents"),
    path("agents/train/", views.train, name="train"),
]
