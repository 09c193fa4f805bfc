from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from agentrun.runs.models import Run
from annotation.gold import live, showing
from annotation.gold.campaigns import names_of
from annotation.gold.models import LiveQuestion
from annotation.gold.views.access import rater_of
from wrb_web.accounts.access import Role, SignedInRequest, roles_required

experts = roles_required(Role.EXPERT)


@experts
def waiting(request: SignedInRequest) -> HttpResponse:
    rater = rater_of(request)
    if request.method != "POST":
        return render(request, "gold/waiting.html", {"count": live.waiting_for(rater).count()})
    if question := live.take(rater):
        return redirect("gold:question", question.pk)
    messages.info(request, "Somebody else has taken that question, or its deadline passed.")
    return redirect("gold:queue")


@experts
def question_page(request: SignedInRequest, question_id: UUID) -> HttpResponse:
    question = get_object_or_404(LiveQuestion, pk=question_id, rater__user=request.user)
    if request.method == "POST":
        live.answer(question.pk, *(request.POST.get(key, "") for key in ("answer", "confidence", "comment")))
        messages.success(request, "Your answer was sent.")
        return redirect("gold:queue")
    asked = showing.withheld(question.request, names_of([Run.objects.get(episodes=question.episode_id)]))
    choices = [(choice, choice.replace("_", " ").capitalize()) for choice in question.request["choices"]]
    return render(request, "gold/question.html", {"question": question, "asked": asked, "choices": choices})
