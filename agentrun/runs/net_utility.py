"""Net utility of stored runs as JSON, for programs written against the first release. `estimator` computes it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from agentrun.runs.analysis import comparison_json, resample_runs, summary_of
from agentrun.runs.models import Run
from benchmark.ranking.bootstrap import Values
from benchmark.ranking.scores import PROTOCOL_1_RULES

PRICE_PER_CREDIT = PROTOCOL_1_RULES.price_per_credit


def net_draws(runs: Sequence[Run], **filters: Any) -> dict[str, tuple[Values, int]]:
    """For each track: net utility by (run, draw), with the data itself as draw 0, and the number of families."""
    found = resample_runs(runs, **filters).net_utilities
    return {
        track: (np.array([own.values for own in draws]), draws[0].families) for track, draws in found.items()
    }


def net_utility(run: Run) -> dict[str, Any]:
    return dict(summary_of(run).model_dump()["net_utility"])


def compare_net_utility(reference: Run, others: Sequence[Run], **filters: Any) -> dict[str, Any]:
    """Each of the others less the reference, paired by task."""
    return dict(comparison_json(reference, others, **filters)["net_utility"])
