from typing import Any

from django import forms
from pydantic import ValidationError

from agentrun.runs.models import Run
from annotation.gold.campaigns import STRATA, newest_rubrics
from annotation.gold.models import Language, Speciality
from annotation.gold.rubric import Rubric


def _ticks(choices: Any, *, required: bool = False, **options: Any) -> forms.MultipleChoiceField:
    return forms.MultipleChoiceField(
        choices=choices, widget=forms.CheckboxSelectMultiple, required=required, **options
    )


class ConsentForm(forms.Form):
    institution = forms.CharField(
        max_length=200, required=False, help_text="You are not given its systems' work."
    )
    specialities = _ticks(Speciality.choices, help_text="Experts only. Some campaigns ask for one.")
    languages = _ticks(
        Language.choices,
        required=True,
        initial=[Language.ENGLISH],
        label="Languages that you read well",
        help_text="You are given messages in these alone.",
        error_messages={"required": "Tick at least one language."},
    )
    conflicts = forms.CharField(
        label="Conflicts of interest",
        widget=forms.Textarea({"rows": 3}),
        required=False,
        max_length=4000,
        help_text="Systems, models, people or institutions that you work with, one a line, by their exact names.",
    )
    agreed = forms.BooleanField(label="I consent, and have declared every conflict")


class CampaignForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="Raters see it, so name no system.")
    rubric = forms.ChoiceField(
        help_text="It fixes what is sampled. Label review is not blind, and takes no runs."
    )
    runs = forms.ModelMultipleChoiceField(
        Run.objects.none(),
        required=False,
        widget=forms.SelectMultiple({"size": 8}),
        help_text="Hold Ctrl or Shift to choose several.",
    )
    size = forms.IntegerField(label="Most items", min_value=1, max_value=50_000, initial=100)
    strata = _ticks(
        [(name, name.title()) for name in STRATA], initial=["hazard", "contract"], label="Stratify by"
    )
    specialities = _ticks(Speciality.choices, label="Pool", help_text="With none ticked, every expert.")
    overlap_percent = forms.IntegerField(label="Overlap subset (%)", min_value=0, max_value=100, initial=10)
    overlap_raters = forms.IntegerField(
        label="Raters of an overlap item",
        min_value=3,
        max_value=12,
        initial=4,
        help_text="Each beyond the second is from another institution.",
    )
    seed = forms.IntegerField(min_value=0, max_value=2**31, initial=0)
    simulated = forms.BooleanField(label="A rehearsal: its labels are never gold", required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.rubrics = newest_rubrics()
        fields: Any = self.fields
        fields["rubric"].choices = [(name, f"{v} ({v.rubric.unit}s)") for name, v in self.rubrics.items()]
        fields["runs"].queryset = (
            Run.objects.filter(state=Run.State.FINISHED).select_related("task_set").defer("summary")
        )
        fields["runs"].label_from_instance = lambda run: (
            f"{run}, {', '.join(filter(None, [run.mode, run.fault]))} "
            f"({run.created_at:%Y-%m-%d %H:%M} UTC, {str(run.pk)[:8]})"
        )


class RubricForm(forms.Form):
    document = forms.CharField(label="Rubric, as JSON", widget=forms.Textarea({"rows": 28, "class": "mono"}))

    def clean_document(self) -> Rubric:
        from agentrun.episode.toolbox import explain

        try:
            return Rubric.model_validate_json(self.cleaned_data["document"])
        except ValidationError as error:
            raise forms.ValidationError(explain(error)) from None
