from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline

from benchmark.contracts.errors import Refusal
from benchmark.contracts.snapshot import Cube, NoSuchObject
from benchmark.faults import Injected, inject
from benchmark.quality.edits import values_of
from benchmark.quality.polar import bearings
from tests.support.cubes import CubeBuilder, minute, moving_storm, pose, setting_at
from tests.support.simulated import simulated_event
from tests.support.stations import day, warm_biased
from tests.support.twins import FAMILIES, SINGLE, episode_on, fitting, played, storm, tasks, twin, violations

SPEC_4 = """delay, outage, partial coverage, duplicate, stale cycle, wrong unit, time zone,
valid and issue time swapped,
accumulation window, coordinate shift, wrong variable, version mismatch, beam blockage, attenuation, clutter,
gauge undercatch, station move, satellite artefact, poor representativeness, regime bias, coarse resolution,
collapsed ensemble, model upgrade, true disagreement, expired procedure, contradicting reports,
instructions planted in a text, several small faults together, price, latency, budget, random"""
HIDDEN = [name for name in SINGLE if FAMILIES[name] in ("physics", "forecast")]


def equal(one, other):
    return one == other if isinstance(one, dict) else one.equals(other)


def newest(snapshot, manifest):
    return snapshot.load(snapshot.objects_of(manifest["source"], manifest["variable"])[-1])


def test_the_catalogue_has_every_kind():
    assert set(FAMILIES) == {"-".join(words.split()) for words in SPEC_4.split(",")}


@pytest.mark.parametrize("fault", SINGLE)
def test_a_twin_changes_only_what_its_manifest_says_and_does_so_purely(fault):
    clean = storm().snapshot
    contract, made = fitting(fault, seed=3)
    manifest, again = made.manifest, twin(contract, fault, seed=3)
    hit = {(manifest["source"], variable) for variable in manifest["parts"][0]["variables"]}
    assert again.manifest == manifest
    for series in clean.series():
        before, after = (list(one.objects_of(*series)) for one in (clean, made.snapshot))
        assert (before != after) == (series in hit)
        assert after == list(again.snapshot.objects_of(*series))
        arrivals = [item.available_time for item in after]
        assert arrivals == sorted(arrivals) and all(time <= clean.decision_time for time in arrivals)
        key, until = made.snapshot.prefix(*series)
        assert key == clean.prefix(*series).key
        assert [o for o in before if o.available_time <= until] == [
            o for o in after if o.available_time <= until
        ]
        kept = clean.load(before[-1]).copy()
        for item in [item for item in after if item not in before][-2:]:
            assert item.sha256 not in {o.sha256 for o in before}
            assert equal(made.snapshot.load(item), again.snapshot.load(item))
        assert equal(kept, clean.load(before[-1]))
        for item in [item for item in before if item not in after][-1:]:
            with pytest.raises(NoSuchObject):
                made.snapshot.load(item)


@pytest.mark.parametrize("fault", HIDDEN)
def test_physics_and_forecast_faults_change_values_and_no_header(fault):
    _, made = fitting(fault)
    series = made.manifest["source"], made.manifest["variable"]
    pairs = list(zip(storm().snapshot.objects_of(*series), made.snapshot.objects_of(*series), strict=True))
    assert all(old == new.model_copy(update={"sha256": old.sha256}) for old, new in pairs)
    values = [
        (values_of(storm().snapshot.load(old)), values_of(made.snapshot.load(new))) for old, new in pairs
    ]
    assert all(np.array_equal(np.isnan(old), np.isnan(new)) for old, new in values)
    assert any(np.nanmax(np.abs(old - new)) > 0.5 for old, new in values)


def test_sizes_are_those_documented():
    def both(contract, fault, severity):
        made = twin(contract, fault, severity=severity)
        return [newest(one, made.manifest) for one in (storm().snapshot, made.snapshot)]

    old, new = both("station-temperature", "wrong-unit", 0.3)
    assert np.allclose(new["value"], old["value"] * 1.8 + 32)
    old, new = both("station-temperature", "regime-bias", 0.5)
    assert np.allclose(abs(new["value"] - old["value"]), 3)
    old, new = (
        t.groupby(["station", "valid_time"])["value"].std().mean()
        for t in both("station-temperature", "collapsed-ensemble", 0.5)
    )
    assert new / old == pytest.approx(0.25, abs=0.02)
    old, new = (field.to_numpy() for field in both("point-rain", "beam-blockage", 1))
    shaded = np.unique(bearings(old.shape)[0][old != new].astype(int))
    assert not new[old != new].any() and 0 < shaded.size <= 61
    old, new = both("point-rain", "attenuation", 1)
    assert (new <= old).all() and new.sum() < 0.8 * old.sum()
    assert np.isnan(both("point-rain", "partial-coverage", 0.5)[1]).mean() == pytest.approx(0.3, abs=0.01)
    late = twin("point-rain", "delay", severity=1).snapshot.objects_of("radar", "reflectivity")[-1]
    assert storm().snapshot.decision_time - late.valid_time >= timedelta(minutes=35)
    assert twin("point-rain", "price", severity=1).terms.price == {"radar": 4}
    assert twin("point-rain", "latency", severity=1).terms.latency == {"radar": 20}
    assert twin("point-rain", "budget", severity=1).terms.budget == 0.3


def test_draws_follow_the_seed_and_never_complete_a_held_out_compound():
    def drawn(fault, **options):
        return [twin("point-rain", fault, seed=seed, **options).manifest["kind"] for seed in range(60)]

    assert len(set(drawn("random"))) > 10 and "regime-bias" not in drawn("random")
    assert "clutter+delay" in drawn("clutter+random") or "clutter+outage" in drawn("clutter+random")
    barred = drawn("clutter+random", held_out=["delay+clutter", "outage"])
    assert not {"clutter+delay", "clutter+outage"} & set(barred)
    parts = twin("point-rain", "several-small-faults-together", severity=1).manifest["parts"]
    assert len({part["kind"] for part in parts}) == 3 and {part["severity"] for part in parts} == {0.4}


def test_a_beam_can_be_blocked_after_another_fault_has_left_negative_rain():
    parts = twin("point-rain", "wrong-variable+beam-blockage", severity=1).manifest["parts"]
    assert [part["applied"] for part in parts] == [True, True]


def test_a_fault_that_does_not_fit_changes_nothing_and_an_unknown_one_is_refused():
    made = twin("station-temperature", "beam-blockage")
    assert made.snapshot is storm().snapshot and not made.manifest["applied"]
    dry = setting_at(CubeBuilder().radar([*np.zeros((9, 40, 48)), *moving_storm()]).build(), minute(85))
    assert not inject(dry.snapshot, pose(dry, "point-rain"), "attenuation").manifest["applied"]
    assert inject(dry.snapshot, pose(dry, "point-rain"), "clutter").manifest["applied"]
    for name, words in (("beam", "did you mean beam-blockage"), ("delay+", "no fault ''")):
        with pytest.raises(Refusal, match=words):
            twin("point-rain", name)


@pytest.mark.parametrize("fault", SINGLE)
def test_a_twin_is_the_same_without_the_future(fault):
    cube, now = simulated_event(), storm().snapshot.decision_time
    known = [item for line in cube.timelines.values() for item in line.items if item.available_time <= now]
    contract, made = fitting(fault)
    blind = inject(Cube(known, cube.cards, cube.loader).at(now), tasks(contract), fault)
    assert (blind.manifest, blind.snapshot.objects()) == (made.manifest, made.snapshot.objects())


def test_past_verification_comes_from_the_twin_and_leaves_the_clean_sums_alone():
    def bias(snapshot):
        def ask(episode):
            found.append(
                episode.call("past_verification", sources=[source])["sources"][source]["recent"]["bias"]
            )
            episode.call("abstain")

        found = []
        played(ask, Injected(snapshot), posed, setting)
        return found[0]

    setting = setting_at(warm_biased().build(), day(25, 7))
    posed = pose(setting, "station-temperature")
    made = inject(setting.snapshot, posed, "model-upgrade", severity=1)
    source = made.manifest["source"]
    faulty, clean = bias(made.snapshot), bias(setting.snapshot)
    assert clean == bias(warm_biased().build().at(day(25, 7))) and abs(faulty - clean) > 0.7
    assert bias(made.snapshot) == faulty


def metadata(made, step, seed):
    """All that is to be seen of every source without reading a value."""
    episode = episode_on(made, "point-rain", step, seed)
    seen = [episode.call("list_sources")]
    for source in seen[0]["sources"]:
        for series in source["variables"]:
            if (source["source"], series["variable"]) == (made.manifest["source"], made.manifest["variable"]):
                seen.append(
                    episode.call("fetch", source=source["source"], variable=series["variable"], hours=240)
                )
    flat = pd.json_normalize(seen[1:]).to_dict("records")
    listed = [
        f"{s['source']}.{v['variable']}.{k}={x}"
        for s in seen[0]["sources"]
        for v in s["variables"]
        for k, x in v.items()
    ]
    handles = [f"{n}={letter}" for row in flat for n, letter in enumerate(row["artifact"])]
    return [*listed, *handles, *(f"{key}={value}" for row in flat for key, value in row.items())]


def accuracy(faults, seeds):
    rows = []
    for fault in faults:
        for seed in range(seeds):
            step = seed % 3 + 2
            made = twin(fitting(fault)[0], fault, step, seed=seed)
            clean = Injected(storm(step).snapshot, manifest=made.manifest)
            # A fresh episode seed for each pair, as in a run; a twin shares it with its clean case.
            rows += [
                (metadata(one, step, len(rows)), label, f"{fault}{seed}")
                for label, one in enumerate((clean, made))
            ]
    words, labels, groups = zip(*rows, strict=True)
    model = make_pipeline(CountVectorizer(analyzer=list), RandomForestClassifier(30, random_state=0))
    return cross_val_score(model, words, labels, groups=groups, cv=GroupKFold(4)).mean()


def test_metadata_gives_away_an_outage_but_no_physics_or_forecast_fault():
    assert accuracy(["outage"], 12) > 0.9
    assert accuracy(HIDDEN, 8) < 0.62


@pytest.mark.parametrize("fault", list(FAMILIES))
def test_the_plays_cope_with_every_twin_on_every_track(fault):
    names = "extreme-value station-ranking forecast-at-local-time warning-candidates"
    names += " hazard-outlook shelter-response app-push"
    for position, contract in enumerate(
        [*names.split(), "exceedance-map", "station-precipitation", "model-weights"]
    ):
        for agent, severity in (("fixed-sop", 0.3), ("all-sources", 1)):
            made = twin(contract, fault, seed=position, severity=severity)
            if made.manifest["applied"]:
                [closure] = played(agent, made, tasks(contract)).closures
                assert closure.outcome in ("answered", "abstained"), (contract, agent, closure.reason)


def test_radar_only_and_station_only_cubes_take_faults_too():
    radar = setting_at(CubeBuilder().radar(moving_storm(24)).build(), minute(85))
    stations = setting_at(warm_biased().build(), day(25, 7))
    for setting, contract, least in ((radar, "point-rain", 12), (stations, "station-temperature", 17)):
        posed = pose(setting, contract)
        twins = [inject(setting.snapshot, posed, fault) for fault in SINGLE]
        twins = [made for made in twins if made.manifest["applied"]]
        assert len(twins) >= least
        for made in twins:
            episode = played("screened-sop", made, posed, setting)
            assert episode.closures[0].outcome in ("answered", "abstained") and not violations(episode)


def test_the_command_runs_a_fault_and_says_when_it_applied_nowhere(wrb):
    wrb("simulate", "--cube", "storm", "--events", "1", "--seed", "1")
    run = ("run", "--agent", "fixed-sop", "--cube", "storm", "--track", "T1", "--limit", "2", "--fault")
    faulty, unfit = wrb(*run, "wrong-unit"), wrb(*run, "regime-bias")
    assert (faulty["faulted_episodes"], faulty["critical_violations"]) == (2, 2)
    assert (unfit["faulted_episodes"], unfit["critical_violations"]) == (0, 0)
    with pytest.raises(Refusal, match="there is no fault 'fog'"):
        wrb(*run, "fog")
