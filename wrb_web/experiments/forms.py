from typing import Any

from django import forms

from wrb_web.accounts.models import User
from wrb_web.experiments.services import suite_names


class StartForm(forms.Form):
    suite = forms.ChoiceField(
        required=False, help_text="A suite brings its own cubes, and is played under protocol 2."
    )
    size = forms.ChoiceField(choices=[("small", "Small: the dev split, a few minutes")])
    models = forms.CharField(
        label="Language models",
        required=False,
        max_length=1000,
        help_text="Names on the server in WRB_LLM_URL, separated by commas. Empty takes WRB_LLM_MODEL, if it is set.",
    )
    cubes = forms.CharField(
        required=False,
        max_length=4000,
        help_text="Cubes or groups, separated by commas. Empty takes every real cube.",
    )
    seed = forms.IntegerField(initial=0, min_value=0, max_value=2**32 - 1)

    def __init__(self, user: User, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        suite: Any = self.fields["suite"]
        suite.choices = [("", "None: own events and real cubes"), *((name, name) for name in suite_names())]
        if user.is_admin:
            size: Any = self.fields["size"]
            size.choices = [*size.choices, ("full", "Full: the test split, an hour or more")]

    def listed(self, name: str) -> list[str]:
        return [part.strip() for part in self.cleaned_data[name].split(",") if part.strip()]
