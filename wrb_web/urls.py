"""Each app's urls.py at the root, and its api_urls.py under api/."""

from django.urls import include, path

from wrb_web.discovery import app_modules

urlpatterns = [
    *(path("api/", include(module)) for module in app_modules("api_urls")),
    *(path("", include(module)) for module in app_modules("urls")),
]

handler400 = "wrb_web.site.errors.bad_request"
handler403 = "wrb_web.site.errors.forbidden"
handler404 = "wrb_web.site.errors.not_found"
handler500 = "wrb_web.site.errors.server_error"
