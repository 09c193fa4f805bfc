from django.urls import path

from agentrun.memory import views

app_name = "memory"
urlpatterns = [
    path("memory/", views.bank_list, name="banks"),
    path("memory/<uuid:run_id>/", views.bank_page, name="bank"),
]
