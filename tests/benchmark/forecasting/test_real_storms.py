"""The seven MRMS storms at the reference setting: from frame 8, 8 mm/h at the cell an hour later."""

from functools import partial

import pytest

from benchmark.forecasting import nowcast
from benchmark.forecasting.events import Event, observe
from benchmark.forecasting.training.fit import SAMPLING
from benchmark.forecasting.training.radar_cases import held_out_storms
from benchmark.metrics.brier import BrierSums, brier_sums
from benchmark.metrics.contingency import ContingencySums, contingency_sums

HOUR = Event("point", 8, 60, 60)


@pytest.fixture(scope="module")
def storms(real_data):
    cases = list(held_out_storms(real_data))
    assert len(cases) == 7
    assert not {case.name for case in cases} & set(SAMPLING)
    return cases


def pooled(storms, tool, event=HOUR):
    brier, table = BrierSums(), ContingencySums()
    for storm in storms:
        forecast = tool(storm.history(8), [event])[0]
        outcome = observe(event, storm.frames, storm.minutes_from(8), cell_km=storm.cell_km)
        brier += brier_sums(forecast, outcome)
        table += contingency_sums(forecast, outcome, threshold=0.5)
    return brier, table


def test_persistence_gives_the_reference_row(storms):
    brier, table = pooled(storms, nowcast.persistence)
    assert (round(brier.brier, 4), round(brier.skill, 2), round(table.csi, 3)) == (0.0317, -0.70, 0.090)


def test_extrapolation_is_no_worse_than_pysteps(storms):
    assert pooled(storms, nowcast.extrapolation)[1].csi >= 0.140


@pytest.mark.parametrize("tool", [nowcast.probabilistic, nowcast.learned])
def test_brier_skill_passes_the_best_reference(storms, tool):
    assert pooled(storms, partial(tool, floor=[0.02]))[0].skill > 0.14


@pytest.mark.parametrize("tool", [nowcast.probabilistic, nowcast.learned])
def test_the_neighbourhood_forecast_beats_extrapolation(storms, tool):
    event = Event("neighbourhood", 8, 60, 120, 20)
    ours, reference = (
        pooled(storms, t, event)[0] for t in (partial(tool, floor=[0.2]), nowcast.extrapolation)
    )
    assert ours.brier < 0.8 * reference.brier
