from django.urls import path

from wrb_web.site import storage_views, views

urlpatterns = [
    path("", views.home, name="home"),
    path("healthz", views.health, name="health"),
    path("manage/storage/", storage_views.storage, name="storage"),
]
