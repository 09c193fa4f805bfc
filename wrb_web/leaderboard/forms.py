from typing import Any

from django import forms
from django.db.models import Q
from django.template.defaultfilters import pluralize
from pydantic import ValidationError

from agentrun.runs.models import Run
from benchmark.archives.request import SOURCES
from benchmark.contracts.errors import Refusal
from benchmark.contracts.objects import SourceCard
from benchmark.contracts.protocol import Protocol
from benchmark.contracts.task import TRACK_TITLES, TRACKS
from benchmark.evidence.models import EventCube
from benchmark.evidence.offering import CubeOffer
from benchmark.partners.models import PartnerGroup
from benchmark.tasks.building import Selection
from benchmark.tasks.models import Sample, TaskSet
from wrb_web.accounts.models import User
from wrb_web.leaderboard.disclosure import answers_are_out, publishable_runs
from wrb_web.leaderboard.models import Feed, Offering, System, Version


class RunChoices(forms.ModelMultipleChoiceField):  # type: ignore[type-arg]
    def label_from_instance(self, run: Run) -> str:
        assert run.task_set
        who = "A forecaster" if run.kind == Run.Kind.PERSON else run.agent
        who += f" ({run.model})" if run.model else ""
        setting = ", ".join(
            filter(None, [run.mode, run.budget, run.fault, "simulated" * run.task_set.simulated])
        )
        made = f"by {run.owner.username}; protocol {run.task_set.protocol_id}; "
        made += f"{run.created_at:%Y-%m-%d %H:%M} UTC; run {str(run.pk)[:8]}"
        return f"{who} on {run.task_set} ({run.planned:,} episode{pluralize(run.planned)}; {setting}; {made})"


class PublishForm(forms.Form):
    name = forms.CharField(max_length=60, help_text="Such as v1. It becomes the permanent address.")
    runs = RunChoices(
        Run.objects.none(),
        widget=forms.CheckboxSelectMultiple,
        help_text="Their task sets and protocol are frozen with them. Unreleased submissions are not listed.",
        error_messages={
            "invalid_choice": "The run %(value)s cannot be published: it is unfinished, unreleased or barred."
        },
    )
    supersedes = forms.ModelChoiceField(
        Version.objects.filter(superseded_by=None).only("name"),
        required=False,
        label="Corrects",
        empty_label="Nothing",
    )
    note = forms.CharField(
        label="Note or erratum", required=False, max_length=5000, widget=forms.Textarea({"rows": 3})
    )
    public = forms.BooleanField(required=False, label="Readable without signing in")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        runs = publishable_runs().defer("summary", "task_set__weights")
        self.fields["runs"].queryset = runs  # type: ignore[attr-defined]
        if corrected := self.initial.get("supersedes"):
            self.initial.setdefault("runs", runs.filter(versions=corrected).values_list("pk", flat=True))

    def chosen(self) -> dict[str, Any]:
        """What a valid form holds, as JSON that is equal for equal choices."""
        corrected = self.cleaned_data["supersedes"]
        runs = sorted(str(run.pk) for run in self.cleaned_data["runs"])
        return {**self.cleaned_data, "runs": runs, "supersedes": corrected and str(corrected.pk)}

    def clean(self) -> None:
        from wrb_web.leaderboard.publishing import check_correction, check_name

        chosen = self.cleaned_data
        for field, check in (
            ("name", lambda: check_name(chosen["name"])),
            ("note", lambda: check_correction(chosen.get("supersedes"), chosen["note"])),
        ):
            try:
                if field in chosen:
                    check()
            except Refusal as refusal:
                self.add_error(field, str(refusal))


class SystemForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = System
        fields = ["name", "container_digest", "model_snapshot", "prompts_sha256", "model_class", "memory"]
        help_texts = {
            "container_digest": "sha256: and 64 hexadecimal digits, as docker images --digests shows it.",
            "prompts_sha256": "64 hexadecimal digits, as sha256sum prints them.",
            "model_class": "Fixed-Model uses only the server's forecast tools; Open-Model brings its own.",
        }


class ProtocolForm(forms.Form):
    document = forms.CharField(
        label="The protocol, as JSON",
        max_length=200_000,
        widget=forms.Textarea({"rows": 18, "class": "mono"}),
    )
    note = forms.CharField(label="What changes, and why", max_length=2000)

    def clean_document(self) -> Protocol:
        from agentrun.episode.toolbox import explain

        try:
            return Protocol.model_validate_json(self.cleaned_data["document"])
        except ValidationError as error:
            raise forms.ValidationError(explain(error)) from None


class TaskSetForm(forms.Form):
    cubes = forms.CharField(max_length=2000, help_text="Names of cubes or groups, with commas between them.")
    tracks = forms.MultipleChoiceField(
        choices=[(track, f"{track} {TRACK_TITLES[track]}") for track in TRACKS],
        widget=forms.CheckboxSelectMultiple,
        required=False,
        help_text="With none ticked, all that have tasks.",
    )
    split = forms.ChoiceField(
        choices=[("dev", "Dev"), ("test", "Test"), ("train", "Train"), ("", "All")], required=False
    )
    sample = forms.ChoiceField(
        choices=[choice for choice in Sample.choices if choice[0] != Sample.DIAGNOSTIC]
    )
    mode = forms.ChoiceField(
        label="Built for", choices=[("oracle", "Oracle-Upstream"), ("chain", "Agent-Chain")]
    )
    protocol = forms.TypedChoiceField(
        choices=[(2, "2: hidden faults and scarce budgets"), (1, "1: as first released")],
        coerce=int,
        required=False,
    )
    limit = forms.IntegerField(label="Most episodes", min_value=1, required=False)

    def selection(self) -> Selection:
        chosen: dict[str, Any] = self.cleaned_data | {"protocol": self.cleaned_data["protocol"] or 1}
        splits, cubes = (
            filter(None, [chosen.pop("split")]),
            (name.strip() for name in chosen.pop("cubes").split(",")),
        )
        return Selection(cubes=tuple(filter(None, cubes)), splits=tuple(splits), **chosen)


class SplitForm(forms.Form):
    cube = forms.ModelChoiceField(EventCube.objects.all(), to_field_name="name", widget=forms.TextInput)
    split = forms.ChoiceField(choices=[(name, name.title()) for name in ("train", "dev", "test")])


class CardForm(forms.Form):
    title = forms.CharField(max_length=200, required=False)
    description = forms.CharField(max_length=2000, required=False, widget=forms.Textarea({"rows": 3}))
    licence = forms.CharField(max_length=500, required=False)
    price = forms.FloatField(
        min_value=0,
        max_value=1000,
        required=False,
        help_text="In credits. Empty: the protocol's for its kind.",
    )

    def __init__(self, card: SourceCard, in_use: bool, data: Any) -> None:
        super().__init__(data, initial=card.model_dump())
        for name in ("title", "price") if in_use else ():
            self.fields[name].disabled = True
            self.fields[name].help_text = "Fixed, since participants are shown it and this cube has tasks."


class TaskSetChoice(forms.ModelChoiceField):  # type: ignore[type-arg]
    def label_from_instance(self, chosen: TaskSet) -> str:
        """Sets of the same cubes share a title."""
        splits = ", ".join(chosen.card.get("splits", ()))
        return f"{chosen} ({chosen.card.get('tasks', 0):,} tasks; {splits}; {chosen.created_at:%Y-%m-%d %H:%M} UTC)"


class OfferingForm(forms.ModelForm):  # type: ignore[type-arg]
    task_set = TaskSetChoice(TaskSet.objects.defer("weights"))
    practice = forms.BooleanField(
        required=False,
        label="Only for practice",
        help_text="Needed for a set whose answers teams can look up.",
    )

    class Meta:
        model = Offering
        fields = ["name", "task_set", "budget", "mode", "fault"]

    def clean(self) -> None:
        super().clean()
        chosen = self.cleaned_data.get("task_set")
        if not chosen or self.cleaned_data["practice"]:
            return
        if not chosen.hidden:
            known = "This set is open: teams can read its truth, and see their scores and the fault at once."
        elif answers_are_out(chosen):
            known = "A version has released answers of this set, so submissions to it are unranked."
        else:
            return
        self.add_error("task_set", f"{known} To offer it all the same, tick Only for practice.")

    def clean_fault(self) -> str:
        from benchmark.faults import parse_fault

        return _checked(parse_fault, self.cleaned_data["fault"])


class QuotaForm(forms.Form):
    user = forms.ModelChoiceField(User.objects.filter(roles__contains=["researcher"]))
    submissions = forms.IntegerField(min_value=0, max_value=10_000, help_text="In any 30 days.")


class PartnerForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = PartnerGroup
        fields = ["name", "members", "cubes"]

    def __init__(self, offer: CubeOffer, *args: Any, **kwargs: Any) -> None:
        """Any cube is accepted, but only the offer's and the group's own are listed."""
        super().__init__(*args, **kwargs)
        own = [cube.pk for cube in self.initial.get("cubes", ())]
        listed = EventCube.objects.filter(Q(name__in=[name for name, _ in offer.choices]) | Q(pk__in=own))
        self.fields["cubes"].widget.choices = listed.values_list("pk", "name")


class FeedForm(forms.ModelForm):  # type: ignore[type-arg]
    url = forms.URLField(
        label="URL",
        max_length=500,
        assume_scheme="https",
        required=False,
        help_text="Of a page that links to the files. Empty if all comes from the archives.",
    )

    class Meta:
        model = Feed
        fields = [
            "name",
            "url",
            "pattern",
            "sources",
            "protocol",
            "box",
            "every_minutes",
            "answer_minutes",
            "season_days",
            "embargo_days",
            "active",
        ]
        labels = {
            "every_minutes": "Minutes between rounds",
            "answer_minutes": "Minutes to answer",
            "season_days": "Days in a season",
            "embargo_days": "Days of embargo",
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["protocol"].required = False
        if self.instance._state.adding:
            self.initial["protocol"] = 2

    def clean_protocol(self) -> int:
        return int(self.cleaned_data["protocol"] or self.instance.protocol)

    def clean_sources(self) -> str:
        names = self.cleaned_data["sources"].lower().replace(",", " ").split()
        if unknown := [name for name in names if name not in SOURCES]:
            raise forms.ValidationError(
                f"There is no archive named {unknown[0]!r}; there are: {', '.join(SOURCES)}."
            )
        return " ".join(dict.fromkeys(names))

    def clean(self) -> dict[str, Any] | None:
        given = self.cleaned_data
        if not self.errors and not (given["url"] or given["sources"]):
            raise forms.ValidationError("Give the URL of a folder, or sources of the archives.")
        if not self.errors and given["sources"] and not given["box"]:
            self.add_error("box", "The archives need a box.")
        return super().clean()

    def clean_box(self) -> str:
        from wrb_web.leaderboard.feeds import parse_box

        return _checked(parse_box, self.cleaned_data["box"])


def _checked(parse: Any, text: str) -> str:
    try:
        parse(text)
    except Refusal as refusal:
        raise forms.ValidationError(str(refusal)) from None
    return text
