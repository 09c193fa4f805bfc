"""A person's own details, password and tokens."""

import time
from uuid import UUID

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from wrb_web.accounts import services
from wrb_web.accounts.access import SignedInRequest, signed_in
from wrb_web.accounts.forms import PASSWORD_HELP, ProfileForm, TokenForm
from wrb_web.accounts.models import User
from wrb_web.accounts.views.entry import LINK_USED_AT

RECOVERY_SECONDS = 15 * 60


def _password_form(request: SignedInRequest) -> SetPasswordForm:
    """Somebody who has just come in by a link may have lost the old password, and is not asked for it."""
    recovering = time.time() - request.session.get(LINK_USED_AT, 0) < RECOVERY_SECONDS
    kind = SetPasswordForm if recovering or not request.user.has_usable_password() else PasswordChangeForm
    form = kind(request.user, request.POST if "new_password1" in request.POST else None)
    form.fields["new_password1"].help_text = PASSWORD_HELP
    form.fields["new_password2"].help_text = ""
    for field in form.fields.values():
        field.widget.attrs.pop("autofocus", None)
    return form


@signed_in
def account(request: SignedInRequest) -> HttpResponse:
    password = _password_form(request)
    # A copy, so that refused details do not show in the page's header.
    person = User.objects.get(pk=request.user.pk)
    profile = ProfileForm(request.POST if "name" in request.POST else None, instance=person)
    if password.is_valid():
        password.save(commit=False).save(update_fields=["password"])
        update_session_auth_hash(request, request.user)
        request.session.pop(LINK_USED_AT, None)
        messages.success(request, "Your password is changed, and your other sessions are signed out.")
    elif profile.is_valid():
        person.save(update_fields=ProfileForm.Meta.fields)
        messages.success(request, "Your details are saved.")
    else:
        return render(request, "accounts/account.html", {"profile": profile, "password": password})
    return redirect("accounts:account")


@signed_in
@never_cache
def tokens(request: SignedInRequest) -> HttpResponse:
    form = TokenForm(request.POST if request.method == "POST" else None)
    secret = None
    if form.is_valid():
        _, secret = services.issue_token(request.user, **form.cleaned_data)
        form = TokenForm()
    live = request.user.tokens.filter(revoked_at=None)
    return render(request, "accounts/tokens.html", {"form": form, "secret": secret, "tokens": live})


@signed_in
@require_POST
def revoke_token(request: SignedInRequest, token_id: UUID) -> HttpResponse:
    token = get_object_or_404(request.user.tokens.all(), pk=token_id)
    services.revoke_token(token)
    messages.success(request, f"The token “{token.name}” is revoked.")
    return redirect("accounts:tokens")
