from typing import Any

from django import forms

from benchmark.archives.jobs import FETCH
from benchmark.archives.request import SOURCES, Request, checked, verifiable
from benchmark.contracts.errors import Refusal
from benchmark.evidence.models import EventCube
from benchmark.evidence.services import may_see
from wrb_web.accounts.models import User
from wrb_web.jobs.services import Job

EDGES = ("west", "south", "east", "north")


def _degrees(label: str, limit: int) -> forms.FloatField:
    return forms.FloatField(label=label, min_value=-limit, max_value=limit)


def _time(label: str) -> forms.DateTimeField:
    return forms.DateTimeField(label=label, widget=forms.DateTimeInput({"type": "datetime-local"}))


class NewCubeForm(forms.Form):
    name = forms.CharField(max_length=120, help_text="Name one of your cubes to add to it.")
    start, end = _time("From (UTC)"), _time("To (UTC)")
    sources = forms.MultipleChoiceField(
        choices=SOURCES.items(), widget=forms.CheckboxSelectMultiple, initial=["mrms", "asos", "nws"]
    )
    west, south = _degrees("West (°E)", 180), _degrees("South (°N)", 90)
    east, north = _degrees("East (°E)", 180), _degrees("North (°N)", 90)

    members = forms.IntegerField(
        label="GEFS members", min_value=1, max_value=31, required=False, help_text="Empty for all 31."
    )
    leads = forms.CharField(
        label="Forecast leads",
        required=False,
        help_text="In hours, such as 24, 48. Empty for the usual ones.",
    )
    verifiable = forms.BooleanField(
        label="Add the earlier runs and later reports that T2 needs", required=False
    )
    cropped_only = forms.BooleanField(label="Keep only the box's values, not the whole files", required=False)

    def __init__(self, user: User, data: Any) -> None:
        super().__init__(data)
        self.user = user
        self.requests: list[Request] = []

    def clean_name(self) -> str:
        from benchmark.archives.fetching import check_target

        name: str = self.cleaned_data["name"]
        if (cube := EventCube.objects.filter(name=name).first()) and not (
            self.user.is_admin or (may_see(self.user, cube, None) and _fetched_by(self.user, name))
        ):
            raise forms.ValidationError("That name is taken. You can add only to a cube that you fetched.")
        try:
            check_target(name)
        except Refusal as refusal:
            raise forms.ValidationError(_sentence(refusal)) from refusal
        return name

    def clean_leads(self) -> list[int]:
        try:
            return [int(lead) for lead in self.cleaned_data["leads"].replace(",", " ").split()]
        except ValueError:
            raise forms.ValidationError("Give whole hours, such as 24, 48.") from None

    def clean(self) -> None:
        if self.errors:
            return
        data = self.cleaned_data
        common = {"start": data["start"], "end": data["end"], "bbox": [data[edge] for edge in EDGES]}
        try:
            asked = [
                checked(source=source, **common, members=data["members"], leads=data["leads"])
                for source in data["sources"]
            ]
            self.requests = verifiable(asked) if data["verifiable"] else asked
        except Refusal as refusal:
            raise forms.ValidationError(_sentence(refusal)) from refusal


def _fetched_by(user: User, name: str) -> bool:
    return Job.objects.filter(kind=FETCH, owner=user, arguments__cube=name).exists()


def _sentence(refusal: Refusal) -> str:
    text = str(refusal)
    return f"{text[0].upper()}{text[1:]}."
