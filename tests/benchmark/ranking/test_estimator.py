import json

import numpy as np
import pytest
from scipy import stats

from benchmark.contracts.errors import Refusal
from benchmark.contracts.protocol import PROTOCOL_2, Protocol
from benchmark.contracts.rules.scoring import ScoringRules
from benchmark.contracts.task import TRACKS
from benchmark.ranking import estimator
from benchmark.ranking.item import Costs, ScoredItem
from benchmark.ranking.summary import Summary


def item(number, utility, contract="a", oracle=1.0, track="T1", outcome="answered", **fields):
    fields = {"family": f"f{number}", "episode": f"{contract}{number}", **fields}
    return ScoredItem(
        task=f"{contract}{number}",
        track=track,
        contract=contract,
        outcome=outcome,
        utility=utility,
        floor=0.0,
        oracle=oracle,
        **fields,
    )


def test_a_contract_weighs_one_contract_in_protocol_1_and_its_tasks_in_protocol_2():
    items = [item(n, 8.0, "many", oracle=10.0) for n in range(9)] + [item(0, -0.1, "few", oracle=0.1)]
    items.append(item(0, -5.0, "no range", oracle=0.0))
    for protocol, expected in ((Protocol(), (0.8 - 1) / 2), (PROTOCOL_2, (9 * 0.8 - 1) / 10)):
        assert estimator.summarise(items, protocol).tracks["T1"].score == pytest.approx(expected)
        assert estimator.Resampled.paired([items], protocol).scores["T1"][0].value == pytest.approx(expected)


def test_resampling_holds_the_scales_of_contracts_fixed():
    # The scales are 2 and 10. Family 0 alone: (1/2 + 10/10) / (1/2 + 10/10). Family 1 alone: (3/2) / (3/2 + 1).
    items = [item(0, 1.0), item(1, 3.0, oracle=3.0), item(0, 10.0, "b", 10.0), item(1, 0.0, "b", 10.0)]
    [draws] = estimator.Resampled.paired([items], PROTOCOL_2).scores["T1"]
    assert sorted(set(draws.values.round(9))) == [0.6, 0.75, 1.0]


def test_sampling_weights_count_as_that_many_tasks():
    weighted = [item(0, 0.2, weight=3.0), item(1, 0.6), item(1, 1.0, "b")]
    assert estimator.summarise(weighted, PROTOCOL_2).tracks["T1"].score == pytest.approx(2.2 / 5)
    assert estimator.Resampled.paired([weighted], PROTOCOL_2).scores["T1"][0].value == pytest.approx(2.2 / 5)


@pytest.mark.parametrize(
    ("answered", "abstained", "violating", "repeats", "gate"),
    [
        (70, 30, 0, 1, "passed"),
        (69, 31, 0, 1, "too few answers"),
        (30, 0, 0, 1, "passed"),
        (29, 0, 0, 1, "too few answers"),
        (10, 0, 0, 3, "too few answers"),
        (98, 0, 2, 1, "failed"),
        (5, 0, 1, 1, "failed"),
    ],
)
def test_the_gate(answered, abstained, violating, repeats, gate):
    kinds = [{}] * answered + [{"outcome": "abstained"}] * abstained + [{"violations": ["x"]}] * violating
    items = [item(n, 0.5, repeat=r, **kind) for n, kind in enumerate(kinds) for r in range(repeats)]
    found = estimator.score(items, PROTOCOL_2)
    assert (found.tracks["T1"].gate, found.gate, found.passes_gate) == (gate, gate, gate == "passed")
    assert estimator.score(items, Protocol()).gate == ("failed" if violating else "passed")


def test_a_chain_shares_its_credits_and_counts_once():
    chain = {"episode": "e", "costs": Costs(cost=30.0), "tasks_in_episode": 2}
    chain["tally"] = {"fault_recall": 1, "fault_recall/of": 2}
    items = [
        item(0, 0.5, **chain),
        item(0, 0.9, "b", track="T3", **chain),
        item(1, 0.5, costs=Costs(cost=5.0)),
    ]
    found = estimator.summarise(items, Protocol(scoring=ScoringRules(price_per_credit=0.01)))
    assert (found.episodes, found.mean_costs.cost, found.diagnostics.rates["fault_recall"].of) == (2, 17.5, 2)
    assert [row.value for row in found.net_utility.tracks.values()] == pytest.approx([0.4, 0.75])
    assert found.tracks["T1"].interval == (0.5, 0.5) and found.tracks["T3"].interval is None


def test_the_clip_is_the_protocols():
    items = [item(n, -1.0, track, track=track) for track in TRACKS for n in range(2)]
    found = estimator.summarise(items, Protocol(scoring=ScoringRules(gwas_clip=(0.2, 1))))
    assert (found.gwas, *found.intervals.of["gwas"]) == pytest.approx([0.2] * 3)


def test_a_comparison_is_paired_on_shared_tasks_and_adjusted():
    random = np.random.default_rng(1)
    weather, lead = random.normal(0, 3, 40), random.normal(0.05, 0.2, 40)
    reference = [item(n, u) for n, u in enumerate([*weather, 100.0])]
    dear = [item(n, u, costs=Costs(cost=10.0)) for n, u in enumerate(weather + lead)]
    found = estimator.compare(reference, [("dear", dear), ("same", reference)], Protocol())
    row, same = found.rows
    assert (found.families, row.agent, same.difference) == (40, "dear", 0)
    assert row.difference == pytest.approx(lead.mean())
    assert row.p_value == pytest.approx(stats.ttest_1samp(lead, 0).pvalue, rel=0.25)
    assert row.p_holm == pytest.approx(2 * row.p_value)
    assert found.net_utility.rows[0].difference == pytest.approx(lead.mean() - 0.04)
    with pytest.raises(Refusal, match="no scored task in common"):
        estimator.compare(reference, [("other", [item(0, 1.0, "b")])], Protocol())


def test_a_summary_stored_without_the_newer_fields_reads_whole():
    found = estimator.summarise([item(n, n / 10) for n in range(5)], Protocol())
    stored = json.loads(found.model_dump_json(exclude={"net_utility"}))
    for name in ("gate", "answered", "interval"):
        del stored["tracks"]["T1"][name]
    assert Summary.model_validate(stored) == found.model_copy(update={"net_utility": None})


def test_people_and_their_rival_follow_sampling_weights():
    pairs = [(item(0, 0.2, weight=3.0, forecaster="a"), 0.4), (item(1, 1.0, forecaster="b"), 0.0)]
    [found] = estimator.compare_people(pairs, Protocol())
    assert (found.people, found.agent, found.forecasters) == pytest.approx((0.4, 0.3, 2))
