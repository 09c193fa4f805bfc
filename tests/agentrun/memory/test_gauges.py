"""Radar has 4 mm every noon. Of three gauges, one reports that, one 16 mm and one 100 mm."""

from datetime import timedelta

import pandas as pd
import pytest

from agentrun.memory.curator import curate
from agentrun.runs.models import Run
from benchmark.contracts.objects import SourceCard
from benchmark.evidence.folders import from_readings
from benchmark.evidence.ingestion import adopt_folder
from benchmark.readers.reading import Provenance, TableReading
from benchmark.tasks.families import event_family
from benchmark.tasks.protocols import current_protocol
from benchmark.tracks.nowcast import gauges
from tests.support.biased_station import replies
from wrb_web.experiments.items import bought_in_order

HOURS = pd.date_range("2020-03-01 12:00", periods=9)


def table(source, variable, values, **marks):
    rows = pd.DataFrame(
        {"valid_time": hour, "station": name, "value": value, "longitude": 5 + n / 1000, "latitude": 52.0}
        for hour in HOURS
        for n, (name, value) in enumerate(values.items())
    ).assign(variable=variable, units="mm" if variable == gauges.AMOUNT else "1", window_hours=1.0)
    card = SourceCard(name=source, kind="station", latency=timedelta(minutes=5), price=1)
    return TableReading(rows, Provenance(card=card, **marks))


@pytest.fixture
def play(wrb, tmp_path):
    tables = [
        table("group", gauges.AMOUNT, {"right": 4.0, "high": 16.0, "wild": 100.0}),
        table(gauges.TRUTH, gauges.AMOUNT, dict.fromkeys("abcd", 4.0), retrospective=True),
        table(gauges.RECORD, gauges.ERROR, dict.fromkeys(("right", "high", "wild"), 0.5)),
    ]
    folder = from_readings(tmp_path / "city", tables, name="city", family="city", assumed=True)
    event_family(adopt_folder(folder, "")[0], current_protocol(2).rules, "dev")

    def run(agent):
        options = ("--cube", "city", "--protocol", 2, "--track", "T1", "--all", "--memory", "autonomous")
        return Run.objects.get(pk=wrb("run", "--agent", agent, *options)["run"])

    return run


def remembered(run):
    known = (answers[0]["sources"]["group"]["gauges"] for answers in replies(run))
    return [{name: gauge["rmse"] for name, gauge in one.items()} for one in known]


def test_a_gauges_error_is_learned_a_day_late_and_the_answer_follows_the_sound_gauge(play, wrb, client_as):
    run = play("fixed-sop")
    # Five hours' weight needs six. In square roots the misses are 0, 2 and 8, and a miss counts as 3 at most.
    assert remembered(run) == [{}] * 6 + [{"right": 0, "high": 2, "wild": 3}] * 3
    first = curate(run).items.filter(scope__gauge="high").earliest("number")
    assert first.effective_at == HOURS[1].tz_localize("UTC")
    sums = [result.metrics[0]["sums"] for result in run.results.order_by("episode__position")]
    errors = [one["total"] / one["count"] for one in sums]  # The plain median is 12 mm too high.
    assert errors[5] > 5 and errors[6] < 1
    assert wrb("rescore", run.pk)["differences"] == []
    assert "The gauge wild" in client_as("admin").get(f"/memory/{run.pk}/").text


def test_typed_memory_buys_the_record_once_and_goes_on_from_it(play):
    def purchases(run):
        return [gauges.RECORD in bought_in_order(row.ledger()) for row in run.episodes.order_by("position")]

    run = play("typed-memory")
    assert purchases(run) == [True] + [False] * 8 and all(purchases(play("no-memory")))
    # The record counts as 20 hours with an error of 0.5, of which the first verified hour leaves 97%.
    assert remembered(run)[1]["high"] == pytest.approx(((19.4 * 0.25 + 2**2) / 20.4) ** 0.5, abs=1e-3)
