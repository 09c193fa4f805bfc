from django.urls import path

from agentrun.memory import views

app_name = "memory"
urlpatterns = [
    path("memory/", views.bank_list, name="banks"),
    path("memory/<uuid:run_id>/", views.bank_page, name="bank"),
    path("memory/<uuid:run_id>/items/<int:number>/", views.item_page, name="item"),
    path("memory/<uuid:run_id>/policies/", views.policy_page, name="policies"),
    path("memory/<uuid:run_id>/history/", views.history_page, name="history"),
    path("memory/<uuid:run_id>/search/", views.search, name="search"),
    path("memory/<uuid:run_id>/act/", views.act, name="act"),
]
