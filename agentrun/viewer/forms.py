from typing import Any

from django import forms
from django.db.models import Q, QuerySet

from agentrun.runs.models import BELOW_FLOOR, Result, Run
from agentrun.runs.services import RunSettings
from benchmark.contracts.task import FAILED, TRACK_TITLES
from benchmark.evidence.models import EventCube
from benchmark.evidence.offering import offer_cubes
from benchmark.evidence.services import visible_cubes
from benchmark.suites.cache import RECIPES, is_built, is_simulated
from benchmark.tasks.building import Selection
from benchmark.tasks.models import OPEN_SPLITS, Split, TaskSet
from wrb_web.accounts.models import User

MOST_CUBES_NAMED = 200
MOST_TASK_SETS = 50
_SET = "set:"


class RunForm(forms.Form):
    agent = forms.ChoiceField(initial="fixed-sop", help_text="The Agents page says what each one does.")
    tasks = forms.ChoiceField(
        required=False,
        help_text="A suite is the same in every lab. A task set repeats an earlier run's tasks.",
    )
    cubes = forms.MultipleChoiceField(
        required=False, help_text="Only for tasks drawn from cubes. Hold Ctrl or Shift to choose several."
    )
    protocol = forms.TypedChoiceField(
        choices=[(2, "2: hidden faults and scarce budgets"), (1, "1: as first released")],
        coerce=int,
        required=False,
        help_text="Only for tasks drawn from cubes.",
    )
    tracks = forms.MultipleChoiceField(
        choices=[(name, f"{name} {title}") for name, title in TRACK_TITLES.items()],
        widget=forms.CheckboxSelectMultiple,
        required=False,
        help_text="With none ticked, every track that has tasks.",
    )
    split = forms.ChoiceField(required=False)
    budget = forms.ChoiceField(
        choices=[(n, n.title()) for n in ("low", "standard", "high")],
        initial="standard",
        help_text="How much evidence an episode can buy.",
    )
    mode = forms.ChoiceField(
        choices=[("oracle", "Oracle-Upstream"), ("chain", "Agent-Chain")],
        help_text="Whether T3 and T4 build on claims handed over, or on the agent's own.",
    )
    sample = forms.ChoiceField(
        choices=[
            ("all", "Every decision time"),
            ("deployment", "Deployment Stream"),
            ("challenge", "Challenge Set"),
        ],
        required=False,
        help_text="Deployment keeps real base rates. Challenge favours hard cases.",
    )
    fault = forms.ChoiceField(
        required=False, help_text="Each episode then meets a faulty twin of its snapshot."
    )
    memory = forms.ChoiceField(
        choices=[("frozen", "None"), ("autonomous", "Autonomous"), ("governed", "Governed")],
        required=False,
        help_text="What the agent keeps between episodes.",
    )
    expert = forms.ChoiceField(
        choices=[("", "Default"), ("live", "Live queue")],
        required=False,
        help_text="Who answers the agent's questions.",
    )
    limit = forms.IntegerField(
        label="Most episodes",
        min_value=1,
        required=False,
        help_text="Empty for all. A task set is always run whole.",
    )
    seed = forms.IntegerField(min_value=0, max_value=2**31, initial=0)

    def __init__(self, user: User, *args: Any, search: str = "", **kwargs: Any) -> None:
        from agentrun.agents.registry import agent_names
        from benchmark.faults import catalogue

        super().__init__(*args, **kwargs)
        cubes = visible_cubes(user)
        self.offer = offer_cubes(cubes, search, by_group=True)
        offered = dict(self.offer.choices)
        # One that a link or an earlier form chose may be older than all that are on offer.
        chosen = self["cubes"].data if self.is_bound else self.initial.get("cubes", ())
        if older := [name for name in chosen if name not in offered and "\0" not in name]:
            known = cubes.filter(Q(name__in=older) | Q(group__in=older)).values_list("name", "group")
            offered |= {name: name for names in known for name in names if name in older}
        splits = [*OPEN_SPLITS, Split.TEST] if user.is_admin else OPEN_SPLITS
        choices = {
            "agent": [(name, name) for name in agent_names()],
            "fault": [("", "None"), *((kind["name"], kind["name"]) for kind in catalogue())],
            "tasks": _task_choices(user),
            "cubes": sorted(offered.items()),
            "split": [
                ("", f"Dev of a suite; {'all' if user.is_admin else 'train and dev'} of cubes"),
                *((s.value, s.label) for s in splits),
            ],
        }
        for name, options in choices.items():
            self.fields[name].choices = options  # type: ignore[attr-defined]

    def clean(self) -> None:
        chosen = self.cleaned_data
        if chosen.get("tasks") == "" and not chosen.get("cubes") and "cubes" not in self.errors:
            self.add_error("cubes", "Choose a cube, or else a suite or a task set under Tasks.")
        if chosen.get("tasks") and chosen.get("cubes"):
            self.add_error("tasks", "To run on the chosen cubes, pick “Drawn from the cubes chosen here”.")
        elif chosen.get("tasks", "").startswith(_SET) and any(map(chosen.get, ("tracks", "split", "limit"))):
            self.add_error("tasks", "A task set is fixed: leave the tracks, the split and the limit empty.")

    def settings(self) -> RunSettings:
        given = {name: value for name, value in self.cleaned_data.items() if value != ""}
        return RunSettings(**{name: given[name] for name in RunSettings.model_fields if name in given})

    def selection(self) -> Selection | TaskSet:
        chosen: dict[str, Any] = self.cleaned_data | {"protocol": self.cleaned_data["protocol"] or 1}
        if chosen["tasks"].startswith(_SET):
            return TaskSet.objects.get(pk=chosen["tasks"].removeprefix(_SET))
        shared = (
            ("tracks", "limit", "seed")
            if chosen["tasks"]
            else ("cubes", "protocol", "tracks", "limit", "seed")
        )
        return Selection(
            suite=chosen["tasks"],
            splits=(chosen["split"],) if chosen["split"] else (),
            sample=chosen["sample"] or "all",
            **{name: chosen[name] for name in shared},
        )


def _task_choices(user: User) -> list[tuple[str, Any]]:
    sets = TaskSet.objects.all() if user.is_admin else TaskSet.objects.filter(hidden=False)
    recent = sets.values_list("pk", "title", "card__tasks")[:MOST_TASK_SETS]
    suites = [
        (name, f"{name}, {'simulated' if is_simulated(name) else 'real'} weather")
        for name, recipe in RECIPES.items()
        if recipe.on_demand or is_built(name)
    ]
    return [
        ("Suites", suites),
        ("", "Drawn from the cubes chosen here"),
        ("Task sets", [(f"{_SET}{pk}", f"{title} ({count} tasks)") for pk, title, count in recent]),
    ]


class ResultFilter(forms.Form):
    SHOWN = {
        "violation": ("With a critical violation", ~Q(violations=[])),
        "below": ("Below the floor", BELOW_FLOOR),
        "failed": ("Crashed, timed out or invalid", Q(outcome__in=FAILED)),
        "unanswered": ("Abstained or escalated", Q(outcome__in=["abstained", "escalated"])),
        "faulty": ("With a fault applied", Q(episode__manifest__applied=True)),
    }

    track = forms.ChoiceField(choices=[("", "All"), *((name, name) for name in TRACK_TITLES)], required=False)
    show = forms.ChoiceField(
        choices=[("", "All"), *((key, title) for key, (title, _) in SHOWN.items())], required=False
    )
    text = forms.CharField(label="Contract or cube", required=False, max_length=120)

    def apply(self, run: Run, results: QuerySet[Result]) -> QuerySet[Result]:
        """What cannot match is settled first, since finding nothing among a large run's results reads them all."""
        self.is_valid()
        chosen = self.cleaned_data
        if track := chosen.get("track"):
            has_track = run.task_set and track in run.task_set.card["tracks"]
            results = results.filter(track=track) if has_track else results.none()
        if chosen.get("show"):
            results = results.filter(self.SHOWN[chosen["show"]][1])
        if text := chosen.get("text"):
            results = results.filter(_named(run, text))
        return results


def _named(run: Run, text: str) -> Q:
    from benchmark.tracks.registry import contracts

    met = (
        [name for track in run.summary["tracks"].values() for name in track["contracts"]]
        if run.summary
        else contracts()
    )
    cubes, named = EventCube.objects.order_by().values_list("pk", flat=True), Q(name__icontains=text)
    few = list(cubes.filter(named)[: MOST_CUBES_NAMED + 1])
    # Many are put as a double negative. The database takes any name to match few, and would sort the whole run.
    of_cubes = (
        Q(episode__cube__in=few)
        if len(few) <= MOST_CUBES_NAMED
        else ~Q(episode__cube__in=cubes.exclude(named))
    )
    return Q(contract__in=[name for name in met if text.lower() in name]) | of_cubes
