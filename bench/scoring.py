"""FSS on two full MRMS frames beside pysteps, and ensemble CRPS beside scoringrules."""

import numpy as np

from bench.measure import cpu_seconds, real_data, report
from bench.nowcast import import_pysteps
from benchmark.forecasting.training.radar_cases import mrms_files, read_mrms
from benchmark.metrics.crps import crps_ensemble
from benchmark.metrics.fss import fss_table

THRESHOLDS = (1.0, 8.0, 16.0)
WINDOWS = (5, 21, 81)


def compare_fss() -> None:
    peer_fss = import_pysteps().verification.get_method("fss")
    files = mrms_files(real_data())
    # pysteps counts missing truth as dry. Filling it first makes both do the same sum.
    forecast, observed = (np.nan_to_num(read_mrms(file)) for file in (files[0], files[15]))
    ours: list[float | None] = []
    theirs: list[float] = []

    def score() -> None:
        table = fss_table(forecast, observed, thresholds=THRESHOLDS, windows=WINDOWS)
        ours[:] = [sums.fss for sums in table.values()]

    score()
    seconds = cpu_seconds(score, repeats=3)
    peer_seconds = cpu_seconds(
        lambda: theirs.extend(peer_fss(forecast, observed, t, w) for t in THRESHOLDS for w in WINDOWS)
    )
    report("FSS, 3500 x 7000, 3 thresholds x 3 windows", seconds, "pysteps", peer_seconds)
    print(f"  largest difference in FSS: {np.abs(np.array(ours) - theirs).max():.1e}")


def compare_crps() -> None:
    import scoringrules

    random = np.random.default_rng(0)
    members, observed = random.normal(size=(1_000_000, 31)), random.normal(size=1_000_000)

    def peer() -> np.ndarray:
        return np.asarray(scoringrules.crps_ensemble(observed, members, estimator="qd"))

    difference = np.abs(crps_ensemble(members, observed) - peer()).max()
    seconds = cpu_seconds(lambda: crps_ensemble(members, observed), repeats=3)
    report("CRPS, 1,000,000 x 31 members", seconds, "scoringrules", cpu_seconds(peer, repeats=3))
    print(f"  largest difference in CRPS: {difference:.1e}")


def main() -> None:
    compare_crps()
    compare_fss()
