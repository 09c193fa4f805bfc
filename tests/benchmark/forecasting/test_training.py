import numpy as np
import pytest

from benchmark.forecasting.events import Event
from benchmark.forecasting.grids import Grid
from benchmark.forecasting.network import Network, design
from benchmark.forecasting.predictors import Predictors
from benchmark.forecasting.training import fit
from benchmark.forecasting.training.radar_cases import RadarCase


@pytest.mark.parametrize("tool", ["probabilistic", "learned"])
def test_stored_weights_give_back_a_known_probability(tool):
    random = np.random.default_rng(0)
    cells = random.normal(size=(60_000, 2)).astype(np.float32)
    truth = {sign: 1 / (1 + np.exp(1 - cells[:, 0] - sign * cells[:, 1])) for sign in (1, -1)}
    event, settings = Event("point", 1, 30, 30), {sign: np.float32([1, sign]) for sign in truth}
    examples = [
        fit.Examples("made up", event, design(settings[sign], cells), random.binomial(1, truth[sign]))
        for sign in truth
    ]
    stored = fit.fit(tool, examples)
    network = Network(*([np.float32(layer) for layer in stored[key]] for key in ("weights", "biases")))
    for sign in truth:
        predictors = Predictors(Grid((1, len(cells)), (1, 1)), cells[None], settings[sign])
        assert np.abs(network.probability(predictors)[0] - truth[sign]).mean() < 0.025


def test_examples_come_only_from_leads_with_truth(moving_storm, monkeypatch):
    monkeypatch.setitem(fit.SAMPLING, "made up", ([3], 50))
    case = RadarCase("made up", moving_storm(range(0, 61, 10), (4, 4), origin=60).frames, 10, (4, 4))
    examples = list(fit.draw_examples(case, np.random.default_rng(0)))
    assert {drawn.event.kind for drawn in examples} == {"point", "neighbourhood"}
    assert max(drawn.event.end_minutes for drawn in examples) == 30
    assert set(np.concatenate([drawn.outcomes for drawn in examples])) == {0, 1}
