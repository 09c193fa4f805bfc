"""Twins: what screening recovers, what the indicators see, and false alarms on the real cases."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from bench.measure import real_data, scratch_installation
from bench.short_term import wrb

EVENTS, TIMES_A_CASE = 10, 25
STATION_CASES = ("uw_temperature", "uw_precipitation", "nws_city_temperature", "nordic_wind", "innsbruck")
STATION_CASES += ("frankfurt_precipitation", "magdeburg_temperature")
RADAR_CASES = ("mrms_storm_01", "mrms_storm_03", "mch_20150515", "fmi_20170509", "knmi_20100826")
SIGNS = {
    "beam-blockage": ("point-rain", "shadow_edge", abs),
    "attenuation": ("point-rain", "attenuation", float),
    "clutter": ("point-rain", "stationary_share", abs),
    "satellite-artefact": ("point-rain", "stripe_kelvin", abs),
    "station-move": ("station-temperature", "jump_score", abs),
    "poor-representativeness": ("station-temperature", "buddy_departure", abs),
    "coarse-resolution": ("station-temperature", "contrast_ratio", lambda ratio: abs(ratio - 1)),
    "collapsed-ensemble": ("station-temperature", "spread", np.negative),
    "true-disagreement": ("station-temperature", "run_jump", abs),
}


def latest(snapshot: Any, source: str, variable: str) -> Any:
    """What a play fetches: half an hour of frames, or the newest run or reports."""
    from benchmark.contracts.evidence import Evidence, Piece
    from benchmark.quality.edits import made_at

    items = sorted(snapshot.objects_of(source, variable)[-100:], key=made_at)
    kept = [item for item in items if (made_at(items[-1]) - made_at(item)).total_seconds() <= 1900]
    return Evidence(snapshot.card(source).kind, tuple(Piece.of(snapshot, item) for item in kept))


def settings(cubes: list[Any], contract: str) -> Iterator[tuple[Any, list[Any]]]:
    from benchmark.contracts.protocol import Protocol
    from benchmark.tracks.contract import Setting
    from benchmark.tracks.registry import contracts, decision_times

    for cube in cubes:
        for moment in decision_times(cube, Protocol(), {contracts()[contract].track})[::2]:
            setting = Setting(cube.at(moment), cube.truth(), Protocol())
            if tasks := list(contracts()[contract].pose(setting))[:1]:
                yield setting, tasks


def recovery(cubes: list[Any]) -> None:
    from agentrun.agents.registry import AgentOptions, find_agent
    from agentrun.episode.conduct import conduct
    from agentrun.episode.workspace import Case
    from benchmark.faults import catalogue, inject
    from benchmark.tracks.scoring import score_task

    semantic = [kind["name"] for kind in catalogue() if kind["family"] == "semantics"]
    for contract in ("point-rain", "station-temperature"):
        rows = defaultdict(list)
        for setting, tasks in list(settings(cubes, contract))[:: 3 if contract == "point-rain" else 1]:
            for fault in ("", *semantic):
                twin = inject(setting.snapshot, tasks, fault)
                for agent in (
                    ("fixed-sop", "screened-sop") if not twin.manifest or twin.manifest["applied"] else ()
                ):
                    [end] = conduct(
                        Case(tasks, twin.snapshot), find_agent(agent).make(AgentOptions())
                    ).closures
                    score = score_task(end.task, end.outcome, end.submission, setting)
                    violated = any(finding.violation for finding in end.findings)
                    rows[bool(fault), agent].append((score.utility, score.floor, score.oracle, violated))
        for (faulty, agent), found in sorted(rows.items()):
            utility, floor, oracle, violations = np.sum(found, axis=0)
            print(
                f"simulated {contract}, {'semantic faults' if faulty else 'clean'}, {agent}: score "
                f"{(utility - floor) / (oracle - floor):.3f}, violations in {violations:.0f} of {len(found)}"
            )


def separation(cubes: list[Any], data: str, faults: Any = SIGNS) -> None:
    from benchmark.faults import inject
    from benchmark.quality.examination import examine

    for fault in faults:
        contract, name, oriented = SIGNS[fault]
        pairs, alarms = [], np.zeros(2, int)
        for setting, tasks in settings(cubes, contract):
            twin = inject(setting.snapshot, tasks, fault)
            if twin.manifest and twin.manifest["applied"]:
                series = twin.manifest["source"], twin.manifest["variable"]
                reports = [examine(latest(one, *series), one) for one in (setting.snapshot, twin.snapshot)]
                pairs.append([oriented(report.indicators.get(name, 0.0)) for report in reports])
                alarms += [bool(report.problems) for report in reports]
        clean, faulty = np.array(pairs).T
        auroc = (1 + np.sign(faulty[:, None] - clean).mean()) / 2
        print(
            f"{data} {fault}: AUROC of {name} {auroc:.2f}; "
            f"findings in {alarms[0]} clean, {alarms[1]} twins of {len(pairs)}"
        )


def false_alarms(case: str, cube: Any) -> None:
    from benchmark.quality.decidable import decidable_problems
    from benchmark.quality.examination import examine

    arrivals = sorted({item.available_time for item in cube.truth().objects()})
    found: Counter[str] = Counter()
    seconds = []
    for moment in arrivals[:: max(len(arrivals) // TIMES_A_CASE, 1)]:
        snapshot = cube.at(moment)
        for series in snapshot.series():
            evidence = latest(snapshot, *series)
            [piece.payload for piece in evidence.pieces]
            started = time.process_time()
            list(decidable_problems(evidence, snapshot))
            seconds.append(time.process_time() - started)
            found.update(f"{p.grade} {p.check}" for p in examine(evidence, snapshot).problems)
    print(
        f"real {case}: {len(seconds)} checks, rules take {1000 * np.median(seconds):.2f} ms, findings {dict(found)}"
    )


def survival(case: str, cube: Any) -> None:
    """Every kind at one decision, on one task of each contract of T0, T1 and T2."""
    from agentrun.agents.registry import AgentOptions, find_agent
    from agentrun.episode.conduct import conduct
    from agentrun.episode.workspace import Case
    from benchmark.contracts.protocol import Protocol
    from benchmark.faults import catalogue, inject
    from benchmark.tracks.contract import Setting
    from benchmark.tracks.registry import decision_times, pose

    times = decision_times(cube, Protocol(), {"T1", "T2"})
    setting = Setting(cube.at(times[len(times) // 2]), cube.truth(), Protocol())
    posed = {task.contract: task for track in ("T0", "T1", "T2") for task in pose(setting, track)}  # type: ignore[arg-type]
    counts: Counter[str] = Counter()
    started = time.process_time()
    for task in (task for task in posed.values() if task.track != "T1" or task.contract == "point-rain"):
        for kind in catalogue():
            twin = inject(setting.snapshot, [task], kind["name"])
            for agent in (
                ("all-sources", "screened-sop") if twin.manifest and twin.manifest["applied"] else ()
            ):
                case_ = Case([task], twin.snapshot, terms=twin.terms)
                [end] = conduct(case_, find_agent(agent).make(AgentOptions())).closures
                counts["episodes"] += 1
                counts["failed"] += end.outcome not in ("answered", "abstained")
                counts[f"violations of {agent}"] += any(finding.violation for finding in end.findings)
    each = 1000 * (time.process_time() - started) / counts["episodes"]
    print(f"real {case} with faults: {dict(counts)}, {each:.0f} ms each")


def main() -> None:
    cases = real_data() / "cases"
    with scratch_installation():
        from benchmark.evidence.models import EventCube
        from benchmark.evidence.simulation import simulate
        from benchmark.truth import open_cube

        simulated = [open_cube(cube) for cube in simulate("simulated", events=EVENTS, seed=1)]
        recovery(simulated)
        separation(simulated, "simulated")
        real = {}
        for case in (*RADAR_CASES, *STATION_CASES):
            files = (
                {"radar.nc": "5min"}
                if case in RADAR_CASES
                else {"forecasts.csv.gz": "7h", "observations.csv.gz": "1h"}
            )
            for name, latency in files.items():
                wrb("ingest", cases / case / name, "--cube", case, "--latency", latency, "--assumed")
            real[case] = open_cube(EventCube.objects.get(name=case))
            false_alarms(case, real[case])
            if case not in RADAR_CASES[1:]:
                survival(case, real[case])
        separation([real[case] for case in RADAR_CASES], "real", ("beam-blockage", "attenuation", "clutter"))
