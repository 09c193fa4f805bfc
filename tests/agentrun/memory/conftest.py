import pandas as pd
import pytest

from agentrun.runs.models import Run
from benchmark.evidence.models import EventCube
from benchmark.tasks.families import event_family
from benchmark.tasks.protocols import current_protocol
from tests.support.biased_station import NOISE, TIMES, TRUTH


@pytest.fixture
def station(wrb, tmp_path):
    """Makes a cube of one station whose model is 3 K too warm. `revised` maps a day to its value and hours late."""

    def make(truth=TRUTH, versions="", late_hours=30, revised=None, split="dev"):
        name = f"case{EventCube.objects.count()}"
        shared = {"station": name, "valid_time": TIMES, "variable": "air_temperature", "units": "degC"}
        run = {"source": "model", "issue_time": TIMES - pd.Timedelta(days=1), "model_version": versions}
        arrivals = TIMES + pd.to_timedelta(late_hours, unit="h")
        reports = pd.DataFrame({**shared, "value": truth, "available_time": arrivals, "revision": 0})
        tables = [pd.DataFrame({**shared, **run, "value": TRUTH + 3 + NOISE}), reports]
        if revised:
            values, hours = zip(*revised.values(), strict=True)
            times = TIMES[list(revised)] + pd.to_timedelta(hours, unit="h")
            first = reports.drop(index=list(revised))
            unstamped = reports.loc[list(revised)].drop(columns="available_time")
            tables[1:] = [first, unstamped, unstamped.assign(value=values, available_time=times, revision=1)]
        for number, table in enumerate(tables):
            table.to_csv(path := tmp_path / f"{name}-{number}.csv", index=False)
            wrb("ingest", path, "--cube", name, "--latency", "30h" if number else "7h")
        event_family(EventCube.objects.get(name=name), current_protocol().rules, split)
        return name

    return make


@pytest.fixture
def run_on(wrb, station):
    def run(*args, memory="autonomous", agent="fixed-sop", cubes=(), **options):
        cubes = cubes or [station(*args, **options)]
        report = wrb("run", "--agent", agent, "--cube", *cubes, "--track", "T2", "--all", "--memory", memory)
        assert report["failed"] == 0
        return Run.objects.get(pk=report["run"])

    return run
