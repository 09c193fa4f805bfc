"""Users, roles and invitations, for admins."""

from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from benchmark.contracts.errors import Refusal
from wrb_web.accounts import services
from wrb_web.accounts.access import Role, SignedInRequest, roles_required
from wrb_web.accounts.forms import AccessForm, InvitationForm
from wrb_web.accounts.models import User

admins_only = roles_required(Role.ADMIN)


def _address(request: SignedInRequest, route: str, secret: str) -> str:
    return request.build_absolute_uri(settings.WRB_PUBLIC_URL + reverse(route, args=[secret]))


@admins_only
@never_cache
def people(request: SignedInRequest) -> HttpResponse:
    form = InvitationForm(request.POST if request.method == "POST" else None)
    secret = None
    if form.is_valid():
        secret = _address(request, "accounts:join", services.invite(request.user, **form.cleaned_data))
        form = InvitationForm()
    text = request.GET.get("q", "").replace("\0", "").strip()
    found = User.objects.filter(
        Q(username__icontains=text) | Q(name__icontains=text) | Q(institution__icontains=text)
    )
    context = {
        "form": form,
        "secret": secret,
        "query": text,
        "page": Paginator(found, 25).get_page(request.GET.get("page")),
        "invitations": services.open_invitations(),
    }
    return render(request, "accounts/people.html", context)


@admins_only
@never_cache
def person(request: SignedInRequest, user_id: UUID) -> HttpResponse:
    user = get_object_or_404(User, pk=user_id)
    if "free" in request.POST:
        freed = services.free_seats(user)
        messages.success(request, f"{user} held {freed} seat{pluralize(freed)}, and now holds none.")
        return redirect("accounts:person", user.pk)
    wants_link = "link" in request.POST
    posted = request.POST if request.method == "POST" and not wants_link else None
    form = AccessForm(posted, initial={"roles": user.roles, "is_active": user.is_active})
    if form.is_valid():
        try:
            services.set_access(user, **form.cleaned_data)
        except Refusal as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(request, f"The access of {user} is saved.")
            return redirect("home" if user == request.user and not user.is_admin else "accounts:people")
    secret = _address(request, "accounts:link", services.issue_sign_in_link(user)) if wants_link else None
    return render(request, "accounts/person.html", {"person": user, "form": form, "secret": secret})


@admins_only
@require_POST
def withdraw_invitation(request: SignedInRequest, invitation_id: UUID) -> HttpResponse:
    services.open_invitations().filter(pk=invitation_id).delete()
    messages.success(request, "The invitation is withdrawn.")
    return redirect("accounts:people")
