from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from wrb_web.accounts.access import public

app_name = "accounts"
urlpatterns = [
    path("sign-in/", public(LoginView.as_view(template_name="accounts/sign_in.html")), name="sign-in"),
    path("sign-out/", public(LogoutView.as_view()), name="sign-out"),
    path("account/", public(LogoutView.as_view()), name="account"),
]
