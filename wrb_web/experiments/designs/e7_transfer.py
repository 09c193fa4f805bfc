"""E7: transfer across hazards, regimes, regions and time, and gate 2."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from agentrun.training.cases import draw_tasks
from agentrun.training.models import Training
from agentrun.training.replay import replay
from agentrun.training.services import FEWEST_FAMILIES
from benchmark.contracts.base import derive_seed, digest
from benchmark.contracts.errors import Refusal
from benchmark.tasks.tagging import case_labels
from wrb_web.experiments import measures as m
from wrb_web.experiments.design import CONTROLLER, Design, Study
from wrb_web.experiments.designs.e2_acquisition import UNSEEN
from wrb_web.experiments.findings import Block, Check, Contrast, Heading, Summary
from wrb_web.experiments.materials import Materials
from wrb_web.experiments.plan import Arm, Condition, Trait
from wrb_web.experiments.states import is_injected
from wrb_web.experiments.verdicts import TOO_FEW, declined, gains, lead_over, loses, tested

RIVAL = "fixed-sop"
MAIN_HAZARDS = ("heavy_rain", "severe_convection")
HELD_OUT_REGIME, HELD_OUT_REGION = "wet", "ohio-valley"
HAZARDS = {"high wind": "high_wind", "heat": "heat", "cold": "cold"}
CLEAN, REGIME = "clean, main hazards", f"held-out regime ({HELD_OUT_REGIME})"
ELSEWHERE = ("another region", "International", "Partner", "Frontier")
Where = dict[Trait, tuple[str | bool, ...]]


def held_out_fit(materials: Materials) -> Training:
    """From the main hazards of the Core, without one regime and one region. No other run uses it."""
    from agentrun.training.fitting import fit_controller

    size, seed = materials.size, materials.plan.seed
    cubes = [
        *materials.events("train", size.training_events),
        *(() if size.core_only else materials.held("real")),
    ]
    cases: list[dict[str, Any]] = []
    regions = set()
    for done, cube in enumerate(cubes):
        materials.job.progress(done, len(cubes), "Training on the main hazards")
        facts = materials.facts(cube)
        if facts.axes["tier"] != "core" or facts.region == HELD_OUT_REGION:
            continue
        for row, setting in draw_tasks(cube, "train", seed):
            if (
                row.hazard in MAIN_HAZARDS
                and case_labels(cube, row.decision_time, row.protocol)["regime"] != HELD_OUT_REGIME
            ):
                origin = {"family": row.family.name, "simulated": cube.simulated}
                cases += [
                    case | origin
                    for case in replay(setting, row.task, derive_seed(seed, cube.name, row.task.seed))
                ]
                regions.add(facts.region)
    if len({case["family"] for case in cases}) < FEWEST_FAMILIES:
        raise Refusal(f"E7 needs {FEWEST_FAMILIES} training families with tasks of the main hazards")
    fitted = fit_controller(cases, seed, materials.job.progress)
    document, card = fitted.model_dump_json(), fitted.card | {"regions": sorted(regions)}
    return Training.objects.create(
        owner=materials.owner, seed=seed, parts=0, document=document, sha256=digest(document), card=card
    )


def analyse(study: Study) -> Iterator[Block]:
    items, plan = study.items, study.plan
    hazards = "heavy rain, severe convection and heat" if plan.suite else "heavy rain and severe convection"
    abroad = ", and on no place outside the United States" if plan.suite else ""
    yield Heading(
        title="Beyond the training set",
        text=f"This controller was fitted on {hazards} alone, without the {HELD_OUT_REGIME} "
        f"regime or the {HELD_OUT_REGION} region{abroad}. Each transfer pools its sound cases with faulty ones.",
    )
    pair = items[items["arm"].isin([CONTROLLER, RIVAL]) & (items["model"] == "")]
    yield (
        main := m.compare(
            f"Score against {RIVAL}", pair, m.SCORE, CONTROLLER, note="Gate 2 rests on this table."
        )
    )
    yield from _gate(study, main.rivals)
    yield lead_over(main, RIVAL)
    yield from declined(items, CONTROLLER)
    yield Heading(
        title="Without injected faults",
        text="A gain that needs an injected fault is no claim about operations.",
    )
    yield (natural := m.compare("Score", items[~is_injected(items)], m.SCORE, CONTROLLER, tested_in=main))
    held = [row.group for row in natural.rivals if row.system == RIVAL and gains(row, plan)]
    yield Summary(
        text=f"Without injected faults, a clear gain over {RIVAL} shows on: {', '.join(held) or 'nothing'}."
    )
    yield Heading(title="With injected faults")
    faulty = items[is_injected(items)]
    yield m.estimates("Every arm", faulty, [m.SCORE, m.CRITICAL, m.DECLINED, m.COST], by="condition")
    yield m.compare("Critical errors, all conditions together", items, m.CRITICAL, CONTROLLER, by=None)


def _gate(study: Study, rows: Sequence[Contrast]) -> Iterator[Check]:
    def check(claim: str, names: Sequence[str], holds: Callable[[Contrast], bool], lack: str) -> Check:
        own = [row for row in rows if row.group in names]
        if not (usable := [row for row in own if tested([row])]):
            return Check(gate=2, claim=claim, holds=None, evidence=f"{TOO_FEW} with {lack}")
        evidence = "; ".join(f"{row.group}: {row}" if len(names) > 1 else str(row) for row in usable)
        return Check(gate=2, claim=claim, holds=any(map(holds, usable)), evidence=evidence)

    def gain(row: Contrast) -> bool:
        return gains(row, study.plan)

    yield check(
        "No clear loss on clean cases",
        [CLEAN],
        lambda row: not loses(row, study.plan),
        "clean cases of the main hazards",
    )
    yield check("Gains on unseen compound faults", [UNSEEN[0].name], gain, "tasks that the unseen faults fit")
    yield check("Gains on a held-out regime", [REGIME], gain, f"cases of the {HELD_OUT_REGIME} regime")
    yield check("Gains on a transfer hazard", list(HAZARDS), gain, "tasks of wind, heat or cold")
    yield check(
        "Gains in another region or on a future stream", ELSEWHERE, gain, "another region or a future stream"
    )


def _transfer(name: str, where: Where, needs: str) -> list[Condition]:
    return [Condition(name=name, where=where, needs=needs, fault=fault) for fault in ("", "random")]


_MAIN: Where = {"hazard": MAIN_HAZARDS}
_FAMILIAR: Where = {**_MAIN, "regime": ("convective", "quiet", "windy", "hot", "cold")}
DESIGN = Design(
    name="E7",
    title="Transfer across hazards, regions and time",
    hypothesis="A controller fitted on the main hazards loses nothing on clean cases, and keeps its gain on unseen "
    "faults, a held-out regime, other hazards, other regions and a future stream.",
    arms=[
        Arm(agent=CONTROLLER, proposer=True),
        *(Arm(agent=name) for name in (RIVAL, "static-fusion", "react")),
    ],
    conditions=[
        Condition(name=CLEAN, where=_FAMILIAR, needs="cases of heavy rain or severe convection"),
        *(condition.model_copy(update={"where": _FAMILIAR}) for condition in UNSEEN),
        *_transfer(REGIME, {**_MAIN, "regime": (HELD_OUT_REGIME,)}, f"cases of the {HELD_OUT_REGIME} regime"),
        *(
            c
            for name, hazard in HAZARDS.items()
            for c in _transfer(name, {"hazard": (hazard,)}, f"tasks of {name}")
        ),
        *_transfer(
            ELSEWHERE[0],
            {**_MAIN, "new_region": (True,), "tier": ("core",)},
            "Core cubes of a region that training left out",
        ),
        *_transfer(ELSEWHERE[1], {"tier": ("international",)}, "real cubes from outside the United States"),
        *_transfer(ELSEWHERE[2], {"tier": ("partner",)}, "real Partner cubes, and an admin to run them"),
        *_transfer(
            ELSEWHERE[3], {"tier": ("frontier",)}, "a closed season of the Frontier, at the full size"
        ),
    ],
    analyse=analyse,
    fit=held_out_fit,
)
