from typing import Any

from django import forms

from annotation.desk.models import LANGUAGES, Assignment, Study
from annotation.desk.studies import USUAL_AGENTS, USUAL_EVENTS
from wrb_web.accounts.models import User


class StudyForm(forms.ModelForm):  # type: ignore[type-arg]
    size = forms.IntegerField(
        label="Cases to draw",
        min_value=1,
        max_value=5000,
        initial=20,
        help_text="Evenly over hazards and contracts, one a snapshot.",
    )
    budget = forms.ChoiceField(choices=[(name, name.title()) for name in ("standard", "low", "high")])
    mode = forms.ChoiceField(
        choices=[("oracle", "Single tasks (Oracle-Upstream)"), ("chain", "Chains of one task a track")]
    )
    minutes = forms.IntegerField(label="Minutes a case", min_value=1, max_value=480, initial=15)
    most_events = forms.IntegerField(
        label="Most events to draw in a case",
        min_value=1,
        max_value=30,
        initial=USUAL_EVENTS,
        required=False,
        help_text="Those nearest to one hour ahead. The agents are scored on the same. Leave it empty for all.",
    )
    languages = forms.MultipleChoiceField(
        label="Languages of the messages",
        choices=list(LANGUAGES.items()),
        initial=["en"],
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="A forecaster gets only those that they write.",
    )
    fault = forms.ChoiceField(
        required=False, help_text="Each case then has a faulty twin too. Nobody gets both."
    )
    forecasters = forms.ModelMultipleChoiceField(
        User.objects.filter(roles__contains=["forecaster"]),
        required=False,
        help_text="Invite new ones under People.",
    )
    agents = forms.MultipleChoiceField(label="Agents to compare with", initial=USUAL_AGENTS)

    class Meta:
        model = Study
        fields = [
            "name",
            "task_set",
            "size",
            "mode",
            "budget",
            "minutes",
            "most_events",
            "languages",
            "hide_dates",
            "fault",
            "forecasters",
            "open_to_all",
        ]

    def __init__(self, *args: Any) -> None:
        from agentrun.agents.registry import agent_names, find_agent
        from benchmark.faults import catalogue

        super().__init__(*args)
        self.fields["agents"].choices = [(name, name) for name in agent_names() if not find_agent(name).needs]  # type: ignore[attr-defined]
        self.fields["fault"].choices = [("", "None"), *((kind["name"],) * 2 for kind in catalogue())]  # type: ignore[attr-defined]
        self.fields["task_set"].label_from_instance = lambda found: (  # type: ignore[attr-defined]
            f"{found} (tasks: {found.card['tasks']}, decision times: {found.card['decision_times']})"
        )

    def clean_most_events(self) -> int:
        return self.cleaned_data["most_events"] or 0


class LanguagesForm(forms.Form):
    languages = forms.MultipleChoiceField(
        label="Languages that you write well",
        choices=list(LANGUAGES.items()),
        widget=forms.CheckboxSelectMultiple,
        help_text="You are asked for messages in these alone.",
    )


class AfterCaseForm(forms.ModelForm):  # type: ignore[type-arg]
    recognised = forms.TypedChoiceField(
        label="Did you recognise this event?",
        choices=[("no", "No"), ("yes", "Yes")],
        coerce="yes".__eq__,
        widget=forms.RadioSelect,
    )
    workload = forms.TypedChoiceField(
        label="How hard did you have to work?",
        choices=list(enumerate(["1 Very little", "2", "3 Moderately", "4", "5 As hard as I can"], 1)),
        coerce=int,
        widget=forms.RadioSelect,
    )

    class Meta:
        model = Assignment
        fields = ["recognised", "workload"]
