"""The weather of the memory tests' station, and ways to look into a run's memory.

Episode n decides 17 h before day n. Day d's report comes 30 h after it, so episode d + 2 is the first to have it.
"""

import numpy as np
import pandas as pd

from agentrun.memory.curator import curate

DAYS = 16
DAY = np.arange(DAYS)
TIMES = pd.date_range("2020-03-01 12:00", periods=DAYS)
TRUTH = (10 + 3 * np.sin(DAY)).round(2)
NOISE = (0.3 * np.cos(2.0 * DAY)).round(2)


def blend_items(run):
    return list(curate(run).items.filter(basis="truth", scope__has_key="run_ages").order_by("number"))


def replies(run):
    episodes = run.episodes.order_by("position")
    return [[entry["reply"] for entry in row.ledger().of_type("reply")] for row in episodes]
