"""The ways in: a password, a one-time link and an invitation."""

import time

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from wrb_web.accounts import services, throttle
from wrb_web.accounts.access import public
from wrb_web.accounts.forms import JoinForm, SignInForm

LINK_USED_AT = "sign_in_link_used_at"


class SignIn(LoginView):
    template_name = "accounts/sign_in.html"
    form_class = SignInForm

    def form_invalid(self, form: AuthenticationForm) -> HttpResponse:
        response = super().form_invalid(form)
        if seconds := getattr(form, "retry_after", 0):
            response.status_code = 429
            response["Retry-After"] = seconds
        return response


@public
@never_cache
def link(request: HttpRequest, secret: str) -> HttpResponse:
    """Only a POST spends the link, since mail and chat programs open links to preview them."""
    user = services.sign_in_link_user(secret, spend=request.method == "POST")
    if request.method != "POST":
        return render(request, "accounts/link.html", {"person": user})
    login(request, user)
    throttle.forget_attempts(user.username)
    request.session[LINK_USED_AT] = time.time()
    return redirect("home")


@public
@never_cache
def join(request: HttpRequest, secret: str) -> HttpResponse:
    invitation = services.find_invitation(secret)
    form = JoinForm(request.POST if request.method == "POST" else None)
    if not form.is_valid():
        return render(request, "accounts/join.html", {"form": form, "invitation": invitation})
    details = {name: form.cleaned_data[name] for name in JoinForm.Meta.fields}
    login(request, services.accept_invitation(secret, password=form.cleaned_data["password1"], **details))
    messages.success(request, "Your account is ready.")
    return redirect("home")
