"""The admin's page for deleting and sweeping. Both can take minutes, so both are jobs."""

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render

from wrb_web.accounts.access import Role, SignedInRequest, roles_required
from wrb_web.jobs import services as jobs
from wrb_web.leaderboard.views.manage import tabs_around
from wrb_web.site.jobs import DELETE, SWEEP


class DeleteForm(forms.Form):
    what = forms.ChoiceField(choices=[("run", "A run"), ("cube", "A cube")])
    name = forms.CharField(max_length=120, help_text="A run's id or the start of it, or one cube's name.")


@roles_required(Role.ADMIN)
def storage(request: SignedInRequest) -> HttpResponse:
    form = DeleteForm(request.POST if "what" in request.POST else None)
    if "sweep" in request.POST:
        job = jobs.enqueue(SWEEP, owner=request.user, title="Sweep the store")
    elif form.is_valid():
        title = "Delete the {what} {name}".format(**form.cleaned_data)
        job = jobs.enqueue(DELETE, owner=request.user, title=title, **form.cleaned_data)
    else:
        recent = jobs.Job.objects.filter(kind__in=[DELETE, SWEEP])[:5]
        return render(
            request, "site/storage.html", {"delete_form": form, "jobs": recent, **tabs_around("storage")}
        )
    if not jobs.workers_running():
        jobs.run_inline(job)
    return redirect("storage")
