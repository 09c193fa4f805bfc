from django.urls import path

from agentrun.judge import views

app_name = "judge"
urlpatterns = [path("agents/judge/<uuid:run_id>/", views.judge_page, name="run")]
