from typing import Any

from django import forms
from django.db.models import F, Q, QuerySet

from agentrun.runs.models import Result
from agentrun.runs.services import RunSettings
from benchmark.contracts.task import FAILED, TRACK_TITLES
from benchmark.evidence.services import visible_cubes
from benchmark.tasks.building import Selection
from benchmark.tasks.models import OPEN_SPLITS, Split
from wrb_web.accounts.models import User

MOST_CUBES_OFFERED = 500


class RunForm(forms.Form):
    agent = forms.ChoiceField(initial="fixed-sop")
    cubes = forms.MultipleChoiceField(help_text="Hold Ctrl or Shift to choose several.")
    tracks = forms.MultipleChoiceField(
        choices=[(name, f"{name} {title}") for name, title in TRACK_TITLES.items()],
        widget=forms.CheckboxSelectMultiple,
        required=False,
        help_text="With none ticked, every track that has tasks.",
    )
    split = forms.ChoiceField(required=False)
    budget = forms.ChoiceField(
        choices=[(n, n.title()) for n in ("low", "standard", "high")], initial="standard"
    )
    mode = forms.ChoiceField(choices=[("oracle", "Oracle-Upstream"), ("chain", "Agent-Chain")])
    sample = forms.ChoiceField(
        choices=[
            ("all", "Every decision time"),
            ("deployment", "Deployment Stream"),
            ("challenge", "Challenge Set"),
        ],
        required=False,
    )
    fault = forms.ChoiceField(
        required=False, help_text="Each episode then meets a faulty twin of its snapshot."
    )
    expert = forms.ChoiceField(
        choices=[("", "Default"), ("live", "Live queue")],
        required=False,
        help_text="Who answers the agent's questions.",
    )
    limit = forms.IntegerField(label="Most episodes", min_value=1, required=False, help_text="Empty for all.")
    seed = forms.IntegerField(min_value=0, max_value=2**31, initial=0)

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        from agentrun.agents.registry import agent_names
        from benchmark.faults import catalogue

        super().__init__(*args, **kwargs)
        cubes = visible_cubes(user).order_by("-created_at").values_list("name", "group", "simulated")
        offered = {group or name: simulated for name, group, simulated in cubes[: MOST_CUBES_OFFERED * 10]}
        splits = [*OPEN_SPLITS, Split.TEST] if user.is_admin else OPEN_SPLITS
        choices = {
            "agent": [(name, name) for name in agent_names()],
            "fault": [("", "None"), *((kind["name"], kind["name"]) for kind in catalogue())],
            "cubes": [
                (name, name + " (simulated)" * simulated) for name, simulated in sorted(offered.items())
            ],
            "split": [
                ("", "All" if user.is_admin else "Train and dev"),
                *((s.value, s.label) for s in splits),
            ],
        }
        for name, options in choices.items():
            self.fields[name].choices = options  # type: ignore[attr-defined]
        self.fields["cubes"].initial = sorted(offered)[:1]
        self.has_cubes = bool(offered)

    def settings(self) -> RunSettings:
        return RunSettings(
            **{name: value for name, value in self.cleaned_data.items() if name in RunSettings.model_fields}
        )

    def selection(self) -> Selection:
        chosen = self.cleaned_data
        splits = (chosen["split"],) if chosen["split"] else ()
        return Selection(
            splits=splits,
            sample=chosen["sample"] or "all",
            **{name: chosen[name] for name in ("cubes", "tracks", "limit", "seed")},
        )


class ResultFilter(forms.Form):
    SHOWN = {
        "violation": ("With a critical violation", ~Q(violations=[])),
        "below": ("Below the floor", Q(utility__lt=F("floor") - 1e-9)),
        "failed": ("Crashed, timed out or invalid", Q(outcome__in=FAILED)),
        "unanswered": ("Abstained or escalated", Q(outcome__in=["abstained", "escalated"])),
        "faulty": ("With a fault applied", Q(episode__manifest__applied=True)),
    }

    track = forms.ChoiceField(choices=[("", "All"), *((name, name) for name in TRACK_TITLES)], required=False)
    show = forms.ChoiceField(
        choices=[("", "All"), *((key, title) for key, (title, _) in SHOWN.items())], required=False
    )
    text = forms.CharField(label="Contract or cube", required=False, max_length=120)

    def apply(self, results: QuerySet[Result]) -> QuerySet[Result]:
        self.is_valid()
        chosen = self.cleaned_data
        if chosen.get("track"):
            results = results.filter(track=chosen["track"])
        if chosen.get("show"):
            results = results.filter(self.SHOWN[chosen["show"]][1])
        if text := chosen.get("text"):
            results = results.filter(Q(contract__icontains=text) | Q(episode__cube__name__icontains=text))
        return results
